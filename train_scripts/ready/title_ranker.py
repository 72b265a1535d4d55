"""Train the two networks that rank a section's phrases as its title."""

import random
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
import safetensors.numpy
import torch
from torch import nn

from rubricate_core.titles.phrase_titles import excerpt
from rubricate_core.titles.phrases import Phrases
from rubricate_core.titles.ranker import EDGES, WORD_ROLES, WORD_ROWS, Ranker, rows_of
from rubricate_core.titles.section_words import SectionWords
from rubricate_core.titles.speakers import without_speakers
from rubricate_core.titles.word_features import word_features

from ..corpora.splits import Split
from .headings import smallest_sections, stems, top_sections, word_f1

_BATCH_SIZE, _STEPS = 32, 3500
_WORD_TRAITS, _WORD_HIDDEN_SIZE, _PHRASE_HIDDEN_SIZE = 2, 16, 24
_MOST_SECTIONS_A_CORPUS = 9000
# Words share rows, so one that training never saw gets noise from them.
_DECAYS = {"word": 0.3, "phrase": 12.0}
# A phrase that the heading has word for word is surely well formed.
_VERBATIM_BONUS = 0.25

# A document's words, and its sections' headings.
Document = tuple[SectionWords, list[str]]
# A section's words or phrases: their features, their rows in the table of words, and how well each fits the heading.
Example = tuple[torch.Tensor, torch.Tensor, torch.Tensor]


