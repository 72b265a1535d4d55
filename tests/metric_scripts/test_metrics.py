import math
import random
from itertools import combinations
from pathlib import Path

import evaluate
import nltk
import numpy as np
import pytest
import segeval
import torch
from sklearn import metrics

from metric_scripts import METRICS, load_metric, metric_path

EXAMPLES = {
    "micro_f1": ({"predictions": [0, 1], "references": [0, 0]}, "micro_f1", 0.5),
    "perplexity": ({"log_likelihoods": [-math.log(8), -2 * math.log(8)], "word_counts": [1, 2]}, "perplexity", 8),
    "segmentation": ({"predictions": [[3, 6, 3]], "references": [[4, 4, 4]]}, "pk", 0.4),
    "mean_average_precision": ({"predictions": [[0.7, 0.2, 0.1]], "references": [[1]]}, "map", 0.5),
    "npmi": ({"topics": [["a", "b"]], "reference_corpus": [["a", "b"], ["c"]]}, "npmi", 1),
}


def compute(name, **inputs):
    return load_metric(name).compute(**inputs)


@pytest.mark.parametrize("name", METRICS)
def test_both_loaders_give_the_metric_and_it_has_a_card(name):
    inputs, key, expected = EXAMPLES[name]
    for metric in (load_metric(name), evaluate.load(metric_path(name))):
        assert isinstance(metric, evaluate.Metric)
        assert metric.compute(**inputs)[key] == pytest.approx(expected)
    assert f'load_metric("{name}")' in Path(metric_path(name), "README.md").read_text(encoding="utf-8")


@pytest.mark.parametrize("name", METRICS)
def test_empty_input_is_refused(name):
    for inputs in ({}, dict.fromkeys(EXAMPLES[name][0], ())):
        with pytest.raises(ValueError, match="empty input"):
            compute(name, **inputs)


@pytest.mark.parametrize(
    ("name", "changes", "message"),
    [
        ("micro_f1", {"predictions": [0]}, "1 predictions and 2 references"),
        ("micro_f1", {"predictions": [0.9, 1]}, "Item 0: expected two label ids"),
        ("micro_f1", {"predictions": ["a", "b"]}, "two label ids or two label names"),
        ("micro_f1", {"predictions": "ab"}, "must be a list"),
        ("perplexity", {"word_counts": [1]}, "Mismatched"),
        ("perplexity", {"log_likelihoods": [3.0, 1.0]}, "at most 0"),
        ("perplexity", {"word_counts": [0, 0]}, "no words"),
        ("segmentation", {"predictions": [[3, 6]]}, "covers 9 sentences, and the reference 12"),
        ("segmentation", {"predictions": [[12, 0]]}, "each at least 1"),
        ("segmentation", {"k": 0}, "k must be"),
        ("mean_average_precision", {"references": [[3]]}, "indices below 3"),
        ("mean_average_precision", {"references": [[0, 1, 0]]}, "not a 0 or 1 a label"),
        ("mean_average_precision", {"predictions": [[math.nan, 0, 0]]}, "NaN"),
        ("npmi", {"topics": [["a"]]}, "two or more"),
        ("npmi", {"reference_corpus": ["a b"]}, "list of words"),
        ("npmi", {"reference_corpus": []}, "empty reference_corpus"),
    ],
)
def test_wrong_input_is_refused(name, changes, message):
    with pytest.raises(ValueError, match=message):
        compute(name, **{**EXAMPLES[name][0], **changes})


@pytest.mark.parametrize("seed", range(5))
def test_f1_agrees_with_scikit_learn(seed):
    generator = np.random.default_rng(seed)
    predictions, references = generator.integers(0, 11, 200), generator.integers(1, 12, 200)
    metric = load_metric("micro_f1")
    metric.add_batch(predictions=torch.tensor(predictions[:-1]), references=references[:-1])
    metric.add(prediction=predictions[-1], reference=references[-1])
    scores = metric.compute(label_names=list("abcdefghijkl"))
    for average in ("micro", "macro"):
        assert scores[f"{average}_f1"] == pytest.approx(metrics.f1_score(references, predictions, average=average))
    expected = np.transpose(metrics.precision_recall_fscore_support(references, predictions, zero_division=0))
    assert list(scores["per_label"]) == list("abcdefghijkl")
    np.testing.assert_allclose([list(row.values()) for row in scores["per_label"].values()], expected)


