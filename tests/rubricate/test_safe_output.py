"""No run destroys or garbles anything."""

import csv
import errno
import hashlib
import io
import json
import os
import subprocess
import sys

import openpyxl
import pytest
import torch

import rubricate
from rubricate.cli import main
from rubricate.commands import label, progress
from rubricate.fingerprints import model_hash
from rubricate.journal import journal_path
from rubricate.labelling import label_records
from rubricate.writers import Layout
from rubricate.writers.destination import claim_destination, open_destination
from tests.support import corpora
from tests.support.exports import FORMATS

NOTE = "## Tides\n\n### Spring\n\nWave tide reef. Moon star."


@pytest.fixture
def command(model_folders, tmp_path, monkeypatch):
    """Runs in a folder with `notes/one.md` and `in.jsonl`."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "notes").mkdir()
    (tmp_path / "notes/one.md").write_text(NOTE)
    corpora.write_jsonl(tmp_path / "in.jsonl", corpora.abstracts(200))
    return lambda name, *arguments: main([name, "--model", model_folders[name], *arguments])


def test_a_second_run_on_one_output_is_refused_and_leaves_the_first_alone(command, tmp_path):
    with claim_destination("out.csv"):
        journal_path("out.csv").write_text("the first run's")
        with pytest.raises(SystemExit, match=r"Another run is writing .*out\.csv"):
            command("roles", "in.jsonl", "-o", "out.csv")
        assert journal_path("out.csv").read_text() == "the first run's"
    with pytest.raises(SystemExit, match="Pass --resume to go on"):
        command("roles", "in.jsonl", "-o", "out.csv", "--overwrite")
    assert journal_path("out.csv").read_text() == "the first run's"
    journal_path("out.csv").unlink()
    command("roles", "in.jsonl", "-o", "out.csv")
    assert sorted(os.listdir(tmp_path)) == ["in.jsonl", "notes", "out.csv"]


def test_a_wrong_count_writes_nothing(command, tmp_path, monkeypatch):
    monkeypatch.setattr(label, "label_records", lambda *arguments: label_records(*arguments)[1:])
    with pytest.raises(SystemExit, match="200 records were read, but 198"):
        command("roles", "in.jsonl", "-o", "out.csv")
    assert not (tmp_path / "out.csv").exists()


def test_an_input_is_never_overwritten(command, tmp_path, monkeypatch):
    os.link("notes/one.md", "same.md")
    with open("notes/one.md") as stream:
        monkeypatch.setattr(sys, "stdin", stream)
        for arguments in (["notes", "-o", "notes/one.md"], [".", "-o", "same.md"], ["-o", "notes/one.md"]):
            with pytest.raises(SystemExit, match=r"would overwrite the input|exists\. Pass --overwrite"):
                command("sections", *arguments)
        with pytest.raises(SystemExit, match="would overwrite the input"):
            command("sections", "notes/one.md", "-o", "same.md", "--overwrite")
    assert (tmp_path / "notes/one.md").read_text() == NOTE


@pytest.mark.slow
@pytest.mark.parametrize("name", ["roles", "sections"])
@pytest.mark.parametrize("output", ["md", "txt", "json", "jsonl", "csv", "xlsx", "html", "md --wide", "json --wide"])
def test_an_earlier_result_in_the_folder_is_written_again(command, capsys, name, output):
    for _ in range(2):
        command(name, "notes", "--overwrite", "-o", *f"notes/all.{output}".split())
        assert capsys.readouterr().err.endswith("1 record: 1 labelled, 0 without text, 0 broken.\n")


def test_a_read_only_output_stays(command, tmp_path):
    (output := tmp_path / "out.csv").write_text("signed off")
    output.chmod(0o444)
    with pytest.raises(SystemExit, match="it is read-only"):
        command("roles", "in.jsonl", "-o", "out.csv")
    assert output.read_text() == "signed off"


@pytest.mark.slow
def test_dev_stdout_appends_to_a_log(model_folders, tmp_path):
    (log := tmp_path / "log").write_text("before\n")
    arguments = ["-m", "rubricate", "roles", "--model", model_folders["roles"], "-o", "/dev/stdout"]
    with log.open("a") as stream:
        subprocess.run([sys.executable, *arguments], input=b"Wave tide.", stdout=stream, check=True)
    assert log.read_text().startswith("before\n[") and os.listdir(tmp_path) == ["log"]


@pytest.mark.parametrize("exhaust", [lambda: torch.empty(1 << 60, dtype=torch.uint8), lambda: bytearray(1 << 60)])
def test_a_record_that_exhausts_memory_gets_an_error(intent_model, monkeypatch, exhaust):
    pipeline = rubricate.pipeline(model=intent_model)
    forward = pipeline.forward
    monkeypatch.setattr(
        pipeline, "forward", lambda batch, **_: exhaust() if batch["sentence_mask"].shape[1] > 2 else forward(batch)
    )
    records = [rubricate.Record(str(count), text="Wave tide. " * count) for count in (1, 3, 2)]
    results = label_records(pipeline, records)
    assert [len(result["sentences"]) for result in results] == [1, 0, 2]
    assert [result.get("error", "")[:36] for result in results] == ["", "Record 3: there is not enough memory", ""]


def test_several_exports_get_citations_and_duplicates_in_a_workbook(command, tmp_path):
    (tmp_path / "a.ris").write_bytes(FORMATS["ris"])
    header = ["id", "Title", "Abstract", "Year", "Authors", "Journal", "DOI"]
    rows = [
        ["a", "Tides of the North Sea", "=Wave tide.", "2019", "Lund, K.", "Coasts", "10.1000/ABC"],
        ["b", "Another name", "Wave.", "", "", "", "https://doi.org/10.1000/abc"],
        ["c", "TIDES of the north sea.", "Moon.", "", "", "", ""],
        ["d", "Tides of the North Sea", "Moon.", "", "", "", "10.1000/other"],
        ["007", "Editorial", "Wave\x0b.", "", "", "", ""],
        ["f", "Editorial", "Moon.", "", "", "", ""],
    ]
    with open("b.csv", "w", newline="") as file:
        csv.writer(file).writerows([header, *rows])
    command("roles", "b.csv", "a.ris", "--wide", "-o", "out.xlsx")
    sheet = openpyxl.load_workbook("out.xlsx").active
    names, first, *others = sheet.values
    assert names[5:] == ("error", "year", "authors", "journal", "doi", "source", "duplicate_of")
    assert first[6:] == ("2019", "Lund, K.", "Coasts", "10.1000/ABC", "b.csv", None) and "=Wave tide." in first
    assert [(row[0], row[-1]) for row in others[:5]] == [
        ("b", "a"),
        ("c", "a"),
        ("d", None),
        ("007", None),
        ("f", None),
    ]
    cells = [cell for row in sheet for cell in row if cell.value]
    assert sheet.freeze_panes == "A2" and all(cell.data_type == "s" and cell.alignment.wrap_text for cell in cells)


def test_a_table_of_sections_has_their_titles_and_context(command, capsys):
    command("sections", "notes", "--context", "--format", "csv")
    row = next(csv.DictReader(io.StringIO(capsys.readouterr().out.removeprefix("\ufeff"))))
    assert (row["section_title"], row["path"], row["parent_start"]) == ("Spring", "Tides > Spring", "0")


def test_a_long_run_with_the_large_model_points_to_the_default(command, model_folders, monkeypatch, capsys):
    monkeypatch.setattr(label, "open_labeller", lambda *_, **__: (rubricate.pipeline(model=model_folders["roles"]), {}))
    for seconds, expected in ((1000, 0), (0, 1)):
        monkeypatch.setattr(progress, "LONG_RUN_SECONDS", seconds)
        command("roles", "in.jsonl", "--model", "abstracts")
        assert capsys.readouterr().err.count("the default model") == expected


@pytest.mark.slow
def test_a_journal_of_version_1_is_upgraded_unless_the_model_differs(command, model_folders, tmp_path, monkeypatch):
    command("sections", "in.jsonl", "-o", "whole.jsonl")
    with monkeypatch.context() as patch:
        patch.setattr(label.Journal, "remove", lambda self: None)
        command("sections", "in.jsonl", "-o", "out.jsonl")
    settings, first, second = journal_path("out.jsonl").read_text().splitlines()
    results = json.loads(first[33:])
    for result in results:
        del result["fields"]
        result["sections"] = [
            {k: v for k, v in section.items() if k not in ("title", "path")} for section in result["sections"]
        ]
    results[0]["title"] = "kept"
    model = rubricate.pipeline(model=model_folders["sections"]).model
    total = round(sum(sum(weight.detach().flatten()[:8].tolist()) for weight in model.parameters()), 6)

    read = [[record.id, record.title, record.text, False] for record in rubricate.read_records("in.jsonl")]
    earlier_hash = hashlib.sha256(json.dumps(read[: len(results)]).encode()).hexdigest()[:32]

    def resume_from(weights):
        earlier = {**json.loads(settings), "version": 1, "model": [model.config.labels, weights]}
        # The second group was read differently then.
        lines = [json.dumps(earlier), f"{earlier_hash} {json.dumps(results)}", "0" * 32 + second[32:]]
        journal_path("out.jsonl").write_text("\n".join(lines) + "\n")
        command("sections", "in.jsonl", "-o", "out.jsonl", "--resume", "--overwrite")

    with pytest.raises(SystemExit, match="differs from the stopped one in: model"):
        resume_from(total + 1)
    resume_from(total)
    resumed, whole = (
        list(map(json.loads, (tmp_path / name).read_text().splitlines())) for name in ("out.jsonl", "whole.jsonl")
    )
    assert resumed[0]["title"] == "kept" and resumed[1:] == whole[1:]


def test_a_change_in_any_weight_changes_a_models_hash(model_folders, tmp_path):
    roles = rubricate.pipeline(model=model_folders["roles"])
    roles.save_pretrained(tmp_path)
    before = model_hash(str(tmp_path))
    roles.model.classifier[1].weight.data[-1, -1] += 1e-3
    roles.save_pretrained(tmp_path)
    assert model_hash(str(tmp_path)) != before


@pytest.mark.parametrize("name", ["thesis.md", "out.jsonl", "empty.xlsx"])
def test_an_existing_output_needs_overwrite(command, tmp_path, name):
    (tmp_path / name).write_text(content := "" if "empty" in name else "mine")
    with pytest.raises(SystemExit, match=f"{name} exists. Pass --overwrite"):
        command("sections", "notes", "-o", name)
    assert (tmp_path / name).read_text() == content
    command("sections", "notes", "-o", name, "--overwrite")
    written = (tmp_path / name).read_bytes()
    assert (written.startswith(b"#") and b"mine" not in written) if name == "thesis.md" else len(written) > 100


def test_a_broken_file_among_named_ones_costs_only_itself(command, tmp_path):
    (tmp_path / "cut.pdf").write_bytes(b"%PDF-1.4 cut")
    with pytest.raises(SystemExit) as ended:
        command("sections", "cut.pdf", "notes/one.md", "-o", "out.json")
    records = json.loads((tmp_path / "out.json").read_text())
    assert ended.value.code == 1 and [("error" in record, bool(record["sections"])) for record in records] == [
        (1, 0),
        (0, 1),
    ]


@pytest.mark.slow
@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a device that is always full")
@pytest.mark.parametrize("output_format", ["jsonl", "xlsx", "html"])
def test_a_full_disk_names_the_file(command, output_format):
    with pytest.raises(SystemExit, match="Cannot write to /dev/full: No space left"):
        command("roles", "in.jsonl", "-o", "/dev/full", "--format", output_format)


def test_a_file_system_without_permissions_or_locks_keeps_the_run(command, tmp_path, monkeypatch):
    def refuse(*_, **__):
        raise OSError(errno.ENOTSUP, "Operation not supported")

    for name in ("os.chmod", "os.fchmod", "fcntl.flock"):
        monkeypatch.setattr(name, refuse)
    for _ in range(2):
        command("roles", "in.jsonl", "-o", "out.jsonl", "--overwrite")
    assert len((tmp_path / "out.jsonl").read_text().splitlines()) == 200


def test_no_kind_of_input_is_an_output(command, tmp_path):
    (tmp_path / "labels.csv").write_text("tides\nstars\n")
    for arguments in (["notes", "-o", "notes/one.md"], ["notes", "--labels-file", "labels.csv", "-o", "./labels.csv"]):
        with pytest.raises(SystemExit, match="would overwrite the input"):
            command("sections", *arguments, "--overwrite")
    assert (tmp_path / "notes/one.md").read_text() == NOTE


def test_a_journal_is_private_and_knows_the_records_fields(command, tmp_path, monkeypatch):
    (tmp_path / "in.csv").write_text("id,abstract,year\n1,Wave.,2001\n")
    monkeypatch.setattr(label.Journal, "remove", lambda self: None)
    command("roles", "in.csv", "-o", "out.jsonl")
    assert journal_path("out.jsonl").stat().st_mode & 0o077 == 0
    (tmp_path / "in.csv").write_text("id,abstract,year\n1,Wave.,2002\n")
    with pytest.raises(SystemExit, match="the input has changed"):
        command("roles", "in.csv", "-o", "out.jsonl", "--resume", "--overwrite")


def test_a_partial_file_is_private_and_a_replaced_one_keeps_its_mode(tmp_path):
    (output := tmp_path / "out.txt").touch(0o600)
    with open_destination(output) as file:
        file.write("Wave.")
        assert all(path.stat().st_mode & 0o077 == 0 for path in tmp_path.iterdir() if "partial" in path.name)
    assert output.stat().st_mode & 0o777 == 0o600 and output.read_text() == "Wave."


def test_a_label_with_a_columns_name_gets_a_column_of_its_own():
    assert Layout("sentences", ["Title", "source", "aim"], wide=True).label_columns == [
        "Title (label)",
        "source (label)",
        "aim",
    ]
