"""Find a probe's weights: a logistic regression for the sentences, and counts for the chain. L is the labels."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import nn

from modeling_common.sentence_probe import ProbeInputs, SentenceProbe

# Chosen on the validation splits of five corpora.
_FREEDOM, _WORD_WEIGHT, _SCORE_WEIGHT, _CHAIN_WEIGHT = 20.0, 1.2, 0.8, 0.6
# A few examples show little of how varied a label is, so it would be chosen too seldom.
_RARITY_GAIN, _ENOUGH_SENTENCES = 0.4, 200
# In cross-validation, a label may be in the held-out documents alone.
_UNSEEN_COST = 20.0
_ASSUMED_STEPS, _STEPS = 6.0, 60
# What fewer documents share may be a person's name, and gets no weight.
_LEAST_DOCUMENTS, _FEW_DOCUMENTS = 3, 6


class Example(NamedTuple):
    """One document. `labels` is (sentences,), and negative for context."""

    inputs: ProbeInputs
    labels: torch.Tensor


class Leanings(NamedTuple):
    """How much the labels' names count at the regression's start and beside its answer, and a sentence's place."""

    names_first: float
    names_last: float
    place: float


# A topic's name says much of its text, and a role's little.
LEANINGS = {"roles": Leanings(3.0, 0.0, 0.45), "sections": Leanings(8.0, 4.0, 0.25)}


@torch.no_grad()
def solve_probe(probe: SentenceProbe, examples: Sequence[Example], names: torch.Tensor, leanings: Leanings) -> None:
    """Set all its weights. `names` (L, any) has the vectors of the labels' names."""
    labels = torch.cat([own.labels[own.labels >= 0] for own in examples])
    counts = labels.bincount(minlength=len(names)).float()
    probe.rarities.copy_(_rarities(examples, len(probe.rarities)))
    probe.transitions.copy_(_CHAIN_WEIGHT * _log_transitions(examples, len(names)))
    (kept,) = probe.rarities.nonzero(as_tuple=True)
    dense = torch.cat([own.inputs.dense[0][own.labels >= 0] for own in examples])
    scales = torch.where(torch.arange(dense.shape[1]) < 3 * names.shape[1], 1, leanings.place)
    named = nn.functional.pad(names - names.mean(0), (0, dense.shape[1] - names.shape[1]))
    words, start = _word_matrix(probe, examples, kept), leanings.names_first * named
    weight, word_weight, bias = _regression(dense.mul_(scales), words, labels, counts, start)
    weight, bias = _SCORE_WEIGHT * (weight * scales + leanings.names_last * named), _SCORE_WEIGHT * bias
    bias -= _RARITY_GAIN * (counts.clamp(max=_ENOUGH_SENTENCES) + 1).log() + _UNSEEN_COST * (counts == 0)
    probe.by_label["dense"].load_state_dict({"weight": weight, "bias": bias})
    every = word_weight.new_zeros(len(names), len(probe.rarities)).index_copy(1, kept, word_weight)
    probe.by_label["words"].load_state_dict({"weight": _SCORE_WEIGHT * _WORD_WEIGHT * every})


def _rarities(examples: Sequence[Example], size: int) -> torch.Tensor:
    # Copies of one document count once.
    distinct = {tuple(own.inputs.keys.unique().tolist()) for own in examples}
    spread = torch.tensor([key for keys in distinct for key in keys], dtype=torch.long).bincount(minlength=size)
    uses = torch.cat([own.inputs.keys for own in examples]).bincount(minlength=size)
    least = _LEAST_DOCUMENTS - (len(distinct) < _FEW_DOCUMENTS)
    return (1 + ((1 + sum(len(own.labels) for own in examples)) / (1 + uses)).log()) * (spread >= least)


def _word_matrix(probe: SentenceProbe, examples: Sequence[Example], kept: torch.Tensor) -> torch.Tensor:
    """Sparse, (labelled sentences, kept rows)."""
    places, values, offset = [], [], 0
    for inputs, labels in examples:
        own, rows = probe.word_values(inputs), (labels >= 0).cumsum(0) - 1 + offset
        is_used = (own > 0) & (labels[inputs.slots] >= 0)
        places.append(torch.stack([rows[inputs.slots], torch.searchsorted(kept, inputs.keys)])[:, is_used])
        values.append(_WORD_WEIGHT * own[is_used])
        offset += int((labels >= 0).sum())
    return torch.sparse_coo_tensor(torch.cat(places, 1), torch.cat(values), (offset, len(kept)), check_invariants=False)


def _regression(
    dense: torch.Tensor, words: torch.Tensor, labels: torch.Tensor, counts: torch.Tensor, start: torch.Tensor
) -> tuple[torch.Tensor, ...]:
    """A rare label counts for more, so that the chain alone says how common each is."""
    weights = 1 / counts[labels]
    weights, targets = (weights / weights.sum())[:, None], nn.functional.one_hot(labels, len(counts))
    parts = [torch.zeros_like(start), torch.zeros(len(counts), words.shape[1]), torch.zeros(len(counts))]
    words, by_word, decay = words.coalesce(), words.T.coalesce(), 1 / (_FREEDOM * len(labels))
    optimizer = torch.optim.LBFGS(parts, max_iter=_STEPS, history_size=10, line_search_fn="strong_wolfe")

    @torch.no_grad()
    def loss() -> torch.Tensor:
        logs = (dense @ (start + parts[0]).T + words @ parts[1].T + parts[2]).log_softmax(-1)
        errors = weights * (logs.exp() - targets)
        for part, gradient in zip(parts, (errors.T @ dense, (by_word @ errors).T, errors.sum(0)), strict=True):
            part.grad = (gradient + decay * part).contiguous()
        return decay / 2 * sum(part.square().sum() for part in parts) - (weights * targets * logs).sum()

    optimizer.step(loss)
    return start + parts[0], parts[1], parts[2]


def _log_transitions(examples: Sequence[Example], size: int) -> torch.Tensor:
    """(2, L, L). A label with few examples is taken to last as long as the others do."""
    seen = torch.zeros(2, size, size)
    for inputs, labels in examples:
        steps = torch.stack([inputs.opens_paragraph[0, 1:].long(), labels[:-1], labels[1:]])
        steps = steps[:, (steps >= 0).all(0)]
        seen.index_put_(tuple(steps), torch.ones(steps.shape[1]), accumulate=True)
    same, stays = torch.eye(size), seen.diagonal(dim1=1, dim2=2).sum(1)
    staying = ((stays + 1) / (seen.sum((1, 2)) + 2))[:, None, None]
    targets = ((seen * (1 - same)).sum((0, 1)) + 1) * (1 - same)
    usual = staying * same + (1 - staying) * targets / targets.sum(1, keepdim=True)
    smoothed = seen + _ASSUMED_STEPS * usual
    return (smoothed / smoothed.sum(2, keepdim=True)).log()
