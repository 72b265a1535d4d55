"""Train INTENT, which labels each sentence with its rhetorical role."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import nn

from modeling_intent import IntentModel
from modeling_intent.configuration_intent import SENTENCE_POOLINGS

from .build_intent import build_intent_model, freeze_lower_layers, relabel_intent_model
from .corpora.auxiliary_corpora import join_examples
from .corpora.code_switching import CodeSwitcher
from .corpora.seen_documents import remember
from .corpora.splits import MapDocuments, Split
from .corpora.teaching import read_unlabelled, teach
from .errors import TrainingError
from .running.arguments import SCHEDULES, RunArguments, flag
from .running.recipe import Examples, ParameterGroup, Recipe
from .running.run import run_command
from .scoring.calibration import fit_temperature
from .scoring.intent import score_intent
from .starting.pretrained import MINILM, freeze_unused, is_trained_model, load_trained
from .starting.topic_warmup import labelled_words, warm_up_topics

SCIBERT = "allenai/scibert_scivocab_uncased"
_CONFIG_FLAGS = (
    *("sentence_pooling", "context_size", "use_crf", "use_topic_model", "num_topics", "topic_vocab_size"),
    *("convolution_widths", "convolution_size", "piece_size", "topic_hidden_size", "classifier_hidden_size"),
    "classifier_dropout",
)
_NEW_MODEL_FLAGS = (
    *("encoder", "encoder_prefix", "word_vectors", "max_seq_length", "attention_dropout"),
    *(*_CONFIG_FLAGS, "topic_warmup_steps"),
)
_PRESETS: dict[str, dict[str, Any]] = {
    "paper": {"encoder": SCIBERT},
    "best": {"encoder": "abstracts", "sentence_pooling": "mean", "context_size": 192, "word_evidence_weight": 0.15},
    "small": {
        "convolution_widths": [3],
        "sentence_pooling": "mean_max",
        "context_size": 96,
        "topic_vocab_size": 3000,
        "topic_hidden_size": 64,
        "classifier_hidden_size": 128,
        "classifier_dropout": 0.3,
        "word_evidence_weight": 0.0,
    },
}
# Narrow encoders such as MiniLM need a higher rate than BERT-base does.
_NARROW_ENCODER = 512
# The tokens that it takes to label well, and the fewest epochs: from a bare encoder, from an INTENT model, and
# with convolutions for an encoder.
_FROM_ENCODER = (450_000, 3)
_FROM_INTENT = (300_000, 2)
_LIGHT = (3_000_000, 8)
_MOST_EPOCHS = 20
_LIGHT_RATE = 2e-3


@dataclass(kw_only=True)
class IntentArguments(RunArguments):
    encoder: str | None = flag(
        None,
        "Any BERT-like encoder's Hub id or folder, or an INTENT model, which gets a new topic model. "
        f"By default the ready model abstracts; in the paper, {SCIBERT}.",
    )
    encoder_prefix: str | None = flag(None, 'What the encoder expects before a text. For e5, by default "query: ".')
    preset: str = flag(
        "best", "The defaults: the best that we found, the paper's, or a very light encoder.", choices=list(_PRESETS)
    )
    teacher: list[str] | None = flag(None, "INTENT models with the corpus's labels, whose mean answer is learnt too.")
    unlabelled: list[str] | None = flag(None, "The text that they label: any files that `rubricate roles` reads.")
    teacher_cache_dir: str | None = flag(None, "Keep their answers here, for resumed and later runs.")
    convolution_widths: list[int] | None = flag(None, "Convolutions in place of the encoder. With --preset small, 3.")
    convolution_size: int | None = flag(None, "Their channels. By default 160.")
    piece_size: int | None = flag(None, "The width of their word piece vectors. By default 64.")
    word_vectors: str | None = flag(
        None, "A safetensors file with their `table` for the encoder's pieces, kept frozen."
    )
    code_switch_share: float | None = flag(
        None, "With a multilingual table, this share is shown in other languages' words."
    )
    shortened_share: float | None = flag(None, "Of those, this share keeps one sentence of the first two labels.")
    scripts: list[str] | None = flag(None, "The model refuses a text in any other Unicode script than these.")
    classifier_hidden_size: int | None = flag(None, "The width of the label MLP. By default 250.")
    classifier_dropout: float | None = flag(None, "On the sentences' states. By default 0.1.")
    topic_hidden_size: int | None = flag(None, "The width of the topic posterior. By default 250.")
    sentence_pooling: str | None = flag(None, "By default mean; in the paper, separator.", choices=SENTENCE_POOLINGS)
    context_size: int | None = flag(None, "Cells of an LSTM across sentences. By default 192; in the paper, 0.")
    use_crf: bool | None = flag(None, "`true` adds a CRF over the labels.")
    word_evidence_weight: float | None = flag(None, "The words' likelihood adds to a prediction. By default 0.15.")
    calibrate: bool | None = flag(None, "Fit the temperature of `score` on validation data. Not in the paper.")
    use_topic_model: bool | None = flag(None, "`false` leaves out the topic model and topic attention.")
    num_topics: int | None = flag(None, "K. By default 10.")
    topic_vocab_size: int | None = flag(None, "The most words that the topic model knows. By default 5000.")
    max_seq_length: int | None = flag(None, "A window, in tokens, smaller than the encoder's own.")

    num_train_epochs: int | None = flag(None, "By default 2 (3 from a bare encoder), up to 20 for a small corpus.")
    per_device_train_batch_size: int = flag(4, "Documents in a batch.")
    learning_rate: float | None = flag(None, "The encoder's rate. By default 1e-4 up to 512 wide, else 3e-5.")
    head_learning_rate: float = flag(1e-3, "The rate of all but the encoder and the topic model.")
    topic_learning_rate: float = flag(1e-4, "The topic model's rate in joint training.")
    topic_warmup_steps: int | None = flag(None, "The most steps that a new topic model trains alone. By default 400.")
    lr_scheduler_type: str = flag("linear", "How the rates fall.", choices=SCHEDULES)
    warmup_ratio: float = flag(0.1, "The share of the steps over which the rates rise.")
    weight_decay: float = flag(1e-3, "AdamW's weight decay.")
    attention_dropout: float | None = flag(None, "In the encoder. By default 0, as any slows a CPU by a third.")
    freeze_word_embeddings: bool = flag(False, "Keep the encoder's word embeddings as they are.")
    freeze_layers: int | None = flag(None, "Keep the encoder's embeddings and this many lower layers as they are.")
    gradient_checkpointing: bool = flag(False, "Recompute the encoder's activations, to save memory.")

    def __post_init__(self) -> None:
        super().__post_init__()
        self.refuse_with_trained_model(*_NEW_MODEL_FLAGS)
        if not self.model_name_or_path:
            self.fill_in({**_PRESETS[self.preset], "attention_dropout": 0.0, "topic_warmup_steps": 400})
            self.fill_in({"encoder": self.teacher[0] if self.teacher else MINILM})
        if bool(self.teacher) != bool(self.unlabelled):
            raise TrainingError("--teacher and --unlabelled go together: the teacher labels that text.")
        self.fill_in({"calibrate": self.preset != "paper"})
        self.check_at_least(0, "context_size", "word_evidence_weight")
        self.check_at_least(3, "max_seq_length")
        self.check_at_least(1, "num_topics", "topic_vocab_size", "convolution_size", "piece_size")
        self.check_at_least(1, "classifier_hidden_size", "topic_hidden_size")
        self.check_at_least(0, "head_learning_rate", "topic_learning_rate", "topic_warmup_steps", "freeze_layers")
        self.check_share("attention_dropout", "classifier_dropout", "code_switch_share", "shortened_share")
        if self.word_vectors and not self.convolution_widths:
            raise TrainingError("--word_vectors needs --preset small, or --convolution_widths.")


class IntentRecipe(Recipe[IntentArguments]):
    arguments_class = IntentArguments
    corpus_kind = "abstracts"

    switcher: CodeSwitcher | None = None

    def prepare(self, train: Split, validation: Split) -> tuple[IntentModel, Examples]:
        args = self.args
        head_sizes = [len(corpus.train.labels) for corpus in self.auxiliary_corpora] or None
        if self.resumed_model is not None:
            model = self.resumed_model
        elif args.model_name_or_path:
            model = relabel_intent_model(load_trained(args.model_name_or_path, IntentModel), train.labels, head_sizes)
        else:
            model = build_intent_model(
                str(args.encoder),
                train.labels,
                (" ".join(row["sentences"]) for row in train.rows),
                max_length=args.max_seq_length,
                attention_dropout=args.attention_dropout,
                encoder_prefix=args.encoder_prefix,
                word_vectors=args.word_vectors,
                word_rule=self.word_rule,
                auxiliary_head_sizes=head_sizes,
                **args.given(_CONFIG_FLAGS),
            )
        model.config.update({"temperature": 1.0, "scripts": args.scripts, **args.given(["word_evidence_weight"])})
        examples, held_out = self.encode(model, train), self.encode(model, validation)
        if model.config.use_topic_model:
            train_words, validation_words = (
                [labelled_words(example, example["labels"]) for example in part] for part in (examples, held_out)
            )
            warm_up_topics(model.topic_model, train_words, validation_words, args.topic_warmup_steps or 0)
        self._set_up_encoder(model)
        self.remember_training(model, train)
        taught = (
            self._taught_examples(model, [train, validation], "accepted_ids" in examples[0]) if args.teacher else []
        )
        examples = join_examples(model.processor, examples + taught, self.auxiliary_corpora)
        for example in examples if taught else ():
            example.setdefault("teacher_probabilities", torch.zeros(len(example["labels"]), len(train.labels)))
        if args.code_switch_share:
            self.switcher = CodeSwitcher(model, examples, args.scripts or ["Latin"], args.shortened_share or 0)
        return model, examples

    def epoch_examples(self, examples: Examples, epoch: int) -> Examples:
        if self.switcher is None:
            return examples
        generator, share = np.random.default_rng([self.args.seed, epoch]), self.args.code_switch_share or 0
        return [self.switcher(example, generator) if generator.random() < share else example for example in examples]

    def encode(self, model: IntentModel, split: Split) -> Examples:
        return [model.processor.encode(row, row["labels"], row.get("accepted_labels")) for row in split.rows]

    def _taught_examples(self, model: IntentModel, own: list[Split], has_accepted: bool) -> Examples:
        args, examples = self.args, []
        teachers = [load_trained(name, IntentModel) for name in args.teacher or ()]
        rows = read_unlabelled(args.unlabelled or [], [*own, *self.held_out])
        answers = teach(teachers, rows, model.config.labels, args.teacher_cache_dir, self.map_documents)
        for row, probabilities in zip(rows, answers, strict=True):
            best = probabilities.argmax(-1).tolist()
            example = model.processor.encode(row, best, [[label] for label in best] if has_accepted else None)
            examples.append({**example, "teacher_probabilities": probabilities})
        remember(model.processor, rows, (key for teacher in teachers for key in teacher.processor.seen_documents))
        return examples

    def _set_up_encoder(self, model: IntentModel) -> None:
        args = self.args
        if args.freeze_word_embeddings or model.config.piece_scale:
            model.get_input_embeddings().requires_grad_(False)
        if model.config.encoder_config is not None:
            if args.freeze_layers is not None:
                freeze_lower_layers(model.encoder, args.freeze_layers)
            freeze_unused(model.encoder)
        elif args.freeze_layers is not None:
            raise TrainingError("--freeze_layers needs a transformer, and this model has convolutions in its place.")
        if args.gradient_checkpointing:
            if not model.encoder.supports_gradient_checkpointing:
                raise TrainingError(f"{type(model.encoder).__name__} does not support --gradient_checkpointing.")
            model.encoder.gradient_checkpointing_enable({"use_reentrant": False})

    def epochs(self, lengths: Sequence[int]) -> int:
        if self.args.num_train_epochs:
            return self.args.num_train_epochs
        tokens, fewest = _FROM_INTENT if is_trained_model(str(self.base_model())) else _FROM_ENCODER
        if self.args.convolution_widths:
            tokens, fewest = _LIGHT
        return min(max(fewest, round(tokens / sum(lengths))), _MOST_EPOCHS)

    def length(self, example: dict[str, Any]) -> int:
        return sum(map(len, example["input_ids"]))

    def parameter_groups(self, model: IntentModel) -> list[ParameterGroup]:
        encoder_rate = self.args.learning_rate
        if encoder_rate is None and model.config.encoder_config is None:
            encoder_rate = _LIGHT_RATE
        elif encoder_rate is None:
            encoder_rate = 1e-4 if model.config.encoder_config.hidden_size <= _NARROW_ENCODER else 3e-5
        rates = {"encoder": encoder_rate, "topic_model": self.args.topic_learning_rate}
        return [
            (list(module.parameters()), rates.get(name, self.args.head_learning_rate))
            for name, module in model.named_children()
        ]

    def clipping_groups(self, model: IntentModel) -> list[list[nn.Parameter]]:
        # The word likelihood has by far the larger gradient, and would set the size of the encoder's.
        named = list(model.named_parameters())
        return [[weight for name, weight in named if name.startswith("topic_model.") == own] for own in (True, False)]

    def score(self, model: IntentModel, split: Split, map_documents: MapDocuments, *, brief: bool) -> dict[str, Any]:
        batch_size = self.args.per_device_eval_batch_size
        return score_intent(model, split, topics=not brief, batch_size=batch_size, map_documents=map_documents)

    def calibrate(self, model: IntentModel, validation: Split, map_documents: MapDocuments) -> None:
        if self.args.calibrate:
            model.config.temperature = fit_temperature(model, validation, map_documents)

    def quality(self, scores: dict[str, float]) -> float:
        return scores["micro_f1"]

    def base_model(self) -> str | None:
        return self.args.model_name_or_path or self.args.encoder


def main(argv: Sequence[str] | None = None) -> None:
    run_command(IntentRecipe, argv, __doc__)


if __name__ == "__main__":
    main()
