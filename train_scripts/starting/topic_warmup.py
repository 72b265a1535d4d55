"""Fit INTENT's topic model alone, before joint training.

It needs many more passes over the data than a pretrained encoder does, and they are cheap without it.
"""

import copy
import math
from collections.abc import Sequence
from typing import Any

import torch

from modeling_common.batching import pad_and_stack
from modeling_intent.topic_model import TopicModel

# A document's word ids, and the label of each word's sentence.
LabelledWords = tuple[list[int], list[int]]

_BATCH_SIZE = 64
_LEARNING_RATE = 2e-3
_STEPS_PER_CHECK = 25
# At full weight from the start, the KL term teaches theta to ignore the document.
_KL_RAMP_STEPS = 100
# Intent words start as sharpened word counts. They then claim the words that every document uses,
# which would otherwise head every topic.
_INTENT_WORD_SHARPNESS = 1.5


def labelled_words(example: dict[str, Any], labels: Sequence[int]) -> LabelledWords:
    return example["word_ids"], [labels[sentence] for sentence in example["word_sentence_ids"]]


def score_documents(
    topic_model: TopicModel,
    documents: Sequence[LabelledWords],
    sample: bool,
    theta_from: Sequence[LabelledWords] | None = None,
) -> tuple[torch.Tensor, torch.Tensor]:
    """Each document's sum of log p(w), and its KL term. theta comes from `theta_from`, or the documents."""

    def padded(source: Sequence[LabelledWords], start: int, column: int, value: int) -> torch.Tensor:
        rows = [document[column] for document in source[start : start + _BATCH_SIZE]]
        return pad_and_stack(rows, value).to(topic_model.word_embeddings.device)

    log_likelihoods, kl_divergences = [], []
    for start in range(0, len(documents), _BATCH_SIZE):
        word_ids, word_labels = padded(documents, start, 0, -1), padded(documents, start, 1, 0)
        log_theta, kl_divergence = topic_model.infer(
            padded(theta_from, start, 0, -1) if theta_from else word_ids, sample
        )
        log_joint = topic_model.log_word_topic_joint(word_ids, log_theta)
        log_likelihoods.append(topic_model.score_words(word_ids, word_labels, log_joint)[0].sum(-1))
        kl_divergences.append(kl_divergence)
    return torch.cat(log_likelihoods), torch.cat(kl_divergences)


def count_label_words(documents: Sequence[LabelledWords], num_labels: int, vocab_size: int) -> torch.Tensor:
    """How often each label's sentences hold each word, (I, V)."""
    cells = [
        label * vocab_size + word for words, labels in documents for word, label in zip(words, labels, strict=True)
    ]
    counts = torch.tensor(cells, dtype=torch.long).bincount(minlength=num_labels * vocab_size)
    return counts.view(num_labels, vocab_size).float()


def warm_up_topics(
    topic_model: TopicModel,
    train: Sequence[LabelledWords],
    validation: Sequence[LabelledWords],
    max_steps: int,
) -> None:
    """Maximise the ELBO for `max_steps`, and keep the weights that validation likes best.

    First, the intent words of each label that has none yet are set from its word counts.
    """
    logits = topic_model.intent_word_logits.data
    is_unset = ~logits.any(-1)
    logits[is_unset] = _INTENT_WORD_SHARPNESS * count_label_words(train, *logits.shape).log1p().to(logits)[is_unset]
    optimizer = torch.optim.Adam(topic_model.parameters(), lr=_LEARNING_RATE, fused=True)
    best_bound, best_weights = -math.inf, None
    for step in range(1, max_steps + 1):
        batch = [train[index] for index in torch.randperm(len(train))[:_BATCH_SIZE].tolist()]
        log_likelihood, kl_divergence = score_documents(topic_model.train(), batch, sample=True)
        (min(1.0, step / _KL_RAMP_STEPS) * kl_divergence - log_likelihood).mean().backward()
        optimizer.step()
        optimizer.zero_grad()
        if step % _STEPS_PER_CHECK == 0 or step == max_steps:
            with torch.no_grad():
                log_likelihood, kl_divergence = score_documents(topic_model.eval(), validation, sample=False)
            if (bound := float((log_likelihood - kl_divergence).sum())) > best_bound:
                best_bound, best_weights = bound, copy.deepcopy(topic_model.state_dict())
    if best_weights is not None:
        topic_model.load_state_dict(best_weights)
