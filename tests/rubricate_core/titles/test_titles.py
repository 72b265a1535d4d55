import re

import pytest
from hypothesis import given

from rubricate_core.titles import phrase_titles as titling
from rubricate_core.titles.ranker import installed_ranker
from rubricate_core.titles.section_words import keywords
from rubricate_core.titles.written_titles import written_titles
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
    assert phrase_titles(documents) == [phrase_titles([own])[0] for own in documents]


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
    assert all(" ".join(part.split()) in " ".join(text.split()) for part in title.split(" and "))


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


class Writer:
    def __init__(self, *drafts):
        self.drafts = list(drafts)

    def write_titles(self, prompts):
        return [self.drafts] * len(prompts)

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
        ("German", "Elternzeit rules", False),
        ("Japanese", "Overview", False),
    ],
)
def test_a_written_title_must_be_borne_out(language, title, is_taken):
    texts = [list(SECTIONS[language].values())]
    ((first, _),) = written_titles(texts, titling.phrase_choices(texts, installed_ranker()), [["", ""]], Writer(title))
    assert (first.titles[0] == title) == is_taken


def test_the_draft_that_agrees_most_with_the_others_is_taken():
    texts, writer = [list(SECTIONS["English"].values())], Writer("Overview", "Leave in Norway", "Parental leave rules")
    ((first, _),) = written_titles(texts, titling.phrase_choices(texts, installed_ranker()), [["", ""]], writer)
    assert first.titles[:2] == ["Parental leave rules", "Overview"]
