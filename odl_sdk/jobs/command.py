"""The options and the last words that every command which runs a job has."""

import argparse
import json
import sys
from pathlib import Path

from odl_sdk.constraints import parse
from odl_sdk.errors import DataError, UnsatisfiableError
from odl_sdk.jobs.job import Job
from odl_sdk.jobs.ledger import FAILURES
from odl_sdk.jobs.runner import run


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"expected a whole number from 1, got {text!r}")
    return int(text)


def add_job_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("-o", "--output", type=Path, required=True, metavar="DIR", help="the job's folder; it resumes there")
    add("--seed", type=int, help="the job's seed (default: random, and reported)")
    add("--model", help="a model's folder or Hugging Face name (default: the shipped model)")
    where = parser.add_mutually_exclusive_group().add_argument
    where("--workers", type=positive, metavar="N", help="local processes (default: one a core)")
    where(
        "--ray", metavar="ADDRESS", help="run on the Ray cluster at HOST:PORT, or 'auto' on one of its nodes"
    )


def run_job(job: Job, args: argparse.Namespace) -> None:
    """Failed rows are reported, and are an error only when no row succeeded."""
    seed = parse({"doc_type": ""}, seed=args.seed).seed
    summary = run(job, args.output, seed=seed, workers=args.workers, ray=args.ray)
    done = summary.rows - summary.failed
    report = f"{done:,} of {summary.rows:,} rows done in {args.output}, seed {summary.seed}"
    if summary.failed:
        with (args.output / FAILURES).open("rb") as failures:
            first = json.loads(failures.readline())
        report += (
            f"; {summary.failed:,} failed (see {FAILURES}), first row {first['row']}: {first['message']}"
        )
        if summary.failed == summary.rows:
            raise (UnsatisfiableError if first["error"] == UnsatisfiableError.__name__ else DataError)(report)
    print(report, file=sys.stderr)
