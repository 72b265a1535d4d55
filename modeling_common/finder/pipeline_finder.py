"""The `passage-finding` pipeline."""

from functools import cached_property
from typing import Any

from modeling_common.document_pipeline import DocumentPipeline
from rubricate_core.task import FIND_TASK, Result, Task


class FinderPipeline(DocumentPipeline):
    """Says where each document answers each label, or that it does not, as `rubricate.find` does.

    finder(contract, ["governing law", "insurance"])
    [{"label": "governing law", "status": "found", "score": ..., "passages": [...]}, ...]
    """

    task_name = FIND_TASK

    @cached_property
    def finder(self) -> Any:
        tensors = {name: values.float().cpu().numpy() for name, values in self.model.state_dict().items()}
        return self.stages.finder(self.model.config.to_dict(), tensors)

    @property
    def work(self) -> Task:
        return self.finder.work

    def __call__(self, inputs: Any, labels: Any = None, **options: Any) -> Any:  # type: ignore[override]
        return self.finder(
            inputs, **{**self.defaults()[2], **options, **({} if labels is None else {"labels": labels})}
        )

    def _forward(self, input_tensors: Any, **_: Any) -> Any:
        return input_tensors

    def postprocess(self, model_outputs: Any, **options: Any) -> Result:
        return self.finder([model_outputs["document"]], **options)[0]
