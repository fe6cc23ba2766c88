"""`odl info`: the model, what it knows, and the devices that can run it."""

import argparse
import json
from typing import Any

from odl_sdk import _core
from odl_sdk.engines import devices
from odl_sdk.engines.loading import why_missing
from odl_sdk.generator import Generator, available_cores

EXAMPLE = "odl info --model my-model"


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--model", help="a model folder or a Hugging Face name (default: the shipped model)")
    parser.add_argument("--json", action="store_true", help="print one JSON object")


def _facts(generator: Generator) -> dict[str, Any]:
    config = generator.config
    missing = {name: why_missing(name, generator.folder) for name in devices.SUMMARIES}
    return {
        "model": {"folder": str(generator.folder), "kind": config.kind, "parameters": config.parameters},
        "doc_types": {
            name: {"page": t.page, "categories": t.categories} for name, t in config.doc_types.items()
        },
        "categories": config.categories,
        "instruction_set": _core.instruction_set(),
        "cores": available_cores(),
        "devices": {name: {"found": why is None, "why_missing": why} for name, why in missing.items()},
        "clash": devices.onnxruntime_clash(),
    }


def run(args: argparse.Namespace) -> None:
    facts = _facts(Generator(args.model))
    if args.json:
        print(json.dumps(facts, indent=1))
        return
    model = facts["model"]
    print(f"Model: {model['folder']} ({model['kind']}, {model['parameters']:,} weights)")
    print("\nTypes, with their usual page and categories:")
    width = max(map(len, facts["doc_types"]))
    for name, usual in facts["doc_types"].items():
        page = "{:.0f} x {:.0f}".format(*usual["page"])
        print(f"  {name:{width}}  {page:11}  {', '.join(usual['categories'])}")
    print(f"\nCategories, which every type accepts:\n  {', '.join(facts['categories'])}")
    print(f"\nProcessor: {facts['cores']} cores, {facts['instruction_set']} kernels\n\nDevices:")
    for name, device in facts["devices"].items():
        found = "found" if model["kind"] == "language" else f"found: {devices.SUMMARIES[name]}"
        print(f"  {name:8}  {found if device['found'] else 'missing: ' + device['why_missing']}")
    if facts["clash"]:
        print(f"\nWarning: {facts['clash']}")
