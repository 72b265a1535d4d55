"""INTENT (Pham and Le): an encoder, a topic model and topic attention, trained as one.

Shapes: B documents, W windows, T tokens, S sentences, N words, K topics, I labels.
"""

from dataclasses import dataclass
from typing import Any

import torch
from torch import nn
from transformers.utils import ModelOutput

from modeling_common.batching import batch_by_length
from modeling_common.encoders import build_encoder
from modeling_common.portable_model import PortableModel, full_precision
from modeling_common.recurrence import read_both_ways

from .auxiliary_heads import AuxiliaryHeads
from .configuration_intent import IntentConfig
from .label_chain import LabelChain
from .pipeline_intent import IntentPipeline
from .processing_intent import IntentProcessor
from .topic_attention import TopicAttention, attention_map, sum_by_sentence
from .topic_model import TopicModel

# A long document's windows go through the encoder in passes of this many tokens, to bound memory.
_TOKENS_PER_PASS = 16384
# A CPU gains nothing from large passes, and small ones pad less.
_TOKENS_PER_CPU_PASS = 1024
# Added to a label's score to rule it out. Unlike -inf, it leaves the gradient finite.
_RULED_OUT = -1e4


@dataclass
class IntentOutput(ModelOutput):
    """All but `loss` and `logits` are `None` without the topic model.

    Args:
        loss: The joint loss, summed within a document and averaged over the batch.
        logits: (B, S, I).
        theta: (B, K), each document's topic shares.
        kl_divergence: (B,), from the prior to the topic posterior.
        word_log_likelihood: (B, N), log p(w) under `labels` if given, else the predicted labels.
        is_intent_word: (B, N), each word's type under the same labels.
        word_topics: (B, N), each word's likeliest topic; -1 at padding.
        topic_context: (B, S, E), C.
        topic_attention_scores: (B, S). Their softmax over u < s is sentence s's attention.
        topic_attentions: (B, S, S), those weights; only with `output_attentions=True`.
    """

    loss: torch.Tensor | None = None
    logits: torch.Tensor | None = None
    theta: torch.Tensor | None = None
    kl_divergence: torch.Tensor | None = None
    word_log_likelihood: torch.Tensor | None = None
    is_intent_word: torch.Tensor | None = None
    word_topics: torch.Tensor | None = None
    topic_context: torch.Tensor | None = None
    topic_attention_scores: torch.Tensor | None = None
    topic_attentions: torch.Tensor | None = None


class SentenceContext(nn.Module):
    """Adds to each sentence's state what an LSTM has read before it and after it."""

    def __init__(self, state_size: int, config: IntentConfig) -> None:
        super().__init__()
        self.dropout = nn.Dropout(config.classifier_dropout)
        self.forward_lstm = nn.LSTM(state_size, config.context_size, batch_first=True)
        self.backward_lstm = nn.LSTM(state_size, config.context_size, batch_first=True)

    def forward(self, states: torch.Tensor, sentence_mask: torch.Tensor) -> torch.Tensor:
        """(B, S, size) -> (B, S, size + 2 context_size)."""
        both_ways = read_both_ways(self.forward_lstm, self.backward_lstm, self.dropout(states), sentence_mask)
        return torch.cat([states, *both_ways], dim=-1)


