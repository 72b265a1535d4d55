import numpy as np
import pytest
from scipy.ndimage import gaussian_filter1d
from scipy.spatial.distance import cosine
from sklearn.decomposition import PCA

from rubricate_core.sections.segmentation import (
    bidirectional_deviation,
    embedding_deviation,
    label_change_boundaries,
    paragraph_boundaries,
    peaks,
)

FORWARD, BACKWARD = np.random.default_rng(0).normal(size=(2, 40, 24)) + 1
DEVIATIONS = {
    "emd": embedding_deviation,
    "symmetric": lambda forward, backward: bidirectional_deviation(forward, backward, "symmetric"),
    "lagged": lambda forward, backward: bidirectional_deviation(forward, backward, "lagged"),
}


def principal(points):
    return gaussian_filter1d(PCA(16, svd_solver="full").fit_transform(points), 2.5, axis=0)


def test_emd_formula():
    z = principal((FORWARD + BACKWARD) / 2)
    expected = [0] + [cosine(z[t - 1], z[t]) for t in range(1, 40)]
    np.testing.assert_allclose(embedding_deviation(FORWARD, BACKWARD), expected, atol=1e-9)


def test_symmetric_bemd_formula():
    f, b = principal(FORWARD), principal(BACKWARD)
    expected = [0] + [np.sqrt(cosine(f[t - 1], f[t]) * cosine(b[t], b[t + 1])) for t in range(1, 39)] + [0]
    np.testing.assert_allclose(DEVIATIONS["symmetric"](FORWARD, BACKWARD), expected, atol=1e-9)


def test_lagged_bemd_formula():
    def reduce(points):
        projected = points @ np.linalg.svd(points)[2][:16].T
        projected[:, :2] = 0
        return gaussian_filter1d(projected, 1.5, axis=0)

    f, b = reduce(FORWARD), reduce(BACKWARD)
    expected = [0, 0] + [np.sqrt(cosine(f[t], f[t + 1]) * cosine(b[t - 2], b[t - 1])) for t in range(2, 39)] + [0]
    np.testing.assert_allclose(DEVIATIONS["lagged"](FORWARD, BACKWARD), expected, atol=1e-9)


@pytest.mark.parametrize(
    ("name", "forward_lag", "backward_lag"), [("emd", 0, 0), ("symmetric", 0, 1), ("lagged", 1, -1)]
)
def test_planted_boundaries_are_recovered(name, forward_lag, backward_lag):
    boundaries = [12, 22, 35, 46, 58]
    topics = np.random.default_rng(1).normal(size=(6, 24))
    forward, backward = (
        topics[np.searchsorted(np.add(boundaries, lag), np.arange(70), side="right")]
        for lag in (forward_lag, backward_lag)
    )
    found = peaks(DEVIATIONS[name](forward, backward))
    assert len(found) == len(boundaries)
    assert np.abs(np.subtract(found, boundaries)).max() <= 1


@pytest.mark.parametrize("name", DEVIATIONS)
@pytest.mark.parametrize("size", [1, 2, 3, 50])
def test_rounding_noise_makes_no_boundary(name, size):
    forward, backward = 0.5 + 1e-7 * np.random.default_rng(2).normal(size=(2, size, 24))
    deviation = DEVIATIONS[name](forward, backward)
    assert deviation.tolist() == [0] * size
    assert peaks(deviation) == []


def test_peaks_are_strict():
    assert peaks(np.array([0, 2, 1, 3, 3, 1, 4, 0, 5.0])) == [1, 6]


def test_nl_merges_paragraphs_with_the_same_label():
    probabilities = np.array([[0.9, 0.1], [0.4, 0.6], [0.8, 0.2], [0.1, 0.9], [0.6, 0.4]])
    assert paragraph_boundaries([True, False, True, True, False], probabilities) == [3]


def test_max_keeps_a_section_while_its_label_is_in_the_top_two():
    probabilities = np.array([[0.8, 0.1, 0.1], [0.3, 0.6, 0.1], [0.1, 0.3, 0.6], [0.1, 0.5, 0.4], [0.5, 0.4, 0.1]])
    assert label_change_boundaries(probabilities) == [2, 4]
