"""Distil a table of word piece vectors from a transformer, so that their weighted sum imitates its sentence vector."""

import random
from collections.abc import Sequence
from typing import Any

import torch
from torch import nn

from modeling_common.batching import pad_and_stack
from modeling_common.tokenizing import tokenize
from rubricate_core.text.groups import batch_by_length
from rubricate_core.text.words import normalize

from ..starting.pretrained import load_encoder, narrowed

_TOKENS_PER_PASS, _LONGEST_SENTENCE = 4096, 62
_BATCH_SIZE, _EPOCHS = 256, 4


def distil_word_vectors(encoder: str, sentences: Sequence[str], size: int, seed: int) -> torch.Tensor:
    """Unit vectors, (pieces, size).

    Each is one linear map of the piece's input embedding and of the encoder's vector for that piece alone. So the
    pieces of languages that `sentences` lack move with the others.
    """
    teacher, tokenizer = load_encoder(encoder)
    rows = [ids[:_LONGEST_SENTENCE] for ids in tokenize(tokenizer, list(map(normalize, sentences))) if ids]
    inputs = teacher.get_input_embeddings().weight.detach()[: len(tokenizer)].clone()
    alone = sentence_vectors(teacher, tokenizer, [[piece] for piece in range(len(tokenizer))])
    features = torch.cat([narrowed(own, own.shape[1]) for own in (alone, inputs)], dim=1)
    return fit_table(features, rows, narrowed(sentence_vectors(teacher, tokenizer, rows), size), seed)


@torch.no_grad()
def sentence_vectors(teacher: Any, tokenizer: Any, rows: Sequence[list[int]]) -> torch.Tensor:
    vectors = torch.empty(len(rows), teacher.config.hidden_size)
    teacher.eval()
    for batch in batch_by_length([len(ids) + 2 for ids in rows], _TOKENS_PER_PASS):
        ids = pad_and_stack([[tokenizer.cls_token_id, *rows[index], tokenizer.sep_token_id] for index in batch], -1)
        mask = ids >= 0
        states = teacher(input_ids=ids.clamp(min=0), attention_mask=mask.long())[0]
        vectors[batch] = (states * mask[..., None]).sum(1) / mask.sum(1, keepdim=True)
    return vectors


def fit_table(features: torch.Tensor, rows: Sequence[list[int]], targets: torch.Tensor, seed: int) -> torch.Tensor:
    torch.manual_seed(seed)
    counts = torch.tensor([piece for ids in rows for piece in ids]).bincount(minlength=len(features))
    # The weights that SECTOR's cohesion gives the pieces.
    surprise = ((counts.sum() + 2) / (counts + 1)).log()
    weights = (surprise / surprise.max()).square()
    projection, generator = nn.Linear(features.shape[1], targets.shape[1], bias=False), random.Random(seed)
    optimizer = torch.optim.Adam(projection.parameters(), lr=3e-3)
    steps = max(_EPOCHS * len(rows) // _BATCH_SIZE, 1)
    schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 1.0, 0.0, steps)
    for _ in range(steps):
        batch = generator.choices(range(len(rows)), k=_BATCH_SIZE)
        ids = torch.tensor([piece for index in batch for piece in rows[index]])
        lengths = torch.tensor([len(rows[index]) for index in batch])
        distinct, places = ids.unique(return_inverse=True)
        table = nn.functional.normalize(projection(features[distinct]), dim=-1)
        sums = nn.functional.embedding_bag(
            places, table, lengths.cumsum(0) - lengths, mode="sum", per_sample_weights=weights[ids]
        )
        (-nn.functional.cosine_similarity(sums, targets[batch]).mean()).backward()
        optimizer.step()
        optimizer.zero_grad()
        schedule.step()
    with torch.no_grad():
        return nn.functional.normalize(projection(features), dim=-1)
