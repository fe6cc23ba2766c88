"""`odl batch`: a large, resumable job of requests."""

import argparse

from odl_sdk.jobs.command import add_job_options, positive, run_job
from odl_sdk.jobs.layouts import layout_job
from odl_sdk.wire import DOCUMENT_FORMATS

EXAMPLE = "odl batch requests.jsonl --seed 7 --render pdf -o out"


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "requests", nargs="+", metavar="REQUESTS", help=".jsonl, .jsonl.gz or .parquet files, a request a row"
    )
    add("--render", choices=DOCUMENT_FORMATS, type=str.lower, help="also write each page to DIR/pages")
    add("--height", type=positive, default=1600, help="of a PNG page, in pixels (default: %(default)s)")
    add_job_options(parser)


def run(args: argparse.Namespace) -> None:
    run_job(layout_job(args.requests, model=args.model, render=args.render, height=args.height), args)
