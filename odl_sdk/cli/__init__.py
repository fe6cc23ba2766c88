"""The `odl` command. Each subcommand is a module with `EXAMPLE`, `configure(parser)` and `run(args)`."""

import argparse
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from odl_sdk.errors import OdlError, UnsatisfiableError

COMMANDS = {
    "generate": "Generate layouts from a request",
    "info": "Show the model, its types and categories, and the devices",
    "dataset": "Import, curate, plot and review labelled pages",
    "train": "Fine-tune or train a model on pages",
    "export": "Convert a model to ONNX and TensorRT",
    "evaluate": "Score a model or a file of layouts against real pages",
    "bench": "Time generation beside general engines",
    "synth": "Render labelled pages for training detectors and OCR",
    "batch": "Run a large, resumable job of requests",
    "serve": "Serve layouts over HTTP, with a playground",
    "ask": "Answer a question about a page, and show where",
}


def _parser(chosen: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="odl",
        description="Document layouts that obey every constraint.",
        epilog="example: odl generate --doc-type magazine -o page.png",
    )
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=summary)
        # Only the chosen command is imported, which keeps start-up short.
        if name == chosen:
            module = import_module(f"odl_sdk.cli.{name}")
            command.formatter_class = argparse.RawDescriptionHelpFormatter
            command.epilog = f"example:\n  {module.EXAMPLE}"
            command.set_defaults(run=module.run)
            module.configure(command)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    try:
        args = _parser(words[0] if words else None).parse_args(words)
        args.run(args)
    except BrokenPipeError:
        # The reader left, as `head` does; the interpreter's last flush must not fail too.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (OdlError, OSError) as error:
        print(f"odl: {error}", file=sys.stderr)
        return 3 if isinstance(error, UnsatisfiableError) else 2
    except KeyboardInterrupt:
        return 130
    return 0
