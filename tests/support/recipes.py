"""Run a recipe of docs/scaling.md on a local instance: python -m tests.support.recipes ray|spark [FOLDER]"""

import json
import os
import re
import sys
import tempfile

import pyarrow as pa
import pyarrow.parquet

from rubricate.integrations.arrow import Sections
from tests.support.paths import ROOT


def main():
    name = sys.argv[1]
    os.chdir(sys.argv[2] if sys.argv[2:] else tempfile.mkdtemp())
    texts = ["", *((ROOT / "examples" / file).read_text(encoding="utf-8") for file in ("article.txt", "handbook.md"))]
    pyarrow.parquet.write_table(table := pa.table({"source": list("abc"), "text": texts}), "documents.parquet")
    page = (ROOT / "docs/scaling.md").read_text(encoding="utf-8")
    (recipe,) = (
        code
        for code in re.findall(r"```py\n(.*?)```", page, re.DOTALL)
        if re.search(f"(import|from) (py)?{name}", code)
    )
    exec(recipe, {})
    found, expected = pyarrow.parquet.read_table("chunks"), Sections(max_chars=500, return_context=True)(table)
    assert (
        sorted(found["id"].to_pylist()) == sorted(expected["id"].to_pylist())
        and found.column_names == expected.column_names
    )
    print(json.dumps("as one process gives"))


if __name__ == "__main__":
    main()
