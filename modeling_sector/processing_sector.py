"""From a document to SECTOR's inputs."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, Self

import numpy as np
import torch
from transformers import BatchEncoding

from modeling_common.batching import IGNORED_LABEL
from modeling_common.document_processor import DocumentProcessor, check_label_ids, model_file
from modeling_common.tokenizing import packed_ids
from rubricate_core.checks import check_choice
from rubricate_core.sections.section_features import PIECE_ENCODERS, section_features, sector_ids
from rubricate_core.text.split_document import as_document
from rubricate_core.text.words import split_words
from rubricate_core.titles.ranker import RANKER_FILE, Ranker, installed_ranker

from .configuration_sector import SENTENCE_ENCODERS

_LINE_A_SENTENCE_SHARE = 0.15
_HEADING_WIDTH = 32


def hide_paragraph_flags(flags: torch.Tensor, share: float) -> torch.Tensor:
    """In a random `share` of the documents (B, S, flags), paragraphs tell nothing.

    Most then look like text without line breaks, and the rest like text with a line a sentence.
    """
    draws = torch.rand(len(flags), 1, 1, device=flags.device)
    edges, no_list = flags[..., :2], torch.zeros_like(flags[..., :1])
    hidden = torch.cat([edges, torch.where(draws < _LINE_A_SENTENCE_SHARE * share, 1, edges), no_list], dim=-1)
    return torch.where(draws < share, hidden, flags)


@dataclass(kw_only=True, repr=False, eq=False)
class SectorProcessor(DocumentProcessor):
    """Words are lower-cased and their digit runs folded, for all sentence encoders but `transformer`.

    Args:
        sentence_encoder: `bow` looks words up in `vocabulary`, `bloom` hashes them, the others use `tokenizer`.
        heading_words: The words of the heading output, in its order.
        counting_tokenizer: What `max_tokens` counts with by default, if that is not `tokenizer`.
    """

    sentence_encoder: str = "emb"
    vocabulary: list[str] = field(default_factory=list)
    bloom_bits: int = 4096
    bloom_hashes: int = 5
    heading_words: list[str] = field(default_factory=list)
    counting_tokenizer: Any = None

    extra_tokenizers = ("counting_tokenizer",)
    padding_values = {
        "input_ids": 0,
        "sentence_lengths": 0,
        "sentence_mask": 0,
        "flags": 0,
        "labels": IGNORED_LABEL,
        "heading_labels": -1,
        "boundary_labels": 0,
        "opens_subsection": 0,
        "cues": 0,
    }

    def __post_init__(self) -> None:
        check_choice("sentence_encoder", self.sentence_encoder, SENTENCE_ENCODERS)
        if self.sentence_encoder in PIECE_ENCODERS and self.tokenizer is None:
            raise ValueError(f"The {self.sentence_encoder} sentence encoder needs a tokenizer.")
        self.word_ids = {word: index for index, word in enumerate(self.vocabulary)}
        self._heading_ids = {word: index for index, word in enumerate(self.heading_words)}
        self.title_ranker = installed_ranker()

    def save_pretrained(self, save_directory: str | os.PathLike[str]) -> None:
        super().save_pretrained(save_directory)
        if self.title_ranker is not None:
            Path(save_directory, RANKER_FILE).write_bytes(self.title_ranker.data)

    @classmethod
    def from_pretrained(cls, name_or_path: str | os.PathLike[str], **kwargs: Any) -> Self:
        """The ranker of titles belongs to the code that runs, so a folder's own serves only its own code."""
        processor = super().from_pretrained(name_or_path, **kwargs)
        if processor.title_ranker is None:
            processor.title_ranker = Ranker(model_file(name_or_path, RANKER_FILE, kwargs).read_bytes())
        return processor

    @property
    def vocab_size(self) -> int:
        if self.sentence_encoder in PIECE_ENCODERS:
            return len(self.tokenizer)
        return self.bloom_bits if self.sentence_encoder == "bloom" else len(self.vocabulary)

    def collate(self, examples: Sequence[Mapping[str, Any]]) -> BatchEncoding:
        batch = super().collate(examples)
        if (words := batch.get("heading_labels")) is not None:
            # `transformers.Trainer` joins the labels of all batches, and can pad only their sentences.
            batch["heading_labels"] = torch.nn.functional.pad(words, (0, -words.shape[-1] % _HEADING_WIDTH), value=-1)
        return batch

    def sentence_ids(self, sentences: Sequence[str]) -> list[list[int]]:
        """The rows of the sentence encoder's table that each sentence uses."""
        return [np.frombuffer(ids, np.intc).tolist() for ids in self._packed_ids(sentences)]

    def _packed_ids(self, sentences: Sequence[str]) -> list[bytes]:
        return sector_ids(self, partial(packed_ids, self.tokenizer), sentences)

    def heading_ids(self, heading: str) -> list[int]:
        words = split_words(heading, self.whole_words)
        return sorted({self._heading_ids[word] for word in words if word in self._heading_ids})

    def encode_many(self, documents: Sequence[Any]) -> list[dict[str, Any]]:
        return section_features(documents, self._packed_ids)

    def encode(
        self,
        document: Any,
        labels: Sequence[int | None] | None = None,
        headings: Sequence[str] | None = None,
        boundaries: Sequence[bool] | None = None,
        subsections: Sequence[bool] | None = None,
    ) -> dict[str, Any]:
        """Encode a text or `{"sentences": [...]}`.

        For training, give each sentence its section's label and heading, and say whether it opens a section,
        and whether it opens a section or a subsection.
        """
        document = as_document(document)
        if not document.spans:
            raise ValueError("Cannot encode a blank document.")
        given = {"labels": labels, "headings": headings, "boundaries": boundaries, "subsections": subsections}
        for name, targets in given.items():
            if targets is not None and len(targets) != len(document.spans):
                raise ValueError(f"Got {len(targets)} {name} for {len(document.spans)} sentences.")
        features = {name: values.tolist() for name, values in self.encode_many([document])[0].items()}
        if labels is not None:
            features["labels"] = [IGNORED_LABEL if label is None else label for label in labels]
            check_label_ids(features["labels"])
        for name, openings in (("boundary_labels", boundaries), ("opens_subsection", subsections)):
            if openings is not None:
                features[name] = [int(opens) for opens in openings]
        if headings is not None:
            words = {heading: self.heading_ids(heading) for heading in set(headings)}
            width = max(1, *map(len, words.values()))
            features["heading_labels"] = [(words[heading] + [-1] * width)[:width] for heading in headings]
        return features
