"""`rubricate export`: a folder with all that a server needs, and nothing of torch's."""

import shutil
from pathlib import Path
from typing import Any

from rubricate_core.atomic_files import exclusive, replacing_files
from rubricate_core.ready.exports import EXPORT_FILE, exported_files, read_export
from rubricate_core.ready.manifests import CARD_FILE, CONFIG_FILE
from rubricate_core.titles.ranker import RANKER_FILE

from .model_export import write_export

_CARD = Path(__file__).with_name("exported_card.md")


def export_model(model: Any, folder: Path, overwrite: bool = False) -> None:
    if folder.exists() and not folder.is_dir():
        raise NotADirectoryError(f"Cannot write an export to {folder}: it is a file.")
    with exclusive(folder, inside=True):
        if (earlier := _earlier_files(folder)) and not overwrite:
            raise FileExistsError(f"{folder} holds an export. Pass --overwrite to replace it.")
        with replacing_files(folder, EXPORT_FILE.__ne__) as staging:
            model.processor.save_pretrained(staging)
            (staging / RANKER_FILE).unlink(missing_ok=True)
            model.config.name_or_path = ""
            model.config.to_json_file(staging / CONFIG_FILE)
            shutil.copyfile(_CARD, staging / CARD_FILE)
            write_export(model, staging, staging, whole=True)
            written = {file.name for file in staging.iterdir()}
            for file in (folder / name for name in sorted(written - earlier)):
                if file.exists() or file.is_symlink():
                    raise FileExistsError(
                        f"An export has a file {file.name}, and {file} is not one. Choose a new folder."
                    )
        for name in earlier - written:
            (folder / name).unlink(missing_ok=True)


def _earlier_files(folder: Path) -> set[str]:
    """A model's own folder has an export too, whose graphs have no weights inside."""
    manifest, card = read_export(folder), folder / CARD_FILE
    if not manifest or any(manifest["graphs"].values()):
        return set()
    is_our_card = card.is_file() and card.read_bytes() == _CARD.read_bytes()
    return {*exported_files(folder), *(Path(name).name for name in manifest["made_from"]), *[CARD_FILE] * is_our_card}
