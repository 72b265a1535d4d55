"""The ONNX for those of torch's operators that its exporter lacks, or writes as slow loops."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch
from torch.onnx import symbolic_helper

OPSET = 18
_MAX_MODE = 2
_DOUBLE, _FLOAT = 11, 1


@contextmanager
def own_operators() -> Iterator[None]:
    operators: dict[str, Any] = {
        "embedding_bag": _embedding_bag,
        "logcumsumexp": _logcumsumexp,
        "logaddexp": _logaddexp,
    }
    operators |= {"index_add": _index_add, "linalg_vecdot": _vecdot, "linalg_vector_norm": _vector_norm}
    for name, function in operators.items():
        torch.onnx.register_custom_op_symbolic(f"aten::{name}", function, OPSET)
    try:
        yield
    finally:
        for name in operators:
            torch.onnx.unregister_custom_op_symbolic(f"aten::{name}", OPSET)


def _constant(graph: Any, value: Any) -> Any:
    return graph.op("Constant", value_t=torch.tensor(value))


def _embedding_bag(
    graph: Any, table: Any, ids: Any, offsets: Any, _: Any, mode: Any, __: Any, weights: Any, *___: Any
) -> Any:
    """Each row is added to its bag. A maximum starts from 0, so it is right only for rows that are not negative."""
    op, one, column = graph.op, _constant(graph, [1]), _constant(graph, [1])
    zeros = op("ConstantOfShape", op("Add", op("Shape", ids), one), value_t=torch.tensor([0]))
    starts = op("ScatterElements", zeros, offsets, op("Expand", one, op("Shape", offsets)), reduction_s="add")
    bags = op("Slice", op("CumSum", starts, _constant(graph, 0)), _constant(graph, [0]), op("Shape", ids))
    rows = op("Gather", table, ids)
    if not weights.node().mustBeNone():
        rows = op("Mul", rows, op("Unsqueeze", weights, column))
    shape = op("Concat", op("Shape", offsets), op("Shape", table, start_i=1), axis_i=0)
    reduction = "max" if symbolic_helper._parse_arg(mode, "i") == _MAX_MODE else "add"
    places = op("Unsqueeze", op("Sub", bags, one), column)
    return op("ScatterND", op("ConstantOfShape", shape), places, rows, reduction_s=reduction), None, None, None


def _logcumsumexp(graph: Any, values: Any, axis: Any) -> Any:
    """In double precision, whose range holds what a running maximum would otherwise have to."""
    op = graph.op
    values = op("Cast", values, to_i=_DOUBLE)
    top = op("ReduceMax", values, op("Unsqueeze", axis, _constant(graph, [0])))
    terms = op("Exp", op("Max", op("Sub", values, top), op("Cast", _constant(graph, -700.0), to_i=_DOUBLE)))
    return op("Cast", op("Add", op("Log", op("CumSum", terms, axis)), top), to_i=_FLOAT)


def _logaddexp(graph: Any, first: Any, second: Any) -> Any:
    return graph.op("Add", first, graph.op("Softplus", graph.op("Sub", second, first)))


def _vecdot(graph: Any, first: Any, second: Any, axis: Any, keeps_axis: int = 0) -> Any:
    axes = graph.op("Reshape", axis, _constant(graph, [1]))
    return graph.op("ReduceSum", graph.op("Mul", first, second), axes, keepdims_i=keeps_axis)


def _vector_norm(graph: Any, values: Any, _: Any, axes: Any, keeps_axis: Any, __: Any) -> Any:
    """The Euclidean one."""
    return graph.op("Sqrt", _vecdot(graph, values, values, axes, symbolic_helper._parse_arg(keeps_axis, "i")))


def _index_add(graph: Any, target: Any, _: Any, places: Any, rows: Any, __: Any) -> Any:
    """Along the first axis."""
    return graph.op("ScatterND", target, graph.op("Unsqueeze", places, _constant(graph, [1])), rows, reduction_s="add")


def write_chains_as_scans(model: Any) -> None:
    """In place, for each operator that `modeling_common.label_chains` has left."""
    import onnx
    from onnx.helper import make_node, make_tensor_value_info

    nodes = []
    for node in model.graph.node:
        if node.op_type != "ChainMessages":
            nodes.append(node)
            continue
        (scores, transitions, kinds), (messages,) = node.input, node.output

        def step(operator: str, inputs: str, output: str, prefix: str = messages, **attributes: Any) -> Any:
            names = [name[1:] if name[0] == "=" else f"{prefix}/{name}" for name in (*inputs.split(), output)]
            return make_node(operator, names[:-1], names[-1:], **attributes)

        def value(name: str, kind: int = _FLOAT, prefix: str = messages) -> Any:
            return make_tensor_value_info(f"{prefix}/{name}", kind, None)

        # The state is the belief in the sentence before, which the first lacks.
        body = [
            step("Gather", f"={transitions} kind", "steps"),
            step("Unsqueeze", "belief last", "column"),
            step("Add", "column steps", "paths"),
            step("ReduceLogSumExp", "paths middle", "arriving", keepdims=0),
            step("Mul", "arriving has_begun", "message"),
            step("Add", "message sentence", "evidence"),
            step("LogSoftmax", "evidence", "next_belief", axis=-1),
            step("Identity", "one", "goes_on"),
        ]
        inputs = [value("belief"), value("has_begun"), value("sentence"), value("kind", onnx.TensorProto.INT64)]
        loop = onnx.helper.make_graph(body, "chain", inputs, list(map(value, ("next_belief", "goes_on", "message"))))
        nodes += [
            step("Constant", "", "last", value_ints=[-1]),
            step("Constant", "", "middle", value_ints=[1]),
            step("Constant", "", "one", value_float=1.0),
            step("Constant", "", "zero", value_float=0.0),
            step("ReduceMax", f"={scores} middle", "start", keepdims=0),
            make_node(
                "Scan",
                [f"{messages}/start", f"{messages}/zero", scores, kinds],
                [f"{messages}/last_belief", f"{messages}/has_ended", messages],
                body=loop,
                num_scan_inputs=2,
                scan_input_axes=[1, 1],
                scan_output_axes=[1],
            ),
        ]
    model.graph.ClearField("node")
    model.graph.node.extend(nodes)
    versions = [version for version in model.opset_import if not version.domain]
    model.ClearField("opset_import")
    model.opset_import.extend(versions)
