"""What the shared run needs to know about each model."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, Generic, TypeVar

from torch import nn

from dataset_scripts.schema import Kind

from ..corpora.auxiliary_corpora import AuxiliaryCorpus
from ..corpora.seen_documents import remember
from ..corpora.splits import MapDocuments, Split, in_this_process
from ..corpora.vocabulary import WORD_RULE, WordRule
from .arguments import RunArguments

ArgumentsT = TypeVar("ArgumentsT", bound=RunArguments)
Examples = list[dict[str, Any]]
ParameterGroup = tuple[Sequence[nn.Parameter], float]


@dataclass
class Recipe(ABC, Generic[ArgumentsT]):
    args: ArgumentsT
    auxiliary_corpora: list[AuxiliaryCorpus] = field(default_factory=list, init=False)
    # Those that nothing may be learnt from.
    held_out: list[Split] = field(default_factory=list, init=False)
    map_documents: MapDocuments = field(default_factory=lambda: in_this_process, init=False)
    # Both are set only to go on from a checkpoint of an earlier release: its rule for words, and its saved model.
    word_rule: WordRule = field(default=WORD_RULE, init=False)
    resumed_model: Any = field(default=None, init=False)

    arguments_class: ClassVar[Callable[..., Any]]
    corpus_kind: ClassVar[Kind]

    @abstractmethod
    def prepare(self, train: Split, validation: Split) -> tuple[Any, Examples]:
        """The model at step 0, and the training documents encoded for `model.processor.collate`."""

    @abstractmethod
    def encode(self, model: Any, split: Split) -> Examples:
        """A split's documents with their labels, as they are."""

    def remember_training(self, model: Any, train: Split) -> None:
        for split in (train, *(corpus.train for corpus in self.auxiliary_corpora)):
            remember(model.processor, split.rows)

    def epoch_examples(self, examples: Examples, epoch: int) -> Examples:
        """What one epoch trains on. It must follow from the seed and the epoch, and always be as many."""
        return examples

    @abstractmethod
    def epochs(self, lengths: Sequence[int]) -> int:
        """How many passes to make over training documents of these lengths."""

    @abstractmethod
    def length(self, example: dict[str, Any]) -> int:
        """The size by which documents are grouped into batches."""

    @abstractmethod
    def parameter_groups(self, model: Any) -> list[ParameterGroup]:
        """The parameters, with their peak learning rates."""

    def clipping_groups(self, model: Any) -> list[list[nn.Parameter]]:
        """The sets of parameters whose gradients are clipped as one."""
        return [list(model.parameters())]

    @abstractmethod
    def score(self, model: Any, split: Split, map_documents: MapDocuments, *, brief: bool) -> dict[str, Any]:
        """The model's scores. With `brief`, those that are not needed after each epoch may be left out."""

    def score_auxiliary(self, model: Any, validation: Split, map_documents: MapDocuments) -> dict[str, float]:
        """Further validation scores, if the auxiliary corpora matter for their own sake."""
        return {}

    def validate(self, model: Any, validation: Split, map_documents: MapDocuments) -> dict[str, Any]:
        """The scores after each epoch."""
        own = self.score(model, validation, map_documents, brief=True)
        return own | self.score_auxiliary(model, validation, map_documents)

    def calibrate(self, model: Any, validation: Split, map_documents: MapDocuments) -> None:
        """Fit the trained model's prediction-time settings, which live in its config."""

    @abstractmethod
    def quality(self, scores: dict[str, float]) -> float:
        """The validation score, higher being better, that chooses the best epoch."""

    @abstractmethod
    def base_model(self) -> str | None:
        """The Hub id or path of the pretrained model that this run starts from."""
