"""`odl synth`: rendered pages with exact labels."""

import argparse
from typing import Any

from odl_sdk.cli.generate import read_request
from odl_sdk.constraints import parse
from odl_sdk.errors import DataError, needs_extra
from odl_sdk.jobs.command import add_job_options, run_job
from odl_sdk.jobs.models import JobModel

EXAMPLE = "odl synth --doc-type report -n 1000 --format coco -o pages"

_HEIGHTS = range(200, 8001)


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("request", nargs="?", metavar="REQUEST.json", help="constraints for every page; - reads stdin")
    add("--doc-type", metavar="T", help="overrides the request's (default: every type in turn)")
    add("-n", type=int, required=True, help="how many pages")
    add(
        "--format", type=str.lower, choices=("coco", "yolo", "page-xml"), default="coco", help="default: coco"
    )
    add("--words", action="store_true", help="also label each line and word, with its text")
    add("--height", type=int, default=1000, help="of each picture, in pixels (default: 1000)")
    add("--image-format", choices=("png", "jpg"), default="png", help="default: png")
    add("--font", action="append", help="a bundled family or a .ttf file to choose from; may be repeated")
    add("--temperature", type=float, metavar="T")
    add("--candidates", type=int, metavar="K", help="draw this many layouts for each page and keep the best")
    add_job_options(parser)


def _request_and_seed(args: argparse.Namespace) -> tuple[dict[str, Any], int | None]:
    if args.request is None and args.doc_type is None:
        request = {name: getattr(args, name) for name in ("seed", "temperature")}
        request["candidates"] = 1 if args.candidates is None else args.candidates
    else:
        request = read_request(args)
    seed = parse({"doc_type": "", **request}).seed
    request.pop("seed", None)
    return request, seed


def run(args: argparse.Namespace) -> None:
    with needs_extra("render"):
        from odl_sdk.synthesis import Synthesiser
        from odl_sdk.synthesis.job import synthesis_job
        from odl_sdk.synthesis.styles import FONTS

    if args.n < 1:
        raise DataError("-n: expected at least 1")
    if args.height not in _HEIGHTS:
        raise DataError(f"--height: expected {_HEIGHTS[0]} to {_HEIGHTS[-1]} pixels")
    request, args.seed = _request_and_seed(args)
    fonts, model = tuple(args.font or FONTS), JobModel.named(args.model)
    make = Synthesiser(request, args.output, args.height, args.words, args.image_format, fonts, model)
    run_job(synthesis_job(make, args.n, args.format), args)
