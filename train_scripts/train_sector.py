"""Train SECTOR, which splits a text into sections and names their topics."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from modeling_sector import SectorModel
from modeling_sector.configuration_sector import BEMD_FORMS, SEGMENTATION_METHODS, SENTENCE_ENCODERS

from .arguments import SCHEDULES, RunArguments, flag
from .build_sector import HEADING_WORDS, MINILM, build_sector_model, choose_heading_words, relabel_sector_model
from .errors import TrainingError
from .pretrained import load_trained
from .recipe import Examples, ParameterGroup, Recipe
from .run import run_command
from .scoring_sector import score_sector
from .splits import MapDocuments, Split

_ARCHITECTURE_FLAGS = ("sentence_encoder", "encoder", "lstm_size", "embedding_size", "dropout", "input_dropout")
_DECODING_FLAGS = ("segmentation_method", "bemd_form")


@dataclass(kw_only=True)
class SectorArguments(RunArguments):
    sentence_encoder: str | None = flag(None, "By default emb.", choices=SENTENCE_ENCODERS)
    encoder: str | None = flag(None, f"The model whose input embeddings emb uses. By default {MINILM}.")
    outputs: str = flag("both", "`both` trains those that the corpus has.", choices=["both", "topics", "headings"])
    heading_vocab_size: int = flag(HEADING_WORDS, "The most words in the heading output.")
    lstm_size: int | None = flag(None, "Cells in each direction. By default 256.")
    embedding_size: int | None = flag(None, "The topic embedding's width. By default 128.")
    dropout: float | None = flag(None, "On the LSTMs' outputs. By default 0.5.")
    input_dropout: float | None = flag(None, "On the sentence vectors. By default 0.2.")
    segmentation_method: str | None = flag(None, "By default bemd.", choices=SEGMENTATION_METHODS)
    bemd_form: str | None = flag(None, "By default lagged.", choices=BEMD_FORMS)

    num_train_epochs: int = flag(10, "Passes over the training documents.")
    per_device_train_batch_size: int = flag(16, "Documents in a batch.")
    learning_rate: float = flag(1e-2, "The peak rate.")
    table_learning_rate: float = flag(3e-4, "The peak rate of bow's or bloom's table, which soon overfits.")
    lr_scheduler_type: str = flag("linear", "How the rate falls; exponential is 0.85 an epoch.", choices=SCHEDULES)
    warmup_ratio: float = flag(0.0, "The share of the steps over which the rate rises.")
    weight_decay: float = flag(0.0, "AdamW's weight decay.")

    def __post_init__(self) -> None:
        super().__post_init__()
        self.refuse_with_trained_model(*_ARCHITECTURE_FLAGS)
        self.check_at_least(1, "heading_vocab_size", "lstm_size", "embedding_size")
        self.check_at_least(0, "table_learning_rate")
        self.check_share("dropout", "input_dropout")
        if self.encoder and self.sentence_encoder not in (None, "emb"):
            raise TrainingError(f"--encoder supplies word vectors, which {self.sentence_encoder} does not use.")
        if self.encoder in SENTENCE_ENCODERS:
            raise TrainingError(f"--encoder takes a Hub model. Did you mean --sentence_encoder {self.encoder}?")


class SectorRecipe(Recipe[SectorArguments]):
    arguments_class = SectorArguments
    corpus_kind = "articles"

    def prepare(self, train: Split, validation: Split) -> tuple[SectorModel, Examples]:
        args = self.args
        labels = [] if args.outputs == "headings" else train.labels
        heading_words = [] if args.outputs == "topics" else choose_heading_words(train.rows, args.heading_vocab_size)
        if not labels and not heading_words:
            wanted = {"both": "topic labels or headings", "topics": "topic labels", "headings": "headings"}
            raise TrainingError(f"{args.dataset} has no {wanted[args.outputs]} to train on.")
        if args.model_name_or_path is None:
            options = args.given(_ARCHITECTURE_FLAGS + _DECODING_FLAGS)
            return build_sector_model(train.rows, labels, heading_words, **options)
        model = load_trained(args.model_name_or_path, SectorModel)
        model.config.update(args.given(_DECODING_FLAGS))
        return relabel_sector_model(model, train.rows, labels, heading_words)

    def epochs(self, lengths: Sequence[int]) -> int:
        return self.args.num_train_epochs

    def length(self, example: dict[str, Any]) -> int:
        return len(example["sentence_mask"])

    def parameter_groups(self, model: SectorModel) -> list[ParameterGroup]:
        rates = {"sentence_encoder": self.args.table_learning_rate}
        return [
            (list(module.parameters()), rates.get(name, self.args.learning_rate))
            for name, module in model.named_children()
        ]

    def score(self, model: SectorModel, split: Split, map_documents: MapDocuments, *, brief: bool) -> dict[str, Any]:
        return score_sector(
            model,
            split,
            headings=not (brief and model.config.labels),
            batch_size=self.args.per_device_eval_batch_size,
            map_documents=map_documents,
        )

    def quality(self, scores: dict[str, float]) -> float:
        # A tiny validation split may have no heading word that training had.
        return scores.get("map", scores.get("heading_map", -scores["pk"]))

    def base_model(self) -> str | None:
        uses_word_vectors = self.args.sentence_encoder in (None, "emb")
        return self.args.model_name_or_path or ((self.args.encoder or MINILM) if uses_word_vectors else None)


def main(argv: Sequence[str] | None = None) -> None:
    run_command(SectorRecipe, argv, __doc__)


if __name__ == "__main__":
    main()
