"""From a model's weights to the graphs that ONNX Runtime and TensorRT run."""
