"""`odl ask`: a grounded answer about a page."""

import argparse
import json
import sys

import msgspec

from odl_sdk.errors import DataError

EXAMPLE = 'odl ask receipt.pdf "How much did I pay?" --draw answer.png'


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="a PDF, an image, or a .json page of words with boxes")
    parser.add_argument("questions", nargs="+", metavar="QUESTION", help="each gets one line of output")
    parser.add_argument("--json", action="store_true", help="print the analysis, area and confidence too")
    parser.add_argument(
        "--draw", metavar="PICTURE", help="save the page, with the area marked, as .png or .jpg"
    )
    parser.add_argument(
        "--area",
        nargs=4,
        type=float,
        metavar=("X", "Y", "WIDTH", "HEIGHT"),
        help="answer from this area only",
    )
    parser.add_argument("--page", type=int, metavar="N", help="answer from this page only, counting from 1")
    parser.add_argument("--model", metavar="FOLDER", help="a reading model of your own")


def run(args: argparse.Namespace) -> None:
    from odl_sdk import reading

    if args.draw and len(args.questions) > 1:
        raise DataError("--draw marks one answer: ask one question, in quotes")
    document = reading.read(args.file, model=args.model)
    for question in args.questions:
        answer = document.ask(question, area=args.area, page_number=args.page)
        if args.draw:
            reading.draw(args.file, answer, args.draw, model=args.model)
        if args.json:
            print(json.dumps(msgspec.to_builtins(answer)))
            continue
        print(answer.text, flush=True)
        area = " ".join(f"{length:.0f}" for length in answer.area or ())
        where = f"Page {answer.page_number}, area {area}. " if area else ""
        print(f"{answer.analysis} {where}Confidence {answer.confidence:.2f}.", file=sys.stderr)
