"""What the runtime needs of a model, from a ready one's packed files or from any folder and its export."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from safetensors.numpy import load_file

from rubricate_core.ready.exports import EXPORTED_WEIGHTS, read_export, source_checksums
from rubricate_core.ready.manifests import MANIFEST_FILE, WEIGHTS_FILE, read_json, read_shipped, read_tensors
from rubricate_core.ready.sources import TOKENIZER, WEIGHTS, HubOptions

from .graphs import PieceRows
from .hub_parts import Pieces, frozen_weights, pieces_folder, read_tokenizer, special_ids, unigram_folder


class Location(NamedTuple):
    """Where a model is. It travels to the workers.

    Args:
        export: The folder with its export, which may be its own. A ready model has none.
        checksums: Those of the export's sources, so that a model that is replaced is loaded again.
    """

    folder: Path
    hub: HubOptions
    export: Path | None = None
    checksums: tuple[int, ...] = ()
    is_fast: bool = False


class ModelParts(NamedTuple):
    """
    Args:
        graphs: For each name, the graph and the weights that it needs.
        frame: The ids before and after a text.
        counting_tokenizer: Gives the one for `max_tokens`, if there is one.
    """

    weights: dict[str, np.ndarray]
    graphs: dict[str, tuple[bytes, list[str]]]
    rows: PieceRows | None
    pieces: Pieces | None
    frame: Sequence[int]
    counting_tokenizer: Callable[[], Any]


def model_parts(location: Location) -> ModelParts:
    return _of_folder(location, location.export) if location.export else _of_ready(location.folder, location.hub)


def _of_ready(packed: Path, hub: HubOptions) -> ModelParts:
    manifest = read_json(packed / MANIFEST_FILE)
    source, counting = manifest["sources"]["tokenizer"], manifest["sources"].get("counting_tokenizer")
    folder, rows = pieces_folder(source, hub, counting), None
    weights = read_tensors(packed, WEIGHTS_FILE, manifest) | frozen_weights(source, manifest["frozen"], hub)
    if table := manifest.get("table"):
        compact = read_tensors(packed, table["file"], manifest)
        by_piece = {name: weight for name, weight in weights.items() if len(weight) == len(compact["codes"])}
        rows = PieceRows(table["weight"], compact, by_piece)
    graphs = {name: (read_shipped(packed, name, manifest), needed) for name, needed in manifest["graphs"].items()}

    def counting_tokenizer() -> Any:
        return read_tokenizer(pieces_folder(counting or source, hub) / TOKENIZER)

    return ModelParts(weights, graphs, rows, Pieces(folder), special_ids(folder), counting_tokenizer)


def _of_folder(location: Location, export: Path) -> ModelParts:
    folder, manifest, pieces = location.folder, read_export(export), None
    graphs = {name: ((export / name).read_bytes(), needed) for name, needed in manifest["graphs"].items()}
    weights = load_file(export / EXPORTED_WEIGHTS if EXPORTED_WEIGHTS in manifest["files"] else folder / WEIGHTS)
    if (cutting := manifest["cutting"]) is not None:
        pieces = Pieces(unigram_folder(folder / TOKENIZER) if cutting == "unigram" else folder, cutting != "sentences")
    if tuple(source_checksums(folder).values()) != location.checksums:
        raise OSError(f"The model in {folder} has changed while it was in use. Start again.")

    def counting_tokenizer() -> Any:
        files = filter(Path.exists, (folder / f"counting_{TOKENIZER}", folder / TOKENIZER))
        return next(map(read_tokenizer, files), None)

    return ModelParts(weights, graphs, None, pieces, manifest["frame"], counting_tokenizer)
