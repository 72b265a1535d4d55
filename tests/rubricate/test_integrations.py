"""Each adapter in its real library: split, index, query, and serialise."""

import json
import pickle

import haystack
import pytest
from haystack.components.retrievers import SentenceWindowRetriever
from haystack.components.retrievers.in_memory import InMemoryBM25Retriever
from haystack.components.writers import DocumentWriter
from haystack.document_stores.in_memory import InMemoryDocumentStore
from haystack.utils import ComponentDevice, Secret
from langchain_core.documents import Document
from langchain_core.vectorstores import InMemoryVectorStore
from llama_index import core as llama
from llama_index.core.ingestion import IngestionPipeline
from llama_index.core.vector_stores.utils import node_to_metadata_dict

from rubricate.integrations import haystack as for_haystack
from rubricate.integrations.chunks import chunk_metadata
from rubricate.integrations.langchain import SectionSplitter
from rubricate.integrations.llama_index import SectionNodeParser
from tests.support import corpora
from tests.support.embeddings import WordEmbeddings, bag_of_words

pytestmark = pytest.mark.slow

FILLER = corpora.articles(1)[0]["text"]
TEXT = f"# Harbour\n\n## Boats\n\n{FILLER}\n\n## Lamps\n\nThe lighthouse burns paraffin.\n\n## Again\n\n{FILLER}"
QUERY = "lighthouse paraffin"


class LlamaWordEmbeddings(llama.MockEmbedding):
    def _get_text_embedding(self, text):
        return bag_of_words(text)

    _get_query_embedding = _get_text_embedding


@pytest.fixture
def model(model_folders):
    return model_folders["sections"]


def assert_slices_back(text, metadata):
    assert text == TEXT[metadata["start_index"] : metadata["end_index"]]
    assert all(isinstance(value, str | int | float) and value != "" for value in metadata.values())


def test_langchain_finds_a_chunk_with_its_path(model):
    splitter = SectionSplitter(chunk_size=200, chunk_overlap=60, add_start_index=True, model=model)
    chunks = splitter.split_documents([Document(TEXT, metadata={"source": "a", "title": "Notes"}), Document(" ")])
    assert [chunk.page_content for chunk in chunks] == splitter.split_text(TEXT)
    for chunk in chunks:
        assert_slices_back(chunk.page_content, chunk.metadata)
        assert len(chunk.page_content) <= 200
    assert sum(len(chunk.page_content) for chunk in chunks) > len(TEXT)
    (found,) = InMemoryVectorStore.from_documents(chunks, WordEmbeddings()).similarity_search(QUERY, k=1)
    expected = {"source": "a", "document_title": "Notes", "title": "Lamps", "path": "Harbour > Lamps"}
    assert expected.items() <= found.metadata.items()


def test_langchain_counts_with_a_tokenizer(model, sector_model):
    tokenizer = sector_model.processor.tokenizer
    texts = SectionSplitter.from_huggingface_tokenizer(tokenizer, chunk_size=30, model=model).split_text(TEXT)
    assert 20 < max(len(tokenizer.tokenize(text)) for text in texts) <= 30


def test_llama_index_finds_a_node_and_serialises_the_parser(model):
    parser = SectionNodeParser(chunk_size=50, chunk_overlap=0, model=model, min_chars=10, add_start_index=True)
    documents = [llama.Document(text=TEXT, metadata={"title": "Notes"})]
    nodes = IngestionPipeline(transformations=[parser]).run(documents=documents)
    for node in nodes:
        assert_slices_back(node.text, node.metadata)
        assert node.text == TEXT[node.start_char_idx : node.end_char_idx] and node.ref_doc_id == documents[0].id_
        assert node.start_char_idx == node.metadata["start_index"] and len(llama.get_tokenizer()(node.text)) <= 50
        assert node.get_content("embed") == f"document_title: Notes\n\n{node.text}"
        node_to_metadata_dict(node, flat_metadata=True)
    assert nodes[0].next_node.node_id == nodes[1].node_id
    index = llama.VectorStoreIndex(nodes, embed_model=LlamaWordEmbeddings(512))
    assert index.as_retriever(similarity_top_k=1).retrieve(QUERY)[0].metadata["path"] == "Harbour > Lamps"
    for copy in (SectionNodeParser.from_json(parser.to_json()), pickle.loads(pickle.dumps(parser))):
        assert [node.text for node in copy(documents)] == [node.text for node in nodes]
        assert copy.options == {"min_chars": 10}
    assert json.loads(parser.to_json())["class_name"] == "SectionNodeParser"


def test_haystack_finds_a_chunk_with_its_page_after_a_round_trip(model):
    store, indexing = InMemoryDocumentStore(), haystack.Pipeline()
    indexing.add_component("split", for_haystack.SectionSplitter(split_length=30, model=model, min_chars=10))
    indexing = haystack.Pipeline.loads(indexing.dumps(), allowed_modules=["rubricate.integrations.haystack"])
    indexing.add_component("write", DocumentWriter(store))
    indexing.connect("split", "write")
    indexing.run({"split": {"documents": [haystack.Document(content=TEXT.replace("\n\n## Lamps", "\f\n## Lamps"))]}})
    assert 20 < max(len(chunk.content.split()) for chunk in store.filter_documents()) <= 30
    (found,) = InMemoryBM25Retriever(store, top_k=1).run(QUERY)["documents"]
    assert_slices_back(found.content, found.meta)
    assert {"title": "Lamps", "page_number": 2, "pages": "2"}.items() <= found.meta.items()


