"""Give each sentence its role, from INTENT's scores."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from rubricate_core.checks import check_switch
from rubricate_core.task import ROLES_TASK, Features, Result, Scores, Task, check_count_or_all, rank_labels, softmax
from rubricate_core.text.split_document import SplitDocument

from .explanations import explain_attention, explain_words
from .role_features import TopicWords
from .scripts import check_scripts

_WORD_OUTPUTS = ("is_intent_word", "word_topics")
EXPLAINING_OUTPUTS = (*_WORD_OUTPUTS, "topic_attention_scores")


@dataclass(frozen=True)
class RoleOptions:
    """`IntentPipeline` says what each means."""

    candidate_labels: Any = None
    top_k: int | str | None = None
    explain: bool = False

    def __post_init__(self) -> None:
        if self.candidate_labels is not None:
            raise ValueError(
                "Roles cannot be told from their names alone: no way that we tried beat always guessing the commonest. "
                "Label a few documents, and run `rubricate fit` on them. Sections do take names."
            )
        check_count_or_all("top_k", self.top_k)
        check_switch("explain", self.explain)


@dataclass
class RoleTask(Task):
    """`top_words` gives so many of each topic's and each label's, with their probabilities."""

    topic_words: TopicWords
    top_words: Callable[[int], dict[str, Any]]

    name = ROLES_TASK
    options_class = RoleOptions
    reads_full_text = False
    # A network sorts a batch's windows into passes of its own, and pads less the more it gets.
    batch_budget = 16384

    @property
    def can_explain(self) -> bool:
        return self.config.use_topic_model

    def options(self, given: Mapping[str, Any], are_complete: bool = True) -> RoleOptions:
        options = super().options(given)
        if options.explain and not self.can_explain:
            raise ValueError("This model has no topic model, so it has nothing to explain.")
        return options

    def split(self, item: Any, options: RoleOptions) -> SplitDocument:
        document = super().split(item, options)
        if self.config.scripts:
            check_scripts(document, self.config.scripts)
        return document

    def padded_length(self, features: Features) -> int:
        return len(features["input_ids"]) * max(map(len, features["input_ids"]))

    def own_length(self, name: str, features: Features) -> int:
        return len(features["word_ids" if name in _WORD_OUTPUTS else "sentence_mask"])

    def results(
        self, documents: Sequence[SplitDocument], scores: Sequence[Scores], options: RoleOptions
    ) -> list[Result]:
        return [self._sentences(document, own, options) for document, own in zip(documents, scores, strict=True)]

    def _sentences(self, document: SplitDocument, scores: Scores, options: RoleOptions) -> Result:
        rankings = rank_labels(softmax(scores["logits"]), self.labels, options.top_k)
        sentences = [
            {"text": document.text[span.start : span.end], "start": span.start, "end": span.end, **ranking}
            for span, ranking in zip(document.spans, rankings, strict=True)
        ]
        if options.explain:
            kinds, topics = (scores[name].tolist() for name in _WORD_OUTPUTS)
            words = explain_words(document, self.topic_words, kinds, topics)
            attention = explain_attention(scores["topic_attention_scores"])
            for sentence, own_words, weights in zip(sentences, words, attention, strict=True):
                sentence |= {"words": own_words, "attention": weights}
        return sentences
