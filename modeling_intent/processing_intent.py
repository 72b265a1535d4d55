"""From a document to INTENT's inputs."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from modeling_common.batching import IGNORED_LABEL
from modeling_common.document_processor import DocumentProcessor, check_label_ids
from modeling_common.tokenizing import packed_ids
from rubricate_core.checks import check_choice, check_count
from rubricate_core.roles.role_features import TopicWords, role_features
from rubricate_core.text.split_document import as_document

from .configuration_intent import SENTENCE_POOLINGS


@dataclass(kw_only=True, repr=False, eq=False)
class IntentProcessor(DocumentProcessor):
    """The encoder gets the raw text. The topic model gets only the words in `vocabulary`.

    Args:
        tokenizer: The encoder's tokenizer.
        max_length: The encoder's window, in tokens.
        vocabulary: The topic model's words.
        sentence_pooling: As in the model's config.
        prefix_ids: What the encoder expects before any text, as e5 does.
        normalizes: The encoder gets the text in lower case, with its digit runs folded.
        sentences_alone: Each sentence gets a window of its own, as a sentence encoder expects.
    """

    max_length: int = 512
    vocabulary: list[str] = field(default_factory=list)
    sentence_pooling: str = "separator"
    prefix_ids: list[int] = field(default_factory=list)
    normalizes: bool = False
    sentences_alone: bool = False

    def __post_init__(self) -> None:
        check_count("max_length", self.max_length, minimum=3 + len(self.prefix_ids))
        check_choice("sentence_pooling", self.sentence_pooling, SENTENCE_POOLINGS)
        if self.tokenizer is None or self.tokenizer.cls_token_id is None or self.tokenizer.sep_token_id is None:
            raise ValueError("INTENT needs a BERT-like encoder, whose tokenizer has a CLS and a SEP token.")
        self.word_ids = {word: index for index, word in enumerate(self.vocabulary)}
        self.topic_words = TopicWords(self.word_ids, self.whole_words)

    @property
    def padding_values(self) -> dict[str, int]:  # type: ignore[override]
        return {
            "input_ids": self.tokenizer.pad_token_id or 0,
            "attention_mask": 0,
            "sentence_ids": -1,
            "sentence_mask": 0,
            "word_ids": -1,
            "word_sentence_ids": -1,
            "labels": IGNORED_LABEL,
            # Not "..._labels": transformers.Trainer would then want it in every batch.
            "accepted_ids": -1,
            "auxiliary_ids": IGNORED_LABEL,
            "teacher_probabilities": 0,
        }

    def encode(
        self,
        document: Any,
        labels: Sequence[int] | None = None,
        accepted_labels: Sequence[Sequence[int]] | None = None,
    ) -> dict[str, Any]:
        """Encode a text or `{"sentences": [...]}`.

        For training, give one label id a sentence; and `accepted_labels`, if any of several would be right.
        """
        sentences = as_document(document).sentences
        if not sentences:
            raise ValueError("Cannot encode a blank document.")
        check_label_ids([] if labels is None else labels)
        frame = (self.tokenizer.cls_token_id, self.tokenizer.sep_token_id)
        (features,) = role_features(self, partial(packed_ids, self.tokenizer), frame, [sentences])
        for name, targets in (("labels", labels), ("accepted_ids", accepted_labels)):
            if targets is not None:
                if len(targets) != len(sentences):
                    raise ValueError(f"Got {len(targets)} {name} for {len(sentences)} sentences.")
                features[name] = list(targets)
        return features
