"""INTENT (Pham and Le): an encoder, a topic model and topic attention, trained as one.

Shapes: B documents, W windows, T tokens, S sentences, N words, K topics, I labels.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple

import torch
from torch import nn
from transformers.utils import ModelOutput

from modeling_common.encoders import build_encoder
from modeling_common.portable_model import PortableModel, full_precision
from modeling_common.sentence_probe import ProbeInputs, SentenceProbe
from rubricate_core.roles.explanations import top_words

from .auxiliary_heads import AuxiliaryHeads
from .configuration_intent import IntentConfig
from .convolution_encoder import ConvolutionEncoder
from .label_chain import LabelChain
from .pipeline_intent import IntentPipeline
from .processing_intent import IntentProcessor
from .sentence_states import SentenceContext, read_sentences
from .topic_attention import TopicAttention, attention_map, sum_by_sentence
from .topic_model import TopicModel

# Added to a label's score to rule it out. Unlike -inf, it leaves the gradient finite.
_RULED_OUT = -1e4


@dataclass
class IntentOutput(ModelOutput):
    """All but `loss`, `logits` and `hidden_states` are `None` without the topic model.

    Args:
        loss: The joint loss, summed within a document and averaged over the batch, unless the config has `mean_loss`.
        logits: (B, S, I).
        theta: (B, K), each document's topic shares.
        kl_divergence: (B,), from the prior to the topic posterior.
        word_log_likelihood: (B, N), log p(w) under `labels` if given, else the predicted labels.
        is_intent_word: (B, N), each word's type under the same labels.
        word_topics: (B, N), each word's likeliest topic; -1 at padding.
        topic_context: (B, S, E), C.
        topic_attention_scores: (B, S). Their softmax over u < s is sentence s's attention.
        topic_attentions: (B, S, S), those weights; only with `output_attentions=True`.
        hidden_states: Each (B, S, any): the sentences as the encoder gives them, and as the label MLP gets them.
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
    hidden_states: tuple[torch.Tensor, ...] | None = None


class _Targets(NamedTuple):
    is_accepted: torch.Tensor
    auxiliary_ids: torch.Tensor | None
    teacher_probabilities: torch.Tensor | None


