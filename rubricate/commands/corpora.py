"""`rubricate evaluate` and `rubricate export-corpus`."""

import argparse
import json
import sys
from pathlib import Path
from typing import Any

from rubricate_core.sections.section_options import SEGMENTATION_METHODS

from ..loading import hide_library_progress_bars
from .shared import MODEL_HELP


def add_commands(commands: Any) -> None:
    corpus = argparse.ArgumentParser(add_help=False)
    corpus.add_argument(
        "--data_dir", "--data-dir", help="the folder with a named corpus's files, in place of a download"
    )
    corpus.add_argument("--splits", choices=["official", "paper"], default="official", help="as in training")
    corpus.add_argument("--seed", type=int, default=42, help="as in training: it makes the splits that a corpus lacks")
    corpus_help = "a corpus's name, a local file or folder, or a Hub dataset id"

    evaluate = commands.add_parser("evaluate", parents=[corpus], help="score a saved model on a corpus")
    evaluate.set_defaults(run=_evaluate)
    evaluate.add_argument("model", help=MODEL_HELP)
    evaluate.add_argument("--dataset", required=True, help=corpus_help)
    evaluate.add_argument("--split", choices=["train", "validation", "test", "all"], default="test")
    evaluate.add_argument(
        "--label-map",
        nargs="+",
        type=_label_pair,
        metavar="MODEL=CORPUS",
        help="rename the model's labels",
    )
    evaluate.add_argument("--method", choices=SEGMENTATION_METHODS, help="SECTOR's segmentation method")
    evaluate.add_argument("--bemd-form", choices=["lagged", "symmetric"])
    evaluate.add_argument("--k", type=_window, help="the window of Pk: corpus (the default), document or a number")
    evaluate.add_argument("--without-line-breaks", action="store_true", help="turn the articles' into spaces first")
    evaluate.add_argument("--fast", action="store_true", help="score the model's fast mode")
    evaluate.add_argument("--device", help="such as cpu or cuda:0")
    evaluate.add_argument("--batch-size", type=int)

    export = commands.add_parser("export-corpus", parents=[corpus], help="write a corpus as Parquet with a card")
    export.set_defaults(run=_export_corpus)
    export.add_argument("dataset", help=corpus_help)
    export.add_argument("--output", required=True, help="a new or empty folder")
    export.add_argument("--push-to-hub", metavar="REPO_ID", help="upload it as this dataset")
    export.add_argument(
        "--private", action=argparse.BooleanOptionalAction, default=True, help="a new repository is private by default"
    )


def _label_pair(text: str) -> tuple[str, str]:
    model_label, _, corpus_label = text.partition("=")
    if not model_label or not corpus_label:
        raise argparse.ArgumentTypeError(f"expected MODEL=CORPUS, such as conclusions=result; got {text!r}")
    return model_label, corpus_label


def _window(text: str) -> int | str:
    if text in ("corpus", "document"):
        return text
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"expected corpus, document or a number from 1; got {text!r}")
    return int(text)


def _evaluate(args: argparse.Namespace) -> None:
    from ..evaluation import evaluate_model

    _hide_progress_bars()
    options = {name: value for name in ("method", "bemd_form", "k") if (value := getattr(args, name)) is not None}
    scores = evaluate_model(
        args.model,
        args.dataset,
        data_dir=args.data_dir,
        splits=args.splits,
        split=args.split,
        seed=args.seed,
        label_map=dict(args.label_map or ()),
        without_line_breaks=args.without_line_breaks,
        fast=args.fast,
        device=args.device,
        batch_size=args.batch_size,
        **options,
    )
    print(json.dumps(scores, indent=2))


def _export_corpus(args: argparse.Namespace) -> None:
    from dataset_scripts import export_corpus, load_corpus
    from dataset_scripts.export import push_exported_corpus

    _hide_progress_bars()
    corpus = load_corpus(args.dataset, args.data_dir, args.splits, seed=args.seed)
    folder = export_corpus(corpus, args.output, Path(args.dataset).resolve().name)
    sizes = ", ".join(f"{len(dataset):,} {split}" for split, dataset in corpus.items())
    print(f"Wrote {sizes} documents to {args.output}", file=sys.stderr)
    if args.push_to_hub:
        push_exported_corpus(folder, args.push_to_hub, private=args.private)


def _hide_progress_bars() -> None:
    import datasets

    datasets.disable_progress_bars()
    hide_library_progress_bars()
