"""What INTENT is compared with. Every setting is chosen on the validation split."""

import random
from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.decomposition import LatentDirichletAllocation
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.linear_model import LogisticRegression

from metric_scripts import load_metric
from modeling_intent import IntentConfig
from rubricate_core.text.words import split_words
from train_scripts.corpora.splits import Split, accepted_labels
from train_scripts.corpora.vocabulary import WORD_RULE, topic_vocabulary

from .store import Scores

Splits = Mapping[str, Split]

_POSITION_BINS = 10
_TOP_WORDS = 10
_RANDOM_LISTS = 200


def _column(split: Split, name: str) -> list[Any]:
    return [item for row in split.rows for item in row[name]]


def _documents(split: Split) -> list[list[str]]:
    return [split_words(" ".join(row["sentences"])) for row in split.rows]


def tfidf_micro_f1(splits: Splits) -> float:
    """Logistic regression on a sentence's words and word pairs, and its place in the document."""
    vectorizer = TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True).fit(_column(splits["train"], "sentences"))

    def features(split: Split) -> Any:
        places = [
            [*np.eye(_POSITION_BINS)[_POSITION_BINS * index // size], index == 0, index == size - 1]
            for size in (len(row["sentences"]) for row in split.rows)
            for index in range(size)
        ]
        return sparse.hstack([vectorizer.transform(_column(split, "sentences")), np.array(places, dtype=float)]).tocsr()

    def micro_f1(model: LogisticRegression, split: Split) -> float:
        """By INTENT's rule: any label that a sentence accepts is right."""
        accepted = [choices for row in split.rows for choices in accepted_labels(row)]
        return fmean(label in choices for label, choices in zip(model.predict(features(split)), accepted, strict=True))

    train, validation, test = splits.values()
    inputs, labels = features(train), _column(train, "labels")
    models = [LogisticRegression(C=strength, solver="newton-cg").fit(inputs, labels) for strength in (1, 10, 100)]
    return micro_f1(max(models, key=lambda model: micro_f1(model, validation)), test)


def npmi(topics: Sequence[Sequence[str]], splits: Splits) -> float:
    """Within whole documents, with all of the corpus's splits as the reference."""
    reference = [document for split in splits.values() for document in _documents(split)]
    return load_metric("npmi").compute(topics=topics, reference_corpus=reference)["npmi"]


def topic_baselines(splits: Splits, num_topics: int) -> Scores:
    """On the same vocabulary as INTENT's topic model, so that perplexities can be compared."""
    vocabulary = topic_vocabulary(_column(splits["train"], "sentences"), IntentConfig.topic_vocab_size, WORD_RULE)
    counter = CountVectorizer(analyzer=split_words, vocabulary=vocabulary)
    generator = random.Random(0)
    random_lists = [generator.sample(vocabulary, _TOP_WORDS) for _ in range(_RANDOM_LISTS)]
    return {
        "unigram": {"perplexity": _label_unigram_perplexity(splits, counter)},
        "lda": _lda(splits, counter, num_topics),
        "random": {"npmi": npmi(random_lists, splits)},
    }


def _perplexity(counts: np.ndarray, probabilities: np.ndarray) -> float:
    log_likelihoods = (counts * np.log(probabilities)).sum(1)
    return load_metric("perplexity").compute(log_likelihoods=log_likelihoods, word_counts=counts.sum(1))["perplexity"]


def _label_unigram_perplexity(splits: Splits, counter: CountVectorizer) -> float:
    """One word distribution a label, smoothed toward the corpus's. It is given the true labels."""
    train, validation, test = (
        np.eye(len(split.labels), dtype=int)[_column(split, "labels")].T
        @ counter.transform(_column(split, "sentences"))
        for split in splits.values()
    )
    overall = [(train.sum(0) + extra) / (train.sum(0) + extra).sum() for extra in (0.01, 0.1, 0.3, 1, 2, 4, 8)]
    candidates = [
        (train + weight * shared) / (train.sum(1, keepdims=True) + weight)
        for shared in overall
        for weight in np.geomspace(100, 100_000, 19)
    ]
    return _perplexity(test, max(candidates, key=lambda model: (validation * np.log(model)).sum()))


def _lda(splits: Splits, counter: CountVectorizer, num_topics: int) -> Scores:
    """scikit-learn's LDA, under the INTENT authors' definition: theta is inferred from the scored words."""
    train, validation, test = (
        counter.transform(" ".join(row["sentences"]) for row in split.rows) for split in splits.values()
    )

    def perplexity(model: LatentDirichletAllocation, counts: Any) -> float:
        topic_words = model.components_ / model.components_.sum(1, keepdims=True)
        return _perplexity(counts.toarray(), model.transform(counts) @ topic_words)

    models = [
        LatentDirichletAllocation(num_topics, topic_word_prior=prior, max_iter=30, random_state=0).fit(train)
        for prior in (0.03, 0.1, 0.3, 1.0)
    ]
    best = min(models, key=lambda model: perplexity(model, validation))
    topics = counter.get_feature_names_out()[np.argsort(-best.components_)[:, :_TOP_WORDS]].tolist()
    return {
        "perplexity": perplexity(best, test),
        "npmi": npmi(topics, splits),
        "distinct_top_words": len({word for words in topics for word in words}),
    }
