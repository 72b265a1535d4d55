"""What speaks for each of a user's names at each sentence. Shapes: S sentences, L names."""

from collections.abc import Callable, Mapping, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from rubricate_core.sections.outline import Outline

from .evidence import COSINE, TABLE_COSINE, TOKENS, gather_evidence, label_texts
from .known_headings import heading_evidence
from .meanings import ENGLISH, MULTILINGUAL, Meanings, unit
from .passages import Passage, run_in_headings
from .terms import all_words, content_words

# How a sentence's own evidence is mixed: the table's cosine, the encoder's cosine, its tokens', and
# the text under known headings. Fitted freely, the mix did far worse in another trade, so it is chosen on validation.
_MIX = {ENGLISH: (1.9, 1.6, 1.1, 5.8), MULTILINGUAL: (1.0, 2.5, 1.2, 2.5)}
_CENTRING, _KNOWN_PLACE, _LONG_NAME = 0.85, 0.21, 0.25
# In characters. A sentence counts by the root of its length.
_USUAL_SENTENCE, _LONG_SENTENCE = 100, 250
_UNLIKE = 0.2
# Places among the inputs for "Other".
_HEADED, _UNMATCHED = 3, 4
# Likenesses of a heading to a name, from each of which it counts for more.
_HEADING_STEPS = (0.4, 0.6, 0.8)
# From the encoder's cosines to the table's. To it any two words are more alike, and a translation is less so.
_ENCODER_SCALE = ((0, 0.64, 0.72, 1), (0, 0.55, 0.88, 1))
# A text of so few sentences has no mean to speak of.
_FEW_SENTENCES = _FEW_PARAGRAPHS = 8

Encoder = Callable[[Sequence[str]], np.ndarray]


class NameEvidence(NamedTuple):
    """The inputs of the layers that score the names (S, L, ...), "Other" (S, ...), and a change of label (S, ...)."""

    names: np.ndarray
    other: np.ndarray
    changes: np.ndarray

    @property
    def doubt(self) -> np.ndarray:
        """The inputs of the layer that says how little the scores can be trusted: how well any heading fits."""
        return self.names[..., 1:].max(1) * self.headed_share[:, None]

    @property
    def headed_share(self) -> np.ndarray:
        return self.other[:, _HEADED]

    @property
    def log_chances(self) -> np.ndarray:
        return self.changes[:, 0]

    @property
    def opens_heading(self) -> np.ndarray:
        return self.changes[:, 2:4].sum(1) > 0

    @property
    def has_many_paragraphs(self) -> bool:
        return bool(self.changes[:, 1].sum() > _FEW_PARAGRAPHS)

    @property
    def is_unmatched(self) -> np.ndarray:
        """How far its headings fall short of every name."""
        return self.other[:, _UNMATCHED]


