"""Load what a run starts from, and carry trained weights over to new labels."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import torch
import transformers
from transformers import AutoConfig, AutoModel, AutoTokenizer, PreTrainedConfig

from ready_models import resolve_model

from ..errors import TrainingError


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
        with _loading("encoder", name):
            encoder, info = AutoModel.from_pretrained(
                name, dtype=torch.float32, trust_remote_code=False, output_loading_info=True
            )
            tokenizer = AutoTokenizer.from_pretrained(name, trust_remote_code=False)
    finally:
        transformers.logging.set_verbosity(verbosity)
    if missing := sorted(key for key in info["missing_keys"] if not key.startswith("pooler")):
        raise TrainingError(f"The encoder {name} lacks {len(missing)} of its weights, such as {missing[0]}.")
    return encoder, tokenizer


def load_tokenizer(name: str) -> Any:
    with _loading("tokenizer", name):
        return AutoTokenizer.from_pretrained(name, trust_remote_code=False)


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
    return getattr(encoder.config, "max_position_embeddings", min(tokenizer.model_max_length, 512)) - unusable


def freeze_pooler(encoder: Any) -> None:
    """Some encoders insist on a pooler. It gets no gradient, which distributed training refuses."""
    if getattr(encoder, "pooler", None) is not None:
        encoder.pooler.requires_grad_(False)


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
