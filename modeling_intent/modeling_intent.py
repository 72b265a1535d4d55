"""INTENT (Pham and Le): an encoder, a topic model and topic attention, trained as one.

Shapes: B documents, W windows, T tokens, S sentences, N words, K topics, I labels.
"""

import inspect
from dataclasses import dataclass
from typing import Any

import torch
from torch import nn
from transformers import MODEL_MAPPING, AutoModel, PreTrainedConfig
from transformers.utils import ModelOutput

from modeling_common.batching import IGNORED_LABEL
from modeling_common.portable_model import PortableModel, full_precision

from .configuration_intent import IntentConfig
from .pipeline_intent import IntentPipeline
from .processing_intent import IntentProcessor
from .topic_attention import TopicAttention, attention_map, count_sentence_topics
from .topic_model import TopicModel

# A long document's windows go through the encoder in passes of this many tokens, to bound memory.
_TOKENS_PER_PASS = 16384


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


def without_pooler(encoder_config: PreTrainedConfig) -> dict[str, bool]:
    """The argument, if this encoder takes one, that leaves out the pooler, which nothing reads."""
    encoder_class: Any = MODEL_MAPPING[type(encoder_config)]
    parameters = inspect.signature(encoder_class).parameters
    return {"add_pooling_layer": False} if "add_pooling_layer" in parameters else {}


class IntentModel(PortableModel):
    """Labels each sentence of a document: `model(**model.processor(text)).logits`."""

    config_class = IntentConfig
    processor_class = IntentProcessor
    pipeline_class = IntentPipeline
    base_model_prefix = "intent"
    supports_gradient_checkpointing = True
    _supports_sdpa = True
    _keep_in_fp32_modules_strict = ["topic_model", "topic_attention", "classifier"]

    config: IntentConfig

    def __init__(self, config: IntentConfig, processor: IntentProcessor | None = None) -> None:
        super().__init__(config)
        self.processor = processor
        self.encoder = AutoModel.from_config(config.encoder_config, **without_pooler(config.encoder_config))
        state_size = config.encoder_config.hidden_size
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
        self.post_init()

    def get_input_embeddings(self) -> Any:
        return self.encoder.get_input_embeddings()

    def check_processor(self) -> None:
        known = len(self.processor.vocabulary)
        if self.config.use_topic_model and known != self.config.topic_vocab_size:
            raise ValueError(f"the processor has {known} topic words, and the model {self.config.topic_vocab_size}.")

    @torch.no_grad()
    def top_words(self, count: int = 10) -> dict[str, Any]:
        """The likeliest words: `{"topics": [words, ...], "intents": {label: words}}`."""
        if not self.config.use_topic_model:
            raise ValueError("This model has no topic model, so it has no top words.")
        vocabulary = self.processor.vocabulary
        topics, intents = (
            [[vocabulary[index] for index in row] for row in table.topk(min(count, len(vocabulary))).indices.tolist()]
            for table in (self.topic_model.log_topic_words(), self.topic_model.log_intent_words())
        )
        return {"topics": topics, "intents": dict(zip(self.config.labels, intents, strict=True))}

    def forward(
        self,
        input_ids: torch.Tensor,
        attention_mask: torch.Tensor,
        sentence_ids: torch.Tensor,
        sentence_mask: torch.Tensor,
        word_ids: torch.Tensor,
        word_sentence_ids: torch.Tensor,
        labels: torch.Tensor | None = None,
        theta: torch.Tensor | None = None,
        output_attentions: bool = False,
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
            theta: (B, K), topic shares to use in place of the inferred ones.
            output_attentions: Also return the sentence-by-sentence map, which is quadratic in size.
        """
        num_sentences = sentence_mask.shape[1]
        states = self._read_sentences(input_ids, attention_mask, sentence_ids, num_sentences)
        with full_precision(states.device):
            states = states.to(next(self.classifier.parameters()).dtype)
            if not self.config.use_topic_model:
                logits = self.classifier(states)
                return IntentOutput(loss=None if labels is None else _label_loss(logits, labels).mean(), logits=logits)

            log_theta, kl_divergence = self.topic_model.infer(word_ids, sample=self.training)
            if theta is not None:
                log_theta = theta.log()
            log_joint = self.topic_model.log_word_topic_joint(word_ids, log_theta)
            topic_counts = count_sentence_topics(log_joint.softmax(-1), word_sentence_ids, num_sentences)
            context, scores = self.topic_attention(topic_counts, self.topic_model.topic_embeddings)
            logits = self.classifier(torch.cat([states, self.config.topic_context_scale * context], dim=-1))

            word_labels = (logits.argmax(-1) if labels is None else labels).gather(1, word_sentence_ids.clamp(min=0))
            log_likelihood, is_intent_word = self.topic_model.score_words(
                word_ids.masked_fill(word_labels < 0, -1), word_labels.clamp(min=0), log_joint
            )
            loss = None
            if labels is not None:
                loss = (_label_loss(logits, labels) - log_likelihood.sum(-1) + kl_divergence).mean()
            return IntentOutput(
                loss=loss,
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

    def _read_sentences(
        self, input_ids: torch.Tensor, attention_mask: torch.Tensor, sentence_ids: torch.Tensor, num_sentences: int
    ) -> torch.Tensor:
        """The encoder's state at the separator before each sentence, (B, S, hidden size).

        A sentence in several pieces gets the mean of theirs.
        """
        documents, windows = attention_mask[..., 0].nonzero(as_tuple=True)
        windows_per_pass = max(1, _TOKENS_PER_PASS // input_ids.shape[-1])
        states, slots = [], []
        for rows in zip(documents.split(windows_per_pass), windows.split(windows_per_pass), strict=True):
            hidden = self.encoder(input_ids=input_ids[rows], attention_mask=attention_mask[rows])[0]
            is_read = sentence_ids[rows] >= 0
            states.append(hidden[is_read].float())
            slots.append((rows[0][:, None] * num_sentences + sentence_ids[rows])[is_read])
        state, slot = torch.cat(states), torch.cat(slots)
        sums = state.new_zeros(len(input_ids) * num_sentences, state.shape[-1]).index_add(0, slot, state)
        pieces = slot.bincount(minlength=len(sums)).clamp(min=1)
        return (sums / pieces[:, None]).unflatten(0, (len(input_ids), num_sentences))


def _label_loss(logits: torch.Tensor, labels: torch.Tensor) -> torch.Tensor:
    """-sum_s log p(l_s | h_s), (B,)."""
    losses = nn.functional.cross_entropy(logits.transpose(1, 2), labels, ignore_index=IGNORED_LABEL, reduction="none")
    return losses.sum(-1)
