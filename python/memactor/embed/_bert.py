"""BERT's sequence classifier as an ONNX graph."""

from typing import Any

import numpy as np
from onnx import TensorProto, helper, numpy_helper

from memactor.embed._files import Array, Json


def bert_classifier(config: Json, weights: dict[str, Array], int8: bool) -> bytes:
    """Build an ONNX graph from the weights, because exporting one would need PyTorch."""
    nodes: list[Any] = []
    constants: list[Any] = []

    def constant(value: Array) -> str:
        name = f"constant{len(constants)}"
        constants.append(numpy_helper.from_array(value, name))
        return name

    def node(op: str, *inputs: str, **attributes: Any) -> str:
        name = f"node{len(nodes)}"
        nodes.append(helper.make_node(op, inputs, [name], **attributes))
        return name

    def fused(op: str, *inputs: str, **attributes: Any) -> str:
        return node(op, *inputs, domain="com.microsoft", **attributes)

    def linear(x: str, name: str) -> str:
        weight, bias = weights[f"{name}.weight"].T, constant(weights[f"{name}.bias"])
        if not (int8 and ".encoder." in name):
            return node("Add", node("MatMul", x, constant(weight)), bias)
        # Seven bits, because AVX2's 8-bit multiply-add saturates on the full range.
        scale = np.abs(weight).max(axis=0) / np.float32(63)
        rounded = np.round(weight / scale).astype(np.int8)
        return fused("DynamicQuantizeMatMul", x, constant(rounded), constant(scale), "", bias)

    def add_norm(x: str, residual: str, name: str) -> str:
        gain, bias = (constant(weights[f"{name}.LayerNorm.{p}"]) for p in ("weight", "bias"))
        epsilon = config["layer_norm_eps"]
        return fused("SkipLayerNormalization", x, residual, gain, bias, epsilon=epsilon)

    def lookup(table: str, ids: str) -> str:
        return node("Gather", constant(weights[f"bert.embeddings.{table}_embeddings.weight"]), ids)

    x = node("Add", lookup("word", "input_ids"), lookup("token_type", "token_type_ids"))
    x = add_norm(x, lookup("position", "position_ids"), "bert.embeddings")
    mask = node("Cast", "attention_mask", to=TensorProto.INT32)
    layers, heads = config["num_hidden_layers"], config["num_attention_heads"]
    for layer in range(layers):
        name = f"bert.encoder.layer.{layer}"
        key, value = (linear(x, f"{name}.attention.self.{part}") for part in ("key", "value"))
        if layer == layers - 1:
            # The classifier reads only [CLS], so the last layer can skip every other token.
            x = node("Gather", x, constant(np.array([0], np.int64)), axis=1)
        query = linear(x, f"{name}.attention.self.query")
        mixed = fused("MultiHeadAttention", query, key, value, "", mask, num_heads=heads)
        x = add_norm(linear(mixed, f"{name}.attention.output.dense"), x, f"{name}.attention.output")
        wide = fused("Gelu", linear(x, f"{name}.intermediate.dense"))
        x = add_norm(linear(wide, f"{name}.output.dense"), x, f"{name}.output")
    logits = linear(node("Tanh", linear(x, "bert.pooler.dense")), "classifier")

    inputs = [
        helper.make_tensor_value_info(name, TensorProto.INT64, ["batch", "tokens"])
        for name in ("input_ids", "token_type_ids", "attention_mask", "position_ids")
    ]
    output = helper.make_tensor_value_info(logits, TensorProto.FLOAT, ["batch", 1, 1])
    graph = helper.make_graph(nodes, "bert", inputs, [output], constants)
    opsets = [helper.make_opsetid("", 17), helper.make_opsetid("com.microsoft", 1)]
    return bytes(helper.make_model(graph, opset_imports=opsets, ir_version=8).SerializeToString())
