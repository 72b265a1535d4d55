"""Chunks' ids, what an edit costs an index, and Arrow's steps."""

import gzip
import json
import pickle
import random
from pathlib import Path
from statistics import fmean

import datasets
import haystack
import pyarrow as pa
import pyarrow.parquet
import pytest
from langchain_core.documents import Document
from langchain_core.indexing import InMemoryRecordManager, index
from langchain_core.vectorstores import InMemoryVectorStore
from llama_index.core import Document as LlamaDocument
from llama_index.core import MockEmbedding, VectorStoreIndex

import rubricate
from modeling_common import split_sentences
from rubricate.cli import main
from rubricate.integrations import haystack as our_haystack
from rubricate.integrations.arrow import Find, Roles, Sections
from rubricate.integrations.langchain import SectionSplitter
from rubricate.integrations.llama_index import SectionNodeParser
from tests.support.documents import DOCUMENTS
from tests.support.embeddings import WordEmbeddings
from tests.support.exports import FORMATS
from tests.support.paths import ROOT
from tests.support.processes import run_json

pytestmark = pytest.mark.slow

TEXT = "# Boats\n\nWave tide.\n\n# Stars\n\nMoon orbit.\n\n# Boats\n\nWave tide."


@pytest.fixture
def options(model_folders):
    return {"model": model_folders["sections"], "max_chars": 40}


def test_an_id_outlasts_an_edit_elsewhere_and_repeats_differ(options, tmp_path):
    def ids(document):
        return [chunk["id"] for chunk in rubricate.sections(document, return_context=True, **options)]

    before, after = ids(TEXT), ids(TEXT.replace("Moon", "Far moon"))
    assert len(set(before)) == 3 and before[::2] == after[::2] and before[1] != after[1]
    (path := tmp_path / "a.md").write_text(TEXT)
    assert not set(ids(path)) & set(before)
    (export := tmp_path / "rows.csv").write_text("text\nWave tide.\nWave tide.\n")
    assert len({own[0]["id"] for own in rubricate.sections(export, return_context=True, **options)}) == 2

    parser, expected = SectionNodeParser(**options), ids(path)
    assert [chunk.id for chunk in SectionSplitter(**options).split_files(path)] == expected
    assert [node.id_ for node in parser.get_nodes_from_files(path)] == expected
    assert [chunk.id for chunk in our_haystack.SectionSplitter(**options).split_files(path)] == expected
    assert [node.id_ for node in parser([LlamaDocument(text=TEXT)])] == before
    two = our_haystack.SectionSplitter(**options).run([haystack.Document(content=TEXT)] * 2)["documents"]
    assert len({chunk.id for chunk in two}) == 6


def test_offsets_stay_out_of_what_is_hashed_unless_asked_for(options):
    first, second = (SectionNodeParser(**options)([LlamaDocument(text=lead + TEXT)]) for lead in ("", "Reef.\n\n"))
    assert first[-1].hash == second[-1].hash and first[-1].start_char_idx != second[-1].start_char_idx
    assert "start_index" not in SectionSplitter(**options).create_documents([TEXT])[1].metadata
    assert SectionSplitter(add_start_index=True, **options).create_documents([TEXT])[1].metadata["start_index"] == 21


def test_an_index_deletes_every_kind_of_file_by_its_path(options, tmp_path):
    files = {"a.ris": FORMATS["ris"], "b.pdf": DOCUMENTS["pdf"], "c.csv": b"text\nWave.\nMoon.\n"}
    for name, content in files.items():
        (tmp_path / name).write_bytes(content)
    store = VectorStoreIndex(SectionNodeParser(**options).get_nodes_from_files(tmp_path), embed_model=MockEmbedding(2))
    for name in files:
        assert store.docstore.docs
        store.delete_ref_doc(str(tmp_path / name), delete_from_docstore=True)
    assert not store.docstore.docs


