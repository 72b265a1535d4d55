"""From a sentence's ids to its vector. All encoders take the ids of all sentences in one row."""

import torch
from torch import nn

from .configuration_sector import SectorConfig
from .transformer_sentences import TransformerSentences

# Larger sentence vectors saturate the LSTMs and drown the flags.
INPUT_RMS = 0.2


class SummedRows(nn.Module):
    """`bow` and `bloom`: the sparse vector times a learned matrix, as a sum of that matrix's rows."""

    def __init__(self, config: SectorConfig) -> None:
        super().__init__()
        self.table = nn.Parameter(torch.empty(config.vocab_size, config.sentence_size))

    def reset_parameters(self) -> None:
        nn.init.normal_(self.table, std=0.02)

    def forward(self, ids: torch.Tensor, lengths: torch.Tensor) -> torch.Tensor:
        """(ids,) and (sentences,) -> (sentences, width)."""
        return nn.functional.embedding_bag(ids, self.table, lengths.cumsum(0) - lengths, mode="sum")


class WeightedWordVectors(nn.Module):
    """`emb`: frozen word vectors, averaged with weights a / (a + p(w)), less their first principal component."""

    table: torch.Tensor
    word_weights: torch.Tensor
    component: torch.Tensor

    def __init__(self, config: SectorConfig) -> None:
        super().__init__()
        self.smoothing = config.word_weight_smoothing
        self.register_buffer("table", torch.empty(config.vocab_size, config.sentence_size))
        self.register_buffer("word_weights", torch.empty(config.vocab_size))
        self.register_buffer("component", torch.empty(config.sentence_size))

    def reset_parameters(self) -> None:
        nn.init.normal_(self.table)
        nn.init.ones_(self.word_weights)
        nn.init.zeros_(self.component)

    def forward(self, ids: torch.Tensor, lengths: torch.Tensor) -> torch.Tensor:
        """(ids,) and (sentences,) -> (sentences, width)."""
        sums = nn.functional.embedding_bag(
            ids, self.table, lengths.cumsum(0) - lengths, mode="sum", per_sample_weights=self.word_weights[ids]
        )
        means = sums / lengths.clamp(min=1)[:, None]
        return means - (means * self.component).sum(-1, keepdim=True) * self.component

    @torch.no_grad()
    def fit(self, word_vectors: torch.Tensor, ids: torch.Tensor, lengths: torch.Tensor) -> None:
        """Take p(w) and the component from the training sentences."""
        self.table.copy_(word_vectors)
        probabilities = ids.bincount(minlength=len(self.table)) / max(len(ids), 1)
        self.word_weights.copy_(self.smoothing / (self.smoothing + probabilities))
        self.component.zero_()
        vectors = self(ids, lengths)
        self.component.copy_(torch.linalg.eigh((vectors.T @ vectors).double()).eigenvectors[:, -1])
        # One common factor, so that the LSTMs see inputs of the same size whichever table is used.
        self.word_weights *= INPUT_RMS / self(ids, lengths).square().mean().sqrt().clamp(min=1e-8)


def build_sentence_encoder(config: SectorConfig) -> SummedRows | WeightedWordVectors | TransformerSentences:
    if config.sentence_encoder == "transformer":
        return TransformerSentences(config)
    return WeightedWordVectors(config) if config.sentence_encoder == "emb" else SummedRows(config)
