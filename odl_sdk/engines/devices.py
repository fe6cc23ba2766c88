"""The devices, what each needs, and why one cannot be had."""

from collections.abc import Mapping
from dataclasses import dataclass
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

from odl_sdk.engines.cached import Forward, Memory
from odl_sdk.engines.graphs import FP16, INT8
from odl_sdk.errors import ModelError, needs_extra
from odl_sdk.model_folder import Shape


@dataclass(frozen=True)
class Device:
    """A backbone other than the native one. `module` has its `load(folder, shape)`."""

    summary: str
    module: str
    extra: str
    imports: tuple[str, ...]
    graph: str | None = None
    needs_gpu: bool = False


NATIVE = "cpu"
FOREIGN: Mapping[str, Device] = {
    "onnx": Device("ONNX Runtime, int8, on the CPU", "onnx_cpu", "onnx", ("onnxruntime",), INT8),
    "cuda": Device("ONNX Runtime, fp16, on a GPU", "onnx_cuda", "cuda", ("onnxruntime", "torch"), FP16, True),
    "tensorrt": Device(
        "TensorRT, fp16, on a GPU", "tensor_rt", "tensorrt", ("tensorrt", "torch"), FP16, True
    ),
    "torch": Device(
        "the fp32 reference, on a GPU if there is one", "reference", "train", ("torch", "transformers")
    ),
}
SUMMARIES = {NATIVE: "native int8 kernels"} | {name: device.summary for name, device in FOREIGN.items()}
_SWAP = 'run pip uninstall onnxruntime onnxruntime-gpu, then pip install ".[cuda]" in the odl_sdk checkout'


def _is_installed(distribution: str) -> bool:
    from importlib.metadata import distributions

    return any(True for _ in distributions(name=distribution))


def onnxruntime_clash() -> str | None:
    if _is_installed("onnxruntime") and _is_installed("onnxruntime-gpu"):
        return f"onnxruntime and onnxruntime-gpu are both installed, and overwrite each other: {_SWAP}"
    return None


def check_machine(name: str) -> None:
    """Raises a ModelError that says what to install, unless the packages and the GPU are there."""
    if name == "cuda" and _is_installed("onnxruntime"):
        raise ModelError(
            onnxruntime_clash() or f"device 'cuda' needs onnxruntime-gpu in place of onnxruntime: {_SWAP}"
        )
    device = FOREIGN[name]
    with needs_extra(device.extra, lambda advice: ModelError(f"device {name!r}: {advice}")):
        for module in device.imports:
            if not find_spec(module):
                raise ModuleNotFoundError(name=module)
    if device.needs_gpu and not import_module("torch").cuda.is_available():
        raise ModelError(
            f"device {name!r}: torch finds no GPU; install NVIDIA's driver and a CUDA build of torch"
        )


def start(name: str, folder: Path, shape: Shape) -> tuple[Forward, Memory]:
    check_machine(name)
    device = FOREIGN[name]
    try:
        forward, memory = import_module(f"odl_sdk.engines.{device.module}").load(folder, shape)
    except (ImportError, OSError) as error:
        raise ModelError(f"device {name!r}: reinstall the {device.extra!r} extra: {error}") from error
    except RuntimeError as error:  # how torch reports a GPU that is full, busy or inherited through fork
        raise ModelError(f"device {name!r} cannot start: {error}") from error
    return forward, memory