def test_one_new_sentence_costs_langchains_index_few_chunks(ready, shared):
    (file,) = (shared / "data/wiki_general").glob("*test*")
    texts, generator = [row["text"] for row in json.loads(gzip.decompress(file.read_bytes()))], random.Random(0)
    splitter, manager, store = (
        SectionSplitter(500),
        InMemoryRecordManager("test"),
        InMemoryVectorStore(WordEmbeddings()),
    )

    def added(number, text):
        chunks = splitter.split_documents([Document(text, metadata={"source": str(number)})])
        return index(
            chunks, manager, store, cleanup="incremental", source_id_key="source", key_encoder="sha256", batch_size=9999
        )["num_added"]

    costs = []
    for number, text in enumerate(texts[::3]):
        at = generator.choice(split_sentences(text)).start
        assert added(number, text) > 0
        costs.append(added(number, f"{text[:at]}The committee met again in the spring. {text[at:]}"))
    assert 1 <= fmean(costs) <= 3


def test_every_batch_has_the_schema_that_was_known_before(options):
    step = pickle.loads(pickle.dumps(Sections(return_context=True, **options)))
    table = pa.table({"id": [1, 2, 3], "text": [None, "", TEXT], "start": ["a", "b", "c"]})
    schema = step.schema(table.schema)
    assert all(step(part).schema == schema for part in (table, table[:0], table[:2], table[:1].to_batches()[0]))
    rows = step(table).to_pylist()
    assert [(row["id"], row["document_start"], row["path"]) for row in rows][:2] == [
        (3, "c", ["Boats"]),
        (3, "c", ["Stars"]),
    ]
    assert [row["text"] for row in rows] == [TEXT[row["start"] : row["end"]] for row in rows] and rows[0]["span_id"]
    assert pa.Table.from_batches(step(iter(table.to_batches(1)))).to_pylist() == rows
    with pytest.raises(ValueError, match="no column 'text'"):
        step(pa.table({"body": ["A."]}))


def test_files_come_as_bytes_and_a_broken_one_is_a_row(options, model_folders):
    table = pa.table(
        {"path": ["a.pdf", "b.pdf", "c.ris"], "bytes": [DOCUMENTS["pdf"], b"%PDF-1.4 cut", FORMATS["ris"]]}
    )
    rows = Sections("bytes", **options)(table).to_pylist()
    (broken,) = [row for row in rows if row["error"]]
    assert broken["path"] == "b.pdf" and broken["text"] is None and rows[0]["first_page"] == 1
    assert len(set(Roles("bytes", model=model_folders["roles"])(table[2:])["record_id"].to_pylist())) > 1


@pytest.mark.parametrize("num_proc", [None, 2])
def test_datasets_maps_it_though_the_first_batch_is_empty(options, num_proc):
    dataset = datasets.Dataset.from_dict({"name": list("abcd"), "text": ["", "Wave.", TEXT, None]})
    mapped = dataset.map(
        Sections(**options), batched=True, batch_size=1, remove_columns=dataset.column_names, num_proc=num_proc
    )
    assert list(mapped["name"]) == list("bccc") and mapped[2]["path"] == ["Stars"]


def test_find_gives_a_row_a_passage(ready):
    step = pickle.loads(pickle.dumps(Find(labels="governing law,source code escrow", top_k=2)))
    rows = step(pa.table({"text": [(ROOT / "examples/contracts/software.md").read_text()]})).to_pylist()
    assert [(row["status"], row["rank"]) for row in rows] == [("found", 1), ("found", 2), ("absent", None)]


def test_parquet_has_the_steps_rows_and_every_output_its_source(options, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("a.md").write_text(TEXT)
    Path("rows.csv").write_text("id,text\nr1,Wave.\n")
    command = ["--model", options["model"], "--max-chars", "40", "--output"]
    main(["sections", "a.md", "--context", *command, "chunks.parquet"])
    files = pa.table({"source": ["a.md"], "bytes": [TEXT.encode()]})
    ours = Sections("bytes", return_context=True, **options)(files).drop_columns("record_id")
    assert pyarrow.parquet.read_table("chunks.parquet").select(ours.column_names).to_pylist() == ours.to_pylist()
    for ending in ("txt", "md", "jsonl", "csv", "html"):
        main(["sections", "rows.csv", *command, f"out.{ending}"])
        assert "rows.csv" in Path(f"out.{ending}").read_text(encoding="utf-8")


def test_the_recipe_for_ray_runs(ready, tmp_path):
    assert run_json("from tests.support.recipes import main; main()", "ray", str(tmp_path)) == "as one process gives"
