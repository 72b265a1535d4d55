"""Copy a model's source files into its folder, in the flat form that `trust_remote_code` loads."""

import json
import re
from contextlib import suppress
from pathlib import Path

_OUR_IMPORT = re.compile(r"^from (\.+|(?=modeling_common\.|rubricate_core\.))([\w.]+) import", re.MULTILINE)


def flat_code(entry_file: Path) -> dict[str, str]:
    """`entry_file`, and each module of ours that it imports, by their names, which are unique."""
    pending, files = [entry_file], dict[str, str]()
    while pending:
        if (source := pending.pop()).name in files or not source.is_file():
            continue
        code = source.read_text(encoding="utf-8")
        for dots, module in _OUR_IMPORT.findall(code):
            start = source.parents[len(dots) - 1] if dots else Path(__file__).parents[1]
            pending.append(start.joinpath(*module.split(".")).with_suffix(".py"))
        files[source.name] = _OUR_IMPORT.sub(lambda found: f"from .{found[2].rpartition('.')[2]} import", code)
    return files


def saved_code(folder: Path) -> set[str]:
    """The names of the source files that belong to the model in `folder`, if it holds one of ours."""
    with suppress(OSError, ValueError, LookupError, TypeError, AttributeError):
        config = json.loads((folder / "config.json").read_bytes())
        if config["model_type"].startswith("rubricate-"):
            entry = f"modeling_{config['model_type'].removeprefix('rubricate-')}.py"
            return {entry, *flat_code(folder / entry)}
    return set()


def check_code_fits(code: dict[str, str], folder: Path) -> None:
    """Names such as `task.py` are common, and a user's own file is never replaced."""
    for name in sorted(code.keys() - saved_code(folder)):
        if (file := folder / name).exists() and file.read_text(encoding="utf-8", errors="replace") != code[name]:
            raise FileExistsError(
                f"A model has a file {name}, and {file} is not one of a model's. Choose a new folder."
            )
