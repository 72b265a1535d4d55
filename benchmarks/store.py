"""Finished measurements, kept as JSON so that a later command reuses them."""

import argparse
import json
import platform
import subprocess
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

from dataset_scripts import BUILDERS, CorpusError, load_corpus
from rubricate.writers.destination import open_destination
from train_scripts.corpora.splits import Split
from train_scripts.starting.vector_cache import VectorCache

ROOT = Path(__file__).resolve().parent.parent
Scores = dict[str, Any]

CROSS_DATASET = ("wiki50", "cities", "elements", "clinical")


@dataclass(frozen=True)
class Store:
    data_dir: Path | None
    runs_dir: Path
    results_dir: Path
    page: Path
    only: Sequence[str] = ()
    tables_only: bool = False
    trainer_flags: Sequence[str] = ()

    def corpus_dir(self, corpus: str) -> Path | None:
        """The corpus's folder under `data_dir`, or `None` to download it."""
        if corpus not in BUILDERS:
            return None
        folder = "cross_dataset" if corpus in CROSS_DATASET else corpus
        return self.data_dir / folder if self.data_dir and (self.data_dir / folder).is_dir() else None

    def splits(self, corpus: str, splits: str = "official") -> dict[str, Split]:
        return {
            str(name): Split.of(part) for name, part in load_corpus(corpus, self.corpus_dir(corpus), splits).items()
        }

    def get(self, name: str) -> Scores | None:
        path = self.results_dir / f"{name}.json"
        return json.loads(path.read_text(encoding="utf-8")) if path.exists() else None

    def forget(self, name: str) -> None:
        (self.results_dir / f"{name}.json").unlink(missing_ok=True)

    @property
    def vector_cache_flags(self) -> list[str]:
        return ["--vector_cache_dir", str(self.runs_dir / "vectors")]

    def cache_vectors(self, model: Any) -> None:
        """Let a SECTOR model with a frozen encoder use the vectors that its training kept."""
        if model.config.sentence_encoder == "transformer":
            model.sentence_encoder.cached_pool = VectorCache(model.sentence_encoder, self.runs_dir / "vectors")

    def measure(self, name: str, corpus: str | None, compute: Callable[[], Scores]) -> None:
        """Run `compute`, unless its result is kept already. One that cannot run is reported and left out."""
        if self.tables_only or (self.only and name not in self.only) or self.get(name) is not None:
            return
        if corpus and self.corpus_dir(corpus) is None and BUILDERS[corpus].source is None:
            print(f"Not run: {name} needs {corpus} under --data_dir.", file=sys.stderr)
            return
        print(f"Running {name}", file=sys.stderr)
        try:
            scores = compute()
        except (CorpusError, subprocess.CalledProcessError) as error:
            print(f"Not run: {name}: {error}", file=sys.stderr)
            return
        write_whole(self.results_dir / f"{name}.json", json.dumps({**scores, "cpu": _cpu_name()}, indent=1) + "\n")

    def trainer_arguments(self, name: str, corpus: str, flags: Sequence[str], preset: str = "paper") -> list[str]:
        data_dir = self.corpus_dir(corpus)
        return [
            *("--preset", preset, "--dataset", corpus),
            *(("--data_dir", str(data_dir)) if data_dir else ()),
            *flags,
            *self.trainer_flags,
            *("--output_dir", str(self.runs_dir / name), "--resume_from_checkpoint"),
        ]

    def train(
        self, model: str, name: str, corpus: str, flags: Sequence[str], preset: str = "paper"
    ) -> tuple[Path, Scores]:
        """Train, or go on with a stopped run. Returns the model's folder and its results.json."""
        launch = [sys.executable, "-m", "accelerate.commands.launch", "--num_processes", "1"]
        trainer = ["-m", f"train_scripts.train_{model}", *self.trainer_arguments(name, corpus, flags, preset)]
        subprocess.run([*launch, *trainer], check=True)
        folder = self.runs_dir / name
        return folder, json.loads((folder / "results.json").read_text(encoding="utf-8"))


def argument_parser(description: str | None, page: str = "results.md") -> argparse.ArgumentParser:
    """The flags that make a `Store`."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--data_dir", type=_folder, help="a folder with one folder a corpus; the others are downloaded")
    parser.add_argument("--runs_dir", type=Path, default=ROOT / "runs", help="where trained models are kept")
    parser.add_argument("--results_dir", type=Path, default=ROOT / "benchmarks/results", help="where scores are kept")
    parser.add_argument("--page", type=Path, default=ROOT / "docs" / page)
    parser.add_argument("--only", nargs="+", default=(), metavar="NAME", help="run only these measurements")
    parser.add_argument("--tables_only", action="store_true", help="run nothing; rewrite the page from kept scores")
    parser.add_argument("--trainer_flags", nargs=argparse.REMAINDER, default=(), help="the rest goes to each trainer")
    return parser


def store_of(args: argparse.Namespace) -> Store:
    return Store(**{field.name: getattr(args, field.name) for field in fields(Store)})


def parse_arguments(argv: Sequence[str] | None, description: str | None) -> tuple[Store, bool]:
    """For a paper's experiments: the store, and whether to run the published setting."""
    parser = argument_parser(description)
    parser.add_argument("--published", action="store_true", help="run the paper's own setting, which wants a GPU")
    args = parser.parse_args(argv)
    return store_of(args), args.published


def _folder(text: str) -> Path:
    if not Path(text).is_dir():
        raise argparse.ArgumentTypeError(f"{text} is not a folder")
    return Path(text)


def write_whole(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with open_destination(path) as output:
        output.write(text)


def _cpu_name() -> str:
    info = Path("/proc/cpuinfo")
    lines = info.read_text().splitlines() if info.exists() else []
    return next((line.partition(":")[2].strip() for line in lines if line.startswith("model name")), platform.machine())
