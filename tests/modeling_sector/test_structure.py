"""What a document's structure does to its sections, and what a chunk knows."""

import unicodedata
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from modeling_common import split_sentences
from modeling_sector import SectorPipeline
from rubricate import Record
from rubricate_core.sections.section_options import SEGMENTATION_METHODS
from rubricate_core.text.blocks import Block
from rubricate_core.text.document import Document
from tests.support import corpora
from tests.support.results import texts

PARTS = "".join(row["text"] for row in corpora.articles(2, seed=4)).splitlines()
CODE = "```\nrow()\nrest()\n\nrow()\n```"
TABLE = "| Boat | Crew |\n|---|---|\n" + "\n".join(f"| Skiff {number}. Red. | {number} |" for number in range(12))
GUIDE = f"# Guide\n\n## Sea\n\n{PARTS[0]}\n\n### Boats\n\n{PARTS[1]}\n\n{CODE}\n\n## Sky\n\n{PARTS[2]}\n\n{TABLE}\n"
PATHS = {"# Guide": ["Guide", "Sea"], "### Boats": ["Guide", "Sea", "Boats"], "## Sky": ["Guide", "Sky"]}


@pytest.fixture(scope="module")
def sections(cohesive_sector_model):
    return SectorPipeline(cohesive_sector_model, device="cpu")


def first_line(section):
    return section["text"].split("\n")[0]


@pytest.mark.parametrize("method", SEGMENTATION_METHODS)
def test_each_run_of_headings_opens_a_section_and_titles_it(sections, method):
    headed = [section for section in sections(GUIDE, method=method) if section["text"].startswith("#")]
    assert {first_line(section): section["path"] for section in headed} == PATHS
    assert [section["title"] for section in headed] == ["Sea", "Boats", "Sky"]


def test_only_the_minimum_or_the_option_joins_headed_sections(sections):
    never = {"method": "learned", "boundary_threshold": 0.999}
    assert len(sections(GUIDE, **never)) == len(sections(GUIDE, max_chars=9000, merge_sections=True, **never)) == 3
    assert len(sections(GUIDE, min_chars=9000, **never)) == len(sections(GUIDE, split_at_headings=False, **never)) == 1


def test_code_and_tables_are_whole_if_they_fit_and_else_cut_between_lines(sections):
    often = {"method": "learned", "boundary_threshold": 0.001, "merge_sections": False}
    chunks = [section["text"] for section in sections(GUIDE, max_chars=len(TABLE), **often)]
    assert any(CODE in chunk for chunk in chunks) and TABLE in chunks
    rows = [line for section in sections(GUIDE, max_chars=70) for line in section["text"].split("\n") if "|" in line]
    assert rows == TABLE.split("\n")


def test_no_cut_parts_a_letter_from_its_marks(sections):
    for size in range(4, 12):
        assert all(
            unicodedata.category(section["text"][0])[0] != "M" for section in sections("น้ำขึ้นที่นี่" * 9, max_chars=size)
        )


def test_documents_and_records_bring_their_own_blocks(sections):
    blocks = [Block(0, 4, "heading", 1, page=3), Block(5, 16, page=3, turns=((11, 4),))]
    for given_as in (Document("Reef\nWave. Tide.", blocks), Record(text="Reef\nWave. Tide.", blocks=blocks)):
        (section,) = sections(given_as, min_chars=99)
        assert (section["path"], section["pages"]) == (["Reef"], [3, 4])
    assert sections("Wave. Tide.")[0]["path"] == [] and "pages" not in sections("Wave.")[0]


def test_a_chunk_knows_its_section_and_its_tables_header(sections):
    document = Document(GUIDE, title="Manual")
    whole = sections(document, boundary_threshold=0.999, method="learned", return_context=True)
    chunks = sections(document, boundary_threshold=0.999, method="learned", return_context=True, max_chars=120)
    for chunk in chunks:
        (parent,) = (section for section in whole if [section["start"], section["end"]] == chunk["parent"])
        assert parent["start"] <= chunk["start"] < parent["end"] and chunk["keywords"] == parent["keywords"]
        assert all(word in parent["text"].lower() for word in chunk["keywords"])
    assert chunks[0]["context"] == "Manual > Guide > Sea"
    assert chunks[-1]["context"] == "Manual > Guide > Sky > | Boat | Crew |"


@pytest.mark.slow
@given(st.sampled_from([GUIDE]) | texts, st.integers(12, 90), st.sampled_from([0, 60]))
def test_context_and_text_fit_the_tokens_together(sections, text, max_tokens, overlap):
    options = {"max_tokens": max_tokens, "overlap_chars": overlap, "return_context": True}
    for chunk in sections(Document(text, title="A long title " * 3), **options):
        embedded = f"{chunk['context']}\n{chunk['text']}" if chunk["context"] else chunk["text"]
        assert len(sections.tokenizer.encode(embedded.encode(errors="replace").decode())) <= max_tokens
        assert chunk["text"] == text[chunk["start"] : chunk["end"]]


def test_an_overlap_is_whole_sentences_of_the_same_section(sections):
    options = {"boundary_threshold": 0.999, "method": "learned", "max_chars": 160, "return_context": True}
    chunks = sections(text := GUIDE.replace(TABLE, ""), overlap_chars=45, **options)
    overlaps = [
        (before["end"] - chunk["start"], before["parent"] == chunk["parent"]) for before, chunk in pairwise(chunks)
    ]
    assert all((0 < size <= 45) == is_same_section for size, is_same_section in overlaps) and len(overlaps) > 4
    assert {chunk["start"] for chunk in chunks} <= {span.start for span in split_sentences(text)}
    assert max(len(chunk["text"]) for chunk in chunks) <= 160


def test_the_explanation_says_what_opened_each_chunk(sections):
    options = {"method": "learned", "merge_sections": False, "explain": True}
    chunks = sections(GUIDE, boundary_threshold=0.999, max_chars=400, **options)
    assert [chunk["opened_by"] for chunk in chunks if chunk["text"][0] == "#"] == ["start", "heading", "heading"]
    assert {chunk["opened_by"] for chunk in chunks if chunk["text"][0] != "#"} == {"size"}
    assert {section["opened_by"] for section in sections(PARTS[0], boundary_threshold=0.001, **options)[1:]} == {
        "model"
    }
