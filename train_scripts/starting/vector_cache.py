"""A frozen encoder reads each sentence once, however many epochs there are."""

import hashlib
import logging
import uuid
from pathlib import Path

import safetensors.torch
import torch

from modeling_common.hashing import hash_tensors
from modeling_common.portable_model import full_precision
from modeling_sector.transformer_sentences import TransformerSentences
from rubricate_core.atomic_files import replacing

logger = logging.getLogger(__name__)

_SENTENCES_PER_FILE = 10_000


class VectorCache:
    """Stands in for `TransformerSentences.pool`. With a `folder`, later runs on the same encoder share it."""

    def __init__(self, sentences: TransformerSentences, folder: str | Path | None = None) -> None:
        self.sentences = sentences
        self.folder = None if folder is None else Path(folder, _encoder_hash(sentences))
        self.vectors: dict[int, torch.Tensor] = {}
        self._unsaved: list[int] = []
        for file in sorted(self.folder.glob("*.safetensors")) if self.folder else ():
            try:
                stored = safetensors.torch.load_file(file)
            except safetensors.SafetensorError:
                logger.warning("%s is damaged, so its sentences are encoded again.", file)
                continue
            self.vectors.update(zip(stored["keys"].tolist(), stored["vectors"], strict=True))

    def __call__(self, ids: torch.Tensor, lengths: torch.Tensor) -> torch.Tensor:
        sentences = ids.cpu().split(lengths.tolist())
        keys = [_sentence_hash(sentence) for sentence in sentences]
        if new := {key: sentence for key, sentence in zip(keys, sentences, strict=True) if key not in self.vectors}:
            self._encode(new)
        return torch.stack([self.vectors[key] for key in keys]).to(ids.device)

    def _encode(self, new: dict[int, torch.Tensor]) -> None:
        device = self.sentences.centre.device
        ids, lengths = torch.cat(list(new.values())), torch.tensor([len(sentence) for sentence in new.values()])
        self.sentences.eval()
        # Vectors made in the pipeline's inference mode could not be trained on.
        with torch.inference_mode(False), torch.no_grad(), full_precision(device):
            vectors = self.sentences.pool(ids.to(device).clone(), lengths.to(device)).cpu()
            self.vectors.update(zip(new, vectors, strict=True))
        self._unsaved += new
        if len(self._unsaved) >= _SENTENCES_PER_FILE:
            self.save()

    def save(self) -> None:
        if self.folder and self._unsaved:
            vectors = torch.stack([self.vectors[key] for key in self._unsaved])
            with replacing(self.folder / f"{uuid.uuid4().hex}.safetensors") as file:
                safetensors.torch.save_file({"keys": torch.tensor(self._unsaved), "vectors": vectors}, file)
        self._unsaved = []


def _sentence_hash(ids: torch.Tensor) -> int:
    return int.from_bytes(hashlib.blake2b(ids.numpy().tobytes(), digest_size=8).digest(), signed=True)


def _encoder_hash(sentences: TransformerSentences) -> str:
    config = sentences.config
    reading = repr((config.pooling, config.max_sentence_tokens, config.opening_ids, config.closing_ids))
    return hash_tensors(sentences.encoder.state_dict(), reading)[:16]