def test_files_keep_their_pages_and_a_broken_one_warns(model, shared, tmp_path):
    pdf = sorted((shared / "data/documents").glob("*.pdf"))[0]
    (tmp_path / "a.pdf").write_bytes(pdf.read_bytes())
    (tmp_path / "b.pdf").write_bytes(b"%PDF-1.4 cut")
    splits = (
        lambda: [chunk.metadata for chunk in SectionSplitter(model=model).split_files(tmp_path)],
        lambda: [node.metadata for node in SectionNodeParser(model=model).get_nodes_from_files(tmp_path)],
        lambda: [chunk.meta for chunk in for_haystack.SectionSplitter(model=model).split_files(tmp_path)],
    )
    for split in splits:
        with pytest.warns(UserWarning, match=r"b\.pdf"):
            first, *_, last = split()
        assert first["first_page"] == 1 < last["last_page"] and last["source"].endswith("a.pdf")


def test_other_is_no_label():
    section = {"title": "Tides", "path": [], "label": "Other", "start": 0, "end": 5}
    assert chunk_metadata(section, {}, True) == {"title": "Tides", "start_index": 0, "end_index": 5}


def test_an_overlap_must_be_smaller_than_a_chunk(model):
    with pytest.raises(ValueError, match="less than the size of a chunk"):
        for_haystack.SectionSplitter(split_length=10, split_overlap=10, model=model)


@pytest.mark.parametrize("options", [{"token": "hf_private"}, {"model_kwargs": {"token": "hf_private"}}])
def test_a_token_is_never_serialised(model, options):
    parser = SectionNodeParser(model=model, **options)
    assert "hf_private" not in parser.to_json() + repr(parser)
    (indexing := haystack.Pipeline()).add_component("split", for_haystack.SectionSplitter(model=model, **options))
    with pytest.raises(Exception, match=r"[Cc]annot serialize") as refusal:
        indexing.dumps()
    assert "hf_private" not in str(refusal.value)


def test_haystack_takes_its_own_secrets_and_devices(model, monkeypatch):
    monkeypatch.setenv("MY_TOKEN", "hf_private")
    own = {"token": Secret.from_env_var("MY_TOKEN"), "device": ComponentDevice.from_str("cpu")}
    stored = for_haystack.SectionSplitter(model=model, **own).to_dict()
    assert "hf_private" not in json.dumps(stored)
    assert for_haystack.SectionSplitter.from_dict(stored).run([haystack.Document(content=TEXT)])["documents"]


def test_haystacks_window_retriever_gives_the_text_back(model):
    store, splitter = InMemoryDocumentStore(), for_haystack.SectionSplitter("char", 200, model=model)
    store.write_documents(chunks := splitter.run([haystack.Document(content=TEXT)])["documents"])
    (window,) = SentenceWindowRetriever(store, window_size=99).run([chunks[3]])["context_windows"]
    assert window == TEXT and max(len(chunk.content) for chunk in chunks) <= 200


def test_llama_index_follows_a_new_size_and_keeps_its_ids(model, tmp_path):
    (tmp_path / "a.md").write_text(TEXT)
    parser = SectionNodeParser(chunk_size=500, model=model)
    large = parser.get_nodes_from_files(tmp_path)
    parser.chunk_size = 30
    small = parser.get_nodes_from_files(tmp_path)
    assert len(small) > len(large) and len({node.ref_doc_id for node in (*large, *small)}) == 1


def test_the_adapters_take_a_users_labels(ready):
    text, labels = "# Boats\n\nHulls float.\n\n# Privacy\n\nWe keep no personal data.", {"privacy": "personal data"}
    found = (
        SectionSplitter(candidate_labels=labels).create_documents([text])[-1].metadata,
        SectionNodeParser(candidate_labels=labels)([llama.Document(text=text)])[-1].metadata,
        for_haystack.SectionSplitter(candidate_labels=labels)
        .run([haystack.Document(content=text)])["documents"][-1]
        .meta,
    )
    assert [own["label"] for own in found] == ["privacy"] * 3


def test_a_users_metadata_survives_any_number_of_splits():
    section = {"title": "Ours", "path": ["Top"], "label": "Other", "start": 0, "end": 4, "keywords": ["tide"]}
    once = chunk_metadata(section, {"title": "Mine", "path": "/mine", "keywords": "my words"})
    assert {"Mine", "/mine", "my words"} <= set(chunk_metadata(section, once).values())


def test_llama_index_keeps_its_tokenizer_when_pickled(model_folders):
    parser = SectionNodeParser(model=model_folders["sections"], chunk_size=6, tokenizer=str.split)
    documents = [llama.Document(text="Waves and tides cross each reef. " * 9)]
    texts = [[node.text for node in one(documents)] for one in (parser, pickle.loads(pickle.dumps(parser)))]
    assert texts[0] == texts[1] and max(len(text.split()) for text in texts[1]) == 6
