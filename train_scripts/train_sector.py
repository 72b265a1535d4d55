"""Train SECTOR, which splits a text into sections and names their topics."""

import random
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import chain, islice
from statistics import fmean
from typing import Any

from modeling_sector import SectorModel
from modeling_sector.configuration_sector import POOLINGS, SENTENCE_ENCODERS
from modeling_sector.transformer_sentences import TransformerSentences
from rubricate_core.sections.section import OTHER
from rubricate_core.sections.section_options import BEMD_FORMS, SEGMENTATION_METHODS, THRESHOLD_METHODS

from .articles import segments_alone
from .build_sector import (
    HEADING_WORDS,
    Rows,
    build_sector_model,
    choose_heading_words,
    encode_articles,
    relabel_sector_model,
)
from .corpora.article_mix import ArticleMix
from .corpora.article_variants import as_captions, as_transcript, names_speakers, with_any_headings, without_speakers
from .corpora.heading_classes import (
    choose_heading_classes,
    choose_heading_topics,
    heading_key,
    parse_heading_topics,
    parse_topic_biases,
    with_targets,
)
from .corpora.splits import MapDocuments, Split
from .corpora.terse_texts import terse_texts
from .errors import TrainingError
from .running.arguments import SCHEDULES, RunArguments, flag
from .running.recipe import Examples, ParameterGroup, Recipe
from .running.run import run_command
from .scoring.calibration import fit_boundary_threshold
from .scoring.sector import document_pk, score_sector
from .starting.pretrained import MINILM, freeze_unused, load_trained
from .starting.vector_cache import VectorCache