class IntentModel(PortableModel):
    """Labels each sentence of a document: `model(**model.processor(text)).logits`."""

    config_class = IntentConfig
    processor_class = IntentProcessor
    pipeline_class = IntentPipeline
    base_model_prefix = "intent"
    supports_gradient_checkpointing = True
    _supports_sdpa = True
    _keep_in_fp32_modules_strict = [
        *("context", "topic_model", "topic_attention"),
        *("classifier", "label_chain", "auxiliary_heads"),
    ]

    config: IntentConfig

    def __init__(self, config: IntentConfig, processor: IntentProcessor | None = None) -> None:
        super().__init__(config)
        self.processor = processor
        self.encoder = build_encoder(config.encoder_config)
        state_size = config.encoder_config.hidden_size
        self.context = SentenceContext(state_size, config) if config.context_size else None
        state_size += 2 * config.context_size
        if config.use_topic_model:
            embedding_size = self.get_input_embeddings().embedding_dim
            self.topic_model = TopicModel(config, embedding_size)
            self.topic_attention = TopicAttention(embedding_size)
            state_size += embedding_size
        self.classifier = nn.Sequential(
            nn.Dropout(config.classifier_dropout),
            nn.Linear(state_size, config.classifier_hidden_size),
            nn.ReLU(),
            nn.Linear(config.classifier_hidden_size, len(config.labels)),
        )
        self.label_chain = LabelChain(len(config.labels)) if config.use_crf else None
        head_sizes = config.auxiliary_head_sizes
        self.auxiliary_heads = AuxiliaryHeads(config.classifier_hidden_size, head_sizes) if head_sizes else None
        self.post_init()

    def get_input_embeddings(self) -> Any:
        return self.encoder.get_input_embeddings()

    def check_processor(self) -> None:
        if self.processor.sentence_pooling != self.config.sentence_pooling:
            raise ValueError("the processor and the model differ in their sentence_pooling.")
        known = len(self.processor.vocabulary)
        if self.config.use_topic_model and known != self.config.topic_vocab_size:
            raise ValueError(f"the processor has {known} topic words, and the model {self.config.topic_vocab_size}.")

    @torch.no_grad()
    def top_words(self, count: int = 10, *, probabilities: bool = False) -> dict[str, Any]:
        """The likeliest words: `{"topics": [words, ...], "intents": {label: words}}`.

        With `probabilities`, each list of words is a mapping from the word to its probability.
        """
        if not self.config.use_topic_model:
            raise ValueError("This model has no topic model, so it has no top words.")
        vocabulary = self.processor.vocabulary

        def likeliest(log_probabilities: torch.Tensor) -> Any:
            values, indices = log_probabilities.topk(min(count, len(vocabulary)))
            words = [vocabulary[index] for index in indices.tolist()]
            return dict(zip(words, values.exp().tolist(), strict=True)) if probabilities else words

        intents = zip(self.config.labels, map(likeliest, self.topic_model.log_intent_words()), strict=True)
        return {"topics": [likeliest(row) for row in self.topic_model.log_topic_words()], "intents": dict(intents)}

    def forward(
        self,
        input_ids: torch.Tensor,
        attention_mask: torch.Tensor,
        sentence_ids: torch.Tensor,
        sentence_mask: torch.Tensor,
        word_ids: torch.Tensor,
        word_sentence_ids: torch.Tensor,
        labels: torch.Tensor | None = None,
        accepted_ids: torch.Tensor | None = None,
        auxiliary_ids: torch.Tensor | None = None,
        theta: torch.Tensor | None = None,
        output_attentions: bool = False,
        output_words: bool = True,
    ) -> IntentOutput:
        """The first six arguments come from `IntentProcessor`.

        Args:
            input_ids: (B, W, T), the encoder's windows.
            attention_mask: (B, W, T).
            sentence_ids: (B, W, T), the sentence whose state is read at a token, or -1.
            sentence_mask: (B, S).
            word_ids: (B, N), the topic model's words; -1 pads.
            word_sentence_ids: (B, N), the sentence of each word; -1 pads.
            labels: (B, S). A sentence labelled -100 adds nothing to the loss, nor do its words.
            accepted_ids: (B, S, any), in place of each label, all that would be right; -1 pads.
                The loss then takes the sum of their probabilities.
            auxiliary_ids: (B, S, heads), beside `labels`, the label for each auxiliary head, or -100.
            theta: (B, K), topic shares to use in place of the inferred ones.
            output_attentions: Also return the sentence-by-sentence map, which is quadratic in size.
            output_words: If false, and without `labels`, return the logits alone.
        """
        num_sentences = sentence_mask.shape[1]
        states = self._read_sentences(input_ids, attention_mask, sentence_ids, num_sentences)
        with full_precision(states.device):
            states = states.to(next(self.classifier.parameters()).dtype)
            if self.context is not None:
                states = self.context(states, sentence_mask)
            is_accepted = None if labels is None else _accepted(labels, accepted_ids, len(self.config.labels))
            if not self.config.use_topic_model:
                logits, label_loss = self._label(states, sentence_mask, is_accepted, auxiliary_ids)
                return IntentOutput(loss=None if label_loss is None else label_loss.mean(), logits=logits)

            log_theta, kl_divergence = self.topic_model.infer(word_ids, sample=self.training)
            if theta is not None:
                log_theta = theta.log()
            log_joint = self.topic_model.log_word_topic_joint(word_ids, log_theta)
            topic_counts = sum_by_sentence(log_joint.softmax(-1), word_sentence_ids, num_sentences)
            context, scores = self.topic_attention(topic_counts, self.topic_model.topic_embeddings)
            states = torch.cat([states, self.config.topic_context_scale * context], dim=-1)
            evidence = None
            # The intent words were fitted to the training labels, so in training they would give those away.
            if self.config.word_evidence_weight and not self.training:
                by_label = self.topic_model.score_words_by_label(word_ids, log_joint)
                evidence = sum_by_sentence(by_label, word_sentence_ids, num_sentences)
            logits, label_loss = self._label(states, sentence_mask, is_accepted, auxiliary_ids, evidence)
            if labels is None and not output_words:
                return IntentOutput(logits=logits)

            sentence_labels = logits.argmax(-1)
            if labels is not None and is_accepted is not None:
                sentence_labels = torch.where(labels < 0, labels, (logits + _RULED_OUT * ~is_accepted).argmax(-1))
            word_labels = sentence_labels.gather(1, word_sentence_ids.clamp(min=0))
            log_likelihood, is_intent_word = self.topic_model.score_words(
                word_ids.masked_fill(word_labels < 0, -1), word_labels.clamp(min=0), log_joint
            )
            # With no word to explain, the KL term alone would teach theta to ignore the document.
            topic_loss = (kl_divergence - log_likelihood.sum(-1)) * (sentence_labels >= 0).any(1)
            return IntentOutput(
                loss=None if label_loss is None else (label_loss + topic_loss).mean(),
                logits=logits,
                theta=log_theta.exp(),
                kl_divergence=kl_divergence,
                word_log_likelihood=log_likelihood,
                is_intent_word=is_intent_word,
                word_topics=log_joint.argmax(-1).masked_fill(word_ids < 0, -1),
                topic_context=context,
                topic_attention_scores=scores,
                topic_attentions=attention_map(scores, sentence_mask.bool()) if output_attentions else None,
            )

    def _label(
        self,
        states: torch.Tensor,
        sentence_mask: torch.Tensor,
        is_accepted: torch.Tensor | None,
        auxiliary_ids: torch.Tensor | None,
        word_evidence: torch.Tensor | None = None,
    ) -> tuple[torch.Tensor, torch.Tensor | None]:
        """The logits (B, S, I), and each document's -log p(accepted labels), (B,)."""
        chain, hidden = self.label_chain, self.classifier[:-1](states)
        scores = self.classifier[-1](hidden)
        if word_evidence is not None:
            scores = scores + self.config.word_evidence_weight * word_evidence

        def log_partition(values: torch.Tensor) -> torch.Tensor:
            if chain is None:
                return (values.logsumexp(-1) * sentence_mask).sum(1)
            return chain.log_partition(values, sentence_mask)

        loss = None
        if is_accepted is not None:
            loss = log_partition(scores) - log_partition(scores + _RULED_OUT * ~is_accepted)
            if auxiliary_ids is not None:
                if self.auxiliary_heads is None:
                    raise ValueError("Got auxiliary_ids, but this model's config has no auxiliary_head_sizes.")
                loss = loss + self.auxiliary_heads(hidden, auxiliary_ids)
        logits = scores if chain is None else chain(scores, sentence_mask)
        return (logits if self.training else logits / self.config.temperature), loss

    def _read_sentences(
        self, input_ids: torch.Tensor, attention_mask: torch.Tensor, sentence_ids: torch.Tensor, num_sentences: int
    ) -> torch.Tensor:
        """The mean of the encoder's states where each sentence is read, (B, S, hidden size)."""
        documents, windows = attention_mask[..., 0].nonzero(as_tuple=True)
        lengths = attention_mask[documents, windows].sum(-1).tolist()
        budget = _TOKENS_PER_CPU_PASS if input_ids.device.type == "cpu" else _TOKENS_PER_PASS
        states, slots = [], []
        # A document's last window is often short, so windows are batched by their own length.
        for batch in batch_by_length(lengths, budget):
            rows = documents[batch], windows[batch], slice(lengths[batch[-1]])
            hidden = self.encoder(input_ids=input_ids[rows], attention_mask=attention_mask[rows])[0]
            is_read = sentence_ids[rows] >= 0
            states.append(hidden[is_read].float())
            slots.append((rows[0][:, None] * num_sentences + sentence_ids[rows])[is_read])
        state, slot = torch.cat(states), torch.cat(slots)
        sums = state.new_zeros(len(input_ids) * num_sentences, state.shape[-1]).index_add(0, slot, state)
        pieces = slot.bincount(minlength=len(sums)).clamp(min=1)
        return (sums / pieces[:, None]).unflatten(0, (len(input_ids), num_sentences))


def _accepted(labels: torch.Tensor, accepted_ids: torch.Tensor | None, num_labels: int) -> torch.Tensor:
    """(B, S, I): which labels would be right. For an ignored sentence, all would."""
    choices = labels[..., None] if accepted_ids is None else accepted_ids
    is_chosen = (choices[..., None] == torch.arange(num_labels, device=labels.device)).any(2)
    return is_chosen | (labels < 0)[..., None]
