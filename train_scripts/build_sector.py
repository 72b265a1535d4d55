"""Make a SECTOR model that is ready to train."""

import dataclasses
from collections import Counter
from collections.abc import Sequence
from typing import Any

import torch

from modeling_sector import SectorConfig, SectorModel, SectorProcessor
from modeling_sector.sentence_encoders import WeightedWordVectors
from modeling_sector.transformer_sentences import TransformerSentences
from rubricate_core.sections.section_options import check_method
from rubricate_core.text.words import split_words

from .articles import encode_article
from .corpora.vocabulary import WORD_RULE, WordRule, content_words, count_words, most_frequent
from .errors import TrainingError
from .running.recipe import Examples
from .starting.pretrained import (
    MINILM,
    check_runs_alone,
    copy_weights,
    load_encoder,
    load_table,
    load_tokenizer,
    narrowed,
    prefix_ids,
    window_size,
)

HEADING_WORDS = 1000
_BOW_WORDS = 56_000
_SENTENCES_FOR_CENTRE = 1000

Rows = Sequence[dict[str, Any]]


def choose_heading_words(rows: Rows, size: int = HEADING_WORDS, rule: WordRule = WORD_RULE) -> list[str]:
    """The words that most articles have in a heading, without stop words."""
    counts = Counter(
        word
        for row in rows
        for word in {word for part in row["sections"] for word in split_words(part["heading"], rule.whole_words)}
    )
    return most_frequent(content_words(counts), size, rule.least_documents)


def build_sector_model(
    rows: Rows,
    labels: Sequence[str],
    heading_words: Sequence[str],
    *,
    sentence_encoder: str = "emb",
    encoder: str = MINILM,
    word_vectors: str | None = None,
    word_vector_size: int | None = None,
    counting_tokenizer: str | None = None,
    encoder_prefix: str | None = None,
    word_rule: WordRule = WORD_RULE,
    originals: Rows | None = None,
    **config_options: Any,
) -> tuple[SectorModel, Examples]:
    """A new model for the training articles `rows`, and those articles encoded for it.

    `encoder` is `transformer`'s, or supplies the word vectors of `emb`, unless the file `word_vectors` does.
    `word_vector_size` narrows them. If `rows` has variants of articles, `originals` has each once.
    `counting_tokenizer` names the default for `max_tokens`. `config_options` go to `SectorConfig`.
    """
    options: dict[str, Any] = {"counting_tokenizer": counting_tokenizer and load_tokenizer(counting_tokenizer)}
    if sentence_encoder == "emb":
        table, options["tokenizer"] = _word_vectors(encoder, word_vectors)
        if word_vector_size:
            table = narrowed(table, word_vector_size)
        config_options["sentence_size"] = table.shape[1]
    elif sentence_encoder == "transformer":
        pretrained, options["tokenizer"] = load_encoder(encoder)
        check_runs_alone(encoder, pretrained)
        config_options |= transformer_options(pretrained, options["tokenizer"])
        config_options["opening_ids"] += prefix_ids(encoder, options["tokenizer"], encoder_prefix)
    elif sentence_encoder == "bow":
        options["vocabulary"] = _bow_vocabulary(rows, originals or rows, word_rule)
        if not options["vocabulary"]:
            raise TrainingError(f"No word is in {word_rule.least_documents} or more training documents.")
    processor = SectorProcessor(
        sentence_encoder=sentence_encoder,
        heading_words=list(heading_words),
        whole_words=word_rule.whole_words,
        **options,
    )
    config = SectorConfig(
        sentence_encoder=sentence_encoder,
        vocab_size=processor.vocab_size,
        id2label=dict(enumerate(labels)),
        num_heading_words=len(heading_words),
        **config_options,
    )
    model = SectorModel(config, processor)
    examples = encode_articles(model, rows)
    if isinstance(model.sentence_encoder, TransformerSentences):
        copy_weights(pretrained, model.sentence_encoder.encoder, {})
        _centre_vectors(model.sentence_encoder, examples)
    if isinstance(model.sentence_encoder, WeightedWordVectors):
        ids, lengths = (torch.cat([example[key] for example in examples]) for key in ("input_ids", "sentence_lengths"))
        model.sentence_encoder.fit(table, ids, lengths)
        if model.cohesion is not None:
            model.cohesion.fit(ids, model.sentence_encoder.table)
    _start_heading_bias(model, examples)
    return model, examples