def train_ranker(corpora: Sequence[Split], non_nouns: Sequence[str], seed: int, steps: int = _STEPS) -> bytes:
    """The ranker's file."""
    generator = random.Random(seed)
    torch.manual_seed(seed)
    documents = [list(_documents(corpus, generator)) for corpus in corpora]
    weights = {"non_nouns": np.frombuffer(" ".join(non_nouns).encode(), np.uint8)}

    def word_network(step: int, first: int) -> dict[str, np.ndarray]:
        pools = [[own for part in corpus[first::step] for own in _word_examples(*part)] for corpus in documents]
        return _trained("word", pools, _word_loss, steps // step, generator)

    # The phrases' network must learn from chances as unsure as they will be on new text.
    halves = [Ranker(safetensors.numpy.save(weights | word_network(2, first))) for first in (1, 0)]
    pools = [
        [own for index, part in enumerate(corpus) for own in _phrase_examples(*part, halves[index % 2])]
        for corpus in documents
    ]
    return safetensors.numpy.save(
        weights | word_network(1, 0) | _trained("phrase", pools, _phrase_loss, steps, generator)
    )


def _documents(corpus: Split, generator: random.Random) -> Iterator[Document]:
    """Each article's top-level sections or, as often, its smallest ones."""
    count = 0
    for row in generator.sample(corpus.rows, len(corpus.rows)):
        texts, headings = generator.choice([top_sections, smallest_sections])(row)
        yield SectionWords([without_speakers(list(map(excerpt, texts)))[0]]), headings
        if (count := count + len(texts)) >= _MOST_SECTIONS_A_CORPUS:
            return


def _word_examples(words: SectionWords, headings: list[str]) -> Iterator[Example]:
    if not len(words.ids):
        return
    uses, features, rows = words.uses, word_features(words), rows_of(words.forms).astype(np.int16)
    own_stems = list(map(stems, words.forms))
    for section, heading in enumerate(headings):
        own, wanted = np.flatnonzero((uses.sections == section) & words.is_content[uses.ids]), stems(heading)
        forms = words.form_ids[uses.ids[own]].tolist()
        # A heading without spaces is one word, of which ours can only be a part.
        is_shared = [bool(own_stems[id_] & wanted) or "\u3000" < words.forms[id_] in heading for id_ in forms]
        if forms:
            yield torch.from_numpy(features[own]).half(), torch.from_numpy(rows[forms]), torch.tensor(is_shared).half()


def _phrase_examples(words: SectionWords, headings: list[str], ranker: Ranker) -> Iterator[Example]:
    if not len((phrases := Phrases(words, ranker.word_chances(words))).firsts):
        return
    beside = np.vstack([words.form_ids[words.ids[phrases.members]], phrases.before, phrases.after])
    rows = rows_of([*words.forms, *EDGES]).astype(np.int16)[beside.T]
    titles = [
        words.text[slice(*own)] for own in zip(words.starts[phrases.firsts], words.ends[phrases.lasts], strict=True)
    ]
    for section, heading in enumerate(headings):
        own = np.flatnonzero(phrases.sections == section)
        if any(merits := [_merit(titles[index], heading) for index in own]):
            yield torch.from_numpy(phrases.features[own]).half(), torch.from_numpy(rows[own]), torch.tensor(merits)


def _merit(title: str, heading: str) -> float:
    is_verbatim = title.casefold() in heading.casefold()
    overlap = word_f1(title, heading) or is_verbatim * 2 * len(title) / (len(title) + len(heading))
    return overlap * (1 + _VERBATIM_BONUS * is_verbatim)


def _word_loss(scores: torch.Tensor, is_shared: torch.Tensor, sizes: list[int]) -> torch.Tensor:
    return nn.functional.binary_cross_entropy_with_logits(scores, is_shared, reduction="sum") / len(sizes)


def _phrase_loss(scores: torch.Tensor, merits: torch.Tensor, sizes: list[int]) -> torch.Tensor:
    scores = nn.utils.rnn.pad_sequence(list(scores.split(sizes)), batch_first=True, padding_value=-1e4)
    merits = nn.utils.rnn.pad_sequence(list(merits.split(sizes)), batch_first=True)
    # Between the expected merit, whose gradient is weak at first, and its logarithm, which chases long shots.
    return -((scores.softmax(-1) * merits.square()).sum(-1) + 0.02).log().mean()


class _Network(nn.Module):
    """As one of `Ranker`'s, with gradients."""

    def __init__(self, feature_size: int, is_for_words: bool) -> None:
        super().__init__()
        traits, size = (_WORD_TRAITS, _WORD_HIDDEN_SIZE) if is_for_words else (WORD_ROLES, _PHRASE_HIDDEN_SIZE)
        self.words = nn.Parameter(torch.zeros(WORD_ROWS, traits))
        self.hidden, self.output = nn.Linear(feature_size + traits, size), nn.Linear(size, 1)
        nn.init.constant_(self.output.bias, -4.0)

    def forward(self, features: torch.Tensor, rows: torch.Tensor) -> torch.Tensor:
        table = nn.functional.dropout(self.words, 0.3, self.training)
        known = table.index_select(0, rows.flatten().long()).view(*rows.shape, -1).sum(-2)
        if known.ndim == 3:
            roles = [known[:, 0, 0], known[:, -3, 1], known[:, :-2, 2].mean(-1), known[:, -2, 3], known[:, -1, 4]]
            known = torch.stack(roles, -1)
        return self.output(self.hidden(torch.cat([features.float(), known], -1)).relu())[:, 0]


def _trained(
    name: str, pools: list[list[Example]], loss: Callable[..., torch.Tensor], steps: int, generator: random.Random
) -> dict[str, np.ndarray]:
    """Each corpus counts by the square root of its size."""
    pools = list(filter(None, pools))
    network = _Network(pools[0][0][0].shape[1], name == "word")
    layers = [*network.hidden.parameters(), *network.output.parameters()]
    groups: list[dict[str, Any]] = [{"params": layers}, {"params": [network.words], "weight_decay": _DECAYS[name]}]
    optimizer = torch.optim.AdamW(groups, lr=8e-3)
    schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 1.0, 0.0, steps)
    for _ in range(steps):
        drawn = generator.choices(pools, [len(pool) ** 0.5 for pool in pools], k=_BATCH_SIZE)
        batch = list(map(generator.choice, drawn))
        features, rows, targets = map(torch.cat, zip(*batch, strict=True))
        loss(network(features, rows), targets.float(), [len(own[2]) for own in batch]).backward()
        optimizer.step()
        optimizer.zero_grad()
        schedule.step()
    scale = network.words.abs().max() / 63
    hidden, output = network.hidden, network.output
    parts = {"hidden": hidden.weight.T, "bias": hidden.bias, "output": output.weight[0], "offset": output.bias}
    stored = {part: own.half() for part, own in {**parts, "scale": scale}.items()}
    stored["words"] = (network.words / scale).round().char()
    return {f"{name}.{part}": np.array(own.detach().numpy(), order="C") for part, own in stored.items()}
