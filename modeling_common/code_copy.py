"""Copy a model's source files into its folder, in the flat form that `trust_remote_code` loads."""

import re
from pathlib import Path

_OUR_IMPORT = re.compile(r"^from (\.+|(?=modeling_common\.|rubricate_core\.))([\w.]+) import", re.MULTILINE)


def copy_code(entry_file: Path, folder: Path) -> None:
    """Write `entry_file`, and each module of ours that it imports, into `folder`. Their names are unique."""
    pending, copied = [entry_file], set()
    while pending:
        if (source := pending.pop()) in copied:
            continue
        copied.add(source)
        code = source.read_text(encoding="utf-8")
        for dots, module in _OUR_IMPORT.findall(code):
            start = source.parents[len(dots) - 1] if dots else Path(__file__).parents[1]
            pending.append(start.joinpath(*module.split(".")).with_suffix(".py"))
        flat = _OUR_IMPORT.sub(lambda found: f"from .{found[2].rpartition('.')[2]} import", code)
        (folder / source.name).write_text(flat, encoding="utf-8")
