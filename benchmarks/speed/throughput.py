"""The ready models against their bare encoders and against other tools, from raw strings to finished results."""

import gzip
import tempfile
from collections.abc import Iterable, Sequence
from functools import cached_property, partial
from itertools import cycle, islice
from pathlib import Path
from typing import Any
from xml.sax.saxutils import escape

import torch

import rubricate
from modeling_common.batching import pad_and_stack
from rubricate.cli import main
from rubricate.labellers import open_labeller
from rubricate.loading import load_model
from rubricate.pipelines import DEFAULT_MODELS
from rubricate_core.runtime.light_pipeline import LightPipeline
from rubricate_core.runtime.networks import read_exported
from rubricate_core.runtime.workers import usable_cores
from rubricate_core.task import ROLES_TASK
from rubricate_core.text.groups import batch_by_length
from rubricate_core.text.split_document import as_document
from train_scripts.starting.pretrained import MINILM

from ..peers import semantic_chunker, versions
from ..sector_baselines import text_tiling
from ..store import Scores, Store
from .timing import in_parts, time_in_turns

EXPORT_RECORDS, _QUICK_REPEATS = 3000, 5

_WARM_UP = "Falls are common. We followed 90 residents.\nFalls halved. " * 20
# TextTiling is slow, so it gets every nth article.
_TEXT_TILING_STEP = 20
_ABSTRACTS_A_TURN, _ARTICLES_A_TURN, _BARE_BATCH_TOKENS = 38, 128, 1024
_TRAINING_BATCH, _TRAINING_STEPS = 4, 6


def abstract_texts(store: Store) -> list[str]:
    return [" ".join(row["sentences"]) for row in store.splits("pmc_rct")["test"].rows]


def article_texts(store: Store, corpus: str) -> list[str]:
    return [row["text"] for row in store.splits(corpus)["test"].rows]


def warm_pipeline(name: Any) -> Any:
    pipeline = rubricate.pipeline(model=name, device="cpu")
    pipeline(_WARM_UP)
    return pipeline


class _UnusedPipeline(LightPipeline):
    """With a model of its own, which has seen no words yet."""

    @cached_property
    def model(self) -> Any:
        return read_exported(self.location, usable_cores())


def light(name: Any, fast: bool = False) -> Any:
    shared = open_labeller(None, name, device="cpu", fast=fast)[0]
    labeller = _UnusedPipeline(shared.location, shared.stages, shared.model_name)
    labeller(_WARM_UP)
    return partial(labeller, num_workers=0)


def jobs_by_mode(name: Any, default: Any, parts: Sequence[Any]) -> dict[str, Any]:
    pipelines = {"default": default, "export": light(name), "int8": light(name, fast=True)}
    return {mode: lambda index, run=pipeline: run(parts[index]) for mode, pipeline in pipelines.items()}


def _plain_windows(processor: Any, texts: list[str]) -> list[list[int]]:
    """The least that an encoder can read: no separator between sentences, and no overlap between windows."""
    options = {"max_length": processor.max_length, "truncation": True, "return_overflowing_tokens": True}
    return type(processor.tokenizer).from_pretrained(MINILM)(texts, **options)["input_ids"]


def _as_batch(windows: list[list[int]]) -> dict[str, torch.Tensor]:
    mask = pad_and_stack([[1] * len(window) for window in windows], 0)
    return {"input_ids": pad_and_stack(windows, 0), "attention_mask": mask}


def measure_abstracts(store: Store, repeats: int) -> Scores:
    texts, default = abstract_texts(store), warm_pipeline("abstracts")
    parts, batches = in_parts(texts, _ABSTRACTS_A_TURN), []
    for part in parts:
        windows = _plain_windows(default.model.processor, list(part))
        sorted_batches = batch_by_length(list(map(len, windows)), _BARE_BATCH_TOKENS)
        batches.append([_as_batch([windows[index] for index in batch]) for batch in sorted_batches])

    @torch.inference_mode()
    def bare(index: int) -> None:
        for batch in batches[index]:
            default.model.encoder(**batch)

    jobs = {"bare": bare, **jobs_by_mode("abstracts", default, parts)}
    return {"seconds": time_in_turns(jobs, parts, repeats), "documents": len(texts)}


def measure_small(store: Store, repeats: int) -> Scores:
    """Each repeat has a pipeline of its own, so that none gains from having seen the words."""
    texts = abstract_texts(store)
    makers = {
        "pipeline": partial(warm_pipeline, "abstracts-small"),
        "small": partial(light, "abstracts-small"),
        "default": partial(light, DEFAULT_MODELS[ROLES_TASK]),
    }
    pipelines = {name: cycle([make() for _ in range(_QUICK_REPEATS)]) for name, make in makers.items()}
    jobs = {name: lambda _, own=own: next(own)(texts) for name, own in pipelines.items()}
    seconds, large = time_in_turns(jobs, [texts], _QUICK_REPEATS), light("abstracts")
    return {"seconds": seconds | time_in_turns({"large": lambda _: large(texts)}, [texts], 1), "documents": len(texts)}