def name_evidence(meanings: Meanings, outline: Outline, chances: np.ndarray, labels: Mapping[str, str]) -> NameEvidence:
    """`chances` says how likely each sentence is to open a section."""
    document, labels = outline.document, _without_shared_start(labels)
    texts, run_ins = label_texts(labels), run_in_headings(outline)
    language = meanings.language(document.text, texts)
    sentences = [Passage(start, end, "", [(start, end)]) for start, end, *_ in document.spans]
    traits = gather_evidence(meanings, document.text, sentences, texts, language).traits.transpose(1, 0, 2)
    names = meanings.vectors(label_texts(dict.fromkeys(labels, "")))
    known_text, known_place = heading_evidence(names, meanings.vectors(document.sentences))
    mixed = np.dstack([traits[..., [TABLE_COSINE, COSINE, TOKENS]], known_text]) @ _MIX[language]
    # What a text has throughout says little of one part.
    mixed -= _CENTRING * mixed.mean(0) * len(mixed) / (len(mixed) + _FEW_SENTENCES)
    lengths = np.log([len(all_words(name)) or 1 for name in label_texts(dict.fromkeys(labels, ""))])
    mixed += _KNOWN_PLACE * known_place + _LONG_NAME * (lengths - lengths.mean())
    mixed *= np.sqrt(np.minimum(list(map(len, document.sentences)), _LONG_SENTENCE) / _USUAL_SENTENCE)[:, None]

    paths = _paths(outline, run_ins)
    fits = _heading_fits(meanings, {name for path in paths for name in path}, labels, language)
    # The outer one names the whole part, and the inner one what is said there.
    outer, inner, deepest = (np.zeros(traits.shape[:2]) for _ in range(3))
    for index, path in enumerate(paths):
        if path:
            outer[index], deepest[index] = fits[path[0]], fits[path[-1]]
            inner[index] = np.max([fits[name] for name in path], axis=0)
    steps = np.dstack([(fit - step).clip(min=0) for fit in (outer, inner, deepest) for step in _HEADING_STEPS])
    best = traits[..., COSINE].max(1)

    # A few short lines in a text without headings may only look like some.
    is_headed = np.full(len(paths), np.mean(list(map(bool, paths))) ** 2)
    unmatched = is_headed * (_HEADING_STEPS[-1] - inner.max(1)).clip(min=0)
    other = np.column_stack(
        [
            best,
            (_UNLIKE - best).clip(min=0),
            np.full(len(best), (_UNLIKE - best.mean()).clip(min=0)),
            is_headed,
            unmatched,
            np.full(len(best), np.log(len(texts))),
        ]
    )
    opens = np.zeros((len(best), 3))
    for run in outline.heading_runs():
        is_outermost = len(paths[run.start]) <= 1 or paths[run.start][:1] != paths[max(run.start - 1, 0)][:1]
        opens[run.start, int(is_outermost)] = 1
    opens[:, 2] = is_headed * [
        bool(name) and name != before for name, before in zip(run_ins, ["", *run_ins], strict=False)
    ]
    is_unbroken = np.full(len(best), outline.opens_paragraph[1:].sum() == 0)
    changes = np.column_stack([np.log(chances + 0.003), outline.opens_paragraph, opens, is_headed, is_unbroken])
    # In a short text, a paragraph is more often a section.
    changes = np.column_stack(
        [changes, outline.opens_paragraph / np.sqrt(len(best)), np.full(len(best), np.log(len(best)))]
    )
    return NameEvidence(*(values.astype(np.float32) for values in (np.dstack([mixed, steps]), other, changes)))


def _without_shared_start(labels: Mapping[str, str]) -> Mapping[str, str]:
    """As in "disease.symptom", what all names begin with tells none from another."""
    if len({name.rpartition(".")[0] for name in labels}) > 1:
        return labels
    return {name.rpartition(".")[2] or name: description for name, description in labels.items()}


def _paths(outline: Outline, run_ins: Sequence[str]) -> list[list[str]]:
    """The headings above each sentence, but for the document's title."""
    skipped = int(outline.has_title_heading and len(outline.heading_runs()) > 1)
    written = (outline.path(span.start)[skipped:] for span in outline.document.spans)
    return [[*path, *filter(None, [run_in])] for path, run_in in zip(written, run_ins, strict=True)]


def _heading_fits(
    meanings: Meanings, given: set[str], labels: Mapping[str, str], language: str
) -> dict[str, np.ndarray]:
    """Each one's likeness to each name. Only the encoder, and not the table, knows "Haftung" for "liability"."""
    if not (headings := sorted(given)):
        return {}
    likeness = _likeness(headings, labels, meanings.vectors)
    if language != ENGLISH:

        def encode(texts: Sequence[str]) -> np.ndarray:
            """Less the empty text's vector, which any few words have much of."""
            vectors = meanings.encoder(MULTILINGUAL)(["", *texts])
            return unit(vectors[1:] - vectors[0])

        likeness = np.maximum(likeness, np.interp(_likeness(headings, labels, encode), *_ENCODER_SCALE))
    return dict(zip(headings, likeness, strict=True))


def _likeness(headings: Sequence[str], labels: Mapping[str, str], encode: Encoder) -> np.ndarray:
    """(headings, L), a cosine. A heading may have further words than the name, but not lack one of its."""
    names = label_texts(dict.fromkeys(labels, ""))
    of_names, of_headings = ([content_words(text) or ["0"] for text in texts] for texts in (names, headings))
    by_word, sizes = (
        encode(list(chain(*of_headings))) @ encode(list(chain(*of_names))).T,
        np.array(list(map(len, of_headings))),
    )
    parts = np.split(
        np.maximum.reduceat(by_word, sizes.cumsum() - sizes), np.cumsum(list(map(len, of_names)))[:-1], axis=1
    )
    covered = np.stack([(part.mean(1) + part.min(1)) / 2 for part in parts], axis=1)
    vectors = encode(list(map(" ".join, of_headings)))
    whole = np.maximum(vectors @ encode(names).T, vectors @ encode(label_texts(labels)).T)
    return np.maximum(whole, 0.85 * covered + 0.15 * whole)