def relabel_sector_model(
    model: SectorModel, rows: Rows, labels: Sequence[str], heading_words: Sequence[str], **config_options: Any
) -> tuple[SectorModel, Examples]:
    """The model with other outputs. Labels and heading words that it knows keep their weights."""
    config = model.config.with_labels(labels)
    config.update({"num_heading_words": len(heading_words), **config_options})
    if config.segmentation_method == "joint" and not labels:
        config.segmentation_method = "learned"
    check_method(config, config.segmentation_method)
    processor = dataclasses.replace(model.processor, heading_words=list(heading_words))
    relabelled = SectorModel(config, processor)
    examples = encode_articles(relabelled, rows)
    _start_heading_bias(relabelled, examples)
    row_names = {
        "topic_output.": (model.config.labels, labels),
        "probe.by_label.": (model.config.labels, labels),
        "heading_output.": (model.processor.heading_words, heading_words),
    }
    # These have a column a label.
    has_other_labels = config.probe_words and model.config.labels != list(labels)
    copy_weights(model, relabelled, row_names, ("probe.transitions", "heading_output.") if has_other_labels else ())
    return relabelled, examples


def encode_articles(model: SectorModel, rows: Rows) -> Examples:
    classes = model.config.labels if model.config.labels_are_headings else ()
    return [
        {
            name: torch.tensor(values, dtype=torch.long)
            for name, values in encode_article(model.processor, row, classes).items()
        }
        for row in rows
    ]


def _bow_vocabulary(rows: Rows, originals: Rows, rule: WordRule) -> list[str]:
    counts = count_words((row["text"] for row in rows), rule)
    if rule.least_documents > 1:
        counts &= count_words((row["text"] for row in originals), rule)
    return most_frequent(counts, _BOW_WORDS)


def _word_vectors(encoder: str, file: str | None) -> tuple[torch.Tensor, Any]:
    """With their tokenizer."""
    if file is None:
        pretrained, tokenizer = load_encoder(encoder)
        return pretrained.get_input_embeddings().weight[: len(tokenizer)], tokenizer
    return load_table(file, tokenizer := load_tokenizer(encoder)), tokenizer


def transformer_options(encoder: Any, tokenizer: Any) -> dict[str, Any]:
    framed = tokenizer("a", return_special_tokens_mask=True)
    ids, is_special = framed["input_ids"], framed["special_tokens_mask"]
    return {
        "encoder_config": encoder.config,
        "sentence_size": encoder.config.hidden_size,
        "max_sentence_tokens": window_size(encoder, tokenizer),
        "opening_ids": ids[: is_special.index(0)],
        "closing_ids": ids[len(ids) - is_special[::-1].index(0) :],
    }


@torch.no_grad()
def _centre_vectors(sentences: TransformerSentences, examples: Examples) -> None:
    """Take out what all sentences share, as measured on an even sample of them."""
    every = [ids for example in examples for ids in example["input_ids"].split(example["sentence_lengths"].tolist())]
    sample = every[:: max(1, len(every) // _SENTENCES_FOR_CENTRE)]
    vectors = sentences.eval().pool(torch.cat(sample), torch.tensor([len(ids) for ids in sample]))
    sentences.centre.copy_(vectors.mean(0))


@torch.no_grad()
def _start_heading_bias(model: SectorModel, examples: Examples) -> None:
    """Each word starts at its frequency. From one half, the first steps would saturate the topic embedding."""
    if model.heading_output is not None:
        ids = torch.cat([example["heading_labels"].flatten() for example in examples])
        sentences = sum(len(example["sentence_mask"]) for example in examples)
        counts = ids[ids >= 0].bincount(minlength=model.config.num_heading_words)
        model.heading_output.bias.copy_(((counts + 1) / (sentences + 2)).logit())
