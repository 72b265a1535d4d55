"""Load what a run starts from, and carry trained weights over to new labels."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import torch
import transformers
from transformers import AutoConfig, AutoModel, AutoTokenizer

from .errors import TrainingError


@contextmanager
def _loading(what: str, name: str) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError) as error:
        raise TrainingError(f"Cannot load the {what} {name}: {error}") from error


def load_encoder(name: str) -> tuple[Any, Any]:
    """A pretrained encoder in fp32, and its tokenizer."""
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
    if hasattr(encoder, "processor_class"):
        raise TrainingError(f"{name} is a trained rubricate model. Pass it as --model_name_or_path.")
    if missing := sorted(key for key in info["missing_keys"] if not key.startswith("pooler")):
        raise TrainingError(f"The encoder {name} lacks {len(missing)} of its weights, such as {missing[0]}.")
    return encoder, tokenizer


def load_trained(name: str, model_class: Any) -> Any:
    with _loading("model", name):
        config = AutoConfig.from_pretrained(name, trust_remote_code=False)
        if config.model_type != model_class.config_class.model_type:
            raise TrainingError(
                f"{name} is a {config.model_type} model, not a {model_class.__name__}. An encoder goes in --encoder."
            )
        return model_class.from_pretrained(name, dtype=torch.float32)


def copy_weights(old: Any, new: Any, row_names: Mapping[str, tuple[Sequence[str], Sequence[str]]]) -> None:
    """Copy all that two models share.

    `row_names` maps the start of a weight's name to what its rows stand for in the old model and in
    the new. Of those weights, only the rows that both have are copied.
    """
    old_weights = old.state_dict()
    for name, weight in new.state_dict().items():
        if name not in old_weights:
            continue
        rows = next((names for prefix, names in row_names.items() if name.startswith(prefix)), None)
        if rows is None:
            weight.copy_(old_weights[name])
            continue
        old_rows = {row_name: row for row, row_name in enumerate(rows[0])}
        for row, row_name in enumerate(rows[1]):
            if row_name in old_rows:
                weight[row] = old_weights[name][old_rows[row_name]]
