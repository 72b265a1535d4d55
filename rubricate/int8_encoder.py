"""An encoder with int8 weights, run by ONNX Runtime. The converted file is kept in the cache."""

import copy
import logging
import warnings
from pathlib import Path
from typing import Any

import torch
from torch import nn

from modeling_common.hashing import hash_tensors
from rubricate_core.atomic_files import replacing
from rubricate_core.ready.cache import cached_folder
from rubricate_core.runtime.graphs import onnxruntime

# Part of the cached file's name. Raise it when the conversion changes.
_CONVERSION_VERSION = 1
_FILE = "encoder.onnx"


class Int8Encoder(nn.Module):
    """Stands in for `encoder` at prediction time, and keeps it, so that the model can still be saved."""

    def __init__(self, encoder: Any) -> None:
        super().__init__()
        self.original = encoder
        conversion = f"{_CONVERSION_VERSION} {onnxruntime.__version__} {encoder.config}"
        made_from = [hash_tensors(encoder.state_dict(), conversion).encode()]
        path = cached_folder("int8", made_from, lambda folder: _convert(encoder, folder / _FILE)) / _FILE
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = torch.get_num_threads()
        # Spinning threads would take the cores from torch, which runs between the passes.
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        self.session = onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])

    def state_dict(self, *args: Any, **kwargs: Any) -> Any:
        return self.original.state_dict(*args, **kwargs)

    def get_input_embeddings(self) -> Any:
        return self.original.get_input_embeddings()

    def forward(self, input_ids: torch.Tensor, attention_mask: torch.Tensor) -> tuple[torch.Tensor]:
        """Rows of one length run together, so that no time goes to padding, which must be on the right."""
        hidden, lengths = torch.zeros(*input_ids.shape, self.original.config.hidden_size), attention_mask.sum(1)
        for length in lengths.unique().tolist():
            rows = lengths == length
            (states,) = self.session.run(None, {"input_ids": input_ids[rows, :length].numpy()})
            hidden[rows, :length] = torch.from_numpy(states)
        return (hidden,)


class _ScaledByToken(nn.Module):
    """ONNX Runtime rounds a whole input on one scale, where a few tokens' large values would blur all others."""

    def __init__(self, linear: nn.Linear) -> None:
        super().__init__()
        self.weight, self.bias = linear.weight, linear.bias

    def forward(self, states: torch.Tensor) -> torch.Tensor:
        scales = states.abs().amax(-1, keepdim=True) + 1e-6
        outputs = nn.functional.linear(states / scales, self.weight) * scales
        return outputs if self.bias is None else outputs + self.bias


class _HiddenStates(nn.Module):
    def __init__(self, encoder: Any) -> None:
        super().__init__()
        self.encoder = encoder

    def forward(self, input_ids: torch.Tensor) -> torch.Tensor:
        return self.encoder(input_ids=input_ids)[0]


def _convert(encoder: Any, path: Path) -> None:
    from onnxruntime.quantization import QuantType, quantize_dynamic

    # torch's fused attention is exported as many slow steps.
    plain = copy.deepcopy(encoder)
    plain.set_attn_implementation("eager")
    for name, module in list(plain.named_modules()):
        if isinstance(module, nn.Linear):
            plain.set_submodule(name, _ScaledByToken(module))
    axes = {name: {0: "batch", 1: "tokens"} for name in ("input_ids", "hidden")}
    silenced = logging.root.manager.disable
    with replacing(path) as quantized, warnings.catch_warnings():
        warnings.simplefilter("ignore")
        logging.disable(logging.WARNING)
        exported = quantized.with_name("fp32.onnx")
        try:
            torch.onnx.export(
                _HiddenStates(plain).eval(),
                (torch.ones(2, 8, dtype=torch.long),),
                exported,
                input_names=["input_ids"],
                output_names=["hidden"],
                dynamic_axes=axes,
                dynamo=False,
            )
            # Without VNNI instructions, products of full-range weights overflow their 16-bit sums.
            quantize_dynamic(
                exported, quantized, ["MatMul"], per_channel=True, reduce_range=True, weight_type=QuantType.QInt8
            )
        finally:
            logging.disable(silenced)
