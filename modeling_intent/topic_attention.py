"""Topic attention: what the sentences before each one were about.

Shapes: B documents, S sentences, N words, K topics, E embedding width.
"""

import torch
from torch import nn

# Stands in for a count of zero, whose logarithm has no gradient.
_LEAST_COUNT = 1e-12


def sum_by_sentence(word_values: torch.Tensor, word_sentence_ids: torch.Tensor, num_sentences: int) -> torch.Tensor:
    """Sum (B, N, any) over each sentence's words into (B, S, any). Of p(k | w, d), and times T, that is T+."""
    word_values = word_values * (word_sentence_ids >= 0)[..., None]
    index = word_sentence_ids.clamp(min=0)[..., None].expand_as(word_values)
    sums = word_values.new_zeros(word_values.shape[0], num_sentences, word_values.shape[-1])
    return sums.scatter_add(1, index, word_values)


class TopicAttention(nn.Module):
    def __init__(self, embedding_size: int) -> None:
        super().__init__()
        self.query = nn.Parameter(torch.empty(embedding_size))  # U
        self.first_context = nn.Parameter(torch.empty(embedding_size))  # C of the first sentence

    def reset_parameters(self) -> None:
        nn.init.normal_(self.query, std=0.02)
        nn.init.normal_(self.first_context, std=0.02)

    def forward(self, topic_counts: torch.Tensor, topic_embeddings: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        """(B, S, K) and T (K, E) -> the contexts C (B, S, E) and the scores T+_u . U (B, S).

        A score does not depend on which sentence attends, so C is a running softmax, linear in S.
        """
        scores = topic_counts @ (topic_embeddings @ self.query)
        weighted = (scores[..., None] + topic_counts.clamp(min=_LEAST_COUNT).log()).logcumsumexp(1)
        running_mean = (weighted - scores.logcumsumexp(1)[..., None]).exp()
        first = self.first_context.expand(scores.shape[0], 1, -1)
        return torch.cat([first, running_mean[:, :-1] @ topic_embeddings], dim=1), scores


def attention_map(scores: torch.Tensor, sentence_mask: torch.Tensor) -> torch.Tensor:
    """alpha (B, S, S): row s holds the weights of the sentences before s, and the first row is zero."""
    positions = torch.arange(scores.shape[1], device=scores.device)
    visible = (positions[None] < positions[:, None]) & sentence_mask[..., None]
    hidden_score = torch.finfo(scores.dtype).min
    return scores[:, None].masked_fill(~visible, hidden_score).softmax(-1) * visible
