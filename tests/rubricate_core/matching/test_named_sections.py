"""Sections under a user's names, with the ready models."""

import pytest
from transformers import AutoModel, AutoTokenizer

import rubricate
from rubricate.cli import main
from rubricate.integrations.langchain import SectionSplitter
from rubricate_core.matching.meanings import meanings, unit
from rubricate_core.ready.manifests import ENCODER_DIRS, read_manifest
from rubricate_core.ready.sources import HubOptions
from rubricate_core.runtime.hub_encoder import HubEncoder
from tests.support.paths import ROOT
from tests.support.results import assert_covers

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("ready")]

TERMS = (ROOT / "examples/terms.txt").read_text(encoding="utf-8")
CLAUSES = dict(zip(["Other", "payment", "privacy", "termination", "liability"], TERMS.splitlines(), strict=True))
NAMES = list(CLAUSES)[1:]
FILLER = "The parties have read this part, and it binds them both."


def labelled(text, names, **options):
    sections = rubricate.sections(text, candidate_labels=names, **options)
    assert_covers(text, sections)
    return [(section["label"], section["text"]) for section in sections]


@pytest.mark.parametrize("order", [NAMES, NAMES[::-1], [*NAMES[2:], *NAMES[:2]]])
def test_each_clause_gets_its_name_in_any_order(order):
    assert labelled("\n".join(map(CLAUSES.get, order)), NAMES) == [(name, CLAUSES[name]) for name in order]


@pytest.mark.parametrize(
    "names",
    [
        ["Zahlung", "Datenschutz", "Kündigung", "Haftung"],
        {"A": "fees and prices", "B": "personal data", "C": "how the agreement ends", "D": "liability for damage"},
    ],
)
def test_a_name_may_be_foreign_or_only_described(names):
    assert [label for label, _ in labelled("\n".join(map(CLAUSES.get, NAMES)), names)] == list(names)


def test_a_written_heading_counts_most_and_what_fits_no_name_is_other():
    headings = ["7. Term and Termination", "Mooring ropes", "LIMITATION OF LIABILITY"]
    text = "\n\n".join(f"## {heading}\n\n{FILLER}" for heading in headings)
    assert [label for label, _ in labelled(text, NAMES)] == ["termination", "Other", "liability"]
    notes = (ROOT / "examples/notes.txt").read_text(encoding="utf-8")
    assert {label for label, _ in labelled(notes, NAMES)} == {"Other"}


CONTRACT = {
    "Services": "The Supplier shall clean the offices listed in Schedule 1 with reasonable skill and care.",
    "Fees": "The Customer shall pay each invoice within thirty days. All fees exclude value added tax.",
    "Severability": "If any provision is held to be invalid, the remaining provisions shall continue in full force.",
    "Entire Agreement": "This is the whole agreement between the parties, and supersedes all earlier understandings.",
}
UNRELATED = "governing law,non-compete,insurance,audit rights,termination,license grant,confidentiality,warranty"


@pytest.mark.parametrize("form", ["## {1}\n\n{2}", "{0}. {1}\n\n{2}", "{0}. {1}. {2}"])
def test_clauses_that_fit_no_name_are_other(form):
    text = "\n\n".join(form.format(number, *pair) for number, pair in enumerate(CONTRACT.items(), start=1))
    assert {label for label, _ in labelled(text, UNRELATED)} == {"Other"}


def test_a_label_stops_at_the_next_heading_of_its_level():
    parts = {
        "## Population": "We enrolled 912 residents of 24 care homes.",
        "### Exclusions": "Those who could not walk were left out.",
        "## References": "Lund K. Lights and falls in older people. Age and Ageing, 2019.",
    }
    sections = labelled("\n\n".join(map("\n\n".join, parts.items())), ["population", "intervention", "outcome"])
    assert [label for label, _ in sections] == ["population", "population", "Other"]


def test_a_block_without_line_breaks_comes_apart():
    text = " ".join([CLAUSES[name] for name in NAMES] * 45)
    sections = labelled(text, NAMES)
    assert len(text) > 30_000 and max(len(own) for _, own in sections) < 1000
    assert sum(len(own) for label, own in sections if own in CLAUSES.get(label, "")) > 0.7 * len(text)


@pytest.mark.parametrize("model", ["general", "papers"])
def test_names_go_with_any_model_and_with_size_limits(model):
    sections = labelled(TERMS, NAMES, model=model, max_chars=120)
    assert max(len(own) for _, own in sections) <= 120 and set(NAMES) <= {label for label, _ in sections}


def test_the_pipeline_and_an_adapter_agree():
    expected = labelled(TERMS, NAMES)
    found = rubricate.pipeline(model="general")(TERMS, candidate_labels=NAMES)
    assert [(own["label"], own["text"]) for own in found] == expected
    chunks = SectionSplitter(candidate_labels=NAMES).create_documents([TERMS])
    assert [(chunk.metadata["label"], chunk.page_content) for chunk in chunks] == expected


@pytest.mark.parametrize(
    ("file", "phrase"),
    [("en_subscription_services_tos", "terminat"), ("de_mdn_plus_terms", "kündig"), ("ja_mdn_plus_terms", "終了")],
)
def test_real_terms_give_their_clause(shared, file, phrase, capsys):
    path = shared / f"data/documents/mozilla_{file}.pdf"
    main(["sections", str(path), "--labels", "termination,liability,privacy", "--only", "termination"])
    printed, (record,) = capsys.readouterr().out, rubricate.read_records(path)
    assert phrase in printed.lower() and len(printed) < len(record.text) / 3


def test_roles_point_to_fit():
    with pytest.raises(ValueError, match="rubricate fit"):
        rubricate.roles("We asked 20 nurses.", candidate_labels=["population"])
    with pytest.raises(SystemExit, match="rubricate fit"):
        main(["roles", str(ROOT / "examples/abstract.txt"), "--labels", "population,outcome"])


def test_the_exported_multilingual_encoder_is_the_hubs():
    texts, source = ["Haftung", "", "Le contrat prend fin. " * 40], read_manifest("general")["sources"]["tokenizer"]
    tokenizer, encoder = (
        own.from_pretrained(source["model"], revision=source["revision"]) for own in (AutoTokenizer, AutoModel)
    )
    batch = tokenizer(texts, padding=True, truncation=True, max_length=320, return_tensors="pt")
    sums = (encoder(**batch)[0] * batch["attention_mask"][..., None]).sum(1).detach().numpy()
    exact = unit(HubEncoder(ENCODER_DIRS["multilingual"], HubOptions())(texts))
    assert exact == pytest.approx(unit(sums), abs=1e-3)
    assert (unit(meanings(HubOptions()).encoder("multilingual")(texts)) * exact).sum(1).min() > 0.98
