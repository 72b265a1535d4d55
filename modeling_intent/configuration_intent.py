"""INTENT's settings."""

from typing import Any

from transformers import AutoConfig

from modeling_common.encoders import as_encoder_config
from modeling_common.portable_config import PortableConfig
from rubricate_core.checks import check_choice, check_count

SENTENCE_POOLINGS = ("separator", "mean", "mean_max")


class IntentConfig(PortableConfig):
    """The defaults are the paper's.

    Args:
        encoder_config: Any BERT-like encoder's config.
        convolution_widths: In place of that encoder, a convolution over word pieces for each of these widths.
            With `[]`, the pieces' own vectors.
        convolution_size: Their channels.
        vocab_size, piece_size: The rows and the width of their table of word pieces.
        piece_scale: A factor on that table, which is then kept as it is in training. 0 leaves both out.
        scripts: The Unicode scripts that it has learnt, such as `Latin`. It refuses others, unless this is `None`.
        separator_id: The piece that closes a sentence.
        sentence_pooling: A sentence's state is the encoder's at the `separator` before it, its tokens' `mean`,
            or with `mean_max` their mean and their maximum.
        context_size: The cells of each direction of an LSTM across the sentences. 0 leaves it out.
        use_crf: Score whole label sequences with a CRF. `logits` are then its log marginals.
        probe_words: In place of the label MLP, a linear probe and a chain, as `rubricate.fit` makes them, with so many
            rows for word pieces and their pairs. It goes with no topic model, LSTM or CRF.
        auxiliary_head_sizes: How many labels each other corpus in training has. Each gets its own last
            layer, which predictions do not use.
        word_evidence_weight: At prediction time, how much the likelihood of a sentence's words under
            each label adds to that label's score. It needs the topic model.
        temperature: At prediction time, the logits are divided by this. It calibrates `score`.
        use_topic_model: If false, a label depends on the encoder alone.
        num_topics: K.
        topic_vocab_size: V, the number of words that the topic model knows.
        topic_hidden_size: The width of the topic posterior's two layers.
        topic_dropout: The share of a document's words hidden from the posterior in training.
        intent_word_share: gamma, the prior probability that a word is an intent word.
        topic_context_scale: A constant factor on C at the label MLP's input. At 1, C drowns the
            encoder's state early in training.
        classifier_hidden_size: The width of the label MLP.
        classifier_dropout: Dropout on the label MLP's input.
    """

    model_type = "rubricate-intent"
    task = "sequential-sentence-classification"
    class_prefix = "Intent"
    sub_configs = {"encoder_config": AutoConfig}
    # `transformers.Trainer` then gives `compute_metrics` the logits alone.
    keys_to_ignore_at_inference = [
        *("theta", "kl_divergence", "word_log_likelihood", "is_intent_word", "word_topics", "topic_context"),
        *("topic_attention_scores", "topic_attentions", "hidden_states"),
    ]

    encoder_config: Any = None
    convolution_widths: list[int] | None = None
    convolution_size: int = 160
    vocab_size: int = 0
    piece_size: int = 64
    piece_scale: float = 0.0
    scripts: list[str] | None = None
    separator_id: int = 0
    sentence_pooling: str = "separator"
    context_size: int = 0
    use_crf: bool = False
    probe_words: int = 0
    auxiliary_head_sizes: list[int] | None = None
    word_evidence_weight: float = 0.0
    temperature: float = 1.0
    use_topic_model: bool = True
    num_topics: int = 10
    topic_vocab_size: int = 5000
    topic_hidden_size: int = 250
    topic_dropout: float = 0.2
    intent_word_share: float = 0.5
    topic_context_scale: float = 0.1
    classifier_hidden_size: int = 250
    classifier_dropout: float = 0.1

    def __post_init__(self, **kwargs: Any) -> None:
        if self.convolution_widths is None:
            self.encoder_config = as_encoder_config(self.encoder_config or {"model_type": "bert"})
        super().__post_init__(**kwargs)
        for width in self.convolution_widths or ():
            check_count("each of convolution_widths", width)
        check_choice("sentence_pooling", self.sentence_pooling, SENTENCE_POOLINGS)
        check_count("context_size", self.context_size, minimum=0)
        for size in self.auxiliary_head_sizes or ():
            check_count("each of auxiliary_head_sizes", size)
        if self.probe_words and (
            self.use_topic_model or self.context_size or self.use_crf or self.auxiliary_head_sizes
        ):
            raise ValueError("A model with a probe has no topic model, context_size, CRF or auxiliary corpora.")
        if not self.temperature > 0:
            raise ValueError(f"temperature must be above 0; got {self.temperature}.")
        if self.use_topic_model:
            check_count("num_topics", self.num_topics)
            check_count("topic_vocab_size", self.topic_vocab_size)
        if not 0 < self.intent_word_share < 1:
            raise ValueError(f"intent_word_share must lie between 0 and 1; got {self.intent_word_share}.")

    @property
    def sentence_size(self) -> int:
        width = self.convolution_size if self.encoder_config is None else self.encoder_config.hidden_size
        return 2 * width if self.sentence_pooling == "mean_max" else width

    def forget_calibration(self) -> None:
        self.temperature = 1.0
