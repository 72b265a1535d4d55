"""Score INTENT's topic model."""

from collections.abc import Sequence
from typing import Any

import torch

from metric_scripts import load_metric
from modeling_intent import IntentModel
from modeling_intent.topic_model import TopicModel

from ..starting.topic_warmup import LabelledWords, labelled_words, score_documents

_ELBO_SAMPLES = 10
_TOP_WORDS = 10


@torch.no_grad()
def score_topics(model: IntentModel, rows: Sequence[dict[str, Any]], predicted: Sequence[list[str]]) -> dict[str, Any]:
    """Perplexity under the `predicted` labels, three ways, and the top words.

    `perplexity` is the authors': theta is inferred from the same words and there is no KL term, so it
    is optimistic. `perplexity_elbo` is the upper bound from the ELBO. `perplexity_shuffled_theta`
    gives each document another's theta; it is higher only if theta depends on the document.
    """
    label_ids = model.config.label2id or {}
    documents = [
        labelled_words(model.processor.encode(row), [int(label_ids[label]) for label in labels])
        for row, labels in zip(rows, predicted, strict=True)
    ]
    topics = model.top_words(_TOP_WORDS)
    scores: dict[str, Any] = {
        "distinct_top_words": len({word for words in topics["topics"] for word in words}),
        "top_words": topics,
    }
    word_counts = [len(words) for words, _ in documents]
    if sum(word_counts):
        with torch.random.fork_rng():
            torch.manual_seed(0)
            log_likelihoods = _log_likelihoods(model.topic_model.eval(), documents)
        for name, values in log_likelihoods.items():
            result = load_metric("perplexity").compute(log_likelihoods=values.clamp(max=0), word_counts=word_counts)
            scores[name] = result["perplexity"]
    return scores


def _log_likelihoods(topic_model: TopicModel, documents: list[LabelledWords]) -> dict[str, torch.Tensor]:
    samples = [score_documents(topic_model, documents, sample=True) for _ in range(_ELBO_SAMPLES)]
    # A random cycle, so that no document keeps its own theta.
    order = torch.randperm(len(documents))
    donors = [documents[index] for index in order.roll(1)[order.argsort()].tolist()]
    return {
        "perplexity": score_documents(topic_model, documents, sample=False)[0],
        "perplexity_elbo": torch.stack([log_likelihood - kl for log_likelihood, kl in samples]).mean(0),
        "perplexity_shuffled_theta": score_documents(topic_model, documents, sample=False, theta_from=donors)[0],
    }
