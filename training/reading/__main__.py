"""Trains a reading model and writes its ONNX graphs."""

import argparse
import json
import sys
from pathlib import Path

from odl_sdk.errors import OdlError, needs_extra


def train(args: argparse.Namespace) -> None:
    with needs_extra("train-reading"):
        import torch

        from odl_sdk.reading.evaluation import evaluate
        from odl_sdk.reading.questions import read_questions
        from odl_sdk.training.reading import recipe
        from odl_sdk.training.reading.export import export
        from odl_sdk.training.reading.network import Network

    splits = {path.name: recipe.split(read_questions(path)) for path in args.pages}
    args.output.mkdir(parents=True, exist_ok=True)
    examples = recipe.prepare(
        [page for kept, _ in splits.values() for page in kept], args.synthetic, args.seed
    )
    torch.manual_seed(args.seed)
    network = Network()
    recipe.pretrain(network, examples, args.pretraining_steps, args.seed)
    recipe.tune(network, examples, args.steps, args.seed)
    export(network, args.output)
    for name, (_, held_out) in splits.items():
        print(json.dumps({"held_out_of": name} | evaluate(held_out, args.output)))


def main(argv: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="python -m odl_sdk.training.reading", description=__doc__)
    parser.add_argument("pages", nargs="*", type=Path, help="files of real pages with questions")
    parser.add_argument("-o", "--output", type=Path, required=True, help="the model's folder")
    parser.add_argument("--synthetic", type=int, default=16_000, help="pages to make up (%(default)s)")
    parser.add_argument("--pretraining-steps", type=int, default=1200, help="0 skips the stage (%(default)s)")
    parser.add_argument("--steps", type=int, default=9000, help="steps of tuning (%(default)s)")
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args(argv)
    if args.synthetic < 10:
        parser.error("--synthetic must be at least 10")
    try:
        train(args)
    except (OdlError, OSError) as error:
        print(error, file=sys.stderr)
        return 2
    return 0


if __name__ == "__main__":
    sys.exit(main())
