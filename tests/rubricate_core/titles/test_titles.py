import re

import numpy as np
import pytest
from hypothesis import given

from rubricate_core.titles import phrase_titles as titling
from rubricate_core.titles.ranker import installed_ranker
from rubricate_core.titles.section_words import keywords
from rubricate_core.titles.speakers import without_asides
from rubricate_core.titles.title_prompts import title_prompts
from rubricate_core.titles.written_titles import TitleWriter
from tests.support.results import texts
from train_scripts.ready.non_nouns import non_nouns

SECTIONS = {
    "English": {
        "parental leave": "Um, so parental leave is laid out like this. You get parental leave for a year. Ask early.",
        "travel expenses": "Yeah, and the travel expenses are paid monthly. Claim travel expenses with a receipt.",
    },
    "German": {
        "elternzeit": "Die Elternzeit dauert ein Jahr. Wer in Elternzeit ist, behält die Stelle und den Urlaub.",
        "reisekosten": "Die Reisekosten werden monatlich erstattet. Für die Reisekosten braucht man einen Beleg.",
    },
    "Japanese": {
        "育児休業": "育児休業は一年です。育児休業のあいだも、仕事はなくなりません。",
        "出張旅費": "出張旅費は毎月はらわれます。出張旅費にはレシートがいります。",
    },
}


def phrase_titles(documents):
    return titling.phrase_titles(documents, installed_ranker())


def joined(parts):
    text = "\n".join(parts)
    return text, [(text.index(part), text.index(part) + len(part)) for part in parts]


@pytest.mark.parametrize("language", SECTIONS)
def test_a_title_is_the_phrase_that_sets_its_section_apart(language):
    text, extents = joined(SECTIONS[language].values())
    (titles,) = phrase_titles([list(SECTIONS[language].values())])
    assert all(title.lower().startswith(name) for title, name in zip(titles, SECTIONS[language], strict=True)), titles
    assert [words[0] for words in keywords(text, extents, 3)] == [name.split()[0] for name in SECTIONS[language]]


def test_documents_are_titled_together_as_they_are_alone():
    documents = [list(own.values()) for own in SECTIONS.values()] * 2 + [[], ["42"]]
    assert phrase_titles(documents) == [phrase_titles([document])[0] for document in documents]


@pytest.mark.parametrize(
    ("section", "verb"),
    [
        ("The town lies on the western shore of a narrow inlet. Low hills rise behind the harbour.", "lies"),
        ("The council voted on the budget in May. It voted again in June, and then voted for a new mayor.", "voted"),
        ("A study showed that bees sleep. A later study showed that they dream.", "showed"),
    ],
)
def test_an_english_title_does_not_end_in_a_verb(section, verb):
    ((title, _),) = phrase_titles([[section, "Harbour dues are paid at the office."]])
    assert not title.endswith(verb)


def test_words_that_never_stand_as_nouns_are_found():
    common = "The census in May showed growth. Settlers came slowly, and settlers were few. "
    assert non_nouns([common] * 10 + ["It vanished quickly then."]) == ["came", "growth", "showed", "slowly"]


def test_like_sections_get_different_titles():
    part = "Harbour dues are paid at the office. The office opens at noon."
    assert len(set(phrase_titles([[part, part]])[0])) == 2


@given(texts.map(str.strip).filter(bool))
def test_any_text_has_a_short_title_from_itself(text):
    ((title,),) = phrase_titles([[text]])
    assert 0 < len(title) <= 125
    assert " ".join(title.split()) in " ".join(text.split()) or (
        title == "Break" and not without_asides(text).strip(".!? \n")
    )


def test_a_name_stays_whole():
    section = "Harwick Sound is a town on the coast. Boats reach Harwick Sound at high tide. The Sound freezes."
    assert "Harwick Sound" in phrase_titles([[section, "Dues are paid at the office."]])[0][0]


