"""Train a ready model by its recipe.toml, and pack it into the package: python -m train_scripts.ready NAME

It can be stopped at any point and repeated. `titles` trains the ranker of title phrases, and `title-writer` the
adapter that builds on it. `table` distils the word vectors that several models share, after which each of those must
be trained again. `headings` sums up common headings for `candidate_labels`, and follows `general`.
`encoders` exports the two that compare labels with a text. `matcher` fits how `find` weighs their evidence, and
`naming` how `candidate_labels` does.
"""

import argparse
import random
import shlex
import subprocess
import sys
import tomllib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import safetensors.numpy
from transformers import AutoModel

from dataset_scripts import export_corpus, load_corpus
from rubricate_core.finding.example_files import read_examples
from rubricate_core.finding.examples import Examples
from rubricate_core.matching.meanings import ENGLISH, MULTILINGUAL
from rubricate_core.ready.compact_tables import compress_table
from rubricate_core.ready.manifests import (
    HEADINGS_FILE,
    MATCHER_FILE,
    NAMING_FILE,
    PACKED_DIR,
    READY_MODELS,
    TABLE_FILE,
    TITLE_ADAPTER,
)
from rubricate_core.titles.ranker import Ranker, ranker_path

from ..corpora.seen_documents import remember
from ..corpora.splits import Split
from ..fitting.fit_finder import fit_finder
from .abstracts_corpus import joined_corpus
from .heading_table import heading_table
from .hub_encoders import pack_encoders
from .matcher import fit_examples, fit_names
from .matcher_cases import contract_cases, heading_cases
from .naming import fit_naming, naming_cases
from .non_nouns import non_nouns
from .packing import pack_finder, pack_model
from .title_adapter import train_adapter
from .title_graphs import pack_title_writer
from .title_ranker import train_ranker
from .word_vectors import distil_word_vectors

# Canada's House of Commons does not allow commercial use.
_NOT_FOR_TRAINING = ["*/covid_*"]
RECIPE_FILE = "recipe.toml"
_MOSTLY_ENGLISH = ("manuals", "textbooks", "legal", "meetings", "podcasts", "wiki_general")
_TITLE_CORPORA = (*_MOSTLY_ENGLISH, "wiki_german", "wiki_japanese")
_HEADED_CORPORA = (
    "wiki_general",
    "wiki_german",
    "wiki_japanese",
    "papers",
    "manuals",
    "textbooks",
    "legal",
)
_CONTRACTS = "contracts/train.jsonl.gz"
_SEED = 42
_TABLE_SIZE, _SENTENCES_A_CORPUS = 128, 2500


def read_recipe(name: str) -> dict[str, Any]:
    return tomllib.loads((PACKED_DIR / name / RECIPE_FILE).read_text(encoding="utf-8"))


def stage_flags(stage: dict[str, Any], data_dir: Path, runs_dir: Path) -> list[str]:
    flags = [flag.format(data=data_dir, runs=runs_dir, table=TABLE_FILE) for flag in shlex.split(stage["flags"])]
    return [
        *flags,
        "--leave_out_ids",
        *_NOT_FOR_TRAINING,
        "--do_predict",
        "false",
        "--output_dir",
        str(runs_dir / stage["name"]),
        "--resume_from_checkpoint",
    ]


def train(name: str, data_dir: Path, runs_dir: Path) -> Path:
    """The folder of the recipe's last stage. The test splits are left to the shipped files."""
    recipe = read_recipe(name)
    for needed in recipe.get("needs", ()):
        train(needed, data_dir, runs_dir)
    for joined in recipe.get("joined", ()):
        if not (folder := runs_dir / joined["name"]).exists():
            corpora = [(corpus, _splits(corpus, data_dir)) for corpus in joined["corpora"]]
            export_corpus(joined_corpus(corpora, **joined["options"]), folder, joined["name"])
    for stage in recipe["stages"]:
        trainer = [sys.executable, "-m", f"train_scripts.train_{recipe['trainer']}"]
        subprocess.run([*trainer, *stage_flags(stage, data_dir, runs_dir)], check=True)
    return runs_dir / recipe["stages"][-1]["name"]


