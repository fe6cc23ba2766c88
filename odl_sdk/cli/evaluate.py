"""`odl evaluate`: a model's or a file's layouts against real pages, beside the baselines."""

import argparse
import sys
from pathlib import Path

from odl_sdk.errors import DataError, needs_extra
from odl_sdk.evaluation import layout_files, methods
from odl_sdk.evaluation.settings import BASELINES, METRICS, Settings
from odl_sdk.evaluation.tasks import PAPER_NAMES, TASKS
from odl_sdk.files import replacing
from odl_sdk.pages import read_pages

EXAMPLE = (
    "odl evaluate corpus/val --train corpus/train --types slide --metrics detection copies --gallery sheets"
)

_ALL_BASELINES = (*BASELINES, "unmasked")
_SUFFIXES = (".json", ".md")


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("pages", nargs="+", type=Path, metavar="PAGES", help="real pages: files or folders")
    parser.add_argument(
        "--train",
        nargs="+",
        type=Path,
        default=[],
        metavar="PAGES",
        help="training pages, for copies and baselines",
    )

    add = parser.add_argument_group("what to score (default: the shipped model)").add_argument
    add("--model", help="a model folder or a Hugging Face name")
    add("--reading", action="store_true", help="the reading model instead: ANLS on PAGES with questions")
    add("--temperature", nargs="+", type=float, default=[], metavar="T", help="a row for each")
    add("--prompt", metavar="NAME", help="a general language model: a folder or a Hugging Face name")
    add("--endpoint", metavar="URL", help="ask this OpenAI-compatible API for it; a key goes in ODL_API_KEY")
    add("--shots", nargs="+", type=int, metavar="N", help="examples from --train, a row each (default: 0)")
    add("--candidates", type=int, metavar="N")
    add("--device", default="cpu")
    add("--threads", type=int, metavar="N")
    add(
        "--layouts",
        nargs="+",
        type=Path,
        metavar="FILE",
        help="JSON lines of layouts or pages, scored per type",
    )
    add(
        "--write-requests", type=Path, metavar="FILE", help="write the requests for another program, and stop"
    )
    add(
        "--answers", type=Path, metavar="FILE", help="its layouts, a line a request, scored per type and task"
    )

    add = parser.add_argument_group("what to measure (default: everything)").add_argument
    add(
        "--types",
        nargs="+",
        default=[],
        metavar="TYPE",
        help="types, or TYPE/SOURCE for one source of a type",
    )
    add("--sources", nargs="+", default=[], metavar="SOURCE", help="only real pages of these sources")
    tasks = ", ".join(f"{task} ({name})" for task, name in list(PAPER_NAMES.items())[:3]).replace("→", "->")
    add("--tasks", nargs="*", default=TASKS, metavar="TASK", help=f"{tasks}, {', '.join(TASKS[3:])}")
    add("--metrics", nargs="*", default=METRICS, metavar="METRIC", help=", ".join(METRICS))
    add("--baselines", nargs="*", default=_ALL_BASELINES, metavar="NAME", help=", ".join(_ALL_BASELINES))
    add("--limit", type=int, metavar="N", help="at most this many real pages a type, drawn at random")
    add("--seed", type=int, default=Settings.seed, help="default: %(default)s")
    add(
        "--coarse-sources",
        nargs="*",
        default=Settings.coarse_sources,
        metavar="SOURCE",
        help=f"training sources that no baseline may use (default: {' '.join(Settings.coarse_sources)})",
    )
    for name, meaning in {
        "fid_steps": "training steps of FID's feature net",
        "fid_width": "that net's width",
        "mmd_pages": "pages a side for LTSim-MMD",
    }.items():
        flag, default = f"--{name.replace('_', '-')}", getattr(Settings, name)
        add(flag, type=int, default=default, metavar="N", help=f"{meaning} (default: {default})")

    add = parser.add_argument_group("output (default: a Markdown table on stdout)").add_argument
    add("--json", action="store_true", help="print JSON instead")
    add(
        "-o",
        "--output",
        action="append",
        type=Path,
        default=[],
        metavar="FILE",
        help="also write .json or .md",
    )
    add("--gallery", type=Path, metavar="DIR", help="write a contact sheet of unpicked pages for each row")


