"""An INTENT or SECTOR model whose labels come from a probe on a frozen sentence encoder."""

from collections.abc import Iterator, Sequence
from typing import Any

import torch

from modeling_common.sentence_probe import ProbeInputs
from modeling_intent import IntentConfig, IntentModel, IntentProcessor
from modeling_intent.sentence_states import read_sentences
from modeling_sector import SectorConfig, SectorModel, SectorProcessor
from rubricate_core.sections.heading_topics import heading_words
from rubricate_core.sections.section import is_other
from rubricate_core.text.groups import in_groups
from rubricate_core.text.split_document import SplitDocument, as_document

from ..build_sector import transformer_options
from ..starting.pretrained import check_runs_alone, copy_weights, load_encoder, prefix_ids, window_size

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
        # A heading that is a label's name settles the text below it.
        names = {" ".join(heading_words(name)): id_ for id_, name in enumerate(labels) if not is_other(name)}
        options |= {"heading_topics": {key: id_ for key, id_ in names.items() if key}, "segmentation_method": "labels"}
        processor = SectorProcessor(sentence_encoder="transformer", tokenizer=tokenizer)
        model = SectorModel(
            SectorConfig(sentence_encoder="transformer", vocab_size=len(tokenizer), **options), processor
        )
        copy_weights(pretrained, model.sentence_encoder.encoder, {})
    numbers = [id_ for piece, id_ in tokenizer.get_vocab().items() if piece.lstrip("#▁Ġ").isdecimal()]
    model.probe.is_number[numbers] = 1
    return model.eval().requires_grad_(False)


@torch.no_grad()
def probe_inputs(model: Any, documents: Sequence[SplitDocument]) -> Iterator[ProbeInputs]:
    """For each document. Short ones are read together, since they then pad less."""
    for group in in_groups(documents, lambda own: len(own.text), most_chars=_CHARS_AT_ONCE):
        features = model.processor.encode_many(group)
        for own, vectors in zip(features, sentence_vectors(model, features), strict=True):
            batch = model.processor.collate([own])
            mask, vectors = batch["sentence_mask"], vectors[None, : len(own["sentence_mask"])]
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
