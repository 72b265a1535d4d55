"""The Python examples in the docs run, on tiny models under the names that they use."""

import re

import pytest

from tests.support import corpora
from tests.support.paths import ROOT

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")), *sorted(ROOT.glob("metric_scripts/*/README.md"))]
EXAMPLES = {page: re.findall(r"```python\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL) for page in PAGES}


def page_id(page):
    return page.relative_to(ROOT).as_posix()


@pytest.mark.parametrize("page", [page for page in PAGES if EXAMPLES[page]], ids=page_id)
def test_examples_run(page, intent_model, sector_model, tmp_path, monkeypatch):
    intent_model.save_pretrained(tmp_path / "roles-model")
    sector_model.save_pretrained(tmp_path / "sections-model")
    corpora.write_jsonl(tmp_path / "labels.jsonl", corpora.abstracts(10))
    monkeypatch.chdir(tmp_path)
    exec("\n".join(EXAMPLES[page]), {})


@pytest.mark.parametrize("page", PAGES, ids=page_id)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!http)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
