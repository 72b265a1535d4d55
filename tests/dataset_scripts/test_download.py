"""Downloads, from a server on loopback with made-up files in each corpus's format."""

import dataclasses
import hashlib
import io
import json
import tarfile

import pytest

from dataset_scripts import BUILDERS, CorpusError, corpus_builder, label_names, load_corpus
from dataset_scripts.download import MIRROR_VARIABLE
from tests.support import corpora
from tests.support.processes import free_port
from tests.support.servers import QuietHandler, serve


def wikisection_archive():
    articles = json.dumps([corpora.as_wikisection(row) for row in corpora.articles(2)]).encode()
    stream = io.BytesIO()
    with tarfile.open(fileobj=stream, mode="w:gz") as archive:
        for configuration in ("en_disease", "en_city", "de_disease", "de_city"):
            for split in ("train", "validation", "test"):
                member = tarfile.TarInfo(f"wikisection_{configuration}_{split}.json")
                member.size = len(articles)
                archive.addfile(member, io.BytesIO(articles))
    return stream.getvalue()


CONTENTS = {
    "chemical": [
        b"tide rose\r\nwave fell\r\nreef grew\r\nsalt dried\r\nsail tore\r\n",
        b"Result\r\n" * 5,
        b"1\r\n" * 5,
    ],
    "nicta_piboso": [b"###1\nstudy design\tA survey .\n\n"] * 3,
    "csabstract": [b'1\tMETHODS\t"We said ""go""."\n'] * 3,
    "pubmed20k": [b"###7\nRESULTS\tTides rose .\n\n"] * 3,
    "csabstruct": [b'{"abstract_id": 0, "sentences": ["Tides rose."], "labels": ["result"]}\n'] * 3,
    **{name: [wikisection_archive()] for name in BUILDERS if name.startswith("wikisection")},
}


class Files(QuietHandler):
    def do_GET(self):
        self.server.requests.append(self.path)
        data = self.server.files[self.path]
        body = {None: data, "cut off": data[:-5], "hash": data[:-1] + b"!"}[self.server.fault]
        self.reply(body, headers={"Content-Length": len(data)})


@pytest.fixture(params=CONTENTS)
def name(request):
    return request.param


@pytest.fixture
def server(name, monkeypatch):
    source = BUILDERS[name].source
    contents = dict(zip(source.blob_ids, CONTENTS[name], strict=True))
    hashes = {path: hashlib.sha1(b"blob %d\0%b" % (len(data), data)).hexdigest() for path, data in contents.items()}
    monkeypatch.setattr(BUILDERS[name], "source", dataclasses.replace(source, blob_ids=hashes))
    files = {f"/{source.repository}/{source.commit}/{path}": data for path, data in contents.items()}
    with serve(Files, files=files, requests=[], fault=None) as running:
        monkeypatch.setenv(MIRROR_VARIABLE, running.url)
        yield running


def test_a_corpus_is_downloaded_once(name, server, tmp_path):
    first, second = (load_corpus(name, cache_dir=tmp_path) for _ in range(2))
    assert list(first) == ["train", "validation", "test"]
    assert label_names(first["train"])
    assert first["test"].to_list() == second["test"].to_list() != []
    assert server.requests == list(server.files)


@pytest.mark.parametrize("fault", ["cut off", "hash", "refused"])
def test_a_failure_leaves_nothing_and_names_the_file(name, server, tmp_path, monkeypatch, fault):
    server.fault = fault
    if fault == "refused":
        monkeypatch.setenv(MIRROR_VARIABLE, f"http://127.0.0.1:{free_port()}")
    file_name = next(iter(server.files)).rpartition("/")[2]
    with pytest.raises(CorpusError, match=f"{fault}.*Get {file_name}.*data_dir"):
        load_corpus(name, cache_dir=tmp_path)
    assert not [path for path in tmp_path.rglob("*") if path.is_file()]


def test_a_damaged_download_is_fetched_again(name, server, tmp_path):
    path = corpus_builder(name, cache_dir=tmp_path).files[0]
    path.write_bytes(b"damaged")
    corpus_builder(name, cache_dir=tmp_path)
    assert path.read_bytes() == CONTENTS[name][0]


@pytest.mark.slow
def test_the_downloaded_files_are_a_data_dir(name, server, tmp_path):
    folder = corpus_builder(name, cache_dir=tmp_path).files[0].parent
    assert load_corpus(name, folder)["test"].to_list() == load_corpus(name, cache_dir=tmp_path)["test"].to_list()
