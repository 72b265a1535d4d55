"""Tokenizers, and a ready model's frozen weights, kept in the forms that are quickest to load."""

import json
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import safe_open
from safetensors.numpy import load_file, save_file
from tokenizers import Tokenizer

from rubricate_core.ready.cache import cached_folder, checksum
from rubricate_core.ready.manifests import read_json
from rubricate_core.ready.sources import TOKENIZER, WEIGHTS, HubOptions, Source, fetch
from rubricate_core.text.pieces import KnownWords, by_word, encodable, pack

from .unigram import Unigram, write_unigram

# Part of each folder's name. Raise it when what they hold changes.
_FORM = b"1"
_SPECIAL_IDS_FILE = "special_ids.json"
# To ask a tokenizer for the ids around a text, its vocabulary need not be built.
_NO_MODEL = {"type": "WordLevel", "vocab": {}, "unk_token": ""}


class Pieces:
    """A tokenizer, from a folder with its file or `Unigram`'s arrays. `cut` gives each sentence's packed ids."""

    def __init__(self, folder: Path, reads_words_alone: bool = True) -> None:
        self._tokenizer = read_tokenizer(folder / TOKENIZER) if (folder / TOKENIZER).exists() else None
        if self._tokenizer:
            self._tokenizer.encode_special_tokens = True  # a "[SEP]" in the text stays text
        by_words = KnownWords(self._cut_words if self._tokenizer else Unigram(folder))
        self.cut: Callable[[Sequence[str]], list[bytes]] = by_words if reads_words_alone else self._cut_sentences

    def _cut_words(self, words: list[str]) -> list[bytes]:
        assert self._tokenizer is not None
        encoding = self._tokenizer.encode(encodable(words), is_pretokenized=True, add_special_tokens=False)
        return by_word(len(words), encoding.word_ids, encoding.ids)

    def _cut_sentences(self, sentences: Sequence[str]) -> list[bytes]:
        assert self._tokenizer is not None
        texts = encodable(" ".join(sentence.split()) for sentence in sentences)
        return [pack(self._tokenizer.encode(text, add_special_tokens=False).ids) for text in texts]


def read_tokenizer(file: Path) -> Any:
    tokenizer = Tokenizer.from_file(str(file))
    tokenizer.no_padding()
    tokenizer.no_truncation()
    return tokenizer


def special_ids(folder: Path) -> list[int]:
    """Those around a text, for a folder from `pieces_folder`."""
    return read_json(folder / _SPECIAL_IDS_FILE)


def unigram_folder(file: Path) -> Path:
    return cached_folder(
        "unigram", [_FORM, b"%d" % checksum(file)], lambda folder: write_unigram(read_json(file), folder)
    )


def pieces_folder(source: Source, hub: HubOptions, later: Source | None = None) -> Path:
    """`later` is fetched along with it, so that a later run that needs it can do without the network."""

    def fill(folder: Path) -> None:
        stock = read_json(fetch(source, TOKENIZER, **hub._asdict())) | {"padding": None, "truncation": None}
        frame = Tokenizer.from_str(json.dumps({**stock, "model": _NO_MODEL, "added_tokens": []})).encode("").ids
        (folder / _SPECIAL_IDS_FILE).write_text(json.dumps(frame), encoding="utf-8")
        if "precompiled_charsmap" in (stock["normalizer"] or ()) and "unk_id" in stock["model"]:
            write_unigram(stock, folder)
        else:
            (folder / TOKENIZER).write_text(json.dumps(stock), encoding="utf-8")

    folder = cached_folder(_name(source, "pieces"), [_FORM, source["sha256"][TOKENIZER].encode()], fill)
    # Each cache tries once, since a try without a network takes seconds.
    if later and not hub.local_files_only and not (tried := folder / f".{later['sha256'][TOKENIZER][:12]}").exists():
        with suppress(OSError):
            tried.touch()
            pieces_folder(later, hub)
    return folder


def frozen_weights(source: Source, names: Mapping[str, str], hub: HubOptions) -> dict[str, np.ndarray]:
    """`names` leads from ours to the Hub model's."""
    if not names:
        return {}

    def fill(folder: Path) -> None:
        with safe_open(fetch(source, WEIGHTS, **hub._asdict()), "numpy") as file:
            save_file({name: file.get_tensor(name) for name in set(names.values())}, folder / WEIGHTS)

    made_from = [_FORM, source["sha256"][WEIGHTS].encode(), *(name.encode() for name in sorted(names.values()))]
    weights = load_file(cached_folder(_name(source, f"{len(names)}-tensors"), made_from, fill) / WEIGHTS)
    return {name: weights[theirs] for name, theirs in names.items()}


def _name(source: Source, part: str) -> str:
    return f"{Path(source['model']).name}-{part}"
