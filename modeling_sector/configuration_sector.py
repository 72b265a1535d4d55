"""SECTOR's settings."""

from collections.abc import Sequence
from typing import Any

from transformers import AutoConfig

from modeling_common.encoders import as_encoder_config
from modeling_common.portable_config import PortableConfig
from rubricate_core.checks import check_choice, check_count, check_probability
from rubricate_core.sections.section_features import PIECE_ENCODERS
from rubricate_core.sections.section_options import BEMD_FORMS, check_method

PAPER_ENCODERS = ("bow", "bloom", "emb")
SENTENCE_ENCODERS = (*PAPER_ENCODERS, "transformer")
POOLINGS = ("mean", "cls")


class SectorConfig(PortableConfig):
    """The defaults are the paper's.

    Args:
        sentence_encoder: `bow`, `bloom`, `emb` or `transformer`.
        encoder_config: The config of `transformer`'s encoder.
        pooling: `transformer` takes the `mean` of a sentence's token states, or the first one's, `cls`.
        max_sentence_tokens: That encoder's window.
        opening_ids, closing_ids: Its special tokens, before and after a sentence.
        word_weight_smoothing: The a of `emb`'s word weights a / (a + p(w)). Higher lets common words count more.
        vocab_size: The rows of the sentence encoder's table: words, Bloom bits or word pieces.
        sentence_size: The width of a sentence vector.
        lstm_size: The cells of each direction's LSTM.
        embedding_size: The width of the topic embedding.
        topic_shortcut: The topic embedding also gets the sentence's own vector, and not only the LSTMs' states.
        dropout: Dropout on the LSTMs' outputs.
        input_dropout: Dropout on the sentence vectors.
        id2label: The topic classes. `{}` leaves that output out.
        num_heading_words: The size of the heading output. 0 leaves it out.
        segmentation_method: The pipeline's default: `nl`, `max`, `emd`, `bemd`, `labels`, `learned`, `joint`,
            `pooled` or `expected`.
        bemd_form: `lagged` as in the authors' code, or `symmetric` as in their paper.
        boundary_output: Add an output that says whether each sentence opens a section.
        boundary_threshold: The probability from which `learned`, `joint` and `pooled` place a boundary.
        unbroken_threshold: The same for a text of one paragraph. There a boundary's probability spreads over
            several sentences, so a lower one suits. `None` is `boundary_threshold`.
        boundary_cues: Also give the LSTMs each sentence's length, first words and likeness to its neighbours.
        cohesion_size: The cells of two further LSTMs, which read for the boundary output how the words of each
            sentence recur around it. That output then also says where a subsection or a paragraph might open.
            It needs `emb`. 0 leaves them out.
        cue_words_size: Those LSTMs also get so many detectors of telling words, such as "next", anywhere in a sentence.
        contrast_weight: At prediction time, in a short text, how much it adds to a boundary's logit that the sentences
            on either side are alike, and those across it are not. It needs `cohesion_size`.
        wordless_weight: At prediction time, the weight of a second reading by those LSTMs, which sees how words recur
            but not which they are. It tempers what the model has learnt of its training genres' wording.
        max_sentences: The pipeline reads a longer document in windows of a quarter of this.
        hidden_breaks_share: The share of training documents whose paragraph breaks are hidden.
        heading_topics: Written headings, and words of them, that settle the topic of the text below: to its id.
        topic_biases: At prediction time, what the pipeline adds to these labels' logits.
        whole_parts: Each written top-level heading has one topic, also if it names none. The first label opens a text.
        probe_words: In place of the LSTMs, a linear probe and a chain, as `rubricate.fit` makes them, with so many
            rows for word pieces and their pairs. It needs `emb` or `transformer`.
        labels_are_headings: The topic classes are common headings, which neighbouring sections may share.
    """

    model_type = "rubricate-sector"
    task = "topic-segmentation"
    class_prefix = "Sector"
    sub_configs = {"encoder_config": AutoConfig}

    sentence_encoder: str = "emb"
    encoder_config: Any = None
    pooling: str = "mean"
    max_sentence_tokens: int = 512
    opening_ids: Sequence[int] = ()
    closing_ids: Sequence[int] = ()
    word_weight_smoothing: float = 1e-4
    vocab_size: int = 4096
    sentence_size: int = 256
    lstm_size: int = 256
    embedding_size: int = 128
    topic_shortcut: bool = False
    dropout: float = 0.5
    input_dropout: float = 0.2
    num_heading_words: int = 0
    segmentation_method: str = "bemd"
    bemd_form: str = "lagged"
    boundary_output: bool = False
    boundary_threshold: float = 0.35
    unbroken_threshold: float | None = None
    boundary_cues: bool = False
    cohesion_size: int = 0
    cue_words_size: int = 0
    contrast_weight: float = 0.0
    wordless_weight: float = 0.0
    max_sentences: int | None = None
    hidden_breaks_share: float = 0.0
    heading_topics: dict[str, int] | None = None
    topic_biases: dict[str, float] | None = None
    whole_parts: bool = False
    probe_words: int = 0
    labels_are_headings: bool = False

    def __post_init__(self, **kwargs: Any) -> None:
        if self.encoder_config is not None:
            self.encoder_config = as_encoder_config(self.encoder_config)
        elif self.sentence_encoder == "transformer":
            raise ValueError("The transformer sentence encoder needs an encoder_config.")
        super().__post_init__(**kwargs)
        check_choice("pooling", self.pooling, POOLINGS)
        check_probability("boundary_threshold", self.boundary_threshold)
        if self.unbroken_threshold is not None:
            check_probability("unbroken_threshold", self.unbroken_threshold)
        check_probability("word_weight_smoothing", self.word_weight_smoothing)
        check_choice("sentence_encoder", self.sentence_encoder, SENTENCE_ENCODERS)
        check_method(self, self.segmentation_method)
        check_choice("bemd_form", self.bemd_form, BEMD_FORMS)
        check_count("vocab_size", self.vocab_size)
        check_count("num_heading_words", self.num_heading_words, minimum=0)
        check_count("cohesion_size", self.cohesion_size, minimum=0)
        check_count("max_sentences", self.max_sentences, optional=True)
        if self.cohesion_size and (self.sentence_encoder != "emb" or not self.boundary_output):
            raise ValueError("cohesion_size needs the emb sentence encoder and a boundary output.")
        if self.probe_words and (
            self.sentence_encoder not in PIECE_ENCODERS or self.boundary_output or not self.labels
        ):
            raise ValueError("probe_words needs the emb or transformer encoder, topic classes and no boundary output.")
        if not self.labels and not self.num_heading_words:
            raise ValueError("SECTOR needs an output: topic classes in id2label, heading words, or both.")

    @property
    def keys_to_ignore_at_inference(self) -> list[str]:
        """`transformers.Trainer` then gives `compute_metrics` the logits alone."""
        others = ["forward_embeddings", "backward_embeddings", "boundary_logits", "cut_logits", "hidden_states"]
        return [*others, "heading_logits"] if self.labels else others

    def forget_calibration(self) -> None:
        self.heading_topics, self.topic_biases, self.whole_parts = None, None, False
