"""Train the network that ranks a section's phrases as its title, and write its weights into the package."""

import random
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import safetensors.numpy
import torch
from torch import nn

from dataset_scripts.schema import HEADING_SEPARATOR
from rubricate_core.text.words import split_words
from rubricate_core.titles.phrases import Phrases
from rubricate_core.titles.ranker import EDGES, WORD_ROLES, WORD_ROWS, ranker_path, word_rows
from rubricate_core.titles.section_words import SectionWords

from ..articles import segments_alone
from ..corpora.splits import Split
from ..corpora.vocabulary import STOP_WORDS

_HIDDEN_SIZE, _BATCH_SIZE, _STEPS = 32, 32, 4000
# A section is shown with its best phrases and a random sample of its others.
_PHRASES_SHOWN = 192
_MOST_SECTIONS_A_CORPUS = 6000
# A phrase that the heading has word for word is surely well formed.
_VERBATIM_BONUS = 0.25


class Ranking(NamedTuple):
    features: torch.Tensor  # (P, any)
    rows: torch.Tensor  # (P, 6 words, 3): those of its members, and of the words before and after it
    merits: torch.Tensor  # (P,)
    # The logarithm of how many phrases each stands for.
    log_counts: torch.Tensor


def word_f1(title: str, heading: str) -> float:
    """Over the first five letters of each word that is no stop word, as sets."""
    found, wanted = _stems(title), _stems(heading)
    return 2 * len(found & wanted) / (len(found) + len(wanted)) if found & wanted else 0.0


def _stems(text: str) -> set[str]:
    return {word[:5] for word in split_words(text) if word not in STOP_WORDS and word != "0"}


def headed_segments(row: dict[str, Any]) -> list[tuple[tuple[int, int], str]]:
    """The extent and the heading of each reference segment."""
    return [
        ((own["offset"], own["offset"] + len(own["text"])), own["sections"][0]["heading"].split(HEADING_SEPARATOR)[0])
        for own in segments_alone(row)
    ]


