"""`odl synth`: rendered pages with exact labels."""

import argparse
import secrets
import sys
from pathlib import Path
from typing import Any

from odl_sdk.cli.generate import _request
from odl_sdk.constraints import parse
from odl_sdk.errors import DataError, needs_extra

EXAMPLE = "odl synth --doc-type report -n 1000 --format coco -o pages"

_HEIGHTS = range(200, 8001)


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("request", nargs="?", metavar="REQUEST.json", help="constraints for every page; - reads stdin")
    add("--doc-type", metavar="T", help="overrides the request's (default: every type in turn)")
    add("-n", type=int, required=True, help="how many pages")
    add("-o", "--output", type=Path, required=True, metavar="DIR", help="a new or empty folder")
    add(
        "--format", type=str.lower, choices=("coco", "yolo", "page-xml"), default="coco", help="default: coco"
    )
    add("--words", action="store_true", help="also label each line and word, with its text")
    add("--height", type=int, default=1000, help="of each picture, in pixels (default: 1000)")
    add("--image-format", choices=("png", "jpg"), default="png", help="default: png")
    add("--font", action="append", help="a bundled family or a .ttf file to choose from; may be repeated")
    add("--seed", type=int, metavar="S")
    add("--temperature", type=float, metavar="T")
    add("--candidates", type=int, metavar="K", help="draw this many layouts for each page and keep the best")
    add("--model", help="a model folder or a Hugging Face name (default: the shipped model)")


def _request_and_seed(args: argparse.Namespace) -> tuple[dict[str, Any], int]:
    if args.request is None and args.doc_type is None:
        request = {name: getattr(args, name) for name in ("seed", "temperature")}
        request["candidates"] = 1 if args.candidates is None else args.candidates
    else:
        request = _request(args)
    seed = parse({"doc_type": "", **request}).seed
    request.pop("seed", None)
    return request, secrets.randbits(53) if seed is None else seed


def run(args: argparse.Namespace) -> None:
    from tqdm import tqdm

    with needs_extra("render"):
        from odl_sdk.synthesis import Synthesiser, write_labels
        from odl_sdk.synthesis.styles import FONTS

    if args.n < 1:
        raise DataError("-n: expected at least 1")
    if args.height not in _HEIGHTS:
        raise DataError(f"--height: expected {_HEIGHTS[0]} to {_HEIGHTS[-1]} pixels")
    if args.output.exists() and any(args.output.iterdir()):
        raise DataError(f"{args.output} is not empty; its files would be mixed with the new ones or replaced")
    request, seed = _request_and_seed(args)
    fonts = tuple(args.font or FONTS)
    make = Synthesiser(request, args.output, args.height, args.words, args.image_format, fonts, args.model)
    make.check()
    pages = (make(index, seed) for index in tqdm(range(args.n), unit="page", disable=None))
    write_labels(pages, args.output, args.format)
    print(f"wrote {args.n} pages to {args.output} with seed {seed}", file=sys.stderr)
