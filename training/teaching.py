"""From a user's pages to a model folder: what `odl train` does."""

import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import asdict, replace
from hashlib import sha256
from pathlib import Path
from typing import Any

import msgspec
import torch
import torch.distributed as dist

from odl_sdk.categories import FAMILIES
from odl_sdk.errors import DataError, OdlError
from odl_sdk.files import PathLike
from odl_sdk.model_folder import CONFIG, WEIGHTS, ModelConfig, locate
from odl_sdk.pages import Page
from odl_sdk.training.batches import Source
from odl_sdk.training.card import Outcome, Taught, write_card
from odl_sdk.training.checkpoint import load_network, regrown, save_network
from odl_sdk.training.holdout import hold_out
from odl_sdk.training.lesson import Lesson
from odl_sdk.training.loop import Schedule, fit, join_processes, nats_per_element, steps_taken
from odl_sdk.training.network import Network
from odl_sdk.training.options import Options
from odl_sdk.training.preparation import categories_of, parents_for, usable
from odl_sdk.training.publish import check_output, publishing
from odl_sdk.training.samples import SAMPLES, draw_samples, replayed
from odl_sdk.training.workspace import working_in, workspace_of

PATIENCE = 3


def train(
    pages: Iterable[Page],
    output: PathLike,
    options: Options | None = None,
    *,
    held_out: Iterable[Page] | None = None,
    coarse: Iterable[Page] | None = None,
    restart: bool = False,
) -> Outcome | None:
    """Teaches a model `pages` and puts it in `output`. The same call resumes an interrupted run.

    `coarse` pages join the coarse stage of a run from scratch. Only the first process gets an outcome.
    """
    options, output, (_, rank, processes) = options or Options(), Path(output), join_processes()
    if coarse is not None and not options.scratch:
        raise DataError("--coarse needs --scratch: a model that is fine-tuned has had its coarse stage")
    start = None if options.scratch else locate(options.start)
    if start and start.resolve().is_relative_to(output.resolve()):
        raise DataError(f"{output}: holds the model to start from; name another folder")
    _first_process(lambda: check_output(output))
    base = load_network(start) if start else None
    more = [] if coarse is None else usable(coarse, say)
    own = usable(pages, say)
    kept, held = hold_out(own, options.seed) if held_out is None else (own, usable(held_out, say))
    lesson = Lesson.of(kept, held, parents_for(categories_of([*kept, *held, *more]), options.parents))
    known = base.config.categories if base else list(FAMILIES)
    new = {name: parent for name, parent in lesson.parents.items() if name not in known}
    for name, group in lesson.pages.items():
        say(f"{name}: {len(group)} pages to train on, {len(lesson.held_out[name])} held out")
    if new:
        say(f"new categories, with parents (--parent sets one): {', '.join(map('='.join, new.items()))}")

    workspace = workspace_of(output)
    run = asdict(options) | {"parents": lesson.parents, "processes": processes}
    run["pages"] = sha256(msgspec.json.encode([lesson.pages, lesson.held_out, more])).hexdigest()
    run["start"] = (
        start and sha256((start / CONFIG).read_bytes() + (start / WEIGHTS).read_bytes()).hexdigest()
    )
    with ExitStack() as stack, _repeatable():
        resumed = _first_process(lambda: stack.enter_context(working_in(workspace, run, restart)))
        say(f"resuming from {workspace}" if resumed else "if interrupted, the same command resumes")
        steps = options.steps_for(len(kept) + len(more))
        coarse_steps = 0 if base else max(steps // 3, 1)
        base = base or _coarse_stage(lesson.coarse(more), options, coarse_steps, workspace)
        config = lesson.config(base.config if start else None)
        network, validation = regrown(base, config, lesson.parents).eval(), lesson.validation(config)
        _set_apart(network, [name for name in config.categories if name in new], options.seed)
        before = {name: nats_per_element(network, batches) for name, batches in validation.items()}

        say(f"fine stage: at most {steps - coarse_steps} steps; {workspace / SAMPLES} shows the latest pages")
        sources = _with_replay(lesson, config, start, options, steps)
        schedule, state = _schedule(options, steps - coarse_steps), workspace / "fine.state"
        network = fit(
            network, sources, validation, schedule, state, lambda n: draw_samples(n, lesson, workspace)
        )
        if rank > 0:
            return None
        taught = {
            name: Taught(
                len(lesson.pages[name]),
                len(lesson.held_out[name]),
                before[name],
                nats_per_element(network, batches),
            )
            for name, batches in validation.items()
        }
        outcome = Outcome(taught, new, coarse_steps, *steps_taken(state))
        with publishing(output, workspace) as folder:
            save_network(network, folder)
            draw_samples(network, lesson, folder)
            write_card(folder, config, outcome, options, start)
    return outcome


def say(message: str) -> None:
    if not dist.is_initialized() or dist.get_rank() == 0:
        print(message, file=sys.stderr)


def _schedule(options: Options, steps: int) -> Schedule:
    every = min(max(steps // 10, 10), 250)
    return Schedule(steps, options.rate, options.batch, every, PATIENCE, options.seed)


def _coarse_stage(lesson: Lesson, options: Options, steps: int, workspace: Path) -> Network:
    say(f"coarse stage: at most {steps} steps")
    torch.manual_seed(options.seed)
    network = Network(lesson.config())
    schedule = replace(_schedule(options, steps), seed=options.seed + 1)
    sources, validation = lesson.sources(1, options.augment), lesson.validation(network.config)
    return fit(network, sources, validation, schedule, workspace / "coarse.state")


@torch.no_grad()
def _set_apart(network: Network, categories: list[str], seed: int) -> None:
    """Children of one parent start as exact copies of it, and would take hundreds of steps to differ."""
    embeddings, generator = network.category_in.weight, torch.Generator().manual_seed(seed)
    spread = 0.8 * embeddings.std()
    for row in map(network.config.categories.index, categories):
        embeddings[row] += spread * torch.randn(embeddings.shape[1], generator=generator)


def _with_replay(
    lesson: Lesson, config: ModelConfig, start: Path | None, options: Options, steps: int
) -> list[Source]:
    """A type that is being taught is never replayed: it is to look like the user's pages."""
    others = [name for name in config.doc_types if name not in lesson.pages]
    if not (start and others and options.replay):
        return lesson.sources(1, options.augment)
    memories = replayed(start, others, min(1 + steps // 3, 1000), options.seed)
    own = lesson.sources(1 - options.replay, options.augment)
    return [*own, replace(Source.of(memories, options.replay), augment=0.0)]


def _first_process(job: Callable[[], object]) -> object:
    """Only the first process touches the output's disk; all of them fail if it does."""
    result, errors = None, [""]
    if not dist.is_initialized():
        return job()
    if dist.get_rank() == 0:
        try:
            result = job()
        except (OdlError, OSError) as error:
            errors = [str(error)]
    dist.broadcast_object_list(errors)
    if errors[0]:
        raise DataError(errors[0])
    return result


@contextmanager
def _repeatable() -> Iterator[None]:
    """By default, several threads add up some gradients in whatever order they finish."""
    deterministic: Any = torch.utils.deterministic  # its one setting is missing from torch's types
    mode, filling = torch.get_deterministic_debug_mode(), deterministic.fill_uninitialized_memory
    torch.set_deterministic_debug_mode("warn")
    deterministic.fill_uninitialized_memory = False
    try:
        yield
    finally:
        torch.set_deterministic_debug_mode(mode)
        deterministic.fill_uninitialized_memory = filling