_ARCHITECTURE_FLAGS = (
    *("sentence_encoder", "encoder", "pooling", "lstm_size", "embedding_size", "dropout", "input_dropout"),
    *("word_weight_smoothing", "boundary_output", "boundary_cues", "cohesion_size", "cue_words_size"),
    *("word_vectors", "word_vector_size", "counting_tokenizer", "encoder_prefix"),
)
_ADJUSTABLE_FLAGS = (
    "segmentation_method",
    "bemd_form",
    "boundary_threshold",
    "unbroken_threshold",
    "hidden_breaks_share",
    "max_sentences",
    "topic_shortcut",
    "whole_parts",
)
_TOPIC_LAYERS = ("shortcut", "topic_embedding", "topic_output", "heading_output")
_BOUNDARY_LAYERS = ("cohesion", "boundary_output")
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
    encoder_prefix: str | None = flag(None, 'What transformer expects before a text. For e5, by default "query: ".')
    pooling: str | None = flag(None, "How transformer reads a sentence. By default mean.", choices=POOLINGS)
    word_weight_smoothing: float | None = flag(None, "In emb's weights. By default 0.01; in the paper, 0.0001.")
    word_vector_size: int | None = flag(None, "Narrow emb's table to this many principal axes.")
    word_vectors: str | None = flag(None, "A safetensors file with a `table` for emb, a row for each of its pieces.")
    counting_tokenizer: str | None = flag(None, "What `max_tokens` counts with, if not the encoder's tokenizer.")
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
    cohesion_size: int | None = flag(None, "Cells of two LSTMs that read how words recur. It needs emb.")
    cue_words_size: int | None = flag(None, "With those, detectors of telling words anywhere in a sentence.")
    topic_shortcut: bool | None = flag(None, "Give the topic embedding the sentence's own vector too.")
    only_topics: bool | None = flag(None, "Train the layers from the topic embedding on, so that boundary scores stay.")
    only_boundaries: bool | None = flag(None, "Train a model's boundary layers, so that its labels and headings stay.")
    max_sentences: int | None = flag(None, "The pipeline reads a longer document in windows.")
    hidden_breaks_share: float | None = flag(None, "Hide line breaks from this share of documents. By default 0.4.")
    single_section_share: float | None = flag(None, "Lone sections to add, for each article. By default 0.25.")
    captions_share: float | None = flag(None, "Add this share of the articles again, without punctuation.")
    transcripts_share: float | None = flag(None, "Add this share again without speakers, half of it in bare lines.")
    speakerless_share: float | None = flag(None, "Add this share of those that name speakers again, without the names.")
    written_headings_share: float | None = flag(
        None, "Add this share again, with their headings in the text, which then count."
    )
    heading_topics: list[str] | None = field(
        default=None,
        metadata={"help": "HEADING=LABEL pairs: a written heading, or a word of one, that settles the topic."},
    )
    topic_biases: list[str] | None = flag(None, "LABEL=NUMBER pairs: what a prediction adds to that label's logit.")
    whole_parts: bool | None = flag(None, "Each written top-level heading has one topic, also if it names none.")
    rearranged_share: float | None = flag(None, "Draw this share of the examples as sections joined or shuffled.")
    condensed_share: float | None = flag(None, "Draw this share as a few sections in a row, less their middles.")
    terse_share: float | None = flag(None, "Draw this share as very short texts that repeat few words.")
    crop_sentences: int | None = flag(None, "Train on random stretches of at most this many sentences.")
    samples_per_epoch: int | None = flag(None, "Examples drawn for an epoch. By default, one for each article.")
    segmentation_method: str | None = flag(
        None,
        "By default joint; learned without classes; pooled with --cohesion_size; in the paper, bemd.",
        choices=SEGMENTATION_METHODS,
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
        self.check_at_least(1, "heading_vocab_size", "lstm_size", "embedding_size", "word_vector_size")
        self.check_at_least(1, "max_sentences", "crop_sentences", "samples_per_epoch")
        self.check_at_least(0, "table_learning_rate", "encoder_learning_rate", "heading_classes")
        self.check_at_least(0, "single_section_share", "cohesion_size", "captions_share", "written_headings_share")
        self.check_at_least(0, "transcripts_share", "speakerless_share", "cue_words_size")
        self.check_share("rearranged_share", "condensed_share", "terse_share")
        self.check_share("dropout", "input_dropout", "hidden_breaks_share", "boundary_threshold", "unbroken_threshold")
        if self.encoder and self.sentence_encoder in ("bow", "bloom"):
            raise TrainingError(f"--encoder supplies word vectors, which {self.sentence_encoder} does not use.")
        if self.only_boundaries and (self.only_topics or not self.model_name_or_path):
            raise TrainingError("--only_boundaries needs --model_name_or_path, and does not go with --only_topics.")
        if self.encoder in SENTENCE_ENCODERS:
            raise TrainingError(f"--encoder takes a Hub model. Did you mean --sentence_encoder {self.encoder}?")
        if (self.word_vector_size or self.word_vectors) and self.sentence_encoder != "emb":
            raise TrainingError("--word_vectors and --word_vector_size need --sentence_encoder emb.")

    @property
    def draws_examples(self) -> bool:
        """As opposed to showing each article once an epoch."""
        drawing = (self.rearranged_share, self.terse_share, self.crop_sentences, self.samples_per_epoch)
        return any((self.auxiliary_datasets, self.condensed_share, *drawing))


class SectorRecipe(Recipe[SectorArguments]):
    arguments_class = SectorArguments
    corpus_kind = "articles"

    mix: ArticleMix | None = None

    def prepare(self, train: Split, validation: Split) -> tuple[SectorModel, Examples]:
        try:
            model, examples = self._build(train)
        except ValueError as error:  # the config's answer to options that do not go together
            raise TrainingError(str(error)) from error
        if isinstance(sentences := model.sentence_encoder, TransformerSentences):
            if self.args.freeze_encoder:
                sentences.requires_grad_(False)
                sentences.cached_pool = VectorCache(sentences, self.args.vector_cache_dir)
            freeze_unused(sentences.encoder)
        for name, module in model.named_children() if self.args.only_topics or self.args.only_boundaries else ():
            module.requires_grad_(name in (_TOPIC_LAYERS if self.args.only_topics else _BOUNDARY_LAYERS))
        self.remember_training(model, train)
        return model, examples

    def _build(self, train: Split) -> tuple[SectorModel, Examples]:
        args = self.args
        labels = [] if args.outputs == "headings" else train.labels
        if not train.labels and args.outputs == "both":
            labels = choose_heading_classes(train.rows, args.heading_classes or 0, self.word_rule)
        others = [corpus.train for corpus in self.auxiliary_corpora]
        are_headings = bool(labels and not train.labels)
        if are_headings and others and heading_key(OTHER) not in map(heading_key, labels):
            labels = [*labels, OTHER]
        corpora = [train.rows, *(with_targets(other.rows, other.labels, labels, are_headings) for other in others)]
        heading_words = []
        if args.outputs != "topics":
            heading_words = choose_heading_words(list(chain(*corpora)), args.heading_vocab_size, self.word_rule)
        if not labels and not heading_words and args.outputs == "both" and args.boundary_output:
            labels, are_headings = [OTHER], True  # no heading recurs, and the boundaries can still be learnt
        if not labels and not heading_words:
            wanted = {
                "both": "topic labels or recurring headings",
                "topics": "topic labels",
                "headings": "recurring headings",
            }
            raise TrainingError(f"{args.dataset} has no {wanted[args.outputs]} to train on.")

        plain, originals = corpora, list(chain(*corpora))
        corpora = [list(self._with_variants(rows)) for rows in corpora]
        rows, options = list(chain(*corpora)), {"labels_are_headings": are_headings, **args.given(_ADJUSTABLE_FLAGS)}
        if args.written_headings_share and labels and not are_headings:
            options["heading_topics"] = choose_heading_topics(train.rows, labels)
        if args.heading_topics:
            given = parse_heading_topics(args.heading_topics, labels)
            options["heading_topics"] = options.get("heading_topics", {}) | given
        if args.topic_biases:
            options["topic_biases"] = parse_topic_biases(args.topic_biases, labels)
        if self.resumed_model is not None:
            model, examples = self.resumed_model, encode_articles(self.resumed_model, rows)
        elif args.model_name_or_path:
            trained = load_trained(args.model_name_or_path, SectorModel)
            if args.only_boundaries:
                if not trained.config.boundary_output or list(labels) != trained.config.labels:
                    raise TrainingError("--only_boundaries needs a model with a boundary output and the same labels.")
                heading_words = trained.processor.heading_words
            model, examples = relabel_sector_model(trained, rows, labels, heading_words, **options)
        else:
            if args.cohesion_size:
                options = {"segmentation_method": "pooled", "boundary_threshold": 0.5, **options}
            if args.boundary_output:
                options.setdefault("segmentation_method", "joint" if labels else "learned")
            options |= args.given(_ARCHITECTURE_FLAGS)
            model, examples = build_sector_model(
                rows, labels, heading_words, word_rule=self.word_rule, originals=originals, **options
            )
        if args.draws_examples:
            encoded, alone = iter(examples), args.single_section_share or 0
            parts = [list(islice(encoded, len(corpus))) for corpus in corpora]
            shares = (alone / (1 + alone), args.rearranged_share or 0)
            terse = encode_articles(model, self._terse_texts(plain))
            self.mix = ArticleMix(
                model, parts, args.crop_sentences, *shares, terse, args.terse_share or 0, args.condensed_share or 0
            )
        return model, examples

    def _terse_texts(self, corpora: Sequence[Rows]) -> Rows:
        """As many as an epoch draws, and more from a larger corpus."""
        args, generator = self.args, random.Random(self.args.seed)
        count = (args.terse_share or 0) * (args.samples_per_epoch or sum(map(len, corpora)))
        each = count / sum(len(rows) ** 0.5 for rows in corpora)
        return [text for rows in corpora for text in terse_texts(rows, round(each * len(rows) ** 0.5), generator)]

    def encode(self, model: SectorModel, split: Split) -> Examples:
        return encode_articles(model, split.rows)

    def _with_variants(self, rows: Rows) -> Rows:
        args, generator = self.args, random.Random(self.args.seed)

        def sample(among: Rows, share: float | None) -> Rows:
            return generator.sample(among, min(len(among), round((share or 0) * len(rows))))

        alone = [] if args.draws_examples else [segment for row in rows for segment in segments_alone(row)]
        variants = [*sample(alone, args.single_section_share), *map(as_captions, sample(rows, args.captions_share))]
        variants += [with_any_headings(row, generator) for row in sample(rows, args.written_headings_share)]
        variants += [as_transcript(row, generator) for row in sample(rows, args.transcripts_share)]
        variants += map(without_speakers, sample(list(filter(names_speakers, rows)), args.speakerless_share))
        return [*rows, *(row for row in variants if row["text"].strip())]

    def epoch_examples(self, examples: Examples, epoch: int) -> Examples:
        if self.mix is None:
            return examples
        return self.mix.draw(
            self.args.samples_per_epoch or len(examples), random.Random(f"{self.args.seed}/mix/{epoch}")
        )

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

    def _validations(self, own: Split) -> list[Split]:
        return [own, *(corpus.validation for corpus in self.auxiliary_corpora if corpus.validation)]

    def score_auxiliary(self, model: SectorModel, validation: Split, map_documents: MapDocuments) -> dict[str, float]:
        if len(splits := self._validations(validation)) == 1:
            return {}
        return {"mean_pk": fmean(document_pk(model, split, map_documents) for split in splits)}

    def calibrate(self, model: SectorModel, validation: Split, map_documents: MapDocuments) -> None:
        config = model.config
        if config.segmentation_method not in THRESHOLD_METHODS:
            return
        if self.args.boundary_threshold is None:
            config.boundary_threshold = fit_boundary_threshold(model, self._validations(validation))
        if self.args.unbroken_threshold is None and config.hidden_breaks_share:
            flat = [split.without_line_breaks() for split in self._validations(validation)]
            config.unbroken_threshold = fit_boundary_threshold(model, flat)

    def quality(self, scores: dict[str, float]) -> float:
        if "mean_pk" in scores:
            return -scores["mean_pk"]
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
