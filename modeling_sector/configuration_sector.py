"""SECTOR's settings."""

from typing import Any

from modeling_common.portable_config import PortableConfig, check_choice, check_count

SENTENCE_ENCODERS = ("bow", "bloom", "emb")
SEGMENTATION_METHODS = ("nl", "max", "emd", "bemd")
BEMD_FORMS = ("lagged", "symmetric")


class SectorConfig(PortableConfig):
    """The defaults are the paper's.

    Args:
        sentence_encoder: `bow`, `bloom` or `emb`.
        vocab_size: The rows of the sentence encoder's table: words, Bloom bits or word pieces.
        sentence_size: The width of a sentence vector.
        lstm_size: The cells of each direction's LSTM.
        embedding_size: The width of the topic embedding.
        dropout: Dropout on the LSTMs' outputs.
        input_dropout: Dropout on the sentence vectors.
        id2label: The topic classes. `{}` leaves that output out.
        num_heading_words: The size of the heading output. 0 leaves it out.
        segmentation_method: The pipeline's default: `nl`, `max`, `emd` or `bemd`.
        bemd_form: `lagged` as in the authors' code, or `symmetric` as in their paper.
    """

    model_type = "rubricate-sector"
    task = "topic-segmentation"
    class_prefix = "Sector"

    sentence_encoder: str = "emb"
    vocab_size: int = 4096
    sentence_size: int = 256
    lstm_size: int = 256
    embedding_size: int = 128
    dropout: float = 0.5
    input_dropout: float = 0.2
    num_heading_words: int = 0
    segmentation_method: str = "bemd"
    bemd_form: str = "lagged"

    def __post_init__(self, **kwargs: Any) -> None:
        super().__post_init__(**kwargs)
        check_choice("sentence_encoder", self.sentence_encoder, SENTENCE_ENCODERS)
        check_choice("segmentation_method", self.segmentation_method, SEGMENTATION_METHODS)
        check_choice("bemd_form", self.bemd_form, BEMD_FORMS)
        check_count("vocab_size", self.vocab_size)
        check_count("num_heading_words", self.num_heading_words, minimum=0)
        if not self.labels and not self.num_heading_words:
            raise ValueError("SECTOR needs an output: topic classes in id2label, heading words, or both.")
