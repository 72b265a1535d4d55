"""Other projects' chunkers, to compare with."""

from importlib.metadata import version
from pathlib import Path
from typing import Any

import torch

from train_scripts.starting.pretrained import MINILM, load_encoder, narrowed

from .store import Store

_STATIC_WIDTH, _ZIPF_SMOOTHING = 256, 1e-4


def versions(*packages: str) -> str:
    return ", ".join(f"{package} {version(package)}" for package in packages)


def semantic_chunker(store: Store, **options: Any) -> Any:
    """chonkie's, on 256-wide static embeddings that are distilled from MiniLM."""
    from chonkie import Model2VecEmbeddings, SemanticChunker

    folder = store.runs_dir / "static-minilm"
    if not (folder / "model.safetensors").exists():
        _distil(folder)
    return SemanticChunker(embedding_model=Model2VecEmbeddings(str(folder)), **options)


@torch.no_grad()
def _distil(folder: Path) -> None:
    """By model2vec's method: each piece encoded alone, narrowed, and weighted by its rank.

    Its own `distill` extra needs an older transformers than ours.
    """
    from model2vec import StaticModel

    encoder, tokenizer = load_encoder(MINILM)
    pieces = torch.arange(len(tokenizer))
    framed = torch.stack([pieces * 0 + tokenizer.cls_token_id, pieces, pieces * 0 + tokenizer.sep_token_id], 1)
    vectors = torch.cat([encoder(input_ids=part)[0].mean(1) for part in framed.split(1024)])
    frequencies = torch.nn.functional.normalize(1 / (pieces + 2), p=1, dim=0)
    weighted = narrowed(vectors, _STATIC_WIDTH) * (_ZIPF_SMOOTHING / (_ZIPF_SMOOTHING + frequencies))[:, None]
    StaticModel(weighted.numpy(), tokenizer.backend_tokenizer, normalize=True).save_pretrained(folder)
