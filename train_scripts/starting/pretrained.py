"""Load what a run starts from, and carry trained weights over to new labels."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import safetensors.numpy
import torch
import transformers
from accelerate.utils import patch_environment
from transformers import AutoConfig, AutoModel, AutoTokenizer, PreTrainedConfig
from transformers.models.auto.tokenization_auto import get_tokenizer_config

from rubricate_core.ready.compact_tables import expand_table

from ..errors import TrainingError
from ..ready.folders import resolve_model

MINILM = "sentence-transformers/all-MiniLM-L6-v2"

_E5 = re.compile(r"(?:^|[-_])e5[-_](?:small|base|large)", re.IGNORECASE)
_PROBE_TOKENS = 6


@contextmanager
def _loading(what: str, name: str) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError) as error:
        raise TrainingError(f"Cannot load the {what} {name}: {error}") from error


def is_trained_model(name: str) -> bool:
    """Whether `name` is one of our models, and not a bare encoder."""
    with _loading("encoder", name):
        model_type = PreTrainedConfig.get_config_dict(resolve_model(name))[0].get("model_type", "")
    return model_type.startswith("rubricate-")


def load_encoder(name: str) -> tuple[Any, Any]:
    """A pretrained encoder in fp32, and its tokenizer."""
    if is_trained_model(name):
        raise TrainingError(f"{name} is a trained rubricate model. Pass it as --model_name_or_path.")
    verbosity = transformers.logging.get_verbosity()
    # The report on an unused pretraining head would only alarm. Missing weights are checked below.
    transformers.logging.set_verbosity_error()
    try:
        # For a model without safetensors, transformers would ask the Hub to convert it, in the background.
        with _loading("encoder", name), patch_environment(DISABLE_SAFETENSORS_CONVERSION="1"):
            encoder, info = AutoModel.from_pretrained(
                name, dtype=torch.float32, trust_remote_code=False, output_loading_info=True
            )
    finally:
        transformers.logging.set_verbosity(verbosity)
    if missing := sorted(key for key in info["missing_keys"] if not key.startswith("pooler")):
        raise TrainingError(f"The encoder {name} lacks {len(missing)} of its weights, such as {missing[0]}.")
    return encoder, load_tokenizer(name)


def load_tokenizer(name: str) -> Any:
    with _loading("tokenizer", name):
        tokenizer = AutoTokenizer.from_pretrained(name, trust_remote_code=False)
        # Where no file says otherwise, BERT's tokenizer lower-cases, even for a vocabulary with capitals.
        if getattr(tokenizer, "do_lower_case", False) and "do_lower_case" not in get_tokenizer_config(name):
            pieces = tokenizer.get_vocab()
            if sum(piece.isalpha() and not piece.islower() and piece.isascii() for piece in pieces) > len(pieces) / 100:
                return AutoTokenizer.from_pretrained(name, trust_remote_code=False, do_lower_case=False)
        return tokenizer


def load_table(file: str, tokenizer: Any) -> torch.Tensor:
    """Word piece vectors from a safetensors file: its `table`, or a compact one such as the ready models share."""
    arrays = safetensors.numpy.load_file(file)
    table = expand_table(**arrays) if set(arrays) == {"codes", "levels"} else arrays.get("table")
    if table is None or len(table) != len(tokenizer):
        raise TrainingError(f"{file} needs a `table` with a row for each of the tokenizer's {len(tokenizer)} pieces.")
    return torch.tensor(table, dtype=torch.float32)


def prefix_ids(name: str, tokenizer: Any, prefix: str | None) -> list[int]:
    """The tokens of `prefix` or, without one, of what the encoder's family was trained to expect before a text."""
    if prefix is None:
        prefix = "query: " if _E5.search(Path(name).name) else ""
    return tokenizer(prefix.strip(), add_special_tokens=False)["input_ids"]


