"""`odl generate`."""

import argparse
import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import odl_sdk
from odl_sdk import ConstraintError, DataError, Generator, Layout, OdlError
from odl_sdk.constraints import parse
from odl_sdk.files import replacing
from odl_sdk.seeds import row_seed

EXAMPLE = "odl generate --doc-type newspaper -n 8 --seed 1 -o pages.png"

_CHUNK = 1024  # layouts held in memory while JSON lines are written
_MAX_PICTURED = 1000
_DOCUMENTS = (".pdf", ".html", ".pptx")
_SUFFIXES = (".jsonl", ".json", ".svg", ".png", *_DOCUMENTS)


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("request", nargs="?", metavar="REQUEST.json", help="the constraints; - reads stdin")
    parser.add_argument("--doc-type", metavar="T", help="overrides the request's; odl info lists them")
    parser.add_argument("-n", type=int, default=1, help="how many layouts (default: 1)")
    parser.add_argument("--seed", type=int, metavar="S")
    parser.add_argument("--temperature", type=float, metavar="T")
    parser.add_argument(
        "--candidates", type=int, metavar="K", help="draw this many for each layout and keep the best"
    )
    parser.add_argument("--model", help="a model folder or a Hugging Face name (default: the shipped model)")
    parser.add_argument("--device", default="cpu", help="odl info lists them (default: cpu)")
    parser.add_argument("--threads", type=int, help="default: one a core")
    parser.add_argument(
        "-o",
        "--output",
        type=Path,
        metavar="FILE",
        help=f"{', '.join(_SUFFIXES)}; several in a .png make a contact sheet (default: stdout)",
    )


def read_request(args: argparse.Namespace) -> dict[str, Any]:
    if args.request is None and args.doc_type is None:
        raise ConstraintError("doc_type: give a request file or --doc-type")
    request = {}
    if args.request is not None:
        try:
            request = json.loads(
                sys.stdin.buffer.read() if args.request == "-" else Path(args.request).read_bytes()
            )
        except (ValueError, RecursionError) as error:
            raise ConstraintError(f"{args.request}: not JSON: {error}") from error
    if not isinstance(request, dict):
        raise ConstraintError(f"{args.request}: expected one JSON object; odl batch runs many requests")
    options = {name: getattr(args, name) for name in ("doc_type", "seed", "temperature", "candidates")}
    return request | {name: value for name, value in options.items() if value is not None}


def _layouts(generator: Generator, request: dict[str, Any], count: int) -> Iterator[Layout]:
    """One layout has the seed itself, so that a layout's seed gives it again. Several are a batch's rows."""
    if count == 1:
        yield generator.generate(request)
        return
    from tqdm import tqdm

    seed = parse(request).seed
    with tqdm(total=count, unit="page", delay=1, disable=None) as bar:
        for start in range(0, count, _CHUNK):
            rows = range(start, min(start + _CHUNK, count))
            requests = [request if seed is None else request | {"seed": row_seed(seed, row)} for row in rows]
            for result in generator.generate_batch(requests, errors="return"):
                if isinstance(result, OdlError):
                    raise result
                yield result
            bar.update(len(rows))


def run(args: argparse.Namespace) -> None:
    suffix = args.output.suffix.lower() if args.output else ".jsonl"
    if suffix not in _SUFFIXES:
        raise DataError(f"{args.output}: the suffix must be one of {', '.join(_SUFFIXES)}")
    if args.n < 1:
        raise DataError("-n: expected at least 1")
    if args.n > (limit := {".jsonl": args.n, ".json": 1, ".svg": 1}.get(suffix, _MAX_PICTURED)):
        raise DataError(f"-n: a {suffix} file holds at most {limit}; .jsonl holds any number")
    request = read_request(args)
    layouts = _layouts(Generator(args.model, device=args.device, threads=args.threads), request, args.n)
    lines = (json.dumps(layout.to_dict()) + "\n" for layout in layouts)
    if args.output is None:
        sys.stdout.writelines(lines)
    elif suffix == ".jsonl":
        with replacing(args.output) as scratch, scratch.open("w", encoding="utf-8") as file:
            file.writelines(lines)
    elif suffix in _DOCUMENTS:
        odl_sdk.render(list(layouts), args.output)
    elif args.n == 1:
        next(layouts).save(args.output)
    else:
        from odl_sdk.wireframe import contact_sheet

        with replacing(args.output) as scratch:
            contact_sheet(list(layouts)).save(scratch)
