"""Score INTENT's topic model."""

from collections.abc import Callable, Sequence
from typing import Any

import torch

from metric_scripts import load_metric
from modeling_intent import IntentModel
from modeling_intent.topic_model import TopicModel
from rubricate_core.task import Result

from ..starting.topic_warmup import LabelledWords, labelled_words, score_documents

_SAMPLES = 10
_TOP_WORDS = 10


@torch.no_grad()
def score_topics(model: IntentModel, rows: Sequence[dict[str, Any]], results: Sequence[Result]) -> dict[str, Any]:
    """Perplexity in four forms, and the top words. `results` are the pipeline's, with every label's score.

    `perplexity_sampled` is the authors': theta and the labels are sampled, theta's posterior comes from the same
    words, and there is no KL term, so it is optimistic. `perplexity` takes the posterior's mean and the best labels,
    and is lower still. `perplexity_elbo` is the upper bound from the ELBO. `perplexity_shuffled_theta` gives each
    document another's theta; it is higher only if theta depends on the document.
    """
    examples = [model.processor.encode(row) for row in rows]
    probabilities = [label_probabilities(result, model.config.labels) for result in results]

    def labelled(choose: Callable[[torch.Tensor], torch.Tensor]) -> list[LabelledWords]:
        pairs = zip(examples, probabilities, strict=True)
        return [labelled_words(example, choose(own).flatten().tolist()) for example, own in pairs]

    documents = labelled(lambda own: own.argmax(-1))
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
            drawn = (labelled(lambda own: own.multinomial(1)) for _ in range(_SAMPLES))
            samples = [score_documents(model.topic_model, own, sample=True)[0] for own in drawn]
            log_likelihoods["perplexity_sampled"] = torch.stack(samples).mean(0)
        for name, values in log_likelihoods.items():
            result = load_metric("perplexity").compute(log_likelihoods=values.clamp(max=0), word_counts=word_counts)
            scores[name] = result["perplexity"]
    return scores


def label_probabilities(result: Result, labels: Sequence[str]) -> torch.Tensor:
    """(sentences, labels), from what the pipeline gives with `top_k="all"`."""
    ranked = ({entry["label"]: entry["score"] for entry in sentence["scores"]} for sentence in result)
    return torch.tensor([[own[label] for label in labels] for own in ranked]).view(-1, len(labels))


def _log_likelihoods(topic_model: TopicModel, documents: list[LabelledWords]) -> dict[str, torch.Tensor]:
    samples = [score_documents(topic_model, documents, sample=True) for _ in range(_SAMPLES)]
    # A random cycle, so that no document keeps its own theta.
    order = torch.randperm(len(documents))
    donors = [documents[index] for index in order.roll(1)[order.argsort()].tolist()]
    return {
        "perplexity": score_documents(topic_model, documents, sample=False)[0],
        "perplexity_elbo": torch.stack([log_likelihood - kl for log_likelihood, kl in samples]).mean(0),
        "perplexity_shuffled_theta": score_documents(topic_model, documents, sample=False, theta_from=donors)[0],
    }