def measure_export(store: Store, repeats: int) -> Scores:
    """Neither side pays for the imports."""
    rows = [row for split in store.splits("pmc_rct").values() for row in split.rows]
    texts = list(islice(cycle(" ".join(row["sentences"]) for row in rows), EXPORT_RECORDS))
    rubricate.roles(_WARM_UP)
    with tempfile.TemporaryDirectory() as folder:
        write_pubmed(source := Path(folder, "pubmed.xml.gz"), texts)
        command = ["roles", str(source), "-q", "--overwrite", "-o", f"{source}.jsonl"]
        jobs = {"command": lambda _: main(command), "pipeline": lambda _: rubricate.roles(texts)}
        return {"seconds": time_in_turns(jobs, [texts], 1), "documents": len(texts)}


def write_pubmed(path: Path, texts: Iterable[str]) -> None:
    """Gzipped. Each record has a title, a journal, a DOI, six authors and ten subject headings, as real ones do."""
    author = "<Author><LastName>Lund</LastName><ForeName>Kari</ForeName><Initials>K</Initials></Author>"
    heading = '<MeshHeading><DescriptorName UI="D1" MajorTopicYN="N">Falls</DescriptorName></MeshHeading>'
    with gzip.open(path, "wt", encoding="utf-8", compresslevel=1) as file:
        file.write("<PubmedArticleSet>\n")
        for number, text in enumerate(texts, start=1):
            file.write(
                f"<PubmedArticle><MedlineCitation><PMID>{number}</PMID><Article><Journal><JournalIssue><PubDate>"
                "<Year>2020</Year></PubDate></JournalIssue><Title>Trials</Title></Journal>"
                f'<ArticleTitle>Trial {number}</ArticleTitle><ELocationID EIdType="doi">10.1000/{number}</ELocationID>'
                f"<Abstract><AbstractText>{escape(text)}</AbstractText></Abstract><AuthorList>{author * 6}</AuthorList>"
                f"</Article><MeshHeadingList>{heading * 10}</MeshHeadingList></MedlineCitation></PubmedArticle>\n"
            )
        file.write("</PubmedArticleSet>\n")


def measure_training_step(store: Store, repeats: int) -> Scores:
    """Forward, backward and AdamW, with no layer frozen. The linear head labels each token."""
    model, plain = (load_model("abstracts") for _ in range(2))
    encoder, head = plain.encoder, torch.nn.Linear(plain.encoder.config.hidden_size, len(plain.config.labels))
    parts = in_parts(store.splits("pmc_rct")["test"].rows, _TRAINING_BATCH)[:_TRAINING_STEPS]
    ours = [model.processor.collate([model.processor.encode(row, row["labels"]) for row in part]) for part in parts]
    texts = ([" ".join(row["sentences"]) for row in part] for part in parts)
    theirs = [_as_batch(_plain_windows(model.processor, text)) for text in texts]

    def linear_loss(index: int) -> torch.Tensor:
        logits = head(encoder(**theirs[index])[0]).flatten(0, 1)
        return torch.nn.functional.cross_entropy(logits, torch.zeros(len(logits), dtype=torch.long))

    def stepper(module: torch.nn.Module, loss: Any) -> Any:
        optimizer = torch.optim.AdamW(module.train().parameters(), lr=1e-6, fused=True)

        def step(index: int) -> None:
            loss(index).backward()
            torch.nn.utils.clip_grad_norm_(module.parameters(), 1.0)
            optimizer.step()
            optimizer.zero_grad()

        step(0)
        return step

    jobs = {
        "linear": stepper(torch.nn.ModuleList([encoder, head]), linear_loss),
        "intent": stepper(model, lambda index: model(**ours[index]).loss),
    }
    return {"seconds": time_in_turns(jobs, parts, repeats), "steps": len(parts)}


def measure_general(store: Store, repeats: int) -> Scores:
    """Each repeat has a pipeline and a chunker of its own, so that none gains from having seen the texts."""
    repeats = _QUICK_REPEATS
    texts, chunkers = article_texts(store, "wiki_general"), [semantic_chunker(store) for _ in range(repeats)]
    for chunker in chunkers:
        chunker.chunk(_WARM_UP)
    # All stay alive, or freeing one would be timed too.
    pipelines, peers = cycle([light("general") for _ in range(repeats)]), cycle(chunkers)
    parts = in_parts(texts, _ARTICLES_A_TURN)
    jobs = {
        "general": lambda index: next(pipelines)(parts[index]),
        "chonkie": lambda index: list(map(next(peers).chunk, parts[index])),
    }
    some, unused = texts[::_TEXT_TILING_STEP], light("general")
    slow_jobs = {
        "general": lambda _: unused(some),
        "text tiling": lambda _: [text_tiling(as_document(text)) for text in some],
    }
    return {
        "seconds": time_in_turns(jobs, parts, repeats),
        "versions": versions("chonkie", "model2vec", "nltk"),
        "characters": sum(map(len, texts)),
        "sample seconds": time_in_turns(slow_jobs, [some], repeats=1),
    }
