"""SECTOR (Arnold et al., 2019): two LSTMs over sentence vectors, a topic embedding, and two outputs.

Shapes: B documents, S sentences, N ids, E topic embedding, Y topic classes, Z heading words.
"""

from dataclasses import dataclass
from typing import Any

import torch
from torch import nn
from transformers.utils import ModelOutput

from modeling_common.batching import IGNORED_LABEL
from modeling_common.portable_model import PortableModel, full_precision
from modeling_common.recurrence import read_both_ways
from modeling_common.sentence_probe import ProbeInputs, SentenceProbe
from rubricate_core.sections.section_features import NUM_FLAGS, OPENS_PARAGRAPH

from .boundaries import CUE_SIZE, BoundaryCues, BoundaryOutput
from .cohesion_cues import cohesion_cues, ids_in_a_row, ids_with_slots
from .cohesion_reader import CohesionReader
from .configuration_sector import SectorConfig
from .pipeline_sector import SectorPipeline
from .processing_sector import SectorProcessor, hide_paragraph_flags
from .sentence_encoders import INPUT_RMS, build_sentence_encoder
from .short_texts import LONGEST_SHORT_TEXT, contrast

# For sections, subsections and paragraphs. They are rare, and the other outputs each have a loss for both directions.
_OPENING_LOSS_WEIGHTS = (10.0, 6.0, 3.0)


@dataclass
class SectorOutput(ModelOutput):
    """
    Args:
        loss: Both directions' and all outputs' losses, summed within a document and averaged over the batch,
            unless the config has `mean_loss`.
        logits: (B, S, Y), for a softmax; `None` without topic classes.
        heading_logits: (B, S, Z), for a sigmoid; `None` without heading words.
        forward_embeddings: (B, S, E), from each sentence and those before it.
        backward_embeddings: (B, S, E), from each sentence and those after it.
        boundary_logits: (B, S), whether each sentence opens a section; `None` without that output.
        cut_logits: (B, S, 2), whether it opens a section or a subsection, and a paragraph; only with `cohesion_size`.
        hidden_states: Each (B, S, any): the sentence vectors, and the mean of both topic embeddings.
    """

    loss: torch.Tensor | None = None
    logits: torch.Tensor | None = None
    heading_logits: torch.Tensor | None = None
    forward_embeddings: torch.Tensor | None = None
    backward_embeddings: torch.Tensor | None = None
    boundary_logits: torch.Tensor | None = None
    cut_logits: torch.Tensor | None = None
    hidden_states: tuple[torch.Tensor, ...] | None = None


