"""The variational topic model with intent words.

Shapes: B documents, N words, V vocabulary, K topics, I labels, E embedding width.
"""

import math
from typing import NamedTuple

import torch
from torch import nn

from .configuration_intent import IntentConfig


class TopicInference(NamedTuple):
    log_theta: torch.Tensor  # (B, K)
    kl_divergence: torch.Tensor  # (B,)


class TopicPosterior(nn.Module):
    """q(x | words), a Gaussian whose softmax is theta. No layer mixes the documents of a batch."""

    def __init__(self, config: IntentConfig) -> None:
        super().__init__()
        width = config.topic_hidden_size
        self.word_dropout = nn.Dropout(config.topic_dropout)
        self.hidden = nn.Sequential(
            nn.Linear(config.topic_vocab_size, width), nn.Softplus(), nn.Linear(width, width), nn.Softplus()
        )
        self.mean = nn.Linear(width, config.num_topics)
        self.log_variance = nn.Linear(width, config.num_topics)

    def forward(self, word_counts: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        """(B, V) -> mu and log sigma^2, each (B, K)."""
        hidden = self.hidden(self.word_dropout(word_counts.log1p()))
        # A book has counts far beyond any training abstract's; the bound keeps exp() finite.
        return self.mean(hidden), self.log_variance(hidden).clamp(max=10.0)


class TopicModel(nn.Module):
    def __init__(self, config: IntentConfig, embedding_size: int) -> None:
        super().__init__()
        self.intent_word_share = config.intent_word_share
        self.posterior = TopicPosterior(config)
        self.word_embeddings = nn.Parameter(torch.empty(config.topic_vocab_size, embedding_size))  # W
        self.topic_embeddings = nn.Parameter(torch.empty(config.num_topics, embedding_size))  # T
        self.intent_word_logits = nn.Parameter(torch.empty(len(config.labels), config.topic_vocab_size))

    def reset_parameters(self) -> None:
        nn.init.normal_(self.word_embeddings)
        nn.init.normal_(self.topic_embeddings, std=0.5 * self.topic_embeddings.shape[1] ** -0.5)
        nn.init.zeros_(self.intent_word_logits)

    def log_topic_words(self) -> torch.Tensor:
        """log psi, (K, V)."""
        return (self.topic_embeddings @ self.word_embeddings.T).log_softmax(-1)

    def log_intent_words(self) -> torch.Tensor:
        """log beta, (I, V)."""
        return self.intent_word_logits.log_softmax(-1)

    def infer(self, word_ids: torch.Tensor, sample: bool) -> TopicInference:
        """theta for `word_ids` (B, N; -1 pads), from a sample of the posterior or from its mean."""
        counts = self.word_embeddings.new_zeros(word_ids.shape[0], len(self.word_embeddings))
        counts = counts.scatter_add(1, word_ids.clamp(min=0), (word_ids >= 0).to(counts.dtype))
        mean, log_variance = self.posterior(counts)
        x = mean + (0.5 * log_variance).exp() * torch.randn_like(mean) if sample else mean
        kl_divergence = 0.5 * (mean.square() + log_variance.exp() - log_variance - 1).sum(-1)
        return TopicInference(x.log_softmax(-1), kl_divergence)

    def log_word_topic_joint(self, word_ids: torch.Tensor, log_theta: torch.Tensor) -> torch.Tensor:
        """log(theta_k psi_k[w]), (B, N, K). Its softmax over K is p(k | w, d)."""
        return nn.functional.embedding(word_ids.clamp(min=0), self.log_topic_words().T) + log_theta[:, None]

    def score_words_by_label(self, word_ids: torch.Tensor, log_joint: torch.Tensor) -> torch.Tensor:
        """log p(w) if its sentence had each label, (B, N, I)."""
        log_intent = nn.functional.embedding(word_ids.clamp(min=0), self.log_intent_words().T)
        topic_term = math.log1p(-self.intent_word_share) + log_joint.logsumexp(-1, keepdim=True)
        return torch.logaddexp(math.log(self.intent_word_share) + log_intent, topic_term)

    def score_words(
        self, word_ids: torch.Tensor, word_labels: torch.Tensor, log_joint: torch.Tensor
    ) -> tuple[torch.Tensor, torch.Tensor]:
        """log p(w), and whether w is an intent word; both (B, N), and zero at padding."""
        log_beta = self.log_intent_words()
        positions = word_labels * log_beta.shape[1] + word_ids.clamp(min=0)
        # Unlike indexing, gather sums its gradient in a fixed order on the CPU, so runs repeat.
        log_intent = log_beta.flatten().gather(0, positions.flatten()).view_as(positions)
        intent_term = math.log(self.intent_word_share) + log_intent
        topic_term = math.log1p(-self.intent_word_share) + log_joint.logsumexp(-1)
        is_word = word_ids >= 0
        return torch.logaddexp(intent_term, topic_term) * is_word, (intent_term > topic_term) & is_word
