from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rubricate_core.matching.passages import cut_passages, right_passages
from rubricate_core.matching.probe import BUCKETS, Lesson, Terms, solve_probe
from rubricate_core.sections.label_names import described_labels
from rubricate_core.sections.outline import Outline
from rubricate_core.text.split_document import as_document

SENTENCE = "The tenant shall keep the berth clean and shall report any damage to the harbour office at once."


def cut(text):
    return [(one.heading, text[one.start : one.end]) for one in cut_passages(Outline(as_document(text)))]


def test_a_clause_has_its_heading_whether_written_or_run_in():
    assert cut(f"# Lease\n\n## 1. Berth\n\n{SENTENCE}\n\n## 2. Rent\n\nIt is due in May.") == [
        ("Berth", SENTENCE),
        ("Rent", "It is due in May."),
    ]
    first, second = f"4.1 Care of the Berth. {SENTENCE}", "4.2 Insurance. The tenant shall insure the boat."
    assert cut(f"{first} {second}") == [("Care of the Berth", first), ("Insurance", second)]


def test_whole_paragraphs_stay_apart_and_a_list_stays_together():
    paragraph = f"{SENTENCE} {SENTENCE}"
    assert cut("\n\n".join([paragraph] * 3)) == [("", paragraph)] * 3
    listed = "The tenant shall not:\n\n(a) light a fire;\n\n(b) keep a dog; or\n\n(c) sublet the berth."
    assert cut(listed) == [("", listed)]


def test_a_long_clause_is_cut_between_sentences_and_without_its_page_number():
    found = cut(" ".join([SENTENCE] * 20) + "\n\n- 7 -")
    assert len(found) > 2 and all(len(text) <= 700 and text.endswith("once.") for _, text in found)


@given(
    st.lists(
        st.sampled_from([SENTENCE, "# Fees", "3.1 Rent.", "12", "| a | b |", "Ann: Yes.", "\n", "\n\n", " ", "潮。"])
    )
)
def test_passages_are_in_order_and_any_text_has_one(parts):
    text = " ".join(parts)
    passages = cut_passages(Outline(as_document(text))) if text.strip() else []
    assert bool(passages) == bool(text.strip()) and all(a.end <= b.start for a, b in pairwise(passages))
    assert sum(text[one.start : one.end].count(SENTENCE) for one in passages) >= text.count(f"\n {SENTENCE}")


def test_a_passage_is_right_from_half_of_the_shorter():
    passages = cut_passages(Outline(as_document("x" * 100)))
    assert [right_passages(passages, [span])[0] for span in ((90, 110), (91, 111), (0, 900))] == [True, False, True]


def lesson(number, word="anchor"):
    text = f"## A\n\nThe {word} is heavy {'x' * number}y.\n\n## B\n\nRent is due."
    passages, vectors = cut_passages(Outline(as_document(text))), np.random.default_rng(number).normal(size=(2, 384))
    return Lesson(Terms.of(text, passages), (vectors / 20).astype(np.float32), {"gear": np.array([True, False])})


def test_each_lessons_check_is_what_the_others_teach():
    lessons = [lesson(number) for number in range(1, 6)]
    _, checks = solve_probe({"gear": ""}, "english", lessons)
    without, _ = solve_probe({"gear": ""}, "english", lessons[1:])
    assert checks[0]["gear"] == pytest.approx(without.scores("gear", lessons[0].terms, lessons[0].vectors), abs=2e-3)


def test_a_word_that_fewer_than_three_documents_have_gets_no_weight():
    lessons = [lesson(1, "zanzibar"), lesson(2, "zanzibar"), lesson(3), lesson(4), lesson(5)]
    weights = solve_probe({"gear": ""}, "english", lessons)[0].weights[0]
    rare, common = (
        Terms.of(word, cut_passages(Outline(as_document(word)))).hashes[0] for word in ("zanzibar", "anchor")
    )
    assert weights[rare % BUCKETS] == 0 != weights[common % BUCKETS]


def test_a_question_keeps_its_commas():
    assert list(described_labels("rent, late fees, Who pays, and when?,is it insured?")) == [
        *("rent", "late fees", "Who pays, and when?", "is it insured?")
    ]
