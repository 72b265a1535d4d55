import runpy

from langchain_core.documents import Document

from tests.support import corpora
from tests.support.paths import ROOT


def test_the_demo_prints_roles_and_sections(ready, capsys):
    runpy.run_path(ROOT / "examples/demo.py", run_name="__main__")
    lines = capsys.readouterr().out.splitlines()
    assert {"background", "objective", "methods", "results", "conclusions", "other"} <= {
        line.split(" ")[0] for line in lines
    }
    assert sum(line.startswith("== ") for line in lines) > 2


def test_the_langchain_splitter_keeps_labels_offsets_and_metadata(ready, model_folders, capsys):
    example = runpy.run_path(ROOT / "examples/langchain_splitter.py", run_name="__main__")
    assert "'start_index': 0" in capsys.readouterr().out
    splitter, text = (
        example["SectionSplitter"](model=model_folders["sections"], max_chars=200),
        corpora.articles(1)[0]["text"],
    )
    chunks = splitter.split_documents([Document(text, metadata={"source": "a"}), Document(" ")])
    assert [chunk.page_content for chunk in chunks] == splitter.split_text(text) and len(chunks) > 3
    for chunk in chunks:
        assert chunk.page_content == text[chunk.metadata["start_index"] : chunk.metadata["end_index"]]
        assert chunk.metadata["source"] == "a" and chunk.metadata["label"] in corpora.TOPICS
