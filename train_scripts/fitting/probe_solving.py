"""Find a probe's weights: a logistic regression for the sentences, and counts for the chain. L is the labels."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import nn

from modeling_common.sentence_probe import ProbeInputs, SentenceProbe

# Chosen on the validation splits of five corpora.
_FREEDOM, _WORD_WEIGHT, _SCORE_WEIGHT, _CHAIN_WEIGHT = 20.0, 1.55, 0.8, 0.6
# A few examples show little of how varied a label is, so it would be chosen too seldom.
_RARITY_GAIN, _ENOUGH_SENTENCES = 0.4, 200
# In cross-validation, a label may be in the held-out documents alone.
_UNSEEN_COST = 20.0
_ASSUMED_STEPS, _STEPS = 6.0, 60
# What fewer documents share may be a person's name, and teaches nothing.
_LEAST_DOCUMENTS = 3
# Each weight is shared by at least 15 word pieces and by countless pairs, so the weights do not list the words.
_WORD_WEIGHTS = 2048


class Example(NamedTuple):
    """One document. `labels` is (sentences,), and negative for context. `others` has further (sentence, label)."""

    inputs: ProbeInputs
    labels: torch.Tensor
    others: Sequence[tuple[int, int]] = ()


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
    targets = torch.cat([_targets(example, len(names)) for example in examples])
    counts = targets.sum(0)
    # Lone sentences say nothing of places, or of what follows what.
    has_order = any(len(example.labels) > 1 for example in examples)
    probe.rarities.fill_(1)
    probe.transitions.copy_(has_order * _CHAIN_WEIGHT * _log_transitions(examples, len(names)))
    dense = torch.cat([example.inputs.dense[0][example.labels >= 0] for example in examples])
    scales = torch.where(torch.arange(dense.shape[1]) < 3 * names.shape[1], 1, has_order * leanings.place)
    named = nn.functional.pad(names - names.mean(0), (0, dense.shape[1] - names.shape[1]))
    columns, signs = _shared_columns(len(probe.rarities))
    words = _word_matrix(probe, examples, columns, signs * _is_widespread(examples, len(signs)))
    weight, word_weight, bias = _regression(dense.mul_(scales), words, targets, leanings.names_first * named)
    weight, bias = _SCORE_WEIGHT * (weight * scales + leanings.names_last * named), _SCORE_WEIGHT * bias
    bias -= _RARITY_GAIN * (counts.clamp(max=_ENOUGH_SENTENCES) + 1).log() + _UNSEEN_COST * (counts == 0)
    probe.by_label["dense"].load_state_dict({"weight": weight, "bias": bias})
    probe.by_label["words"].load_state_dict({"weight": _SCORE_WEIGHT * _WORD_WEIGHT * word_weight[:, columns] * signs})


def _targets(example: Example, size: int) -> torch.Tensor:
    """(labelled sentences, L). A sentence with two labels is half of each."""
    targets = nn.functional.one_hot(example.labels.clamp(min=0), size).float()
    for sentence, label in example.others:
        targets[sentence, label] = 1
    return (targets / targets.sum(1, keepdim=True))[example.labels >= 0]


def _shared_columns(size: int) -> tuple[torch.Tensor, torch.Tensor]:
    """For each of the probe's rows, the weight that it shares and its sign. They are the same for any examples."""
    generator = torch.Generator().manual_seed(0)
    signs = 2.0 * torch.randint(2, (size,), generator=generator) - 1
    return torch.randperm(size, generator=generator) % _WORD_WEIGHTS, signs


def _is_widespread(examples: Sequence[Example], size: int) -> torch.Tensor:
    # Copies of one document count once.
    distinct = {tuple(example.inputs.keys.unique().tolist()) for example in examples}
    spread = torch.tensor([key for keys in distinct for key in keys], dtype=torch.long).bincount(minlength=size)
    # In one or two documents, it is the crowd of all their words that hides each.
    return spread >= (_LEAST_DOCUMENTS if len(distinct) >= _LEAST_DOCUMENTS else 1)


def _word_matrix(
    probe: SentenceProbe, examples: Sequence[Example], columns: torch.Tensor, factors: torch.Tensor
) -> torch.Tensor:
    """Sparse, (labelled sentences, shared weights)."""
    places, values, offset = [], [], 0
    for inputs, labels, _ in examples:
        uses, rows = probe.word_values(inputs) * factors[inputs.keys], (labels >= 0).cumsum(0) - 1 + offset
        is_used = (uses != 0) & (labels[inputs.slots] >= 0)
        places.append(torch.stack([rows[inputs.slots], columns[inputs.keys]])[:, is_used])
        values.append(_WORD_WEIGHT * uses[is_used])
        offset += int((labels >= 0).sum())
    shape = (offset, _WORD_WEIGHTS)
    return torch.sparse_coo_tensor(torch.cat(places, 1), torch.cat(values), shape, check_invariants=False)


def _regression(
    dense: torch.Tensor, words: torch.Tensor, targets: torch.Tensor, start: torch.Tensor
) -> tuple[torch.Tensor, ...]:
    """A rare label counts for more, so that the chain alone says how common each is."""
    weights = targets @ (1 / targets.sum(0).clamp(min=1e-6))
    weights = (weights / weights.sum())[:, None]
    parts = [torch.zeros_like(start), torch.zeros(len(start), words.shape[1]), torch.zeros(len(start))]
    words, by_word, decay = words.coalesce(), words.T.coalesce(), 1 / (_FREEDOM * len(targets))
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
    for inputs, labels, _ in examples:
        steps = torch.stack([inputs.opens_paragraph[0, 1:].long(), labels[:-1], labels[1:]])
        steps = steps[:, (steps >= 0).all(0)]
        seen.index_put_(tuple(steps), torch.ones(steps.shape[1]), accumulate=True)
    same, stays = torch.eye(size), seen.diagonal(dim1=1, dim2=2).sum(1)
    staying = ((stays + 1) / (seen.sum((1, 2)) + 2))[:, None, None]
    targets = ((seen * (1 - same)).sum((0, 1)) + 1) * (1 - same)
    usual = staying * same + (1 - staying) * targets / targets.sum(1, keepdim=True)
    smoothed = seen + _ASSUMED_STEPS * usual
    return (smoothed / smoothed.sum(2, keepdim=True)).log()
