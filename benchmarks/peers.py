"""Another project's chunker, to compare with."""

from bisect import bisect_left
from collections.abc import Callable
from typing import Any

from modeling_common.split_document import SplitDocument
from train_scripts.build_sector import MINILM

from .store import Store

# So that chonkie ends a chunk only where it finds a change of topic.
_UNLIMITED_TOKENS = 1_000_000


def semantic_chunker(store: Store, threshold: float | None = None) -> Any:
    """chonkie's, on 256-wide static embeddings that model2vec distils from MiniLM. `None` is its own defaults."""
    from chonkie import Model2VecEmbeddings, SemanticChunker
    from model2vec.distill import distill

    folder = store.runs_dir / "static-minilm"
    if not (folder / "model.safetensors").exists():
        distill(MINILM, pca_dims=256, device="cpu").save_pretrained(folder)
    options: dict[str, Any] = {} if threshold is None else {"threshold": threshold, "chunk_size": _UNLIMITED_TOKENS}
    return SemanticChunker(embedding_model=Model2VecEmbeddings(str(folder)), **options)


def chonkie_segmenter(chunker: Any, given_sentences: bool = False) -> Callable[[SplitDocument], list[int]]:
    """Given sentences may lack full stops, so chonkie gets them a line each."""

    def segment(document: SplitDocument) -> list[int]:
        starts = [span.start for span in document.spans]
        text = "\n".join(document.sentences) if given_sentences else document.text
        boundaries = {bisect_left(starts, chunk.start_index) for chunk in chunker.chunk(text)}
        return sorted(boundaries - {0, len(starts)})

    return segment
