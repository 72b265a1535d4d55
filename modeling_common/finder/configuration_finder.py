"""A finder's settings."""

from typing import Any

from modeling_common.portable_config import PortableConfig
from rubricate_core.task import FIND_TASK


class FinderConfig(PortableConfig):
    """
    Args:
        id2label: The labels that it has learnt. With none, it goes by names alone.
        descriptions: For those that have one.
        language: `english` or `multilingual`: the encoder whose vectors it reads.
        input_size: A passage's hashed words, and its vector.
        tally_size: How many sums it keeps of each label's examples.
    """

    model_type = "rubricate-finder"
    task = FIND_TASK
    class_prefix = "Finder"

    descriptions: dict[str, str] | None = None
    language: str = "english"
    input_size: int = 1
    tally_size: int = 5

    def __post_init__(self, **kwargs: Any) -> None:
        self.id2label = self.id2label or {}
        super().__post_init__(**kwargs)