class SectorModel(PortableModel):
    """Gives each sentence a topic embedding and its topics: `model(**model.processor(text))`."""

    config_class = SectorConfig
    processor_class = SectorProcessor
    pipeline_class = SectorPipeline
    base_model_prefix = "sector"
    full_precision_modules = (
        *(f"sentence_encoder.{name}" for name in ("table", "word_weights", "component", "centre")),
        *(
            "boundary_cues",
            "cohesion",
            "probe",
            "shortcut",
            "forward_lstm",
            "backward_lstm",
            "topic_embedding",
            "boundary_output",
        ),
    )

    config: SectorConfig
    topic_output: nn.Linear | None
    cohesion: CohesionReader | None

    def __init__(self, config: SectorConfig, processor: SectorProcessor | None = None) -> None:
        super().__init__(config)
        self.processor = processor
        self.sentence_encoder = build_sentence_encoder(config)
        self.probe = None
        if config.probe_words:
            sizes = (config.sentence_size, len(self.sentence_encoder.table), config.probe_words, len(config.labels))
            self.probe, self.topic_output, self.cohesion = SentenceProbe(*sizes), None, None
            words = config.num_heading_words
            self.heading_output = nn.Linear(len(config.labels), words) if words else None
        else:
            self._add_layers(config)
        self.post_init()

    def _add_layers(self, config: SectorConfig) -> None:
        self.input_dropout = nn.Dropout(config.input_dropout)
        self.dropout = nn.Dropout(config.dropout)
        self.boundary_cues = BoundaryCues(self.sentence_encoder.table.shape[1]) if config.boundary_cues else None
        extra_size = NUM_FLAGS + (CUE_SIZE if config.boundary_cues else 0)
        self.forward_lstm = nn.LSTM(config.sentence_size + extra_size, config.lstm_size, batch_first=True)
        self.backward_lstm = nn.LSTM(config.sentence_size + extra_size, config.lstm_size, batch_first=True)
        self.topic_embedding = nn.Linear(config.lstm_size, config.embedding_size)
        self.shortcut = (
            nn.Linear(config.sentence_size, config.embedding_size, bias=False) if config.topic_shortcut else None
        )
        self.topic_output = nn.Linear(config.embedding_size, len(config.labels)) if config.labels else None
        self.heading_output = (
            nn.Linear(config.embedding_size, config.num_heading_words) if config.num_heading_words else None
        )
        self.cohesion = CohesionReader(config) if config.cohesion_size else None
        extra_size += self.cohesion.output_size if self.cohesion else 0
        self.boundary_output = BoundaryOutput(config, extra_size) if config.boundary_output else None

    def check_processor(self) -> None:
        processor, config = self.processor, self.config
        found = (processor.sentence_encoder, processor.vocab_size, len(processor.heading_words))
        expected = (config.sentence_encoder, config.vocab_size, config.num_heading_words)
        if found != expected:
            raise ValueError(f"the processor's encoder and sizes are {found}, and the model's {expected}.")

    def forward(
        self,
        input_ids: torch.Tensor,
        sentence_lengths: torch.Tensor,
        sentence_mask: torch.Tensor,
        flags: torch.Tensor,
        labels: torch.Tensor | None = None,
        heading_labels: torch.Tensor | None = None,
        boundary_labels: torch.Tensor | None = None,
        output_logits: bool = True,
        opens_subsection: torch.Tensor | None = None,
        cues: torch.Tensor | None = None,
        output_attentions: bool | None = None,
        output_hidden_states: bool | None = None,
        return_dict: bool | None = None,
    ) -> Any:
        """The tensors come from `SectorProcessor`.

        Args:
            input_ids: (B, N), each document's sentences one after another.
            sentence_lengths: (B, S), how many of those ids each sentence has.
            sentence_mask: (B, S).
            flags: (B, S, 5), a sentence's place in its document and paragraph.
            labels: (B, S), topic classes; -100 is ignored.
            heading_labels: (B, S, any), the ids of the heading's words; -1 pads.
            boundary_labels: (B, S), 1 where a sentence opens a section.
            opens_subsection: (B, S), 1 where it opens a section or a subsection.
            cues: What `measure_cohesion` gives, if that is known already.
            output_logits: If false, leave out `logits` and `heading_logits`, which follow from the embeddings.
            output_attentions: It changes nothing, as SECTOR has no attention between sentences.
        """
        is_sentence = sentence_mask.bool()
        if self.probe is not None:
            vectors = self.sentence_vectors(input_ids, sentence_lengths)
            probed = self.probe_inputs(input_ids, sentence_lengths, sentence_mask, flags, vectors)
            output = self._probe_output(probed, is_sentence, labels, heading_labels)
            output.hidden_states = (
                (vectors, output.logits / 2) if self.wants_hidden_states(output_hidden_states) else None
            )
            return self.finish_output(SectorOutput(**output), return_dict)
        vectors, inputs, extras = self._lstm_inputs(input_ids, sentence_lengths, is_sentence, flags)
        with full_precision(input_ids.device):
            readings = None
            if self.cohesion is not None:
                if cues is None:
                    cues = self.measure_cohesion(input_ids, sentence_lengths, sentence_mask)
                wording = self.cohesion.wording(vectors, input_ids, sentence_lengths, self.sentence_encoder.table)
                twice = bool(self.config.wordless_weight) and not self.training
                readings = self.cohesion(cues.to(wording.dtype), extras[..., :NUM_FLAGS], wording, sentence_mask, twice)
            states = self.dropout(
                torch.stack(read_both_ways(self.forward_lstm, self.backward_lstm, inputs, sentence_mask))
            )
            hidden_states = (vectors,) if self.wants_hidden_states(output_hidden_states) else None
            shortcut = 0 if self.shortcut is None else self.shortcut(vectors)
            del vectors, inputs  # the largest tensors of a long document
            embeddings = (self.topic_embedding(states) + shortcut).tanh()
            openings = None
            if self.boundary_output is not None:
                openings, *wordless = self.boundary_output(states, extras, readings)
                openings = openings.lerp(wordless[0], self.config.wordless_weight) if wordless else openings
            boundary_logits = None if openings is None else openings[..., 0]
            if boundary_logits is not None and self.config.contrast_weight and not self.training:
                boundary_logits = boundary_logits + self._contrast(input_ids, sentence_lengths, sentence_mask)

        losses = []
        if labels is not None and self.topic_output is not None:
            self.check_labels(labels)
            losses.append(_topic_loss(_project(self.topic_output, embeddings[:, is_sentence]), labels[is_sentence]))
        if heading_labels is not None and self.heading_output is not None:
            logits = _project(self.heading_output, embeddings[:, is_sentence])
            losses.append(_heading_loss(logits, heading_labels[is_sentence]))
        if boundary_labels is not None and openings is not None:
            targets = (boundary_labels, opens_subsection, flags[..., OPENS_PARAGRAPH])
            for logits, own, weight in zip(openings.unbind(-1), targets, _OPENING_LOSS_WEIGHTS, strict=False):
                losses += [] if own is None else [weight * _opening_loss(logits, own, is_sentence)]
        both = embeddings.sum(0)
        count = is_sentence.sum() * len(losses) * 2 if self.config.mean_loss else len(input_ids)
        output = SectorOutput(
            loss=torch.stack(losses).sum() / count if losses else None,
            logits=_project(self.topic_output, both) if self.topic_output and output_logits else None,
            heading_logits=_project(self.heading_output, both) if self.heading_output and output_logits else None,
            forward_embeddings=embeddings[0],
            backward_embeddings=embeddings[1],
            boundary_logits=boundary_logits,
            cut_logits=None if openings is None or self.cohesion is None else openings[..., 1:],
            hidden_states=hidden_states and (*hidden_states, both / 2),
        )
        return self.finish_output(output, return_dict)

    def sentence_vectors(self, input_ids: torch.Tensor, sentence_lengths: torch.Tensor) -> torch.Tensor:
        vectors = self.sentence_encoder(ids_in_a_row(input_ids, sentence_lengths), sentence_lengths.flatten())
        return vectors.view(*sentence_lengths.shape, -1)

    def probe_inputs(
        self, ids: torch.Tensor, lengths: torch.Tensor, mask: torch.Tensor, flags: torch.Tensor, vectors: torch.Tensor
    ) -> ProbeInputs:
        assert self.probe is not None
        opens = flags[..., OPENS_PARAGRAPH]
        # Where a text has no paragraphs, a section may open anywhere.
        opens = torch.where(opens[:, 1:].sum(1, keepdim=True) > 0, opens, mask)
        return self.probe.inputs(vectors.float(), *ids_with_slots(ids, lengths), mask, opens)

    def _probe_output(
        self, inputs: ProbeInputs, mask: torch.Tensor, labels: torch.Tensor | None, headings: torch.Tensor | None
    ) -> Any:
        """Its embeddings are the chain's two messages, which add up to the logits."""
        assert self.probe is not None
        with full_precision(mask.device):
            ahead, behind = self.probe(inputs, mask)
        logits, losses = ahead + behind, []
        heading_logits = _project(self.heading_output, logits) if self.heading_output else None
        if labels is not None:
            self.check_labels(labels)
            losses.append(nn.functional.cross_entropy(logits[mask], labels[mask], reduction="sum"))
        if headings is not None and heading_logits is not None:
            losses.append(_heading_loss(heading_logits[mask].expand(2, -1, -1), headings[mask]) / 2)
        count = mask.sum() * len(losses) if self.config.mean_loss else len(mask)
        return SectorOutput(
            torch.stack(losses).sum() / count if losses else None, logits, heading_logits, ahead, behind
        )

    def measure_cohesion(
        self, input_ids: torch.Tensor, sentence_lengths: torch.Tensor, sentence_mask: torch.Tensor
    ) -> torch.Tensor:
        """The cues (B, S, any) that a model with `cohesion_size` reads. They do not change in training."""
        assert self.cohesion is not None
        return cohesion_cues(
            input_ids,
            sentence_lengths,
            sentence_mask,
            self.sentence_encoder.table,
            self.cohesion.rarities,
            self.cohesion.common_axes,
        )

    def _contrast(self, input_ids: torch.Tensor, lengths: torch.Tensor, mask: torch.Tensor) -> torch.Tensor | float:
        counts = mask.sum(1, keepdim=True)
        if self.cohesion is None or (not torch.jit.is_tracing() and counts.min() >= LONGEST_SHORT_TEXT):
            return 0.0
        directions = self.cohesion.directions(input_ids, lengths, self.sentence_encoder.table)
        return self.config.contrast_weight * contrast(directions, counts)

    def _lstm_inputs(
        self, input_ids: torch.Tensor, sentence_lengths: torch.Tensor, is_sentence: torch.Tensor, flags: torch.Tensor
    ) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
        """Each sentence's vector, that followed by its flags and cues, and those extras alone."""
        vectors = self.sentence_vectors(input_ids, sentence_lengths)
        with full_precision(input_ids.device):
            if self.training and self.config.hidden_breaks_share:
                flags = hide_paragraph_flags(flags, self.config.hidden_breaks_share)
            extras = flags.to(vectors.dtype)
            if self.boundary_cues or self.cohesion or self.config.sentence_encoder == "transformer":
                vectors = nn.functional.normalize(vectors, dim=-1) * is_sentence[..., None]
                if self.boundary_cues is not None:
                    cues = self.boundary_cues(vectors, input_ids, sentence_lengths, self.sentence_encoder.table)
                    extras = torch.cat([extras, cues], dim=-1)
                vectors = vectors * (INPUT_RMS * self.config.sentence_size**0.5)
            vectors = self.input_dropout(vectors)
            return vectors, torch.cat([vectors, extras], dim=-1), extras


def _project(output: nn.Linear, embeddings: torch.Tensor) -> torch.Tensor:
    return output(embeddings.to(output.weight.dtype)).float()


def _opening_loss(logits: torch.Tensor, labels: torch.Tensor, is_sentence: torch.Tensor) -> torch.Tensor:
    """The first sentence always opens a section, so it is left out."""
    losses = nn.functional.binary_cross_entropy_with_logits(logits, labels.to(logits.dtype), reduction="none")
    return (losses * is_sentence)[:, 1:].sum()


def _topic_loss(logits: torch.Tensor, labels: torch.Tensor) -> torch.Tensor:
    """Each direction predicts alone: (2, sentences, Y) and (sentences,)."""
    return nn.functional.cross_entropy(
        logits.flatten(0, 1), labels.repeat(2), ignore_index=IGNORED_LABEL, reduction="sum"
    )


def _heading_loss(logits: torch.Tensor, word_ids: torch.Tensor) -> torch.Tensor:
    """Binary cross-entropy over (2, sentences, Z), without building the 0/1 targets."""
    of_heading_words = logits.gather(2, word_ids.clamp(min=0).expand(2, -1, -1)) * (word_ids >= 0)
    return nn.functional.softplus(logits).sum() - of_heading_words.sum()
