"""INTENT's settings."""

from typing import Any

from transformers import AutoConfig

from modeling_common.portable_config import PortableConfig, check_count


class IntentConfig(PortableConfig):
    """The defaults are the paper's.

    Args:
        encoder_config: Any BERT-like encoder's config.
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

    encoder_config: Any = None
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
        if self.encoder_config is None:
            self.encoder_config = AutoConfig.for_model("bert")
        elif isinstance(self.encoder_config, dict):
            self.encoder_config = AutoConfig.for_model(**self.encoder_config)
        # It would be saved, and may be a local path.
        self.encoder_config.name_or_path = ""
        super().__post_init__(**kwargs)
        if self.use_topic_model:
            check_count("num_topics", self.num_topics)
            check_count("topic_vocab_size", self.topic_vocab_size)
        if not 0 < self.intent_word_share < 1:
            raise ValueError(f"intent_word_share must lie between 0 and 1; got {self.intent_word_share}.")
