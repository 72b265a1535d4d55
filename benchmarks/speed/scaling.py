"""Growth with the input, and the cold start. Each figure has a process of its own. Memory is read on Linux only."""

import json
import os
import subprocess
import sys
import tempfile
from itertools import cycle, islice
from pathlib import Path

from ..store import Scores, Store
from .throughput import abstract_texts, article_texts, write_pubmed
from .timing import time_in_turns

# The longer document's characters.
DOCUMENT_CHARS = {"general": 10_000_000, "abstracts-multilingual": 2_000_000, "diseases": 100_000}
RECORDS, LINES = 5000, 200_000

_READ_MEMORY = """
import json, re, sys, time
def kilobytes(name):
    return int(re.search(name + r":\\s*(\\d+)", open("/proc/self/status").read())[1])
"""
_ONE_DOCUMENT = """
from rubricate.labellers import open_labeller
pipeline, text = open_labeller(None, sys.argv[1], device="cpu")[0], open(sys.argv[2], encoding="utf-8").read()
pipeline("A first call. It loads what is left.")
open("/proc/self/clear_refs", "w").write("5")  # resets the peak
loaded, start = kilobytes("VmRSS"), time.perf_counter()
pipeline(text)
print(json.dumps({"seconds": time.perf_counter() - start, "megabytes": (kilobytes("VmHWM") - loaded) / 1024}))
"""
_ONE_COMMAND = """
from rubricate.cli import main
main(sys.argv[1:])
print(json.dumps({"megabytes": kilobytes("VmHWM") / 1024}))
"""
IMPORTS = "import torch, transformers.pipelines"
_MANY_DOCUMENTS = """
import json, sys, time, rubricate
texts = json.load(open(sys.argv[1], encoding="utf-8"))
rubricate.sections("A first call.")
start = time.perf_counter()
rubricate.sections(texts)
print(time.perf_counter() - start)
"""


def run_python(*arguments: object, **settings: str) -> str:
    command, env = [sys.executable, *map(str, arguments)], {**os.environ, **settings}
    return subprocess.run(command, check=True, capture_output=True, text=True, env=env).stdout


def measure_long_documents(store: Store, repeats: int) -> Scores:
    """A document is a test split's texts, joined and repeated."""
    texts = {
        "general": article_texts(store, "wiki_general"),
        "diseases": article_texts(store, "wiki_disease"),
        "abstracts-multilingual": abstract_texts(store),
    }
    scores: Scores = {name: {} for name in DOCUMENT_CHARS}
    with tempfile.TemporaryDirectory() as folder:
        for name, chars in DOCUMENT_CHARS.items():
            joined, path = "\n".join(texts[name]) + "\n", Path(folder, "document")
            for size, length in (("short", chars // 10), ("long", chars)):
                path.write_text((joined * (length // len(joined) + 1))[:length], encoding="utf-8")
                scores[name][size] = json.loads(run_python("-c", _READ_MEMORY + _ONE_DOCUMENT, name, path))
    return scores


def measure_short_lines(store: Store, repeats: int) -> Scores:
    """The worst case for memory: each line is a sentence."""
    words = cycle(" ".join(article_texts(store, "wiki_general")).split())
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "document")
        path.write_text("".join(f"{next(words).title()}.\n" for _ in range(LINES)), encoding="utf-8")
        return json.loads(run_python("-c", _READ_MEMORY + _ONE_DOCUMENT, "general", path))


def measure_many_records(store: Store, repeats: int) -> Scores:
    texts, scores = abstract_texts(store), Scores()
    with tempfile.TemporaryDirectory() as folder:
        source, output = Path(folder, "pubmed.xml.gz"), Path(folder, "labelled.jsonl")
        for command in ("sections", "roles"):
            scores[command] = {}
            for size, count in (("short", RECORDS // 10), ("long", RECORDS)):
                write_pubmed(source, islice(cycle(texts), count))
                arguments = (command, source, "--overwrite", "--output", output)
                scores[command][size] = json.loads(run_python("-c", _READ_MEMORY + _ONE_COMMAND, *arguments))
    return scores


def measure_cold_start(store: Store, repeats: int) -> Scores:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "page.txt")
        path.write_text("\n".join(article_texts(store, "wiki_general")[:3])[:5000], encoding="utf-8")
        jobs = {
            "imports": lambda _: run_python("-c", IMPORTS),
            **{name: lambda _, own=name: run_python("-m", "rubricate", own, path) for name in ("sections", "roles")},
        }
        seconds, output = time_in_turns(jobs, [path], repeats + 1), Path(folder, "out.txt")
        return {
            "seconds": seconds,
            **json.loads(run_python("-c", _READ_MEMORY + _ONE_COMMAND, "sections", path, "-o", output)),
        }


def measure_cores(store: Store, repeats: int) -> Scores:
    """The worker's start is timed too."""
    texts = [row["text"] for corpus in ("wiki_general", "manuals") for row in store.splits(corpus)["train"].rows]
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "texts.json")).write_text(json.dumps(texts), encoding="utf-8")
        runs = [
            {own: float(run_python("-c", _MANY_DOCUMENTS, path, OMP_NUM_THREADS=own)) for own in "12"}
            for _ in range(repeats)
        ]
    return {"seconds": {own: min(run[own] for run in runs) for own in "12"}, "documents": len(texts)}
