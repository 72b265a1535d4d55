"""`fast=True` on a CPU: an exported network whose linear layers have weights of eight bits."""

from collections.abc import Mapping
from typing import Any

import numpy as np

# Without VNNI instructions, products of full-range weights overflow their 16-bit sums.
_GREATEST = 63


def in_int8(graph: bytes, weights: Mapping[str, np.ndarray]) -> tuple[bytes, dict[str, np.ndarray]]:
    """Both as `Graph` takes them. ONNX Runtime rounds a whole input on one scale, where a few tokens' large values
    would blur all others. So each token is scaled first.
    """
    import onnx
    from onnx.helper import make_node

    model, rounded = onnx.load_from_string(graph), dict[str, np.ndarray]()
    inside = {one.name: onnx.numpy_helper.to_array(one) for one in model.graph.initializer if one.name not in weights}
    matrices = {name: matrix for name, matrix in {**inside, **weights}.items() if matrix.ndim == 2}
    turned = {node.output[0]: node.input[0] for node in model.graph.node if node.op_type == "Transpose"}
    nodes: list[Any] = [
        make_node("Constant", [], ["int8/axis"], value_ints=[-1]),
        make_node("Constant", [], ["int8/least"], value_float=1e-6),
    ]
    scaled = set()
    for node in model.graph.node:
        if node.op_type != "MatMul" or (name := turned.get(node.input[1])) not in matrices:
            nodes.append(node)
            continue
        states, output = node.input[0], node.output[0]
        if states not in scaled:
            scaled.add(states)
            nodes += [
                make_node("Abs", [states], [f"{states}/size"]),
                make_node("ReduceMax", [f"{states}/size", "int8/axis"], [f"{states}/most"]),
                make_node("Add", [f"{states}/most", "int8/least"], [f"{states}/scale"]),
                make_node("Div", [states, f"{states}/scale"], [f"{states}/scaled"]),
            ]
        matrix = matrices[name].astype(np.float32)
        steps = rounded[f"{name}/steps"] = np.abs(matrix).max(1).clip(min=1e-12) / _GREATEST
        rounded[f"{name}/codes"] = np.rint(matrix / steps[:, None]).astype(np.int8).T
        inputs = [f"{states}/scaled", f"{name}/codes", f"{name}/steps"]
        nodes += [
            make_node("DynamicQuantizeMatMul", inputs, [f"{output}/scaled"], domain="com.microsoft"),
            make_node("Mul", [f"{output}/scaled", f"{states}/scale"], [output]),
        ]
    used = {name for node in nodes for name in node.input} | {output.name for output in model.graph.output}
    nodes = [node for node in nodes if node.op_type != "Transpose" or node.output[0] in used]
    used = {name for node in nodes for name in node.input}
    kept = [one for one in model.graph.initializer if one.name in used]
    for name, array in rounded.items():
        kind = onnx.helper.np_dtype_to_tensor_dtype(array.dtype)
        kept.append(onnx.TensorProto(name=name, data_type=kind, dims=array.shape, data_location="EXTERNAL"))
        kept[-1].external_data.add(key="location", value="elsewhere")
    changed = onnx.helper.make_graph(nodes, model.graph.name, model.graph.input, model.graph.output, kept)
    versions = [*model.opset_import, onnx.helper.make_opsetid("com.microsoft", 1)]
    model = onnx.helper.make_model(changed, opset_imports=versions, ir_version=model.ir_version)
    return model.SerializeToString(), {**{name: weights[name] for name in used & weights.keys()}, **rounded}
