"""An INTENT or SECTOR model whose labels come from a probe on a frozen sentence encoder."""

from collections.abc import Iterator, Sequence
from typing import Any

import torch

from modeling_common.sentence_probe import ProbeInputs
from modeling_intent import IntentConfig, IntentModel, IntentProcessor
from modeling_intent.sentence_states import read_sentences
from modeling_sector import SectorConfig, SectorModel, SectorProcessor
from rubricate_core.ready.manifests import TABLE_FILE, WEIGHTS_FILE, packed_folder, read_manifest, read_tensors
from rubricate_core.sections.heading_topics import heading_words
from rubricate_core.sections.section import is_other
from rubricate_core.text.groups import in_groups
from rubricate_core.text.split_document import SplitDocument, as_document

from ..build_sector import transformer_options
from ..starting.pretrained import (
    check_runs_alone,
    copy_weights,
    load_encoder,
    load_table,
    load_tokenizer,
    prefix_ids,
    window_size,
)

MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
_PROBE_WORDS = 1 << 15
# Sentence encoders learnt from shorter texts than their windows hold.
_WINDOW = 128
_CHARS_AT_ONCE = 20_000


def probe_model(task: str, encoder: str, labels: Sequence[str]) -> Any:
    pretrained, tokenizer = load_encoder(encoder)
    check_runs_alone(encoder, pretrained)
    window, prefix = min(window_size(pretrained, tokenizer), _WINDOW), prefix_ids(encoder, tokenizer, None)
    options: dict[str, Any] = {"id2label": dict(enumerate(labels)), "probe_words": _PROBE_WORDS}
    model: Any
    if task == "roles":
        config = IntentConfig(
            encoder_config=pretrained.config, sentence_pooling="mean", use_topic_model=False, **options
        )
        layout: Any = {"max_length": window, "sentence_pooling": "mean", "prefix_ids": prefix, "sentences_alone": True}
        model = IntentModel(config, IntentProcessor(tokenizer=tokenizer, **layout))
        copy_weights(pretrained, model.encoder, {})
    else:
        options |= transformer_options(pretrained, tokenizer) | {"max_sentence_tokens": window}
        options["opening_ids"] += prefix
        options |= _section_options(labels)
        processor = SectorProcessor(sentence_encoder="transformer", tokenizer=tokenizer)
        model = SectorModel(
            SectorConfig(sentence_encoder="transformer", vocab_size=len(tokenizer), **options), processor
        )
        copy_weights(pretrained, model.sentence_encoder.encoder, {})
    return _frozen(model)


def static_probe_model(task: str, encoder: str, labels: Sequence[str]) -> Any:
    """A sentence is the mean of its pieces' vectors: the ready models' if they fit, or else the encoder's own."""
    pretrained = None if encoder == MULTILINGUAL else load_encoder(encoder)[0]
    tokenizer = load_tokenizer(encoder)
    if pretrained is None:
        rarities = read_tensors(packed_folder("general"), WEIGHTS_FILE, read_manifest("general"))["cohesion.rarities"]
        table = load_table(str(TABLE_FILE), tokenizer) * torch.tensor(rarities).float()[:, None]
    else:
        table = pretrained.get_input_embeddings().weight.detach()[: len(tokenizer)]
        table = table - table.mean(0)
    size, width = table.shape
    model: Any
    options: dict[str, Any] = {"id2label": dict(enumerate(labels)), "probe_words": _PROBE_WORDS, "vocab_size": size}
    if task == "roles":
        options |= {"convolution_widths": [], "piece_size": width, "convolution_size": width, "use_topic_model": False}
        processor = IntentProcessor(tokenizer=tokenizer, sentence_pooling="mean", normalizes=True, sentences_alone=True)
        model = IntentModel(IntentConfig(sentence_pooling="mean", **options), processor)
        table[tokenizer.sep_token_id] = 0
        model.encoder.pieces.weight.data, model.encoder.places.weight.data[:] = table, 0
    else:
        config = SectorConfig(sentence_encoder="emb", sentence_size=width, **options, **_section_options(labels))
        model = SectorModel(config, SectorProcessor(sentence_encoder="emb", tokenizer=tokenizer))
        model.sentence_encoder.table = table
    return _frozen(model)


def _section_options(labels: Sequence[str]) -> dict[str, Any]:
    """A heading that is a label's name settles the text below it."""
    names = {" ".join(heading_words(name)): id_ for id_, name in enumerate(labels) if not is_other(name)}
    return {"heading_topics": {key: id_ for key, id_ in names.items() if key}, "segmentation_method": "labels"}


def _frozen(model: Any) -> Any:
    numbers = [id_ for piece, id_ in model.processor.tokenizer.get_vocab().items() if piece.lstrip("#▁Ġ").isdecimal()]
    model.probe.is_number[numbers] = 1
    return model.eval().requires_grad_(False)


@torch.no_grad()
def probe_inputs(model: Any, documents: Sequence[SplitDocument]) -> Iterator[ProbeInputs]:
    """For each document. Short ones are read together, since they then pad less."""
    for group in in_groups(documents, lambda document: len(document.text), most_chars=_CHARS_AT_ONCE):
        features = model.processor.encode_many(group)
        for encoded, vectors in zip(features, sentence_vectors(model, features), strict=True):
            batch = model.processor.collate([encoded])
            mask, vectors = batch["sentence_mask"], vectors[None, : len(encoded["sentence_mask"])]
            if isinstance(model, IntentModel):
                yield model.probe_inputs(batch["input_ids"], batch["sentence_ids"], mask, vectors)
            else:
                yield model.probe_inputs(batch["input_ids"], batch["sentence_lengths"], mask, batch["flags"], vectors)


@torch.no_grad()
def sentence_vectors(model: Any, features: Sequence[dict[str, Any]]) -> torch.Tensor:
    """(documents, sentences, any)."""
    batch = model.processor.collate(features)
    if isinstance(model, SectorModel):
        return model.sentence_vectors(batch["input_ids"], batch["sentence_lengths"])
    windows = (batch[name] for name in ("input_ids", "attention_mask", "sentence_ids"))
    return read_sentences(model.encoder, model.config, *windows, batch["sentence_mask"].shape[1])  # type: ignore[call-arg]


def name_vectors(model: Any) -> torch.Tensor:
    """Unit vectors, (labels, any). "Other", or a number, says nothing of its text."""
    labels = model.config.labels
    names = [" ".join(heading_words(label.rpartition(".")[2] or label)) for label in labels]
    features = model.processor.encode_many([as_document({"sentences": [name or "0" for name in names]})])
    vectors = torch.nn.functional.normalize(sentence_vectors(model, features)[0], dim=-1)
    is_telling = torch.tensor([bool(name) and not is_other(label) for name, label in zip(names, labels, strict=True)])
    return torch.where(is_telling[:, None], vectors, vectors[is_telling].sum(0) / is_telling.sum().clamp(min=1))
