"""`odl train`: a model folder from labelled pages."""

import argparse
import json
import sys
from dataclasses import asdict, fields, replace
from pathlib import Path

from odl_sdk.errors import DataError, needs_extra
from odl_sdk.pages import read_pages
from odl_sdk.training.options import Options

EXAMPLE = "odl train menus.jsonl -o menu_model --parent dish_name=title"

_LANGUAGE_OPTIONS = ("steps", "seed")


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("pages", nargs="+", type=Path, metavar="PAGES", help="files of pages, or folders of them")
    add("-o", "--output", required=True, type=Path, metavar="MODEL", help="the model folder to make")
    add("--val", nargs="+", type=Path, metavar="PAGES", help="held-out pages (default: a tenth, by document)")
    add(
        "--parent",
        dest="parents",
        action="append",
        type=_parent,
        metavar="CATEGORY=PARENT",
        help="where a new category starts: text, title, image, table, caption, formula or furniture",
    )
    add("--restart", action="store_true", help="discard an unfinished run instead of resuming it")

    starts = parser.add_argument_group("where to start (default: the shipped model)")
    one_of = starts.add_mutually_exclusive_group().add_argument
    one_of("--from", dest="start", metavar="MODEL", help="a model folder or a Hugging Face name")
    one_of("--scratch", action="store_true", default=None, help="from nothing: a coarse stage, then a fine")
    one_of("--base", metavar="NAME", help="a language model, which learns to write layouts as text")
    starts.add_argument(
        "--coarse", nargs="+", type=Path, metavar="PAGES", help="more pages for the coarse stage"
    )
    starts.add_argument("--lora", action="store_true", help="with --base, train low-rank adapters only")

    add = parser.add_argument_group("tuning").add_argument
    add("--steps", type=int, metavar="N", help="at most this many (default: more for more pages)")
    add("--batch", type=int, metavar="N", help=f"positions a step, one or two an element ({Options.batch})")
    add("--learning-rate", type=float, metavar="RATE", help=f"default: {Options().rate}, more from scratch")
    add(
        "--replay", type=float, metavar="SHARE", help=f"of pages that keep the other types ({Options.replay})"
    )
    add("--augment", type=float, metavar="STRENGTH", help=f"how pages are varied, 0 to 1 ({Options.augment})")
    add("--seed", type=int, metavar="N", help=f"default: {Options.seed}")


def run(args: argparse.Namespace) -> None:
    if args.lora and args.base is None:
        raise DataError("--lora needs --base")
    given = {
        field.name: value for field in fields(Options) if (value := getattr(args, field.name)) is not None
    }
    options = replace(Options(**given), parents=dict(args.parents or ()))
    for path in args.pages:
        if (path / "train").is_dir() and not any(path.glob("*.jsonl*")):
            raise DataError(f"{path}: holds splits; name them, as in {path / 'train'} --val {path / 'val'}")
    with needs_extra("train"):
        if args.base is None:
            _train(args, options)
            return
        for name in [*given, *(name for name in ("val", "coarse", "restart") if getattr(args, name))]:
            if name not in _LANGUAGE_OPTIONS:
                raise DataError(f"--{name.removesuffix('s').replace('_', '-')} does not go with --base")
        _train_language_model(args, options)


def _train(args: argparse.Namespace, options: Options) -> None:
    import torch.distributed as dist

    from odl_sdk.training.teaching import train

    held_out, coarse = (read_pages(*paths) if paths else None for paths in (args.val, args.coarse))
    try:
        pages = read_pages(*args.pages)
        outcome = train(pages, args.output, options, held_out=held_out, coarse=coarse, restart=args.restart)
    finally:
        if dist.is_initialized():
            dist.destroy_process_group()
    if outcome:
        _say(f"kept step {outcome.best_step}; {args.output} holds the model, its card and samples.png")
        print(json.dumps(asdict(outcome)))


def _train_language_model(args: argparse.Namespace, options: Options) -> None:
    from odl_sdk.training.language import train_language_model
    from odl_sdk.training.preparation import usable

    pages = usable(read_pages(*args.pages), _say)
    train_language_model(
        pages, args.output, args.base, lora=args.lora, steps=options.steps, seed=options.seed
    )


def _parent(text: str) -> tuple[str, str]:
    name, _, parent = text.rpartition("=")
    if not name.strip() or not parent.strip():
        raise argparse.ArgumentTypeError(f"expected CATEGORY=PARENT, not {text!r}")
    return name, parent


def _say(message: str) -> None:
    print(message, file=sys.stderr)
