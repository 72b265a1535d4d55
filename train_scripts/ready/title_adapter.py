"""Teach a small sequence-to-sequence model to write headings, through a low-rank adapter."""

import random
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from typing import Any

import safetensors.torch
import torch
from torch import nn
from tqdm import tqdm
from transformers import AutoModelForSeq2SeqLM

from modeling_common.batching import IGNORED_LABEL, pad_and_stack
from rubricate_core.ready.sources import TOKENIZER, fetch, pin
from rubricate_core.runtime.title_drafts import PROMPT_TOKENS, TITLE_TOKENS, TitleVocabulary
from rubricate_core.titles.function_words import is_english
from rubricate_core.titles.phrase_titles import phrase_choices
from rubricate_core.titles.ranker import Ranker
from rubricate_core.titles.speakers import words_of
from rubricate_core.titles.title_prompts import stem, title_prompts
from rubricate_core.titles.written_titles import is_borne_out

from ..corpora.splits import Split
from .headings import smallest_sections, top_sections

_RANK, _BATCH_SIZE, _RATE, _WARMUP_SHARE = 8, 8, 2e-3, 0.05
# No gradient need then pass through the lower layers, which saves a fifth of the time.
_FROZEN_ENCODER_LAYERS = 5
# "What's next" would otherwise be the answer to everything.
_MOST_REPEATS = 5
_MOST_A_DOCUMENT, _TITLED_SHARE = 20, 0.4
_NUMBERING = re.compile(r"^(?:(?:Art|Section|Chapter|Step|Part)\.? )?(?:\d+[\d.]*|[A-Z]\.|[IVX]+\.)[:)]?\s+")


class _Adapted(nn.Module):
    def __init__(self, layer: nn.Linear) -> None:
        super().__init__()
        self.layer, self.weight = layer, layer.weight
        self.down = nn.Parameter(torch.randn(_RANK, layer.in_features) / layer.in_features**0.5)
        self.up = nn.Parameter(torch.zeros(layer.out_features, _RANK))

    def forward(self, states: torch.Tensor) -> torch.Tensor:
        return self.layer(states) + states @ self.down.T @ self.up.T


def train_adapter(recipe: Mapping[str, Any], corpora: Mapping[str, Split], ranker: Ranker, seed: int) -> bytes:
    """The adapter's file. The recipe's `examples` says how many each corpus gives."""
    generator, name, revision = random.Random(seed), recipe["hub_model"], recipe.get("revision")
    torch.manual_seed(seed)
    model = AutoModelForSeq2SeqLM.from_pretrained(name, revision=revision, dtype=torch.float32).requires_grad_(False)
    vocabulary = TitleVocabulary(fetch(pin(name, revision, (TOKENIZER,)), TOKENIZER))
    examples: list[Any] = []
    for corpus, count in recipe["examples"].items():
        examples += islice(_examples(corpora[corpus], ranker, vocabulary, generator), count)
    generator.shuffle(examples)
    _train(model.eval(), vocabulary, weights := _add_adapters(model), examples)
    return safetensors.torch.save({key: weight.detach().half() for key, weight in weights.items()})


def _examples(
    corpus: Split, ranker: Ranker, vocabulary: TitleVocabulary, generator: random.Random
) -> Iterator[tuple[str, str]]:
    """Prompts and headings. One that would be refused, or is a single word, teaches nothing of use."""
    uses = Counter[str]()
    for row in generator.sample(corpus.rows, len(corpus.rows)):
        if not is_english(row["text"][:2000]):
            continue
        # Many inputs have no title.
        title = row.get("title", "") if generator.random() < _TITLED_SHARE else ""
        for texts, headings in dict.fromkeys(
            tuple(map(tuple, level(row))) for level in (top_sections, smallest_sections)
        ):
            prompts = title_prompts(title or "", texts, phrase_choices([texts], ranker)[0], [""] * len(texts))
            pairs = list(zip(prompts, (_NUMBERING.sub("", heading) for heading in headings), strict=True))
            for prompt, heading in generator.sample(pairs, min(len(pairs), _MOST_A_DOCUMENT)):
                uses[heading] += 1
                is_wanted = uses[heading] <= _MOST_REPEATS and (" " in heading or generator.random() < 0.25)
                is_about_it = any(stem(word) in prompt.weights for word in words_of(heading))
                if is_wanted and is_about_it and is_borne_out(heading, prompt.body, vocabulary.is_common_word):
                    yield prompt.text, heading


def _add_adapters(model: Any) -> dict[str, nn.Parameter]:
    frozen = tuple(f"encoder.block.{layer}." for layer in range(_FROZEN_ENCODER_LAYERS))
    weights: dict[str, nn.Parameter] = {}
    for name, layer in list(model.named_modules()):
        if isinstance(layer, nn.Linear) and ".block." in name and not name.startswith(frozen):
            model.set_submodule(name, adapted := _Adapted(layer))
            weights |= {f"{name}.down": adapted.down, f"{name}.up": adapted.up}
    return weights


def _train(
    model: Any, vocabulary: TitleVocabulary, weights: Mapping[str, nn.Parameter], examples: Sequence[tuple[str, str]]
) -> None:
    steps, optimizer = range(0, len(examples), _BATCH_SIZE), torch.optim.AdamW(weights.values(), lr=_RATE)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimizer, lambda step: min((step + 1) / (_WARMUP_SHARE * len(steps)), 1 - step / len(steps))
    )
    for start in (bar := tqdm(steps, mininterval=30)):
        prompts, headings = zip(*examples[start : start + _BATCH_SIZE], strict=True)
        ids = pad_and_stack(vocabulary.encode(prompts, PROMPT_TOKENS), -1)
        labels = pad_and_stack(vocabulary.encode(headings, TITLE_TOKENS), IGNORED_LABEL)
        loss = model(input_ids=ids.clamp(min=0), attention_mask=ids >= 0, labels=labels, use_cache=False).loss
        loss.backward()
        nn.utils.clip_grad_norm_(weights.values(), 1.0)
        optimizer.step()
        optimizer.zero_grad()
        schedule.step()
        bar.set_postfix(loss=loss.item(), refresh=False)
