"""The number of sections comes from the probabilities, and a topic is given only where it is likely."""

import numpy as np
import pytest

from metric_scripts import load_metric
from rubricate_core.sections.known_topics import without_unlikely
from rubricate_core.sections.learned_segmentation import expected_boundaries


def with_peaks(size, peaks):
    probabilities = np.zeros(size)
    probabilities[list(peaks)] = list(peaks.values())
    return probabilities


@pytest.mark.parametrize(
    ("peaks", "headed", "cuts"),
    [
        ({50: 0.6}, [], []),
        ({30: 0.9, 60: 0.8}, [], [30, 60]),
        # None is likely alone, but they add up to two and a half.
        ({10: 0.35, 25: 0.45, 40: 0.35, 55: 0.35, 70: 0.44, 85: 0.35, 95: 0.3}, [], [25, 70]),
        ({50: 0.2}, [20], [20]),
    ],
)
def test_the_probabilities_add_up_to_the_count(peaks, headed, cuts):
    assert expected_boundaries(with_peaks(100, peaks), headed)[0] == cuts


def test_a_longer_recording_gets_more_chapters():
    probabilities = with_peaks(600, dict.fromkeys(range(20, 600, 20), 0.3))
    assert [len(expected_boundaries(probabilities, [], minutes)[0]) for minutes in (0.5, 20, 60)] == [0, 6, 10]


def test_a_topic_needs_prose_and_a_clear_lead():
    probabilities, labels = np.array([[0.9, 0.1, 0], [0.9, 0.1, 0], [0.4, 0.35, 0.25]]), ["Cast", "Plot", "Other"]
    found = without_unlikely(probabilities, labels, ["She plays the nurse.", "get_boat (1990)", "He left."], [0, 1, 2])
    assert found.argmax(1).tolist() == [0, 2, 2] and found.sum(1) == pytest.approx(1)
    assert without_unlikely(probabilities, labels, [], [0, 1, 2]).argmax(1).tolist() == [2, 2, 2]


@pytest.mark.parametrize(
    ("options", "f1"),
    [({"tolerance": 0}, 0), ({"tolerance": 1}, 2 / 3), ({"tolerance": 5, "starts": [[0, 9, 20, 30, 60, 70]]}, 0)],
)
def test_a_true_boundary_is_matched_once(options, f1):
    scores = load_metric("segmentation").compute(predictions=[[2, 2, 2]], references=[[3, 3]], **options)
    assert scores["boundary_f1"] == pytest.approx(f1)


def test_a_short_recording_keeps_its_plain_boundaries():
    assert expected_boundaries(with_peaks(44, dict.fromkeys([13, 23, 34], 0.9)), [], minutes=4)[0] == [13, 23, 34]
