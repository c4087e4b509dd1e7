"""Builds the ONNX graph of an encoder, which is published only as weights."""

from enum import Enum, auto
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper

from memwarden.language.backbone import LAYERS, MAX_TOKENS, Backbone, Floats, Weights

# Seven bits, because without VNNI instructions x86 adds pairs of 8-bit products in 16 bits,
# which overflows and gives wrong answers without any error.
_WEIGHT_LIMIT = 63
_WORD_LIMIT = 127


class Arithmetic(Enum):
    INTEGER = auto()
    FLOAT = auto()


def build_graph(
    backbone: Backbone, weights: Weights, *, pooled: bool, arithmetic: Arithmetic
) -> onnx.ModelProto:
    """Map `words` to `logits`: one row for each token, or if `pooled` for the first."""
    return _Encoder(backbone, weights, arithmetic).build(pooled=pooled)


def word_table(weights: Weights) -> NDArray[np.void]:
    """Each word's vector as bytes, with the factor that restores it."""
    vectors, scales = _quantize(weights["words.weight"], axis=1, limit=_WORD_LIMIT)
    table = np.empty(
        len(vectors), [("scale", np.float32, (1,)), ("vector", np.int8, vectors.shape[1:])]
    )
    table["scale"], table["vector"] = scales, vectors
    return table


def _quantize(matrix: Floats, axis: int, limit: int) -> tuple[NDArray[np.int8], Floats]:
    scale = np.maximum(np.abs(matrix).max(axis=axis, keepdims=True), 1e-9) / limit
    return np.round(matrix / scale).astype(np.int8), scale.astype(np.float32)


class _Graph:
    """Collects nodes and constants. Each method returns the name of the value that it makes."""

    def __init__(self) -> None:
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[onnx.TensorProto] = []

    def op(self, kind: str, *inputs: str, **attributes: Any) -> str:
        output = f"v{len(self.nodes)}"
        self.nodes.append(helper.make_node(kind, inputs, [output], **attributes))
        return output

    def constant(self, array: NDArray[Any]) -> str:
        name = f"c{len(self.constants)}"
        self.constants.append(numpy_helper.from_array(array, name))
        return name

    def number(self, value: float) -> str:
        return self.constant(np.array(value, np.float32))

    def integers(self, values: int | list[int]) -> str:
        return self.constant(np.array(values, np.int64))


