"""Fit the matcher: how evidence ranks passages, and how far its best one can be trusted, by name and with examples."""

import random
from collections import Counter
from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch.nn.functional import binary_cross_entropy_with_logits as surprise

from rubricate_core.finding.verdicts import (
    VERDICTS,
    Taught,
    by_name,
    log_shares,
    ranking_inputs,
    taught_inputs,
    taught_verdict_inputs,
)
from rubricate_core.matching.evidence import BM25, COSINE, TOKENS
from rubricate_core.matching.fitted_layers import run_layers
from rubricate_core.matching.meanings import ENGLISH
from rubricate_core.matching.probe import solve_probe

from .clause_kinds import CLAUSE_KINDS
from .layer_fitting import Layers, minimise
from .matcher_cases import Case

# Only so many of a document's likeliest passages are ranked in training, and so many judged.
_RANKED, _JUDGED = 20, 3
_HEADINGS_SHARE, _HIDDEN = 0.25, 12
# For each number of example contracts, how often they are drawn; and how many others each draw is tried on.
_DRAWS, _TRIED = {1: 16, 2: 16, 3: 12, 5: 12, 10: 12, 20: 6, 40: 3, 90: 3}, 20

# Each verdict's weight decay and hidden size, by name alone.
_NAMED_SIZES = {"presence": (5e-3, 0), "right": (5e-4, _HIDDEN)}

Weights = dict[str, np.ndarray]


class Item(NamedTuple):
    """One question to one document: some passages' inputs, which of them are right, and whether any of all is."""

    inputs: np.ndarray
    is_right: np.ndarray
    is_present: bool

    @classmethod
    def of(cls, inputs: np.ndarray, is_right: np.ndarray, scores: np.ndarray, count: int) -> "Item":
        best = np.resize(np.argsort(-scores, kind="stable"), count)
        return cls(inputs[best], is_right[best], bool(is_right.any()))


def fit_names(cases: Sequence[Case], left_out: Collection[str] = ()) -> Weights:
    """For the cases' language. Kinds of clause that are `left_out` can then show how it does on new ones."""
    asked = [(case, at) for case in cases for at, one in enumerate(case.questions) if one.kind not in left_out]
    language, kinds = cases[0].evidence.language, [case.questions[at].kind for case, at in asked]
    answered = Counter(kind for kind, (case, at) in zip(kinds, asked, strict=True) if case.is_right[at].any())
    items = []
    for case, at in asked:
        traits = case.evidence.traits[at][:, [BM25, COSINE, TOKENS]]
        rough = ((traits - traits.mean(0)) / (traits.std(0) + 1e-6)).sum(1)
        items.append(Item.of(ranking_inputs(case.evidence, at), case.is_right[at], rough, _RANKED))
    weights = _fit_ranking(
        items, _shares(kinds, [max(answered[kind], 1) ** -0.5 for kind in kinds]), f"{language}.rank", 0
    )
    # People ask for what their documents often have, so rare kinds count for less.
    often = _shares(kinds, [answered[kind] ** 0.5 for kind in kinds])
    ranked = [
        log_shares(run_layers(weights, f"{language}.rank", ranking_inputs(case.evidence, at))[:, 0])
        for case, at in asked
    ]
    for name, inputs in VERDICTS.items():
        items = [
            Item.of(inputs(case.evidence, at, shares), case.is_right[at], shares, _JUDGED)
            for (case, at), shares in zip(asked, ranked, strict=True)
        ]
        weights |= _fit_verdict(items, often, f"{language}.{name}", *_NAMED_SIZES[name])
    return weights


def fit_examples(names: Weights, contracts: Sequence[Case]) -> Weights:
    """From probes that each learnt from a few contracts, and were tried on others."""
    generator, kinds, tried = random.Random(42), list(CLAUSE_KINDS), []
    named = [[by_name(names, case.evidence, at) for at in range(len(kinds))] for case in contracts]
    for size in (size for size, draws in _DRAWS.items() for _ in range(draws)):
        drawn = generator.sample(range(len(contracts)), size + _TRIED)
        probe, _ = solve_probe(dict.fromkeys(kinds, ""), ENGLISH, [contracts[index].lesson for index in drawn[:size]])
        for index, (at, kind) in ((index, pair) for index in drawn[size:] for pair in enumerate(kinds)):
            if (tally := probe.tally(kind)).present:
                case = contracts[index]
                taught = Taught(probe.scores(kind, case.terms, case.evidence.vectors), tally)
                tried.append(
                    (
                        taught_inputs(*named[index][at], taught),
                        case.is_right[at],
                        15 * taught.scores + named[index][at][0],
                        size,
                    )
                )
    shares = torch.tensor([_DRAWS[size] ** -0.7 for *_, size in tried])
    weights = _fit_ranking([Item.of(*one[:3], _RANKED) for one in tried], shares, "taught.rank", _HIDDEN)
    items = []
    for inputs, is_right, *_ in tried:
        ranked = log_shares(run_layers(weights, "taught.rank", inputs)[:, 0])
        items.append(Item.of(taught_verdict_inputs(inputs, ranked), is_right, ranked, _JUDGED))
    for name in VERDICTS:
        weights |= _fit_verdict(items, shares, f"taught.{name}", 2e-4, _HIDDEN)
    return weights


def _shares(kinds: Sequence[str], weights: Sequence[float]) -> torch.Tensor:
    """Headings, which have no kind, get a fixed share."""
    is_clause = torch.tensor(list(map(bool, kinds)))
    of_clauses = torch.tensor(weights) * is_clause
    return (1 - _HEADINGS_SHARE) * of_clauses / of_clauses.sum() + _HEADINGS_SHARE * ~is_clause / (~is_clause).sum()


def _stacked(items: Sequence[Item]) -> tuple[torch.Tensor, ...]:
    inputs, is_right, is_present = (torch.from_numpy(np.stack(column)) for column in zip(*items, strict=True))
    return inputs.float(), is_right, is_present


def _fit_ranking(items: Sequence[Item], shares: torch.Tensor, name: str, hidden: int) -> Weights:
    inputs, is_right, _ = _stacked(items)
    layers = Layers(inputs.flatten(0, 1), hidden, 1)

    def loss_of(batch: torch.Tensor) -> torch.Tensor:
        return -layers(inputs[batch])[..., 0].log_softmax(1).masked_fill(~is_right[batch], -1e4).logsumexp(1).mean()

    minimise(layers, loss_of, shares * is_right.any(1), 3e-3)
    return layers.stored(name)


def _fit_verdict(items: Sequence[Item], shares: torch.Tensor, name: str, decay: float, hidden: int) -> Weights:
    inputs, is_right, is_present = _stacked(items)
    layers, ranks = Layers(inputs.flatten(0, 1), hidden, 1), torch.tensor([1, *[0.3] * (_JUDGED - 1)])

    def loss_of(batch: torch.Tensor) -> torch.Tensor:
        logits = layers(inputs[batch])[..., 0]
        if name.endswith("presence"):
            return surprise(logits[:, 0], is_present[batch].float())
        return _JUDGED * surprise(logits, is_right[batch].float(), ranks)

    minimise(layers, loss_of, shares, decay, steps=1500, batch_size=512)
    return layers.stored(name)
