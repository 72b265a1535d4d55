"""Growth with the input, and the cold start. Each figure has a process of its own. Memory is read on Linux only."""

import json
import subprocess
import sys
import tempfile
from itertools import cycle, islice
from pathlib import Path

import rubricate

from ..store import Scores, Store
from .throughput import abstract_texts, article_texts, write_pubmed
from .timing import time_in_turns

# The longer document's characters.
DOCUMENT_CHARS = {"general": 10_000_000, "diseases": 200_000, "abstracts": 200_000}
RECORDS, LINES = 10_000, 200_000

_READ_MEMORY = """
import json, re, sys, time
def kilobytes(name):
    return int(re.search(name + r":\\s*(\\d+)", open("/proc/self/status").read())[1])
"""
_ONE_DOCUMENT = """
import rubricate
pipeline, text = rubricate.pipeline(model=sys.argv[1], device="cpu"), open(sys.argv[2], encoding="utf-8").read()
sum(float(weight.sum()) for weight in pipeline.model.state_dict().values())  # brings mapped weights into memory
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
_IMPORTS = "import torch; from transformers import AutoModel, AutoTokenizer, BertModel"


def _python(*arguments: object) -> str:
    return subprocess.run([sys.executable, *map(str, arguments)], check=True, capture_output=True, text=True).stdout


def measure_long_documents(store: Store, repeats: int) -> Scores:
    """A document is a test split's texts, joined and repeated."""
    texts = {
        "general": article_texts(store, "wiki_general"),
        "diseases": article_texts(store, "wiki_disease"),
        "abstracts": abstract_texts(store),
    }
    scores: Scores = {name: {} for name in DOCUMENT_CHARS}
    with tempfile.TemporaryDirectory() as folder:
        for name, chars in DOCUMENT_CHARS.items():
            rubricate.ready_model(name)
            joined, path = "\n".join(texts[name]) + "\n", Path(folder, "document")
            for size, length in (("short", chars // 10), ("long", chars)):
                path.write_text((joined * (length // len(joined) + 1))[:length], encoding="utf-8")
                scores[name][size] = json.loads(_python("-c", _READ_MEMORY + _ONE_DOCUMENT, name, path))
    return scores


def measure_short_lines(store: Store, repeats: int) -> Scores:
    """The worst case for memory: each line is a sentence."""
    rubricate.ready_model("general")
    words = cycle(" ".join(article_texts(store, "wiki_general")).split())
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "document")
        path.write_text("".join(f"{next(words).title()}.\n" for _ in range(LINES)), encoding="utf-8")
        return json.loads(_python("-c", _READ_MEMORY + _ONE_DOCUMENT, "general", path))


def measure_many_records(store: Store, repeats: int) -> Scores:
    texts, scores = abstract_texts(store), Scores()
    with tempfile.TemporaryDirectory() as folder:
        source, output = Path(folder, "pubmed.xml.gz"), Path(folder, "labelled.jsonl")
        for command, model in (("sections", "general"), ("roles", "abstracts-small")):
            rubricate.ready_model(model)
            scores[command] = {}
            for size, count in (("short", RECORDS // 10), ("long", RECORDS)):
                write_pubmed(source, islice(cycle(texts), count))
                arguments = (command, source, "--model", model, "--output", output)
                scores[command][size] = json.loads(_python("-c", _READ_MEMORY + _ONE_COMMAND, *arguments))
    return scores


def measure_cold_start(store: Store, repeats: int) -> Scores:
    rubricate.ready_model("abstracts")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "abstract.txt")
        path.write_text(abstract_texts(store)[0], encoding="utf-8")
        jobs = {
            "imports": lambda _: _python("-c", _IMPORTS),
            "roles": lambda _: _python("-m", "rubricate", "roles", path),
        }
        return {"seconds": time_in_turns(jobs, [path], repeats + 1)}
