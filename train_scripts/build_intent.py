"""Make an INTENT model that is ready to train."""

from collections.abc import Iterable, Sequence
from typing import Any

import torch
from torch import nn

from modeling_intent import IntentConfig, IntentModel, IntentProcessor

from .corpora.vocabulary import WORD_RULE, WordRule, topic_vocabulary
from .errors import TrainingError
from .starting.pretrained import (
    check_runs_alone,
    copy_weights,
    is_trained_model,
    load_encoder,
    load_table,
    load_trained,
    narrowed,
    prefix_ids,
    window_size,
)

_LIGHT_ENCODER_SETTINGS = ("convolution_widths", "convolution_size", "piece_size", "piece_scale", "sentence_pooling")
# Convolutions have no limit of their own. This bounds the memory that one window takes.
_LIGHT_WINDOW = 2048
_LAST_LAYER = "classifier.3."
_PIECE_RMS, _PLACE_RMS = 0.4, 0.1


def build_intent_model(
    encoder: str,
    labels: Sequence[str],
    documents: Iterable[str],
    *,
    max_length: int | None = None,
    attention_dropout: float | None = None,
    encoder_prefix: str | None = None,
    word_vectors: str | None = None,
    word_rule: WordRule = WORD_RULE,
    **config_options: Any,
) -> IntentModel:
    """A new model on a pretrained encoder, whose topic vocabulary comes from the training `documents`.

    `config_options` go to `IntentConfig`; `topic_vocab_size` is an upper limit. If `encoder` is an INTENT
    model, the layers above its encoder are taken too where they fit, all but its topic model. With
    `convolution_widths`, only the encoder's tokenizer and word vectors are taken; or its tokenizer alone, if the
    file `word_vectors` has a table for it. That table is not trained, so the languages that share it stay together.
    """
    trained = load_trained(encoder, IntentModel) if is_trained_model(encoder) else None
    pretrained, tokenizer = (trained.encoder, trained.processor.tokenizer) if trained else load_encoder(encoder)
    table = None if word_vectors is None else load_table(word_vectors, tokenizer)
    if table is not None:
        config_options |= {
            "piece_size": table.shape[1],
            "piece_scale": _PIECE_RMS / float(table.square().mean().sqrt()),
        }
    goes_on_light = trained is not None and trained.config.encoder_config is None
    if trained and goes_on_light:
        config_options |= {name: getattr(trained.config, name) for name in _LIGHT_ENCODER_SETTINGS}
    if is_light := config_options.get("convolution_widths") is not None:
        config_options |= {"vocab_size": len(tokenizer), "separator_id": tokenizer.sep_token_id or 0}
        window, prefix = _LIGHT_WINDOW, list[int]()
    else:
        check_runs_alone(encoder, pretrained)
        for name in ("attention_probs_dropout_prob", "attention_dropout"):
            if attention_dropout is not None and hasattr(pretrained.config, name):
                setattr(pretrained.config, name, attention_dropout)
        config_options["encoder_config"], window = pretrained.config, window_size(pretrained, tokenizer)
        prefix = trained.processor.prefix_ids if trained else prefix_ids(encoder, tokenizer, encoder_prefix)
    config = IntentConfig(id2label=dict(enumerate(labels)), **config_options)
    vocabulary = []
    if config.use_topic_model:
        vocabulary = topic_vocabulary(documents, config.topic_vocab_size, word_rule)
        if not vocabulary:
            raise TrainingError(
                f"Only stop words and numbers are in {word_rule.least_documents} or more training documents. "
                "Add documents, or turn the topic model off."
            )
        config.topic_vocab_size = len(vocabulary)

    try:
        processor = IntentProcessor(
            tokenizer=tokenizer,
            whole_words=word_rule.whole_words,
            seen_documents=trained.processor.seen_documents if trained else [],
            max_length=min(window, max_length or window),
            vocabulary=vocabulary,
            sentence_pooling=config.sentence_pooling,
            prefix_ids=prefix,
            normalizes=bool(config.piece_scale),
        )
    except ValueError as error:
        raise TrainingError(f"Cannot use {encoder}: {error}") from error
    model = IntentModel(config, processor)
    if table is not None:
        model.encoder.pieces.weight.data.copy_(table)
        model.encoder.places.weight.data.mul_(_PLACE_RMS)
    elif is_light and not goes_on_light:
        _start_pieces(model, pretrained.get_input_embeddings().weight[: len(tokenizer)])
    else:
        copy_weights(pretrained, model.encoder, {})
    if trained:
        _take_label_layers(trained, model)
    if config.use_topic_model:
        _start_word_embeddings(model)
    return model


