"""Write titles with a small sequence-to-sequence model: a Hub model, and a low-rank adapter that ships with us."""

import json
import logging
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import torch
from safetensors import safe_open
from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

from rubricate_core.ready.manifests import TITLE_ADAPTER
from rubricate_core.ready.sources import HubOptions, fetch
from rubricate_core.text.groups import batch_by_length
from rubricate_core.text.pieces import encodable

PROMPT_TOKENS, TITLE_TOKENS = 96, 18
_TOKENS_PER_PASS, _BEAMS = 16 * PROMPT_TOKENS, 6


def _is_news(record: logging.LogRecord) -> bool:
    """Flan-T5's output layer is its own. Transformers rightly leaves it so, but warns."""
    return "tie shared.weight to lm_head.weight" not in record.getMessage()


class TitleWriter:
    def __init__(self, model: Any, tokenizer: Any) -> None:
        self.model, self.tokenizer, self._pieces = model.eval(), tokenizer, tokenizer.get_vocab()

    @classmethod
    def from_adapter(cls, file: Path, hub: HubOptions) -> "TitleWriter":
        """The file's metadata names the Hub model, and each weight of that is raised by `up @ down`."""
        with safe_open(file, "pt") as stored:
            source = json.loads(stored.metadata()["source"])
            adapter = {name: stored.get_tensor(name).float() for name in stored.keys()}  # noqa: SIM118
        (folder,) = {fetch(source, name, **hub._asdict()).parent for name in source["sha256"]}
        logging.getLogger("transformers.modeling_utils").addFilter(_is_news)
        model = AutoModelForSeq2SeqLM.from_pretrained(folder, dtype=torch.float32)
        merge_adapter(model, adapter)
        return cls(model, AutoTokenizer.from_pretrained(folder))

    @torch.no_grad()
    def write_titles(self, prompts: Sequence[str]) -> list[list[str]]:
        """Several drafts for each."""
        ids, drafts = self.encode(prompts, PROMPT_TOKENS), [list[str]() for _ in prompts]
        search = {"num_beams": _BEAMS, "num_return_sequences": _BEAMS, "no_repeat_ngram_size": 2}
        for batch in batch_by_length(list(map(len, ids)), _TOKENS_PER_PASS):
            inputs = self.tokenizer.pad({"input_ids": [ids[index] for index in batch]}, return_tensors="pt")
            written = self.model.generate(**inputs, **search, max_new_tokens=TITLE_TOKENS, early_stopping=True)
            for place, row in enumerate(written.tolist()):
                # One that was cut short, or has a character that the model lacks, is no title.
                if self.tokenizer.eos_token_id in row and self.tokenizer.unk_token_id not in row:
                    title = self.tokenizer.decode(row, skip_special_tokens=True).strip().rstrip(".:,")
                    drafts[batch[place // _BEAMS]].append(title)
        return drafts

    def encode(self, texts: Sequence[str], most: int) -> list[list[int]]:
        options = {"truncation": True, "max_length": most, "split_special_tokens": True}
        return self.tokenizer(encodable(texts), **options)["input_ids"] if texts else []

    def is_common_word(self, word: str) -> bool:
        """The vocabulary has it, or its singular, in lower case. It has a name only with a capital."""
        return any(f"▁{own}" in self._pieces for own in (word, word.removesuffix("s"), word.removesuffix("ing")))


@torch.no_grad()
def merge_adapter(model: Any, adapter: Mapping[str, torch.Tensor]) -> None:
    for name in (key.removesuffix(".up") for key in adapter if key.endswith(".up")):
        model.get_submodule(name).weight += adapter[f"{name}.up"] @ adapter[f"{name}.down"]


@cache
def shipped_writer(hub: HubOptions) -> TitleWriter:
    return TitleWriter.from_adapter(TITLE_ADAPTER, hub)
