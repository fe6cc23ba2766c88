"""`odl export`: a model's ONNX graphs and TensorRT engine."""

import argparse
from pathlib import Path

from odl_sdk.engines import devices
from odl_sdk.errors import ModelError, needs_extra
from odl_sdk.model_folder import read_config

EXAMPLE = "odl export my-model && odl generate --doc-type report --model my-model --device onnx"


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "model", type=Path, metavar="MODEL", help="a model folder; the graphs are written into it"
    )
    parser.add_argument(
        "--tensorrt",
        action="store_true",
        help="also build and check this GPU's engine, ahead of its first use",
    )


def run(args: argparse.Namespace) -> None:
    folder, config = args.model, read_config(args.model)
    if config.kind == "language":
        if args.tensorrt:
            raise ModelError("--tensorrt: a language model does not run on TensorRT")
        with needs_extra("export"):
            from odl_sdk.export.language import export_language_model

            print(*export_language_model(folder), sep="\n")
        return
    if args.tensorrt:
        devices.check_machine("tensorrt")
    with needs_extra("export"):
        from odl_sdk.export.backbone import export_backbone
        from odl_sdk.export.parity import Reference

        errors = export_backbone(folder)
    if args.tensorrt:
        forward, memory = devices.start("tensorrt", folder, config.shape)
        errors["TensorRT engine"] = Reference(folder).check(forward, "fp16", memory)
    for name, error in errors.items():
        print(f"{name}: relative error against torch {error:.1e}")