def _rankings(row: dict[str, Any], generator: random.Random) -> Iterator[Ranking]:
    """Of an article's top-level sections or, as often, of its smallest ones. Whole ones teach more than excerpts."""
    smallest = [((own["start"], own["end"]), own["heading"].split(HEADING_SEPARATOR)[-1]) for own in row["sections"]]
    extents, headings = zip(*generator.choice([headed_segments(row), smallest]), strict=True)
    phrases = Phrases(words := SectionWords([[row["text"][start:end] for start, end in extents]]))
    if not len(phrases.firsts):
        return
    rows = np.array(list(map(word_rows, [*words.forms, *EDGES])), np.int16)
    stems, members = [_stems(word) for word in words.forms], words.form_ids[words.ids[phrases.members]]
    for section, heading in enumerate(headings):
        wanted, own = _stems(heading), np.flatnonzero(phrases.sections == section)
        # A heading without spaces is one word, of which a phrase can only be a part.
        is_shared = np.array(
            [
                bool(mine & wanted) or (word > "\u3000" and word in heading)
                for mine, word in zip(stems, words.forms, strict=True)
            ]
        )
        is_near = is_shared[members[:, own]].any(0)
        near, far = own[is_near].tolist(), own[~is_near].tolist()
        shown = [generator.sample(part, min(len(part), _PHRASES_SHOWN // 2)) for part in (near, far)]
        if not near:
            continue
        titles = [
            words.text[words.starts[phrases.firsts[index]] : words.ends[phrases.lasts[index]]] for index in shown[0]
        ]
        chosen = [*shown[0], *shown[1]]
        beside = np.concatenate([members[:, chosen], [phrases.before[chosen], phrases.after[chosen]]])
        yield Ranking(
            torch.from_numpy(phrases.features[chosen]).half(),
            torch.from_numpy(rows[beside.T]),
            torch.tensor([*(_merit(title, heading) for title in titles), *[0.0] * len(shown[1])]),
            torch.tensor(
                [len(whole) / len(part) for whole, part in zip((near, far), shown, strict=True) for _ in part]
            ).log(),
        )


def _merit(title: str, heading: str) -> float:
    is_verbatim = title.casefold() in heading.casefold()
    overlap = word_f1(title, heading) or is_verbatim * 2 * len(title) / (len(title) + len(heading))
    return overlap * (1 + _VERBATIM_BONUS * is_verbatim)


class _Ranker(nn.Module):
    """As `Ranker`, with gradients."""

    def __init__(self, feature_size: int) -> None:
        super().__init__()
        self.words = nn.Parameter(torch.zeros(WORD_ROWS, WORD_ROLES))
        self.hidden = nn.Linear(feature_size + WORD_ROLES, _HIDDEN_SIZE)
        self.output = nn.Linear(_HIDDEN_SIZE, 1, bias=False)

    def forward(self, features: torch.Tensor, rows: torch.Tensor) -> torch.Tensor:
        known = nn.functional.dropout(self.words, 0.3, self.training)
        roles = nn.functional.embedding(rows.long(), known).sum(-2)
        wording = [
            roles[..., 0, 0],
            roles[..., -3, 1],
            roles[..., :-2, 2].mean(-1),
            roles[..., -2, 3],
            roles[..., -1, 4],
        ]
        return self.output(self.hidden(torch.cat([features.float(), torch.stack(wording, -1)], -1)).relu())[..., 0]


def collect_rankings(corpora: Sequence[Split], seed: int) -> list[list[Ranking]]:
    generator = random.Random(seed)
    pools: list[list[Ranking]] = [[] for _ in corpora]
    for pool, corpus in zip(pools, corpora, strict=True):
        for row in generator.sample(corpus.rows, len(corpus.rows)):
            pool += _rankings(row, generator) if len(pool) < _MOST_SECTIONS_A_CORPUS else ()
    return list(filter(None, pools))


def train_ranker(pools: list[list[Ranking]], seed: int, steps: int = _STEPS) -> dict[str, np.ndarray]:
    """Each corpus counts by the square root of its size."""
    generator = random.Random(seed)
    torch.manual_seed(seed)
    ranker = _Ranker(pools[0][0].features.shape[1])
    layers = [*ranker.hidden.parameters(), *ranker.output.parameters()]
    groups: list[dict[str, Any]] = [{"params": layers}, {"params": [ranker.words], "weight_decay": 0.3}]
    optimizer = torch.optim.AdamW(groups, lr=6e-3)
    schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 1.0, 0.0, steps)
    for _ in range(steps):
        batch = [
            generator.choice(pool)
            for pool in generator.choices(pools, [len(own) ** 0.5 for own in pools], k=_BATCH_SIZE)
        ]
        features, rows, merits, log_counts = (
            nn.utils.rnn.pad_sequence(list(part), batch_first=True, padding_value=padding)
            for part, padding in zip(zip(*batch, strict=True), (0, 0, 0, -1e4), strict=True)
        )
        chances = (ranker(features, rows) + log_counts).softmax(-1)
        # Between the expected merit, whose gradient is weak at first, and its logarithm, which chases long shots.
        (-((chances * merits.square()).sum(-1) + 0.02).log().mean()).backward()
        optimizer.step()
        optimizer.zero_grad()
        schedule.step()
    words = ranker.words.detach()
    scale = words.abs().max() / 31
    weights = {
        "hidden": ranker.hidden.weight.T,
        "bias": ranker.hidden.bias,
        "output": ranker.output.weight[0],
        "word_scale": scale,
    }
    return {
        "words": (words / scale).round().char().numpy(),
        **{name: own.detach().half().numpy() for name, own in weights.items()},
    }


def write_ranker(weights: dict[str, Any], non_nouns: Sequence[str]) -> None:
    words = np.frombuffer(" ".join(non_nouns).encode(), np.uint8)
    safetensors.numpy.save_file(
        {name: np.array(own, order="C") for name, own in {**weights, "non_nouns": words}.items()}, ranker_path()
    )
