"""The one place that imports ONNX Runtime, which reads its telemetry switch only as it starts."""

import os

os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

import onnxruntime

__all__ = ["onnxruntime"]
