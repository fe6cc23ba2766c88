"""Cheaper versions of an fp32 graph, in standard operators: only its products with weights change."""

from collections import defaultdict
from collections.abc import Callable
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper

OPSET = 18
# AVX2 adds two u8 x s8 products in 16 bits, and 2 * 255 * 64 is the most that cannot saturate.
_WEIGHT_PEAK = 64


class _Writer:
    """Appends nodes and constants to a graph. An operand is a value's name or a constant."""

    def __init__(self, graph: onnx.GraphProto) -> None:
        self._graph = graph

    def __call__(
        self, operator: str, *operands: Any, to_names: list[str] | None = None, **attributes: Any
    ) -> str:
        inputs = [operand if isinstance(operand, str) else self._constant(operand) for operand in operands]
        outputs = to_names or [f"{operator}.{len(self._graph.node)}"]
        self._graph.node.append(helper.make_node(operator, inputs, outputs, **attributes))
        return outputs[0]

    def _constant(self, value: Any) -> str:
        name = f"constant.{len(self._graph.initializer)}"
        self._graph.initializer.append(numpy_helper.from_array(np.asarray(value), name))
        return name


def _with_products(
    model: onnx.ModelProto, product: Callable[[_Writer, str, NDArray[Any]], str]
) -> onnx.ModelProto:
    """A copy in which `product` writes each product with weights. Those of one input become one."""
    constants = {tensor.name: tensor for tensor in model.graph.initializer}

    def is_product(node: onnx.NodeProto) -> bool:
        return node.op_type == "MatMul" and node.input[1] in constants

    readers = defaultdict(list)
    for node in filter(is_product, model.graph.node):
        readers[node.input[0]].append(node)
    result = onnx.ModelProto()
    result.CopyFrom(model)
    graph = result.graph
    del graph.node[:]
    write = _Writer(graph)
    for node in model.graph.node:
        if not is_product(node):
            graph.node.append(node)
        elif nodes := readers.pop(node.input[0], None):
            weights = [numpy_helper.to_array(constants[reader.input[1]]) for reader in nodes]
            joined, names = product(write, node.input[0], np.hstack(weights)), [n.output[0] for n in nodes]
            if len(nodes) == 1:
                graph.node[-1].output[0] = names[0]
            else:
                write(
                    "Split",
                    joined,
                    np.array([w.shape[1] for w in weights], np.int64),
                    to_names=names,
                    axis=-1,
                )
    used = {name for node in graph.node for name in node.input}
    for index in reversed(range(len(graph.initializer))):
        if graph.initializer[index].name not in used:
            del graph.initializer[index]
    return result


def to_fp16(model: onnx.ModelProto) -> onnx.ModelProto:
    """Norms, attention and the residual stream stay in fp32, where they cannot overflow."""

    def product(write: _Writer, rows: str, weights: NDArray[Any]) -> str:
        halves = write("MatMul", write("Cast", rows, to=TensorProto.FLOAT16), weights.astype(np.float16))
        return write("Cast", halves, to=TensorProto.FLOAT)

    return _with_products(model, product)


def to_int8(model: onnx.ModelProto) -> onnx.ModelProto:
    """A scale for each column of weights and each row of inputs, so no row depends on its batch."""

    def product(write: _Writer, rows: str, weights: NDArray[Any]) -> str:
        tiny, step, zero = np.float32(1e-12), np.float32(1 / 127), np.uint8(128)
        scales = np.maximum(np.abs(weights).max(0), tiny) / np.float32(_WEIGHT_PEAK)
        peaks = write("Add", write("ReduceMax", write("Abs", rows), np.array([-1], np.int64)), tiny)
        levels = write("QuantizeLinear", write("Div", rows, peaks), step, zero)
        sums = write("MatMulInteger", levels, np.rint(weights / scales).astype(np.int8), zero)
        return write("Mul", write("Mul", write("Cast", sums, to=TensorProto.FLOAT), peaks), scales * step)

    return _with_products(model, product)
