"""The examples in the docs run: on the ready models, and on tiny ones under the names that the docs use."""

import ast
import gzip
import re
import shlex
import shutil
from inspect import ismodule

import openpyxl
import pytest

from rubricate.cli import main
from tests.support import corpora
from tests.support.documents import DOCUMENTS, WIND
from tests.support.embeddings import WordEmbeddings
from tests.support.exports import FORMATS
from tests.support.paths import ROOT
from tests.support.training import train

PAGES = [
    page
    for pattern in ("*.md", "docs/*.md", "metric_scripts/*/README.md", "rubricate_core/ready/packed/*/README.md")
    for page in sorted(ROOT.glob(pattern))
]
# The others need a corpus from the network, the Hub, or several GPUs.
_RUNNABLE = re.compile(
    r"^(rubricate (?:roles|sections|find|topics|path|fit)\b.*|rubricate export \S+ --output.*"
    r"|accelerate launch -m \S+ --dataset (?:labels|notes).*[^\\\n])$",
    re.M,
)
_FOUND_SCORE = re.compile(r"(?<=: found )[\d.]+")


def blocks(page, language):
    return "\n".join(re.findall(rf"```{language}\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL))


def page_id(page):
    return page.relative_to(ROOT).as_posix()


@pytest.fixture
def users_folder(ready, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    corpora.write_jsonl(tmp_path / "labels.jsonl", corpora.abstracts(10))
    corpora.write_markdown(tmp_path / "notes", corpora.articles(10))
    for name, content in {
        "export.ris": FORMATS["ris"],
        "new.ris": FORMATS["ris"],
        "paper.pdf": DOCUMENTS["pdf"],
        "export.csv": FORMATS["csv"],
        "pubmed.xml.gz": gzip.compress(FORMATS["pubmed"]),
    }.items():
        (tmp_path / name).write_bytes(content)
    monkeypatch.chdir(tmp_path)
    shutil.copytree("examples/contracts", "contracts")
    sheet = (book := openpyxl.Workbook()).active
    sheet.append(["id", "sentence", "label"])
    names = dict(zip(corpora.ROLES, ["population", "intervention", "outcome"], strict=True))
    for row in corpora.abstracts(6):
        for sentence, label in zip(row["sentences"], row["labels"], strict=True):
            sheet.append([row["id"], sentence, names[label]])
    book.save("labelled.xlsx")


@pytest.mark.slow
@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "python")], ids=page_id)
def test_python_examples_run_and_show_something(page, intent_model, users_folder):
    """What a page prints, or leaves as a line's value, is never empty."""
    intent_model.save_pretrained("roles-model")
    shown = []
    names = {"print": lambda *values: shown.append(values[0]), "shown": shown}
    code = ast.parse(blocks(page, "python"))
    for line in code.body:
        if isinstance(line, ast.Expr):
            line.value = ast.Call(ast.parse("shown.append", mode="eval").body, [line.value], [])
    exec(compile(ast.fix_missing_locations(code), page_id(page), "exec"), names)
    values = [own for own in shown if own is not None]
    made = [own for name, own in names.items() if name not in ("print", "shown", "__builtins__") and not ismodule(own)]
    assert (values or made) and not [own for own in values if isinstance(own, str | list | dict) and not own]


@pytest.mark.slow
@pytest.mark.parametrize("page", [page for page in PAGES if _RUNNABLE.search(blocks(page, "bash"))], ids=page_id)
def test_commands_run(page, encoders, intent_model, users_folder, tmp_path, capsys):
    if page.name == "hub.md":  # which its Python example saves
        intent_model.save_pretrained("roles-model")
    for line in _RUNNABLE.findall(blocks(page, "bash")):
        words = shlex.split(line, comments=True)
        if words[0] == "rubricate":
            main(words[1:])
            assert capsys.readouterr().out or (tmp_path / words[words.index("--output") + 1]).stat().st_size
        else:
            kind = words[3].rpartition("_")[2]
            # SECTOR's default encoder is a Hub model, and the tests are offline.
            options = ["--num_train_epochs", 1, *(["--encoder", encoders["bert"]] * (kind == "sector"))]
            assert train(kind, {kind: words[4:]}, words[-1], *options)["test"]


@pytest.mark.slow
def test_the_guide_to_search_answers_with_a_page(users_folder, tmp_path):
    exec(blocks(ROOT / "docs/chunking.md", "python"), names := {})
    (tmp_path / "pdfs").mkdir()
    shutil.copy("paper.pdf", "pdfs")
    answer = names["ask"]("pdfs", WIND, WordEmbeddings())
    assert WIND in answer and answer.endswith("paper.pdf, Weather, page 2)")


@pytest.mark.slow
def test_the_readme_shows_real_output(users_folder, capsys):
    pairs = re.findall(
        r"```console\n\$ rubricate (.*)\n((?s:.*?))```", (ROOT / "README.md").read_text(encoding="utf-8")
    )
    assert len(pairs) >= 4
    for command, shown in pairs:
        main(shlex.split(command))
        printed = capsys.readouterr().out
        # `find` runs in int8, whose scores differ a little from one CPU to the next.
        scores = [list(map(float, _FOUND_SCORE.findall(text))) for text in (shown, printed)]
        pattern = ".*".join(map(re.escape, _FOUND_SCORE.sub("", shown).split("…")))
        assert re.fullmatch(pattern, _FOUND_SCORE.sub("", printed), re.DOTALL), printed
        assert scores[0] == pytest.approx(scores[1], abs=0.021)


@pytest.mark.parametrize("page", PAGES, ids=page_id)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!http)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
