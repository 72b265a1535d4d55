"""Copy a model's source files into its folder, in the flat form that `trust_remote_code` loads."""

import re
from pathlib import Path

_COMMON_IMPORT = re.compile(r"^from modeling_common\.(?=\w+ import)", re.MULTILINE)
_RELATIVE_IMPORT = re.compile(r"^from \.(\w+) import", re.MULTILINE)


def copy_code(entry_file: Path, folder: Path) -> None:
    """Write `entry_file`, and each module of ours that it imports, into `folder`."""
    # Once loaded as remote code, both are the same folder.
    sources = (entry_file.parent, Path(__file__).parent)
    pending = [entry_file.name]
    copied = set()
    while pending:
        name = pending.pop()
        if name in copied:
            continue
        copied.add(name)
        source = next(path / name for path in sources if (path / name).exists())
        code = _COMMON_IMPORT.sub("from .", source.read_text(encoding="utf-8"))
        (folder / name).write_text(code, encoding="utf-8")
        pending.extend(f"{module}.py" for module in _RELATIVE_IMPORT.findall(code))