def test_perplexity_agrees_with_log_loss():
    generator = np.random.default_rng(0)
    probabilities, words = generator.dirichlet(np.ones(6), 30), generator.integers(0, 6, 30)
    documents = np.split(np.log(probabilities[np.arange(30), words]), [4, 19])
    result = compute("perplexity", log_likelihoods=[part.sum() for part in documents], word_counts=[4, 15, 11])
    assert result["perplexity"] == pytest.approx(math.exp(metrics.log_loss(words, probabilities, labels=range(6))))


@pytest.mark.parametrize(
    ("reference", "predicted", "k", "pk", "window_diff"),
    [
        ([13], [4, 4, 5], 7, 1, 1),
        ([4, 4, 5], [13], 2, 4 / 11, 4 / 11),
        ([5, 3, 5], [5, 1, 2, 5], 2, 1 / 11, 2 / 11),
        ([5, 3, 5], [6, 1, 2, 4], 2, 3 / 11, 3 / 11),
        ([1], [1], 2, 0, 0),
        ([2], [1, 1], 2, 1, 1),
        ([5], [5], 3, 0, 0),
    ],
)
def test_segmentation_by_the_authors_rules(reference, predicted, k, pk, window_diff):
    result = compute("segmentation", predictions=[predicted], references=[reference])
    assert result == pytest.approx({"pk": pk, "window_diff": window_diff, "k": k})


def test_corpus_and_document_windows_differ():
    inputs = {"predictions": [[40], [1, 3]], "references": [[20, 20], [2, 2]]}
    assert compute("segmentation", **inputs) == pytest.approx({"pk": 3 / 34, "window_diff": 3 / 34, "k": 6})
    assert compute("segmentation", **inputs, k="document")["pk"] == pytest.approx((10 / 30 + 1 / 2) / 2)


@pytest.mark.parametrize("seed", range(20))
def test_segmentation_agrees_with_nltk_and_segeval(seed):
    generator = random.Random(seed)
    size, k = generator.randint(15, 60), generator.randint(2, 8)
    cuts = [sorted(generator.sample(range(1, size), generator.randint(0, 8))) for _ in range(2)]
    predicted, reference = (np.diff([0, *cut, size]).tolist() for cut in cuts)
    gaps = ["".join("1" if gap in cut else "0" for gap in range(1, size)) for cut in cuts]
    result = compute("segmentation", predictions=[predicted], references=[reference], k=k)
    assert result["pk"] == pytest.approx(nltk.pk(gaps[1], gaps[0], k))
    assert result["window_diff"] == pytest.approx(nltk.windowdiff(*gaps, k))
    assert result["pk"] == pytest.approx(float(segeval.pk(predicted, reference, window_size=k)))
    assert result["window_diff"] == pytest.approx(float(segeval.window_diff(predicted, reference, window_size=k)))


@pytest.mark.parametrize("decimals", [1, 12])
def test_map_agrees_with_scikit_learn(decimals):
    generator = np.random.default_rng(0)
    scores, right, weights = (
        generator.random((40, 9)).round(decimals),
        generator.random((40, 9)) < 0.3,
        generator.random(40),
    )
    right[:, 0] |= ~right.any(1)
    references = [np.flatnonzero(row) for row in right]
    result = compute("mean_average_precision", predictions=scores, references=references, sample_weight=weights)
    assert result["map"] == pytest.approx(
        metrics.label_ranking_average_precision_score(right, scores, sample_weight=weights)
    )
    if decimals > 1:
        assert result["p_at_1"] == pytest.approx(np.average(right[np.arange(40), scores.argmax(1)], weights=weights))


@pytest.mark.parametrize("window", [None, 4])
def test_npmi_agrees_with_counting_by_hand(window):
    generator = random.Random(0)
    documents = [generator.choices("abcdefghij", k=generator.randint(2, 9)) for _ in range(60)]
    contexts = [set(context) for words in documents for context in (nltk.ngrams(words, min(window or 99, len(words))))]

    def share(*words):
        return np.mean([context >= set(words) for context in contexts])

    pairs = [math.log(share(a, b) / share(a) / share(b)) / -math.log(share(a, b)) for a, b in combinations("abc", 2)]
    result = compute("npmi", topics=[list("abc"), list("az")], reference_corpus=documents, window=window)
    assert result["per_topic"] == pytest.approx([np.mean(pairs), -1])
    assert result["coverage"] == 0.75
