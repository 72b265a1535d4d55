"""The base of all configs: a format version, and the entries that make a folder self-contained."""

import copy
from collections.abc import Sequence
from typing import Any, ClassVar, Self

from transformers import PreTrainedConfig
from transformers.pipelines import PIPELINE_REGISTRY

from rubricate_core.checks import FORMAT_VERSION, check_format_version


class _FolderTasks(dict[str, Any]):
    """`custom_pipelines` that yields to an installed pipeline.

    `transformers.pipeline` reads the keys to infer the task, and then runs the folder's code, or
    refuses without `trust_remote_code`, if the task is `in` this mapping.
    """

    def __contains__(self, task: object) -> bool:
        return super().__contains__(task) and task not in PIPELINE_REGISTRY.supported_tasks


class PortableConfig(PreTrainedConfig):
    task: ClassVar[str]
    class_prefix: ClassVar[str]

    format_version: int = FORMAT_VERSION
    # Divide `loss` by the number of things predicted, as `transformers.Trainer`'s users expect.
    mean_loss: bool = False

    def __post_init__(self, **kwargs: Any) -> None:
        check_format_version(self.format_version)
        # Saved again, an older model has this version's files.
        self.format_version = FORMAT_VERSION
        super().__post_init__(**kwargs)
        if self.id2label is not None:
            self.label2id = {label: int(index) for index, label in self.id2label.items()}
        self.auto_map = {
            "AutoConfig": self._reference("configuration", "Config"),
            "AutoModel": self._reference("modeling", "Model"),
            "AutoProcessor": self._reference("processing", "Processor"),
        }
        pipeline = {"impl": self._reference("pipeline", "Pipeline"), "pt": ["AutoModel"]}
        self.custom_pipelines = _FolderTasks({self.task: pipeline})

    @property
    def labels(self) -> list[str]:
        """The label names, in the order of the model's outputs."""
        return [label for _, label in sorted((self.id2label or {}).items())]

    def forget_calibration(self) -> None:
        """What was fitted for the old labels does not hold for new ones."""

    def with_labels(self, labels: Sequence[str]) -> Self:
        config = copy.deepcopy(self)
        config.id2label = dict(enumerate(labels))
        config.label2id = {label: index for index, label in enumerate(labels)}
        config.forget_calibration()
        return config

    def _reference(self, module_prefix: str, class_suffix: str) -> str:
        return f"{module_prefix}_{self.class_prefix.lower()}.{self.class_prefix}{class_suffix}"