class IntentModel(PortableModel):
    """Labels each sentence of a document: `model(**model.processor(text)).logits`."""

    config_class = IntentConfig
    processor_class = IntentProcessor
    pipeline_class = IntentPipeline
    base_model_prefix = "intent"
    supports_gradient_checkpointing = True
    full_precision_modules = (
        "context",
        "topic_model",
        "topic_attention",
        "classifier",
        "probe",
        "label_chain",
        "auxiliary_heads",
    )

    config: IntentConfig

    def __init__(self, config: IntentConfig, processor: IntentProcessor | None = None) -> None:
        super().__init__(config)
        self.processor = processor
        self.encoder: Any = (
            ConvolutionEncoder(config) if config.encoder_config is None else build_encoder(config.encoder_config)
        )
        state_size = config.sentence_size
        self.context = SentenceContext(state_size, config) if config.context_size else None
        state_size += 2 * config.context_size
        if config.use_topic_model:
            embedding_size = self.get_input_embeddings().embedding_dim
            self.topic_model = TopicModel(config, embedding_size)
            self.topic_attention = TopicAttention(embedding_size)
            state_size += embedding_size
        self.probe = None
        if config.probe_words:
            pieces = self.get_input_embeddings().num_embeddings
            self.probe = SentenceProbe(state_size, pieces, config.probe_words, len(config.labels))
        else:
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
        topics, intents = (
            own.float().cpu().numpy()
            for own in (self.topic_model.log_topic_words(), self.topic_model.log_intent_words())
        )
        words = top_words(topics, intents, self.processor.vocabulary, self.config.labels, count)
        if probabilities:
            return words
        return {
            "topics": list(map(list, words["topics"])),
            "intents": {label: list(own) for label, own in words["intents"].items()},
        }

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
        output_attentions: bool | None = False,
        output_words: bool = True,
        teacher_probabilities: torch.Tensor | None = None,
        output_hidden_states: bool | None = None,
        return_dict: bool | None = None,
        sentence_states: torch.Tensor | None = None,
    ) -> Any:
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
            teacher_probabilities: (B, S, I). Where they are not all zero, they are the target in place of `labels`.
            sentence_states: (B, S, any), what the encoder makes of the sentences, if that is known already.
        """
        num_sentences, config = sentence_mask.shape[1], self.config
        targets = None
        if labels is not None:
            self.check_labels(labels)
            targets = _Targets(
                _accepted(labels, accepted_ids, len(config.labels)), auxiliary_ids, teacher_probabilities
            )
        sentences = sentence_states
        if sentences is None:
            sentences = read_sentences(self.encoder, config, input_ids, attention_mask, sentence_ids, num_sentences)
        with full_precision(sentences.device):
            weight: Any = self.classifier[-1].weight if self.probe is None else self.probe.transitions
            states = sentences = sentences.to(weight.dtype)
            if self.context is not None:
                states = self.context(states, sentence_mask)
            outputs: dict[str, Any] = {}
            evidence = None
            if config.use_topic_model:
                log_theta, kl_divergence = self.topic_model.infer(word_ids, sample=self.training)
                if theta is not None:
                    log_theta = theta.log()
                log_joint = self.topic_model.log_word_topic_joint(word_ids, log_theta)
                topic_counts = sum_by_sentence(log_joint.softmax(-1), word_sentence_ids, num_sentences)
                context, scores = self.topic_attention(topic_counts, self.topic_model.topic_embeddings)
                states = torch.cat([states, config.topic_context_scale * context], dim=-1)
                # The intent words were fitted to the training labels, so in training they would give those away.
                if config.word_evidence_weight and not self.training:
                    by_label = self.topic_model.score_words_by_label(word_ids, log_joint)
                    evidence = sum_by_sentence(by_label, word_sentence_ids, num_sentences)
            if self.probe is None:
                hidden = self.classifier[:-1](states)
                label_scores = self.classifier[-1](hidden)
            else:
                inputs, hidden = self.probe_inputs(input_ids, sentence_ids, sentence_mask, states), states
                label_scores = torch.add(*self.probe(inputs, sentence_mask))
            logits, losses = self._label(hidden, label_scores, sentence_mask, targets, evidence)
            predictions = sentence_mask.sum()

            if config.use_topic_model and (labels is not None or output_words):
                sentence_labels = logits.argmax(-1)
                if labels is not None and targets is not None:
                    best_accepted = (logits + _RULED_OUT * ~targets.is_accepted).argmax(-1)
                    sentence_labels = torch.where(labels < 0, labels, best_accepted)
                word_labels = sentence_labels.gather(1, word_sentence_ids.clamp(min=0))
                log_likelihood, is_intent_word = self.topic_model.score_words(
                    word_ids.masked_fill(word_labels < 0, -1), word_labels.clamp(min=0), log_joint
                )
                if losses is not None:
                    # With no word to explain, the KL term alone would teach theta to ignore the document.
                    losses = losses + (kl_divergence - log_likelihood.sum(-1)) * (sentence_labels >= 0).any(1)
                    predictions = predictions + (word_ids >= 0).sum()
                outputs = {
                    "theta": log_theta.exp(),
                    "kl_divergence": kl_divergence,
                    "word_log_likelihood": log_likelihood,
                    "is_intent_word": is_intent_word,
                    "word_topics": log_joint.argmax(-1).masked_fill(word_ids < 0, -1),
                    "topic_context": context,
                    "topic_attention_scores": scores,
                    "topic_attentions": attention_map(scores, sentence_mask.bool()) if output_attentions else None,
                }
        if losses is not None:
            outputs["loss"] = losses.sum() / (predictions if config.mean_loss else len(losses))
        if self.wants_hidden_states(output_hidden_states):
            outputs["hidden_states"] = (sentences, states)
        return self.finish_output(IntentOutput(logits=logits, **outputs), return_dict)

    def probe_inputs(
        self, input_ids: torch.Tensor, sentence_ids: torch.Tensor, sentence_mask: torch.Tensor, states: torch.Tensor
    ) -> ProbeInputs:
        assert self.probe is not None
        is_read, rows = sentence_ids >= 0, torch.arange(input_ids.shape[0], device=input_ids.device)[:, None, None]
        slots = (rows * sentence_mask.shape[1] + sentence_ids)[is_read]
        return self.probe.inputs(states, input_ids[is_read], slots, sentence_mask, torch.zeros_like(sentence_mask))

    def _label(
        self,
        hidden: torch.Tensor,
        scores: torch.Tensor,
        sentence_mask: torch.Tensor,
        targets: _Targets | None,
        word_evidence: torch.Tensor | None,
    ) -> tuple[torch.Tensor, torch.Tensor | None]:
        """The logits (B, S, I), and each document's -log p(accepted labels), (B,)."""
        chain = self.label_chain
        if word_evidence is not None:
            scores = scores + self.config.word_evidence_weight * word_evidence
        logits = scores if chain is None else chain(scores, sentence_mask)

        def log_partition(values: torch.Tensor) -> torch.Tensor:
            if chain is None:
                return (values.logsumexp(-1) * sentence_mask).sum(1)
            return chain.log_partition(values, sentence_mask)

        loss = None
        if targets is not None:
            is_accepted, auxiliary_ids, taught = targets
            if taught is not None:
                is_accepted = is_accepted | taught.any(-1, keepdim=True)
            loss = log_partition(scores) - log_partition(scores + _RULED_OUT * ~is_accepted)
            if taught is not None:
                loss = loss - (taught * logits.log_softmax(-1)).sum((1, 2))
            if auxiliary_ids is not None:
                if self.auxiliary_heads is None:
                    raise ValueError("Got auxiliary_ids, but this model's config has no auxiliary_head_sizes.")
                loss = loss + self.auxiliary_heads(hidden, auxiliary_ids)
        return (logits if self.training else logits / self.config.temperature), loss


def _accepted(labels: torch.Tensor, accepted_ids: torch.Tensor | None, num_labels: int) -> torch.Tensor:
    """(B, S, I): which labels would be right. For an ignored sentence, all would."""
    choices = labels[..., None] if accepted_ids is None else accepted_ids
    is_chosen = (choices[..., None] == torch.arange(num_labels, device=labels.device)).any(2)
    return is_chosen | (labels < 0)[..., None]
