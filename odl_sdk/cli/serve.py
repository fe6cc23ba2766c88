"""`odl serve`: layouts over HTTP, with a playground."""

import argparse

from odl_sdk.generator import Generator
from odl_sdk.jobs.command import positive

EXAMPLE = """odl serve --port 8000
  curl -d '{"doc_type": "magazine"}' http://127.0.0.1:8000/v1/layouts"""


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--host", default="127.0.0.1", help="default: %(default)s; the service has no authentication")
    add("--port", type=int, default=8000, help="default: %(default)s; 0 picks a free one")
    add("--model", help="a model's folder or Hugging Face name (default: the shipped model)")
    add("--device", default="cpu", help="cpu, cuda or tensorrt (default: %(default)s)")
    add("--threads", type=positive, metavar="N", help="batches decoded at once (default: one a core)")
    add(
        "--queue",
        type=positive,
        default=256,
        metavar="N",
        help="unanswered requests before 503 (default: 256)",
    )
    add("--max-body", type=positive, default=4 * 2**20, metavar="BYTES", help="default: 4 MiB")


def run(args: argparse.Namespace) -> None:
    from odl_sdk.service import create_app, serve

    generator = Generator(args.model, device=args.device, threads=args.threads)
    serve(create_app(generator, queue=args.queue, max_body=args.max_body), args.host, args.port)
