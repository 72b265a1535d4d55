import pytest

from dataset_scripts import CorpusError
from modeling_intent import IntentPipeline
from modeling_sector import SectorProcessor
from tests.support import corpora
from train_scripts.articles import Article
from train_scripts.corpora.splits import Split
from train_scripts.scoring.intent import score_intent
from train_scripts.scoring.label_matching import match_labels
from train_scripts.scoring.sector import match_sections, score_sections

# Ten characters, so that sentence t starts at 10 t.
TEXT = "Wave sea. "
LABELS = ["cause", "cure"]


def article(*sections):
    keys = ("start", "end", "heading", "label")
    return {"text": TEXT * 12, "sections": [dict(zip(keys, section, strict=True)) for section in sections]}


def predicted(start, end, label, headings=()):
    scores = [{"label": name, "score": 0.8 if name == label else 0.2} for name in LABELS]
    return {"start": start, "end": end, "label": label, "scores": scores, "headings": list(headings)}


def test_boundaries_move_to_the_nearest_sentence_start():
    row = article((1, 24, "A", None), (24, 67, "B", None), (67, 69, "Lost", None), (69, 120, "C", None))
    assert Article.of(row).per_sentence("heading") == ["A"] * 2 + ["B"] * 5 + ["C"] * 5


@pytest.mark.parametrize(
    ("headings", "labels", "expected"),
    [
        (["A", "B", "C"], [0, 0, 1], [8, 4]),
        (["A", "B | One", "B | Two"], [None] * 3, [4, 8]),
        (["", "", ""], [None] * 3, [4, 4, 4]),
    ],
)
def test_reference_segments(headings, labels, expected):
    row = article(*zip((0, 40, 80), (40, 80, 120), headings, labels, strict=True))
    assert Article.of(row).reference_lengths() == expected


def test_section_matching_pairs_the_left_over_predictions_too():
    references = [{"start": 0, "end": 10}, {"start": 10, "end": 20}, {"start": 20, "end": 90}]
    predictions = [{"start": 0, "end": 25}, {"start": 25, "end": 40}, {"start": 40, "end": 90}]
    pairs = [(gold["start"], found["start"]) for gold, found in match_sections(references, predictions)]
    assert pairs == [(0, 0), (10, 0), (20, 40), (20, 25)]


def test_section_scores_worked_by_hand():
    split = Split([article((0, 40, "Causes", 0), (40, 60, "Drugs", 1), (60, 120, "Unseen", 1))], LABELS)
    ranking = ["causes", "drugs"]
    sections = [
        predicted(0, 19, "cause", ranking),
        predicted(20, 59, "cause", ranking),
        predicted(60, 119, "cure", ranking),
    ]
    processor = SectorProcessor(sentence_encoder="bloom", heading_words=ranking)
    scores = score_sections(split, [sections], topic_names={name: name for name in LABELS}, processor=processor)
    assert scores.pop("per_label")["cause"] == pytest.approx({"precision": 4 / 6, "recall": 1, "f1": 0.8, "support": 4})
    # Merged, the lengths are 4, 8 against 6, 6. Of the four pairs, "Drugs" with the second prediction is wrong.
    assert scores == pytest.approx(
        {
            "k": 3,
            "pk": 4 / 9,
            "window_diff": 4 / 9,
            "f1": 3 / 4,
            "p_at_1": 3 / 4,
            "map": 3.5 / 4,
            "sentence_accuracy": 10 / 12,
            "sentence_p_at_1": 10 / 12,
            "sentence_map": 11 / 12,
            "heading_p_at_1": 2 / 3,
            "heading_map": 2.5 / 3,
            "sentence_heading_p_at_1": 4 / 6,
            "sentence_heading_map": 5 / 6,
            # "Unseen" scores 0 here, where it was left out above.
            "heading_p_at_1_all_pairs": 2 / 4,
            "heading_map_all_pairs": 2.5 / 4,
            "sentence_heading_p_at_1_all_pairs": 4 / 12,
            "sentence_heading_map_all_pairs": 5 / 12,
        }
    )


def test_without_topic_labels_predictions_are_never_merged():
    split = Split([article((0, 60, "A", None), (60, 120, "B", None))], [])
    assert score_sections(split, [[predicted(0, 59, "cause"), predicted(60, 119, "cause")]])["pk"] == 0


def test_a_prediction_among_the_accepted_labels_is_right(intent_model):
    (row,) = corpora.abstracts(1)
    found = [corpora.ROLES.index(span["label"]) for span in IntentPipeline(intent_model)(row)]
    wrong = [(label + 1) % 3 for label in found]
    accepted = [[wrong[0]]] + [list(pair) for pair in zip(wrong[1:], found[1:], strict=True)]
    split = Split([{**row, "labels": wrong, "accepted_labels": accepted}], [role.upper() for role in corpora.ROLES])
    scores = score_intent(intent_model, split, topics=False)
    assert (scores["micro_f1"], scores["strict_micro_f1"]) == (pytest.approx(1 - 1 / len(found)), 0)


def test_labels_match_in_any_case_or_by_a_map():
    names = match_labels(
        ["AIM", "RESULTS", "CONCLUSIONS"], ["aim", "result"], {"results": "result", "conclusions": "Result"}
    )
    assert names == {"AIM": "aim", "RESULTS": "result", "CONCLUSIONS": "result"}
    with pytest.raises(CorpusError, match="none of the corpus's"):
        match_labels(["a"], ["b"], None)
