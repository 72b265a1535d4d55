"""Export T5 as the runtime needs it: one graph that reads the prompts, and one that takes a step of every draft.

Shapes: B prompts, W drafts of each, T tokens of a prompt, P of a draft so far, H heads of D numbers.
"""

import json
import zlib
from pathlib import Path
from typing import Any

import torch
from transformers import AutoModelForSeq2SeqLM

from rubricate_core.ready.manifests import MANIFEST_FILE, TITLE_ADAPTER
from rubricate_core.ready.sources import TOKENIZER, WEIGHTS, pin
from rubricate_core.runtime.title_drafts import BEAMS, READING_GRAPH, WRITING_GRAPH

from ..exporting.onnx_graphs import Tensors, export_part

_MASKED = -1e9


def pack_title_writer(name: str, revision: str, packed: Path) -> None:
    """The graphs and the manifest, beside the adapter."""
    model = AutoModelForSeq2SeqLM.from_pretrained(name, revision=revision, attn_implementation="eager").eval()
    mask = torch.tensor([[1] * 7, [1] * 4 + [0] * 3])
    prompts = {"input_ids": 5 * mask, "attention_mask": mask}
    with torch.no_grad():
        state = dict(_read(model, **prompts))
    state["past"] = state["past"].new_zeros(2, 3, 4, *state["past"].shape[3:])
    steps = {"tokens": torch.full((2, 3), 5), "mask": mask, **state}
    graphs = {
        READING_GRAPH: export_part(model, _read, prompts, packed / READING_GRAPH, free_axes=4),
        WRITING_GRAPH: export_part(model, _write, steps, packed / WRITING_GRAPH, free_axes=4),
    }
    checksums = {file: zlib.crc32((packed / file).read_bytes()) for file in (*graphs, TITLE_ADAPTER.name)}
    manifest = {"source": pin(name, revision, (TOKENIZER, WEIGHTS)), "graphs": graphs, "crc32": checksums}
    (packed / MANIFEST_FILE).write_text(json.dumps(manifest, indent=1) + "\n", encoding="utf-8")


def _read(model: Any, input_ids: torch.Tensor, attention_mask: torch.Tensor) -> Tensors:
    """Each layer's keys (B, H, D, T) and values (B, H, T, D), and a past without steps (B, 1, 0, layers, 2, H, D)."""
    config, states = model.config, model.encoder(input_ids=input_ids, attention_mask=attention_mask)[0]
    outputs = {}
    for number, block in enumerate(model.decoder.block):
        attention = block.layer[1].EncDecAttention
        outputs[f"keys_{number}"] = _heads(attention.k(states), config).permute(0, 2, 3, 1)
        outputs[f"values_{number}"] = _heads(attention.v(states), config).transpose(1, 2)
    sizes = (config.num_decoder_layers, 2, config.num_heads, config.d_kv)
    return {**outputs, "past": states.new_zeros(states.shape[0], 1, 0, *sizes)}


def _write(model: Any, tokens: torch.Tensor, mask: torch.Tensor, past: torch.Tensor, **memory: torch.Tensor) -> Tensors:
    """From each draft's last token (B, W) to its likeliest next ones. A prompt's drafts share its keys and values."""
    config, decoder, states, added = model.config, model.decoder, model.shared(tokens), []
    # Up to 16 steps back, each distance has a bias of its own.
    distances = past.shape[2] - torch.arange(past.shape[2] + 1)
    bias = decoder.block[0].layer[0].SelfAttention.relative_attention_bias(distances)
    for number, (inward, outward, feed_forward) in enumerate(block.layer for block in decoder.block):
        attention, normed = inward.SelfAttention, inward.layer_norm(states)
        added.append(torch.stack([_heads(attention.k(normed), config), _heads(attention.v(normed), config)], 2))
        keys, values = (torch.cat([past[:, :, :, number, side], added[-1][:, :, None, side]], 2) for side in (0, 1))
        weights = ((_heads(attention.q(normed), config)[:, :, None] * keys).sum(-1) + bias).softmax(2)
        states = states + attention.o((weights[..., None] * values).sum(2).flatten(2))
        attention = outward.EncDecAttention
        queries = _heads(attention.q(outward.layer_norm(states)), config).transpose(1, 2)
        weights = (queries @ memory[f"keys_{number}"] + _MASKED * (1 - mask[:, None, None])).softmax(-1)
        states = feed_forward(states + attention.o((weights @ memory[f"values_{number}"]).transpose(1, 2).flatten(2)))
    scores, best = model.lm_head(decoder.final_layer_norm(states)).log_softmax(-1).topk(BEAMS + 2)
    return {
        "next_tokens": best,
        "next_scores": scores,
        "present": torch.cat([past, torch.stack(added, 2)[:, :, None]], 2),
    }


def _heads(states: torch.Tensor, config: Any) -> torch.Tensor:
    return states.reshape(states.shape[0], states.shape[1], config.num_heads, config.d_kv)
