"""Export a model's networks as ONNX graphs without weights, which `rubricate_core.runtime` fills in."""

import copy
import io
import warnings
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import torch
from torch import nn

from rubricate_core.ready.exports import ENCODER_GRAPH, SCORES_GRAPH
from rubricate_core.roles.role_task import EXPLAINING_OUTPUTS
from rubricate_core.runtime.graphs import WORD_TABLES
from rubricate_core.sections.section_task import SENTENCE_OUTPUTS
from rubricate_core.task import ROLES_TASK

from .onnx_operators import OPSET, own_operators, write_chains_as_scans

Tensors = Mapping[str, torch.Tensor]

_SAMPLES = ["One comes first. Two is next, and longer. Three ends it.\nFour is new. So is five.", "Six. Seven too."]
_MASK = torch.tensor([[1] * 7, [1] * 4 + [0] * 3])
_TOKENS = {"input_ids": 5 * _MASK, "attention_mask": _MASK}
_PREFIX = "model."


class _Part(nn.Module):
    def __init__(self, model: Any, run: Callable[..., Tensors], names: list[str]) -> None:
        super().__init__()
        self.model, self.run, self.names = model, run, names

    def forward(self, *inputs: torch.Tensor) -> tuple[torch.Tensor, ...]:
        return tuple(self.run(self.model, **dict(zip(self.names, inputs, strict=True))).values())


def export_graphs(model: Any, folder: Path, by_piece: bool = False, whole: bool = False) -> dict[str, list[str]]:
    """For each graph's file, the weights that it needs. With `by_piece`, those with a row a word piece are inputs.

    A graph that is `whole` has its weights inside.
    """
    batch, config = dict(model.processor(_SAMPLES)), model.config
    model = copy.deepcopy(model, {id(model.processor): model.processor}).to("cpu", torch.float32).eval()
    parts: dict[str, tuple[Callable[..., Tensors], Tensors]] = {}
    if config.encoder_config is not None:
        getattr(model, "sentence_encoder", model).encoder.set_attn_implementation("eager")
    if config.encoder_config is not None or config.task == ROLES_TASK:
        parts[ENCODER_GRAPH] = _encode, _TOKENS
        batch["sentence_states"] = torch.zeros(*batch["sentence_mask"].shape, config.sentence_size)
    if config.task == ROLES_TASK:
        inputs = ["sentence_states", "sentence_mask", "word_ids", "word_sentence_ids"]
        for name in ("input_ids", "sentence_ids") if config.probe_words else ():
            inputs.append(name)
            batch[name] = batch[name].flatten(1)
        for name in ("word_ids", "word_sentence_ids"):
            batch[name] = nn.functional.pad(batch[name], (0, 2), value=-1)
        parts[SCORES_GRAPH] = _score_roles, {name: batch[name] for name in inputs}
    else:
        parts[SCORES_GRAPH] = _score_sections, batch
    pieces = len(model.processor.tokenizer) if by_piece else None
    return {
        name: export_part(model, run, inputs, folder / name, pieces, whole) for name, (run, inputs) in parts.items()
    }


def export_encoder(encoder: Any, path: Path) -> list[str]:
    """A bare one, whose word pieces are an input."""
    return export_part(
        encoder, lambda own, **inputs: {"states": own(**inputs)[0]}, _TOKENS, path, encoder.config.vocab_size
    )


def _encode(model: Any, **inputs: torch.Tensor) -> Tensors:
    return {"states": getattr(model, "sentence_encoder", model).encoder(**inputs)[0]}


def _score_roles(model: Any, **inputs: torch.Tensor) -> Tensors:
    # The probe takes a document's tokens as one window.
    tokens = {name: inputs.pop(name)[:, None] if name in inputs else None for name in ("input_ids", "sentence_ids")}
    output = model(attention_mask=None, return_dict=True, **tokens, **inputs)
    if not model.config.use_topic_model:
        return {"logits": output.logits}
    tables = (model.topic_model.log_topic_words(), model.topic_model.log_intent_words())
    return {name: output[name] for name in ("logits", *EXPLAINING_OUTPUTS)} | dict(
        zip(WORD_TABLES, tables, strict=True)
    )


def _score_sections(model: Any, sentence_states: torch.Tensor | None = None, **inputs: torch.Tensor) -> Tensors:
    if sentence_states is not None:
        model.sentence_encoder.cached_pool = lambda *_: sentence_states.flatten(0, 1)
    output = model(**inputs, output_logits=False, return_dict=True)
    return {name: output[name] for name in SENTENCE_OUTPUTS if name in output}


def export_part(
    model: Any,
    run: Callable[..., Tensors],
    inputs: Tensors,
    path: Path,
    pieces: int | None = None,
    whole: bool = False,
    free_axes: int = 2,
) -> list[str]:
    """`run` takes the model and the inputs. Returns the names of the weights that the graph needs."""
    import onnx

    outputs, file = run(model, **inputs), io.BytesIO()
    axes = {
        name: {axis: f"{name}_{axis}" for axis in range(min(tensor.ndim, free_axes))}
        for name, tensor in {**inputs, **outputs}.items()
        if name not in WORD_TABLES
    }
    # Only the older exporter keeps an LSTM as one operator for any length.
    with torch.no_grad(), warnings.catch_warnings(action="ignore"), own_operators():
        torch.onnx.export(
            _Part(model, run, list(inputs)).eval(),
            tuple(inputs.values()),
            file,  # type: ignore[arg-type]
            input_names=list(inputs),
            output_names=list(outputs),
            dynamic_axes=axes,
            opset_version=OPSET,
            do_constant_folding=False,
            dynamo=False,
        )
    exported = onnx.load_from_string(file.getvalue())
    graph, needed, stored = exported.graph, [], model.state_dict().keys()
    for weight in list(graph.initializer):
        name = weight.name.removeprefix(_PREFIX)
        if weight.dims[:1] == [pieces]:
            graph.input.append(onnx.helper.make_tensor_value_info(name, weight.data_type, ["pieces", *weight.dims[1:]]))
            graph.initializer.remove(weight)
        elif whole or name not in stored:
            weight.name = name
        else:
            onnx.external_data_helper.set_external_data(weight, "elsewhere")
            weight.ClearField("raw_data")
            weight.name = name
            needed.append(name)
    for node in graph.node:
        node.name = ""
        for names in (node.input, node.output):  # a weight that equals another is the output of an Identity
            names[:] = [name.removeprefix(_PREFIX) for name in names]
    write_chains_as_scans(exported)
    path.write_bytes(exported.SerializeToString())
    return needed
