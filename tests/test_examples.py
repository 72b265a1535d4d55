import runpy

import pytest
import transformers

from tests.support.paths import ROOT

pytestmark = pytest.mark.slow


def test_the_demo_prints_roles_and_sections(ready, capsys):
    transformers.logging.enable_progress_bar()
    runpy.run_path(ROOT / "examples/demo.py", run_name="__main__")
    printed = capsys.readouterr()
    lines = printed.out.splitlines()
    assert printed.err == ""
    assert {"background", "objective", "methods", "results", "conclusions", "other"} <= {
        line.split(" ")[0] for line in lines
    }
    assert sum(line.startswith("== ") for line in lines) > 2
