"""SetFit, and the ways to label by name that read one sentence at a time."""

import random
import time
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import torch
import transformers

from train_scripts.starting.pretrained import MINILM

from ..peers import versions
from ..store import Scores, Store
from .trades import DESCRIPTIONS, TRADES, documents_of, held_out, score_labels, short_name

NLI_MODEL, LANGUAGE_MODEL = "cross-encoder/nli-MiniLM2-L6-H768", "google/flan-t5-base"
# They are slow, so they get a sample of the test sentences.
SETFIT_SAMPLE, SETFIT_STEPS, NAMED_SAMPLE = 500, 30, 100

Labeller = Callable[[list[str]], Sequence[str]]


def _on_a_sample(store: Store, corpus: str, size: int, label: Labeller) -> Scores:
    pairs = [pair for own in held_out(store, corpus) for pair in zip(own.document.sentences, own.labels, strict=True)]
    texts, wanted = map(list, zip(*random.Random(0).sample([pair for pair in pairs if pair[1]], size), strict=True))
    start, found = time.perf_counter(), label(texts)
    return {**score_labels(wanted, found), "rate": size / (time.perf_counter() - start)}


def measure_setfit(store: Store, corpus: str) -> Scores:
    """On the first draw."""
    from datasets import Dataset
    from setfit import SetFitModel, Trainer, TrainingArguments

    task, given, _ = TRADES[corpus]
    documents = documents_of(store.splits(corpus)["train"], task, given)
    pairs = (pair for document in documents for pair in zip(document.document.sentences, document.labels, strict=True))
    examples = Dataset.from_list([{"text": text, "label": label} for text, label in pairs if label])
    model, start = SetFitModel.from_pretrained(MINILM), time.perf_counter()
    limits = {"max_steps": SETFIT_STEPS, "max_length": 128, "save_strategy": "no", "report_to": "none"}
    Trainer(model, TrainingArguments(str(store.runs_dir / "setfit"), **limits), examples).train()
    seconds = time.perf_counter() - start
    scores = _on_a_sample(store, corpus, SETFIT_SAMPLE, lambda texts: list(map(str, model.predict(texts))))
    return {**scores, "seconds": seconds, "versions": versions("setfit")}


def _descriptions(store: Store, corpus: str) -> Mapping[str, str]:
    return DESCRIPTIONS.get(corpus) or {name: name for name in map(short_name, store.splits(corpus)["test"].labels)}


def measure_nli(store: Store, corpus: str) -> Scores:
    names = {description: name for name, description in _descriptions(store, corpus).items()}
    classify: Any = transformers.pipeline("zero-shot-classification", NLI_MODEL, device="cpu")
    form = "This sentence is {}." if corpus in DESCRIPTIONS else "This text is about {}."

    def label(texts: list[str]) -> list[str]:
        results = classify([text[:400] for text in texts], list(names), hypothesis_template=form, batch_size=len(names))
        return [names[result["labels"][0]] for result in results]

    return _on_a_sample(store, corpus, NAMED_SAMPLE, label)


@torch.no_grad()
def measure_language_model(store: Store, corpus: str) -> Scores:
    """A question of multiple choice. Only if its answers beat the majority could `fit` learn from them."""
    descriptions, tokenizer = _descriptions(store, corpus), transformers.AutoTokenizer.from_pretrained(LANGUAGE_MODEL)
    model, letters = transformers.AutoModelForSeq2SeqLM.from_pretrained(LANGUAGE_MODEL), "ABCDEFGH"[: len(descriptions)]
    choices = " ".join(f"({letter}) {own}" for letter, own in zip(letters, descriptions.values(), strict=True))
    answers = tokenizer([f"({letter})" for letter in letters], padding=True, return_tensors="pt")

    def label(text: str) -> str:
        prompt = tokenizer(f'What is this sentence? "{text[:400]}" Options: {choices}', return_tensors="pt")
        states = (model.encoder(**prompt)[0].expand(len(letters), -1, -1),)
        logs = model(encoder_outputs=states, labels=answers["input_ids"]).logits.log_softmax(-1)
        totals = (logs.gather(2, answers["input_ids"][..., None])[..., 0] * answers["attention_mask"]).sum(1)
        return list(descriptions)[int(totals.argmax())]

    return _on_a_sample(store, corpus, NAMED_SAMPLE, lambda texts: list(map(label, texts)))