@pytest.mark.parametrize("form", ["{}: ", "**{}:** ", "{} (00:12): ", ">> {}: "])
def test_a_speaker_titles_nothing(form):
    turns = [
        ("Kari Lund", "Thanks, Omar. So, Omar, tell us."),
        ("Omar", "Well, Kari Lund, it is about beekeeping."),
        ("Kari Lund", "Right, Omar."),
        ("Omar", "Yes, Kari. Then the honey harvest."),
    ]
    lines = [form.format(name) + said for name, said in turns]
    first, second = phrase_titles([["\n".join(lines[:2]), "\n".join(lines[2:])]])[0]
    assert "beekeeping" in first and "honey" in second and not re.search("Omar|Kari", first + second)


@pytest.mark.parametrize(
    "aside",
    [
        "[Upbeat Music] (upbeat music) ♪ Upbeat Music ♪",
        "Zorbo Cloud is today's sponsor. Zorbo Cloud hosts apps. Try Zorbo Cloud at zorbo.com now.",
        "this episode is brought to you by Zorbo Cloud and Zorbo Cloud is free with promo code tide.",
        "From: Zorbo Cloud <a@zorbo.com>\n\nTo: Zorbo Cloud\n\nDate: Monday",
    ],
)
def test_an_aside_titles_nothing(aside):
    leave, expenses = SECTIONS["English"].values()
    assert [titles[0].lower() for titles in phrase_titles([[f"{aside}\n{leave}", expenses], [aside]])] == [
        "parental leave",
        "break",
    ]


def test_a_prompt_has_the_typical_sentences_and_not_the_first():
    chat = "Well it is so nice to be here with all of you. " * 30
    texts = [chat + "Worm bins turn scraps into compost. Keep worm bins damp for good compost.", chat]
    prompt, _ = title_prompts("Gardens", texts, titling.phrase_choices([texts], installed_ranker())[0], ["", ""])
    assert prompt.text.startswith("In: Gardens. Before: start.") and "Worm bins turn" in prompt.extract


def written(texts, *drafts, is_recording=False):
    def vectors(texts):
        return np.array([[text in drafts or len(text) > 40, "leave" in text.lower()] for text in texts], float)

    document = titling.SectionTexts(texts, [""] * len(texts), "", is_recording)
    return (
        TitleWriter(Drafter(drafts), vectors)
        .written(document, titling.phrase_choices([texts], installed_ranker())[0])[0]
        .titles
    )


class Drafter:
    def __init__(self, titles):
        self.titles = titles

    def drafts(self, prompts):
        return [list(self.titles)] * len(prompts)

    def is_common_word(self, word):
        return word in ("rules", "overview")


@pytest.mark.parametrize(
    ("language", "title", "is_taken"),
    [
        ("English", "Rules for parental leave", True),
        ("English", "Parental leave in Norway", False),
        ("English", "Parental leave 2019", False),
        ("English", "Leave and leave", False),
        ("English", "", False),
        ("English", "Rules that I get for", False),
        ("German", "Elternzeit rules", False),
        ("Japanese", "Overview", False),
    ],
)
def test_a_written_title_must_be_borne_out(language, title, is_taken):
    assert (written(list(SECTIONS[language].values()), title)[0] == title) == is_taken


def test_the_draft_that_is_most_like_the_section_is_taken():
    titles = written(list(SECTIONS["English"].values()), "Overview", "Leave in Norway", "Parental leave rules")
    assert titles[0] == "Parental leave rules" and "Leave in Norway" not in titles


def test_a_recordings_short_opening_is_its_introduction():
    leave, expenses = SECTIONS["English"].values()
    assert [written([leave, expenses * 9], is_recording=kind)[0] == "Introduction" for kind in (True, False)] == [
        True,
        False,
    ]


def test_a_written_title_has_a_capital_also_if_it_is_a_phrase():
    assert written(list(SECTIONS["English"].values()))[0] == "Parental leave"
