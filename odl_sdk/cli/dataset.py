"""`odl dataset`: import, curate, plot and review labelled pages."""

import argparse
import json
import sys
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

from odl_sdk.errors import needs_extra

EXAMPLE = "odl dataset import annotations.json --doc-type menu -o menus.jsonl"


def configure(parser: argparse.ArgumentParser) -> None:
    jobs = parser.add_subparsers(required=True, metavar="JOB")

    def job(name: str, work: Callable[[argparse.Namespace], None], example: str) -> Callable[..., object]:
        command = jobs.add_parser(
            name, help=work.__doc__, description=work.__doc__, epilog=f"example:\n  {example}"
        )
        command.formatter_class = argparse.RawDescriptionHelpFormatter
        command.set_defaults(work=work)
        return command.add_argument

    add = job("import", _import, EXAMPLE)
    add("paths", nargs="+", metavar="PATH", help="files, or folders to search")
    add("--doc-type", required=True, help="the pages' type: one of the model's, or a new name")
    add(
        "-o",
        "--output",
        required=True,
        metavar="PAGES.jsonl",
        help="the file to write; .jsonl.gz is compressed",
    )
    add("--source", default="", help="a name for this set, or for its habit of labelling")
    add("--page", nargs=2, type=float, metavar=("WIDTH", "HEIGHT"), help="for files that state no size (A4)")
    add("--rename", action="append", type=_renaming, default=[], metavar="OLD=NEW", help="rename a category")
    add("--drop", action="append", default=[], metavar="CATEGORY", help="leave a category out")
    add("--doc-pattern", metavar="REGEX", help="its first group is the document in a page's name")
    add("--skip-bad", action="store_true", help="name bad files and import the others")

    add = job("curate", _curate, "odl dataset curate menus.jsonl -o menus")
    add("paths", nargs="+", metavar="PAGES", help="files of pages, or folders of them")
    add(
        "-o",
        "--output",
        required=True,
        help="a new folder for the splits, or a .jsonl file for all kept pages",
    )
    add("--min-elements", type=int, metavar="N", help="default: 5; 10 for newspapers, 1 for slides")
    add("--min-fill", type=float, metavar="SHARE", help="default: 0.6 for newspapers, else 0")
    add(
        "--max-overlap",
        type=float,
        default=0.1,
        metavar="SHARE",
        help="of box area on other boxes (%(default)s)",
    )
    add("--keep-duplicates", action="store_true", help="skip both de-duplications")
    add(
        "--split",
        nargs=3,
        type=float,
        default=(80, 10, 10),
        metavar=("TRAIN", "VAL", "TEST"),
        help="80 10 10",
    )
    add("--seed", type=int, default=0, help="for the split (%(default)s)")

    add = job("stats", _stats, "odl dataset stats menus/train generated.jsonl -o plots")
    add("paths", nargs="+", metavar="SET", help="a file or folder of pages, or a file of generated layouts")
    add("-o", "--output", metavar="DIR", help="the folder for the plots and contact sheets")
    add("--by", choices=("doc_type", "source"), help="divide each set")

    add = job("review", _review, "odl dataset review old.jsonl new.jsonl")
    add("a", metavar="A", help="pages, paired by id; or generated layouts, paired in order")
    add("b", metavar="B")
    add("--votes", default="votes.jsonl", metavar="FILE", help="where votes are added (%(default)s)")
    add("-n", type=int, help="review only this many pairs")
    add("--host", default="127.0.0.1", help="the address to listen on (%(default)s)")
    add("--port", type=int, default=0, help="default: any free one")
    add("--tally", action="store_true", help="print the tally and stop")


def run(args: argparse.Namespace) -> None:
    with needs_extra("dataset"):
        args.work(args)


def _import(args: argparse.Namespace) -> None:
    """Read COCO, YOLO, PAGE-XML, ALTO, MinerU, docling JSON, PPTX or PDF"""
    from odl_sdk.dataset.importing import import_pages

    report = import_pages(
        args.paths,
        args.output,
        args.doc_type,
        source=args.source,
        page_size=tuple(args.page) if args.page else None,
        rename=dict(args.rename),
        drop=[name.lower() for name in args.drop],
        doc_pattern=args.doc_pattern,
        skip_bad=args.skip_bad,
    )
    for fault in report.bad_files:
        _say(f"skipped {fault}")
    for note, count in report.notes.items():
        _say(f"{count} {note}")
    categories = dict(report.categories.most_common())
    print(json.dumps({"pages": report.pages, "documents": report.documents, "categories": categories}))


def _curate(args: argparse.Namespace) -> None:
    """Drop duplicate and poor pages, and split the rest by document"""
    from odl_sdk.dataset.curation.pipeline import Rules, curate, dropped_list

    rules = Rules(
        args.min_elements, args.min_fill, args.max_overlap, args.keep_duplicates, args.split, args.seed
    )
    report = curate(args.paths, args.output, rules)
    if missing := report.unreadable_images:
        _say(f"{len(missing)} images cannot be read, such as {missing[0]}; only their layouts were compared")
    for (name, pages), share in zip(report.splits.items(), args.split, strict=False):
        if share and not pages:
            _say(f"{name} is empty: too few documents were kept")
    _say(f"kept {report.kept} of {report.read} pages; {dropped_list(Path(args.output))} lists the others")
    print(json.dumps(asdict(report) | {"unreadable_images": len(missing)}))


def _stats(args: argparse.Namespace) -> None:
    """Plot sets of pages side by side, and draw a contact sheet of each"""
    from odl_sdk.dataset.stats import describe

    for summary in describe(args.paths, args.output, args.by):
        print(json.dumps(summary))
    _say(f"plots and contact sheets are in {args.output}" if args.output else "-o DIR draws the plots")


def _review(args: argparse.Namespace) -> None:
    """Compare two labellings or two models blind, in the browser"""
    from odl_sdk.dataset.review.comparison import Comparison
    from odl_sdk.dataset.review.server import ReviewServer

    comparison = Comparison(args.a, args.b, args.votes, args.n)
    if comparison.unpaired:
        _say(f"{comparison.unpaired} pages have no partner with the same id, and are left out")
    if not args.tally:
        with ReviewServer(comparison, args.host, args.port) as server, suppress(KeyboardInterrupt):
            _say(
                f"{len(comparison.pairs)} pairs to review at {server.url}\nCtrl-C stops, and prints the tally"
            )
            server.serve_forever()
    print(json.dumps(comparison.tally()))


def _renaming(text: str) -> tuple[str, str]:
    old, _, new = (part.strip() for part in text.lower().partition("="))
    if not old or not new:
        raise argparse.ArgumentTypeError(f"expected OLD=NEW, not {text!r}")
    return old, new


def _say(message: str) -> None:
    print(message, file=sys.stderr)
