"""Line a model's labels up with those of a corpus that it may not have been trained on."""

import logging
from collections.abc import Mapping

from dataset_scripts import CorpusError

logger = logging.getLogger(__name__)


def match_labels(
    model_labels: list[str], corpus_labels: list[str], label_map: Mapping[str, str] | None
) -> dict[str, str]:
    """The corpus's name for each of the model's labels. `label_map` renames; letter case never matters."""
    renamed = {name.casefold(): new_name for name, new_name in (label_map or {}).items()}
    if unknown := set(renamed) - {label.casefold() for label in model_labels}:
        raise CorpusError(f"The model has no label {min(unknown)!r}. It has: {', '.join(model_labels)}.")
    spelling = {label.casefold(): label for label in corpus_labels}
    names = {}
    for label in model_labels:
        name = renamed.get(label.casefold(), label)
        names[label] = name if name in corpus_labels else spelling.get(name.casefold(), name)
    missing = [label for label in corpus_labels if label not in names.values()]
    if len(missing) == len(corpus_labels):
        raise CorpusError(
            f"The model's labels ({', '.join(model_labels)}) are none of the corpus's ({', '.join(corpus_labels)}). "
            "Map them with --label-map."
        )
    if missing:
        logger.warning("The model never predicts %s, so those count as errors.", ", ".join(missing))
    return names