def pack(name: str, folder: Path, data_dir: Path) -> None:
    recipe, model = read_recipe(name), AutoModel.from_pretrained(folder)
    # Joining adds headings and back matter, after which a document would not be known again.
    for corpus in recipe["corpora"]:
        remember(model.processor, _splits(corpus, data_dir)["train"].rows)
    pack_model(model, packed=PACKED_DIR / name, **recipe["packing"])


def train_titles(data_dir: Path) -> None:
    splits = {corpus: _splits(corpus, data_dir)["train"] for corpus in _TITLE_CORPORA}
    rows = (row for corpus in _MOSTLY_ENGLISH for row in splits[corpus].rows)
    english = (row["text"] for row in rows if row.get("language", "en") == "en")
    ranker_path().write_bytes(train_ranker(list(splits.values()), non_nouns(english), _SEED))


def train_title_writer(data_dir: Path) -> None:
    recipe = read_recipe("titles")
    corpora = {corpus: _splits(corpus, data_dir)["train"] for corpus in recipe["examples"]}
    TITLE_ADAPTER.write_bytes(train_adapter(recipe, corpora, Ranker(ranker_path().read_bytes()), _SEED))
    pack_title_writer(recipe["hub_model"], recipe["revision"], TITLE_ADAPTER.parent)


def train_headings(data_dir: Path) -> None:
    articles = (article for corpus in _HEADED_CORPORA for article in _splits(corpus, data_dir)["train"].articles)
    safetensors.numpy.save_file(heading_table(articles), HEADINGS_FILE)


def train_matcher(data_dir: Path) -> None:
    weights: dict[str, Any] = {}
    for language in (MULTILINGUAL, ENGLISH):
        contracts = contract_cases(data_dir / _CONTRACTS, language)
        weights |= fit_names([*contracts, *heading_cases(data_dir, language)])
    safetensors.numpy.save_file(weights | fit_examples(weights, contracts), MATCHER_FILE)


def train_contracts(data_dir: Path) -> None:
    examples = read_examples(data_dir / _CONTRACTS)
    examples = Examples(dict.fromkeys(sorted(examples.labels), ""), examples.documents)
    pack_finder(fit_finder(examples, "contracts", quiet=False)[0], PACKED_DIR / "contracts")


def train_naming(data_dir: Path) -> None:
    safetensors.numpy.save_file(fit_naming(list(naming_cases(data_dir))), NAMING_FILE)


def train_table(data_dir: Path) -> None:
    recipe, generator, sentences = read_recipe("general"), random.Random(_SEED), list[str]()
    for corpus in recipe["table_corpora"]:
        own = [
            sentence
            for article in _splits(corpus, data_dir)["train"].articles
            for sentence in article.document.sentences
        ]
        sentences += generator.sample(own, min(len(own), _SENTENCES_A_CORPUS))
    table = distil_word_vectors(recipe["packing"]["hub_model"], sentences, _TABLE_SIZE, _SEED)
    safetensors.numpy.save_file(compress_table(table.numpy()), TABLE_FILE)


def _splits(corpus: str, data_dir: Path) -> dict[str, Split]:
    folder = data_dir / corpus
    return {
        str(name): Split.of(part, None, _NOT_FOR_TRAINING)
        for name, part in load_corpus(corpus, folder if folder.is_dir() else None).items()
    }


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parts = {
        "titles": train_titles,
        "title-writer": train_title_writer,
        "table": train_table,
        "headings": train_headings,
        "encoders": pack_encoders,
        "matcher": train_matcher,
        "naming": train_naming,
        "contracts": train_contracts,
    }
    parser.add_argument("name", choices=sorted({*READY_MODELS, *parts}))
    parser.add_argument("--data_dir", type=Path, required=True, help="a folder with one folder a corpus")
    parser.add_argument("--runs_dir", type=Path, default=Path("runs"), help="where the stages are kept")
    args = parser.parse_args(argv)
    if args.name in parts:
        parts[args.name](args.data_dir)
    else:
        pack(args.name, train(args.name, args.data_dir, args.runs_dir), args.data_dir)


if __name__ == "__main__":
    main()