def check_runs_alone(name: str, encoder: Any) -> None:
    """Refuse a model that does not turn token ids alone into one state a token."""
    if encoder.config.is_encoder_decoder:
        raise TrainingError(f"{name} is an encoder with a decoder. Choose a model that is an encoder alone, like BERT.")
    try:
        with torch.no_grad():
            shape = _probe(encoder).shape
    except Exception as error:  # each architecture fails in its own way
        raise TrainingError(f"{name} cannot be run on token ids alone: {error}") from error
    if shape != (1, _PROBE_TOKENS, getattr(encoder.config, "hidden_size", None)):
        raise TrainingError(f"{name} does not give one state of its hidden size for each token.")


def _probe(encoder: Any) -> torch.Tensor:
    ids = torch.arange(_PROBE_TOKENS, device=encoder.device)[None] + _PROBE_TOKENS
    return encoder(input_ids=ids, attention_mask=torch.ones_like(ids))[0]


def load_trained(name: str, model_class: Any) -> Any:
    with _loading("model", name):
        source = resolve_model(name)
        config = AutoConfig.from_pretrained(source, trust_remote_code=False)
        if config.model_type != model_class.config_class.model_type:
            raise TrainingError(
                f"{name} is a {config.model_type} model, not a {model_class.__name__}. An encoder goes in --encoder."
            )
        return model_class.from_pretrained(source, dtype=torch.float32)


def window_size(encoder: Any, tokenizer: Any) -> int:
    """The most tokens that the encoder takes at once."""
    # RoBERTa's family counts positions from just after its padding index.
    positions = getattr(getattr(encoder, "embeddings", None), "position_embeddings", None)
    padding_index = getattr(positions, "padding_idx", None)
    unusable = 0 if padding_index is None else padding_index + 1
    positions = getattr(encoder.config, "max_position_embeddings", 0)
    # XLNet's config says -1, as it has no limit.
    return positions - unusable if positions > 0 else min(tokenizer.model_max_length, 512)


def freeze_unused(encoder: Any) -> None:
    """A pooler, or Longformer's global attention, gets no gradient, which distributed training refuses."""
    weights = [weight for weight in encoder.parameters() if weight.requires_grad]
    if weights:
        was_training = encoder.training
        with torch.enable_grad():
            gradients = torch.autograd.grad(_probe(encoder.eval()).sum(), weights, allow_unused=True)
        encoder.train(was_training)
        for weight, gradient in zip(weights, gradients, strict=True):
            weight.requires_grad_(gradient is not None)


def copy_weights(
    old: Any, new: Any, row_names: Mapping[str, tuple[Sequence[str], Sequence[str]]], skip: tuple[str, ...] = ()
) -> None:
    """Copy all that two models share, but for the weights whose names start as one in `skip`.

    `row_names` maps the start of a weight's name to what its rows stand for in the old model and in
    the new. Of those weights, only the rows that both have, in any letter case, are copied.
    """
    old_weights = old.state_dict()
    for name, weight in new.state_dict().items():
        if name not in old_weights or name.startswith(skip):
            continue
        rows = next((names for prefix, names in row_names.items() if name.startswith(prefix)), None)
        if rows is None:
            weight.copy_(old_weights[name])
            continue
        old_rows = {row_name.casefold(): row for row, row_name in enumerate(rows[0])}
        for row, row_name in enumerate(rows[1]):
            if row_name.casefold() in old_rows:
                weight[row] = old_weights[name][old_rows[row_name.casefold()]]


@torch.no_grad()
def narrowed(word_vectors: torch.Tensor, size: int) -> torch.Tensor:
    """Centred, on their first principal axes, and of unit length."""
    centred = word_vectors - word_vectors.mean(0)
    axes = torch.linalg.eigh((centred.T @ centred).double()).eigenvectors.flip(1)[:, :size]
    return torch.nn.functional.normalize(centred @ axes.float(), dim=-1)
