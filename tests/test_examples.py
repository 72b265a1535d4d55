import runpy

from tests.support.paths import ROOT


def test_the_demo_prints_roles_and_sections(ready, capsys):
    runpy.run_path(ROOT / "examples/demo.py", run_name="__main__")
    lines = capsys.readouterr().out.splitlines()
    assert {"background", "objective", "methods", "results", "conclusions", "other"} <= {
        line.split(" ")[0] for line in lines
    }
    assert sum(line.startswith("== ") for line in lines) > 2