class _Encoder(_Graph):
    def __init__(self, backbone: Backbone, weights: Weights, arithmetic: Arithmetic) -> None:
        super().__init__()
        self.backbone = backbone
        self.weights = weights
        self.arithmetic = arithmetic

        length = self.op("Shape", "words", start=1, end=2)
        self.nearest = self.op("Sub", self.integers([MAX_TOKENS]), length)
        self.farthest = self.op("Add", self.integers([MAX_TOKENS]), length)
        count = self.op("Squeeze", length)
        self.steps = steps = self.op("Range", self.integers(0), count, self.integers(1))
        distance = self.op("Sub", self.op("Unsqueeze", steps, self.integers([1])), steps)
        batch = self.op("Shape", "words", end=1)
        heads = self.integers([backbone.attention_heads])
        shape = self.op("Concat", batch, heads, length, length, axis=0)
        self.ahead = self.op("Expand", self.op("Add", count, distance), shape)
        self.behind = self.op("Expand", self.op("Sub", count, distance), shape)

    def build(self, *, pooled: bool) -> onnx.ModelProto:
        state = self.norm(self.embed(), "words_norm")
        for index in range(LAYERS):
            layer = f"layer.{index}"
            attended = self.attend(state, layer)
            if pooled and index == LAYERS - 1:
                state, attended = self.first_token(state), self.first_token(attended)
            state = self.feed_forward(state, attended, layer)
        if pooled:
            state = self.op("Gelu", self.exact_linear(state, "pooler"))
        self.nodes.append(
            helper.make_node("Identity", [self.exact_linear(state, "head")], ["logits"])
        )
        words = helper.make_tensor_value_info(
            "words", TensorProto.FLOAT, ["batch", None, self.backbone.width]
        )
        output = helper.make_tensor_value_info("logits", TensorProto.FLOAT, ["batch", None, None])
        graph = helper.make_graph(self.nodes, "encoder", [words], [output], self.constants)
        opsets = [helper.make_opsetid("", 20), helper.make_opsetid("com.microsoft", 1)]
        return helper.make_model(graph, opset_imports=opsets, ir_version=9)

    def embed(self) -> str:
        if self.backbone.relative_positions:
            return "words"
        places = self.op("Gather", self.constant(self.weights["places"]), self.steps)
        return self.op("Add", "words", places)

    def attend(self, state: str, layer: str) -> str:
        query, key, value = (
            self.split_heads(self.linear(state, f"{layer}.{part}"))
            for part in ("query", "key", "value")
        )
        scores = self.op("MatMul", query, self.transpose(key))
        if self.backbone.relative_positions:
            to_position = self.position_scores(query, f"{layer}.key", self.ahead)
            from_position = self.transpose(self.position_scores(key, f"{layer}.query", self.behind))
            scores = self.op("Add", self.op("Add", scores, to_position), from_position)
        scores = self.op("Mul", scores, self.number(self.backbone.attention_scale))
        shares = self.op("Softmax", scores, axis=-1)
        mixed = self.op("Transpose", self.op("MatMul", shares, value), perm=[0, 2, 1, 3])
        return self.op("Reshape", mixed, self.integers([0, 0, self.backbone.width]))

    def position_scores(self, content: str, part: str, index: str) -> str:
        table = self.constant(self.weights[f"{part}.positions"])
        in_reach = self.op("Slice", table, self.nearest, self.farthest, self.integers([2]))
        return self.op("GatherElements", self.op("MatMul", content, in_reach), index, axis=3)

    def feed_forward(self, state: str, attended: str, layer: str) -> str:
        mixed = self.op("Add", self.linear(attended, f"{layer}.mix"), state)
        state = self.norm(mixed, f"{layer}.mix_norm")
        wide = self.op("Gelu", self.linear(state, f"{layer}.expand"))
        narrow = self.op("Add", self.linear(wide, f"{layer}.contract"), state)
        return self.norm(narrow, f"{layer}.contract_norm")

    def linear(self, state: str, part: str) -> str:
        if self.arithmetic is Arithmetic.FLOAT:
            return self.exact_linear(state, part)
        matrix, scale = _quantize(self.weights[f"{part}.weight"].T, axis=0, limit=_WEIGHT_LIMIT)
        operands = self.constant(matrix), self.constant(scale[0])
        bias = self.constant(self.weights[f"{part}.bias"])
        return self.op("DynamicQuantizeMatMul", state, *operands, "", bias, domain="com.microsoft")

    def exact_linear(self, state: str, part: str) -> str:
        product = self.op("MatMul", state, self.constant(self.weights[f"{part}.weight"].T))
        return self.op("Add", product, self.constant(self.weights[f"{part}.bias"]))

    def norm(self, state: str, part: str) -> str:
        gain, bias = (self.constant(self.weights[f"{part}.{name}"]) for name in ("weight", "bias"))
        return self.op("LayerNormalization", state, gain, bias, epsilon=self.backbone.norm_epsilon)

    def split_heads(self, state: str) -> str:
        shape = [0, 0, self.backbone.attention_heads, self.backbone.head_width]
        split = self.op("Reshape", state, self.integers(shape))
        return self.op("Transpose", split, perm=[0, 2, 1, 3])

    def transpose(self, state: str) -> str:
        return self.op("Transpose", state, perm=[0, 1, 3, 2])

    def first_token(self, state: str) -> str:
        return self.op("Gather", state, self.integers([0]), axis=1)
