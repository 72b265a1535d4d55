"""`transformer`: a sentence's vector from any Hub encoder, such as one of sentence-transformers' models."""

from collections.abc import Callable

import torch
from torch import nn

from modeling_common.encoders import build_encoder
from rubricate_core.text.groups import batch_by_length

from .configuration_sector import SectorConfig

# A CPU is fastest while a pass fits its cache.
_TOKENS_PER_PASS = {"cpu": 2048}
_TOKENS_PER_ACCELERATOR_PASS = 32768


class TransformerSentences(nn.Module):
    centre: torch.Tensor

    def __init__(self, config: SectorConfig) -> None:
        super().__init__()
        self.config = config
        self.encoder = build_encoder(config.encoder_config)
        self.register_buffer("centre", torch.empty(config.sentence_size))
        # A trainer with a frozen encoder puts a cache of `pool` here.
        self.cached_pool: Callable[[torch.Tensor, torch.Tensor], torch.Tensor] | None = None

    def reset_parameters(self) -> None:
        nn.init.zeros_(self.centre)

    @property
    def table(self) -> torch.Tensor:
        return self.encoder.get_input_embeddings().weight

    def forward(self, ids: torch.Tensor, lengths: torch.Tensor) -> torch.Tensor:
        """(ids,) and (sentences,) -> (sentences, width)."""
        return (self.cached_pool or self.pool)(ids, lengths) - self.centre

    def pool(self, ids: torch.Tensor, lengths: torch.Tensor) -> torch.Tensor:
        """Unit vectors. A sentence longer than the window is read in pieces, and one without ids is zero."""
        config = self.config
        frame = len(config.opening_ids) + len(config.closing_ids)
        room, offset, pieces = config.max_sentence_tokens - frame, 0, []
        for sentence, length in enumerate(lengths.tolist()):
            pieces += [(sentence, offset + start, min(room, length - start)) for start in range(0, length, room)]
            offset += length
        sums = self.centre.new_zeros(len(lengths), len(self.centre))
        budget = _TOKENS_PER_PASS.get(ids.device.type, _TOKENS_PER_ACCELERATOR_PASS)
        for batch in batch_by_length([size + frame for *_, size in pieces], budget):
            sentences, starts, sizes = torch.tensor([pieces[index] for index in batch], device=ids.device).T
            sums = sums.index_add_(0, sentences, self._read(ids, starts, sizes, longest=pieces[batch[-1]][2]))
        return nn.functional.normalize(sums, dim=-1)

    def _read(self, ids: torch.Tensor, starts: torch.Tensor, sizes: torch.Tensor, longest: int) -> torch.Tensor:
        """One pass over pieces of `ids`, each between the encoder's special tokens."""
        opening, closing = self.config.opening_ids, self.config.closing_ids
        positions = torch.arange(-len(opening), longest + len(closing), device=ids.device)
        mask = positions < sizes[:, None] + len(closing)
        input_ids = ids[(starts[:, None] + positions).clamp(0, len(ids) - 1)]
        input_ids = input_ids.masked_fill(~mask, self.config.encoder_config.pad_token_id or 0)
        for column, id_ in enumerate(opening):
            input_ids[:, column] = id_
        for distance, id_ in enumerate(closing):
            input_ids.masked_fill_(positions == sizes[:, None] + distance, id_)
        hidden = self.encoder(input_ids=input_ids, attention_mask=mask.long())[0].float()
        return hidden[:, 0] if self.config.pooling == "cls" else (hidden * mask[..., None]).sum(1)
