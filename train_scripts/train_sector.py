"""Train SECTOR, which splits a text into sections and names their topics."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from modeling_sector import SectorModel
from modeling_sector.configuration_sector import (
    BEMD_FORMS,
    LEARNED_METHODS,
    POOLINGS,
    SEGMENTATION_METHODS,
    SENTENCE_ENCODERS,
)
from modeling_sector.transformer_sentences import TransformerSentences

from .arguments import SCHEDULES, RunArguments, flag
from .articles import segments_alone
from .build_sector import HEADING_WORDS, MINILM, build_sector_model, choose_heading_words, relabel_sector_model
from .calibration import fit_boundary_threshold
from .errors import TrainingError
from .heading_classes import choose_heading_classes
from .pretrained import freeze_pooler, load_trained
from .recipe import Examples, ParameterGroup, Recipe
from .run import run_command
from .scoring_sector import score_sector
from .splits import MapDocuments, Split
from .vector_cache import VectorCache

_ARCHITECTURE_FLAGS = (
    *("sentence_encoder", "encoder", "pooling", "lstm_size", "embedding_size", "dropout", "input_dropout"),
    *("word_weight_smoothing", "boundary_output", "boundary_cues"),
)
_ADJUSTABLE_FLAGS = (
    "segmentation_method",
    "bemd_form",
    "boundary_threshold",
    "unbroken_threshold",
    "hidden_breaks_share",
)
# For a new model only.
_ARCHITECTURES: dict[str, dict[str, Any]] = {
    "paper": {"sentence_encoder": "emb"},
    "best": {
        "sentence_encoder": "transformer",
        "word_weight_smoothing": 0.01,
        "lstm_size": 128,
        "input_dropout": 0.4,
        "boundary_output": True,
        "boundary_cues": True,
        "hidden_breaks_share": 0.4,
    },
}
_TRAINING: dict[str, dict[str, Any]] = {
    "paper": {"heading_classes": 0, "single_section_share": 0.0, "weight_decay": 0.0, "max_grad_norm": 1.0},
    # Clipping would give a batch of lone sections as much weight as one of whole articles.
    "best": {"heading_classes": 100, "single_section_share": 0.25, "weight_decay": 0.1, "max_grad_norm": 0.0},
}


@dataclass(kw_only=True)
class SectorArguments(RunArguments):
    sentence_encoder: str | None = flag(None, "By default transformer; in the paper, emb.", choices=SENTENCE_ENCODERS)
    encoder: str | None = flag(None, f"The model that transformer runs, or whose table emb uses. By default {MINILM}.")
    pooling: str | None = flag(None, "How transformer reads a sentence. By default mean.", choices=POOLINGS)
    word_weight_smoothing: float | None = flag(None, "In emb's weights. By default 0.01; in the paper, 0.0001.")
    freeze_encoder: bool = flag(True, "Encode each sentence once. `false` fine-tunes transformer, which wants a GPU.")
    vector_cache_dir: str | None = flag(None, "Keep a frozen encoder's vectors here, for resumed and later runs.")
    outputs: str = flag("both", "`both` trains those that the corpus has.", choices=["both", "topics", "headings"])
    heading_vocab_size: int = flag(HEADING_WORDS, "The most words in the heading output.")
    heading_classes: int | None = flag(None, "Without labels, so many headings are the classes. By default 100.")
    lstm_size: int | None = flag(None, "Cells in each direction. By default 128; in the paper, 256.")
    embedding_size: int | None = flag(None, "The topic embedding's width. By default 128.")
    dropout: float | None = flag(None, "On the LSTMs' outputs. By default 0.5.")
    input_dropout: float | None = flag(None, "On the sentence vectors. By default 0.4; with --preset paper, 0.2.")
    boundary_output: bool | None = flag(None, "Learn where sections open. Not in the paper.")
    boundary_cues: bool | None = flag(None, "Read lengths, first words and cohesion too. Not in the paper.")
    hidden_breaks_share: float | None = flag(None, "Hide line breaks from this share of documents. By default 0.4.")
    single_section_share: float | None = flag(None, "Lone sections to add, for each article. By default 0.25.")
    segmentation_method: str | None = flag(
        None, "By default joint, or learned without classes; in the paper, bemd.", choices=SEGMENTATION_METHODS
    )
    boundary_threshold: float | None = flag(None, "By default, the best on validation data.")
    unbroken_threshold: float | None = flag(None, "The same for a text of one paragraph.")
    bemd_form: str | None = flag(None, "By default lagged.", choices=BEMD_FORMS)

    num_train_epochs: int = flag(10, "Passes over the training documents.")
    per_device_train_batch_size: int = flag(16, "Documents in a batch.")
    learning_rate: float = flag(1e-2, "The peak rate.")
    table_learning_rate: float = flag(3e-4, "The peak rate of bow's or bloom's table, which soon overfits.")
    encoder_learning_rate: float = flag(2e-5, "The peak rate of a transformer that is not frozen.")
    lr_scheduler_type: str = flag("linear", "How the rate falls; exponential is 0.85 an epoch.", choices=SCHEDULES)
    warmup_ratio: float = flag(0.0, "The share of the steps over which the rate rises.")
    weight_decay: float = flag(None, "AdamW's weight decay. By default 0.1; in the paper, 0.")
    max_grad_norm: float = flag(
        None, "Clip the gradient to this norm. By default 0, which is off; with --preset paper, 1."
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        self.refuse_with_trained_model(*_ARCHITECTURE_FLAGS)
        self.fill_in(_TRAINING[self.preset] | ({} if self.model_name_or_path else _ARCHITECTURES[self.preset]))
        self.check_at_least(1, "heading_vocab_size", "lstm_size", "embedding_size")
        self.check_at_least(0, "table_learning_rate", "encoder_learning_rate", "heading_classes")
        self.check_at_least(0, "single_section_share")
        self.check_share("dropout", "input_dropout", "hidden_breaks_share", "boundary_threshold", "unbroken_threshold")
        if self.encoder and self.sentence_encoder in ("bow", "bloom"):
            raise TrainingError(f"--encoder supplies word vectors, which {self.sentence_encoder} does not use.")
        if self.encoder in SENTENCE_ENCODERS:
            raise TrainingError(f"--encoder takes a Hub model. Did you mean --sentence_encoder {self.encoder}?")


class SectorRecipe(Recipe[SectorArguments]):
    arguments_class = SectorArguments
    corpus_kind = "articles"

    def prepare(self, train: Split, validation: Split) -> tuple[SectorModel, Examples]:
        try:
            model, examples = self._build(train)
        except ValueError as error:  # the config's answer to options that do not go together
            raise TrainingError(str(error)) from error
        if isinstance(sentences := model.sentence_encoder, TransformerSentences):
            freeze_pooler(sentences.encoder)
            if self.args.freeze_encoder:
                sentences.requires_grad_(False)
                sentences.cached_pool = VectorCache(sentences, self.args.vector_cache_dir)
        return model, examples

    def _build(self, train: Split) -> tuple[SectorModel, Examples]:
        args = self.args
        labels = [] if args.outputs == "headings" else train.labels
        if not train.labels and args.outputs == "both":
            labels = choose_heading_classes(train.rows, args.heading_classes or 0)
        heading_words = [] if args.outputs == "topics" else choose_heading_words(train.rows, args.heading_vocab_size)
        if not labels and not heading_words:
            wanted = {"both": "topic labels or headings", "topics": "topic labels", "headings": "headings"}
            raise TrainingError(f"{args.dataset} has no {wanted[args.outputs]} to train on.")

        alone = [segment for row in train.rows for segment in segments_alone(row)]
        count = min(len(alone), round((args.single_section_share or 0) * len(train.rows)))
        rows = [*train.rows, *random.Random(args.seed).sample(alone, count)]
        options = {"labels_are_headings": bool(labels and not train.labels), **args.given(_ADJUSTABLE_FLAGS)}
        if args.model_name_or_path:
            trained = load_trained(args.model_name_or_path, SectorModel)
            return relabel_sector_model(trained, rows, labels, heading_words, **options)
        if args.boundary_output:
            options.setdefault("segmentation_method", "joint" if labels else "learned")
        return build_sector_model(rows, labels, heading_words, **options, **args.given(_ARCHITECTURE_FLAGS))

    def epochs(self, lengths: Sequence[int]) -> int:
        return self.args.num_train_epochs

    def length(self, example: dict[str, Any]) -> int:
        return len(example["sentence_mask"])

    def parameter_groups(self, model: SectorModel) -> list[ParameterGroup]:
        args, is_transformer = self.args, model.config.sentence_encoder == "transformer"
        rates = {"sentence_encoder": args.encoder_learning_rate if is_transformer else args.table_learning_rate}
        return [
            (list(module.parameters()), rates.get(name, args.learning_rate)) for name, module in model.named_children()
        ]

    def score(self, model: SectorModel, split: Split, map_documents: MapDocuments, *, brief: bool) -> dict[str, Any]:
        options: dict[str, Any] = {"batch_size": self.args.per_device_eval_batch_size, "map_documents": map_documents}
        scores = score_sector(model, split, headings=not (brief and model.config.labels), **options)
        if not brief and model.config.boundary_output:
            flat = score_sector(model, split.without_line_breaks(), headings=False, **options)
            scores["pk_without_line_breaks"] = flat["pk"]
        if isinstance(cache := getattr(model.sentence_encoder, "cached_pool", None), VectorCache):
            cache.save()
        return scores

    def calibrate(self, model: SectorModel, validation: Split, map_documents: MapDocuments) -> None:
        config = model.config
        if config.segmentation_method not in LEARNED_METHODS:
            return
        if self.args.boundary_threshold is None:
            config.boundary_threshold = fit_boundary_threshold(model, validation)
        if self.args.unbroken_threshold is None and config.hidden_breaks_share:
            config.unbroken_threshold = fit_boundary_threshold(model, validation.without_line_breaks())

    def quality(self, scores: dict[str, float]) -> float:
        # A tiny validation split may have no heading word that training had.
        naming = next((scores[name] for name in ("map", "heading_map", "heading_accuracy") if name in scores), None)
        if naming is None or self.args.preset != "paper":
            return (naming or 0.0) - scores["pk"]
        return naming

    def base_model(self) -> str | None:
        is_pretrained = self.args.sentence_encoder in ("emb", "transformer")
        return self.args.model_name_or_path or ((self.args.encoder or MINILM) if is_pretrained else None)


def main(argv: Sequence[str] | None = None) -> None:
    run_command(SectorRecipe, argv, __doc__)


if __name__ == "__main__":
    main()