def relabel_intent_model(
    model: IntentModel, labels: Sequence[str], auxiliary_head_sizes: list[int] | None = None
) -> IntentModel:
    """The model with other labels and new auxiliary heads. Labels that it knows by name keep their weights."""
    config = model.config.with_labels(labels)
    if auxiliary_head_sizes and config.probe_words:
        raise TrainingError("A model from `rubricate fit` cannot learn from auxiliary corpora. Pass it as --encoder.")
    config.auxiliary_head_sizes = auxiliary_head_sizes
    relabelled = IntentModel(config, model.processor)
    rows = (model.config.labels, labels)
    row_names = dict.fromkeys((_LAST_LAYER, "probe.by_label.", "topic_model.intent_word_logits"), rows)
    # A chain's transitions have a row and a column a label, and are soon learnt again.
    chain = () if rows[0] == list(labels) else ("label_chain.", "probe.transitions")
    copy_weights(model, relabelled, row_names, skip=("auxiliary_heads.", *chain))
    return relabelled


def _take_label_layers(trained: IntentModel, model: IntentModel) -> None:
    shape = (
        "sentence_size",
        "piece_size",
        "convolution_widths",
        "context_size",
        "use_topic_model",
        "classifier_hidden_size",
    )
    if all(getattr(trained.config, name) == getattr(model.config, name) for name in shape):
        # One corpus's "Method" is another's "methods".
        old, new = ([label.casefold().removesuffix("s") for label in own.config.labels] for own in (trained, model))
        row_names = {_LAST_LAYER: (old, new)}
        copy_weights(trained, model, row_names, skip=("encoder.", "topic_", "label_chain.", "auxiliary_heads."))


def freeze_lower_layers(encoder: Any, count: int) -> None:
    """Freeze the embeddings and the lowest `count` layers."""
    depth = encoder.config.num_hidden_layers
    stacks = [module for module in encoder.modules() if isinstance(module, nn.ModuleList) and len(module) == depth]
    if count > depth or not stacks:
        raise TrainingError(f"Cannot freeze {count} layers: the encoder has {depth if stacks else 'no separate ones'}.")
    getattr(encoder, "embeddings", encoder.get_input_embeddings()).requires_grad_(False)
    stacks[0][:count].requires_grad_(False)


@torch.no_grad()
def _start_pieces(model: IntentModel, word_vectors: torch.Tensor) -> None:
    vectors = narrowed(word_vectors, size := model.config.piece_size)
    model.encoder.pieces.weight[:, : vectors.shape[1]] = vectors * _PIECE_RMS * size**0.5
    model.encoder.places.weight.mul_(_PLACE_RMS)


@torch.no_grad()
def _start_word_embeddings(model: IntentModel) -> None:
    """W is the mean of each word's pieces, centred and scaled so that one rate suits every encoder."""
    tokenizer, table = model.processor.tokenizer, model.get_input_embeddings().weight
    # The leading space selects a word-initial piece in byte-level vocabularies.
    spaced = [f" {word}" for word in model.processor.vocabulary]
    pieces = tokenizer(spaced, add_special_tokens=False)["input_ids"]
    vectors = torch.stack([table[ids].mean(0) if ids else table.mean(0) for ids in pieces])
    vectors -= vectors.mean(0)
    model.topic_model.word_embeddings.copy_(vectors / vectors.square().mean().sqrt().clamp(min=1e-8))
