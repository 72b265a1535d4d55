"""A killed job, and one that processes share, end in the same file as an unbroken one."""

import signal

import pytest

from rubricate.cli import main
from rubricate.commands import label
from rubricate.journal import journal_path
from tests.support import corpora
from tests.support.processes import free_port, run

pytestmark = pytest.mark.slow

KILL_IN_THE_THIRD_GROUP = """
import os, signal
from rubricate.cli import main
from rubricate.commands import label

label_records, calls = label.label_records, []
def until_killed(*arguments, **options):
    calls.append(1)
    if len(calls) == 3:
        os.kill(os.getpid(), signal.SIGKILL)
    return label_records(*arguments, **options)
label.label_records = until_killed
main()
"""


@pytest.fixture
def job(model_folders, tmp_path):
    """The arguments of a job of five groups, its output file, and what an unbroken run writes there."""
    source, output = corpora.write_jsonl(tmp_path / "in.jsonl", corpora.abstracts(600)), tmp_path / "out.csv"
    arguments = ["roles", str(source), "--model", model_folders["roles"], "--output", str(output)]
    main(arguments)
    expected = output.read_bytes()
    output.unlink()
    return arguments, output, expected


def test_resume_neither_loses_nor_repeats_a_record(job, tmp_path, monkeypatch, capsys):
    arguments, output, expected = job
    run(["-c", KILL_IN_THE_THIRD_GROUP, *arguments], returncode=-signal.SIGKILL)
    assert not output.exists()
    with journal_path(output).open("a") as journal:
        journal.write('0123456789abcdef0123456789abcdef [{"id": "cut sh')

    with pytest.raises(SystemExit, match="differs from the stopped one in: batch_size"):
        main([*arguments, "--resume", "--batch-size", "2"])
    other = corpora.write_jsonl(tmp_path / "other.jsonl", corpora.abstracts(600, seed=1))
    with pytest.raises(SystemExit, match="the input has changed"):
        main([arguments[0], str(other), *arguments[2:], "--resume"])

    labelled, label_records = [], label.label_records
    monkeypatch.setattr(label, "label_records", lambda model, own: labelled.extend(own) or label_records(model, own))
    main([*arguments, "--resume"])
    assert output.read_bytes() == expected and not journal_path(output).exists()
    assert not list(tmp_path.glob(".*"))
    assert len(labelled) == 600 - 2 * 128
    assert "600 records: 600 labelled" in capsys.readouterr().err.splitlines()[-1]


def test_two_processes_write_what_one_does(job):
    arguments, output, expected = job
    launch = [
        "-m",
        "accelerate.commands.launch",
        "--multi_gpu",
        "--num_processes",
        2,
        "--main_process_port",
        free_port(),
    ]
    run([*launch, "-m", "rubricate", *arguments], env={"CUDA_VISIBLE_DEVICES": ""})
    assert output.read_bytes() == expected