def run(args: argparse.Namespace) -> None:
    for path in args.output:
        if path.suffix.lower() not in _SUFFIXES:
            raise DataError(f"{path}: a report saves as {' or '.join(_SUFFIXES)}")
    if args.reading:
        from odl_sdk.reading.report import Report

        scores = Report(args.pages, args.model, args.limit)
        _publish(args, scores.to_json(), scores.to_markdown())
        return
    layouts = layout_files.read_layouts(*args.layouts or ())
    if args.layouts and not layouts:
        raise DataError(f"{args.layouts[0]}: holds no layout")
    settings = _settings(args, sorted({layout.doc_type.lower() for layout in layouts}))
    with needs_extra("evaluate"):
        from odl_sdk.evaluation.run import Evaluation

        evaluation = Evaluation(read_pages(*args.pages), read_pages(*args.train), settings)
        if args.write_requests:
            layout_files.write_requests(evaluation.jobs(), args.write_requests)
            return
        chosen = _prompted_methods(args) | _model_methods(args)
        if args.answers:
            chosen["answers"] = layout_files.recorded(args.answers, evaluation.jobs())
        if not args.train:
            print("odl: without --train there are no copies, mIoU ratios, sample or reuse", file=sys.stderr)
        report = evaluation.run(chosen, layouts={"layouts": layouts}, gallery=args.gallery)
    _publish(args, report.to_json(), report.to_markdown())


def _publish(args: argparse.Namespace, json: str, markdown: str) -> None:
    print(json if args.json else markdown, end="")
    for path in args.output:
        with replacing(path) as scratch:
            scratch.write_text(json if path.suffix.lower() == ".json" else markdown, encoding="utf-8")


def _settings(args: argparse.Namespace, types_of_layouts: list[str]) -> Settings:
    return Settings(
        types=args.types or types_of_layouts,
        sources=args.sources,
        tasks=args.tasks,
        metrics=args.metrics,
        baselines=[name for name in args.baselines if name != "unmasked"],
        limit=args.limit,
        seed=args.seed,
        coarse_sources=args.coarse_sources,
        fid_steps=args.fid_steps,
        fid_width=args.fid_width,
        mmd_pages=args.mmd_pages,
    )


def _model_methods(args: argparse.Namespace) -> dict[str, methods.Method]:
    """The model at each temperature, unless only files or baselines are to be scored."""
    if not args.tasks or (args.model is None and (args.layouts or args.answers or args.prompt)):
        return {}
    from odl_sdk.generator import Generator

    generator = Generator(args.model, device=args.device, threads=args.threads)
    best_of = {} if args.candidates is None else {"candidates": args.candidates}
    chosen = {}
    for label, sampling in {f" t={t:g}": {"temperature": t} for t in args.temperature}.items() or [("", {})]:
        chosen[f"model{label}"] = methods.constrained(generator, **sampling, **best_of)
        if "unmasked" in args.baselines:
            chosen[f"unmasked{label}"] = methods.unmasked(generator, **sampling)
    return chosen


def _prompted_methods(args: argparse.Namespace) -> dict[str, methods.Method]:
    """A general language model, with each number of examples."""
    shots = args.shots or [0]
    if args.prompt is None:
        if args.endpoint or args.shots:
            raise DataError("--endpoint and --shots need --prompt NAME")
        return {}
    if min(shots) < 0 or (max(shots) and not args.train):
        raise DataError("--shots: expected numbers from 0, and --train pages to take the examples from")
    from odl_sdk.evaluation.chats import endpoint_chat, local_chat
    from odl_sdk.evaluation.prompting import prompted

    with needs_extra("language"):
        remote = args.endpoint is not None
        chat = endpoint_chat(args.prompt, args.endpoint) if remote else local_chat(args.prompt, args.device)
    training = [page for page in read_pages(*args.train) if page.source not in args.coarse_sources]
    return {f"{count}-shot": prompted(chat, training, count) for count in shots}
