"""`rubricate roles` and `rubricate sections`."""

import argparse
import gc
import logging
import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack
from itertools import chain, islice, tee
from typing import Any

from ready_models import READY_MODELS
from train_scripts.running.team import Team

from ..duplicates import mark_duplicates
from ..journal import Journal, group_hash
from ..labelling import can_explain, label_records, layout_for, model_labels, span_key
from ..pipelines import SECTIONS_TASK, pipeline
from ..readers import STANDARD_INPUT, ReadOptions, Record, read_records
from ..writers import Labelled, Layout, write_records
from ..writers.destination import claim_destination, goes_to_file, is_ordinary_file, open_destination
from .label_checks import check_files, known_labels, output_format_of
from .progress import Progress
from .shared import hide_library_progress_bars

logger = logging.getLogger(__name__)

_PIPELINE_FLAGS = (
    "min_chars",
    "max_chars",
    "max_tokens",
    "tokenizer",
    "method",
    "boundary_threshold",
    "batch_size",
    "split_at_headings",
    "overlap_chars",
    "return_context",
)

_LARGE_MODEL_HINT = "For a long job, `--model abstracts-small` is dozens of times as fast, and nearly as accurate."

Groups = Iterator[list[Record]]


def label_files(args: argparse.Namespace) -> int:
    """Returns the exit status. All that can be checked without the model is checked first."""
    team, files = Team.of_this_process(), args.files or [STANDARD_INPUT]
    output_format = output_format_of(args)
    check_files(args, files, team)
    with ExitStack() as stack:
        if not team.rank:
            stack.enter_context(claim_destination(args.output))
        records = _read(args, files)
        hide_library_progress_bars()
        labeller = pipeline(args.task, args.model, device=args.device or team.device(), fast=args.fast)
        options = _pipeline_options(args, labeller, output_format)
        layout = _layout(args, files, labeller)
        journal = Journal(args.output, _settings(args, labeller, options)) if is_ordinary_file(args.output) else None

        # The collector would otherwise walk through all the libraries' objects again and again.
        gc.freeze()
        stack.callback(gc.unfreeze)
        stack.enter_context(team.joined())
        hint = _LARGE_MODEL_HINT if args.model == "abstracts" else None
        progress = stack.enter_context(Progress(span_key(labeller), args.quiet or team.rank > 0, hint))
        groups = _in_groups(records, options)
        if journal and args.resume and team.from_first(journal.is_first_version):
            groups = _after_upgrade(journal, groups, args, options, team)
        finished = team.from_first(lambda: _open_journal(journal, args.resume))
        _skip(groups, finished, progress)
        results = _label_groups(labeller, groups, options, team, journal, progress)
        if team.rank:
            return sum(1 for _ in results)  # only the first process gets any
        results = chain(journal.results(len(finished)) if journal else (), results)
        with open_destination(args.output) as output:
            results = mark_duplicates(results, layout.key) if layout.duplicates else results
            write_records(output, progress.tally(results), output_format, layout)
            progress.check_counts()
        if journal:
            journal.remove()
    print(progress.summary(), file=sys.stderr)
    return 1 if progress.broken else 0


def _read(args: argparse.Namespace, files: list[str]) -> Iterator[Record]:
    flags = (args.input_format, args.text_column, args.id_column, args.max_record_chars, args.encoding)
    options = ReadOptions(args.task == SECTIONS_TASK, *flags)
    return read_records(files, options, leave_out=[args.output or "/dev/stdout"])


def _in_groups(records: Iterator[Record], options: dict[str, Any]) -> Groups:
    """The groups follow from the input alone, so results are the same after a kill and with any number of processes."""
    from modeling_common.batching import in_groups

    return in_groups(records, lambda record: record.size, options.get("batch_size", 0))


def _layout(args: argparse.Namespace, files: list[str], labeller: Any) -> Layout:
    has_several = len(files) > 1 or os.path.isdir(files[0])
    return layout_for(
        labeller,
        only=known_labels(args.only, model_labels(labeller)),
        wide=args.wide,
        colour=not args.output and sys.stdout.isatty() and not os.environ.get("NO_COLOR"),
        byte_order_mark=goes_to_file(args.output),
        context=bool(getattr(args, "return_context", False)),
        duplicates=has_several and (args.wide or args.task != SECTIONS_TASK),
        inputs=["standard input" if file == STANDARD_INPUT else file for file in files],
    )


def _after_upgrade(
    journal: Journal, groups: Groups, args: argparse.Namespace, options: dict[str, Any], team: Team
) -> Groups:
    """The upgrade reads the input, which is then read again. A pipe cannot be, so its groups are kept."""
    files = args.files or [STANDARD_INPUT]
    if all(os.path.isfile(file) or os.path.isdir(file) for file in files):
        ahead = _in_groups(_read(args, files), options)
    else:
        ahead, groups = tee(groups)
    team.from_first(lambda: journal.upgrade(ahead, args.model in READY_MODELS))
    return groups


def _skip(groups: Groups, finished: list[str], progress: Progress) -> None:
    for expected in finished:
        if group_hash(group := next(groups, [])) != expected:
            raise ValueError("Cannot resume, because the input has changed. Without --resume it starts again.")
        progress.skip(len(group))


def _label_groups(
    labeller: Any, groups: Groups, options: dict[str, Any], team: Team, journal: Journal | None, progress: Progress
) -> Iterator[Labelled]:
    while turn := list(islice(groups, team.size)):
        own = turn[team.rank] if team.rank < len(turn) else []
        gathered = team.gather((group_hash(own), label_records(labeller, own, **options)))
        for group, (input_hash, results) in zip(turn, gathered, strict=False):
            if group is not own and input_hash != group_hash(group):
                raise ValueError("The processes read different input. Each machine needs the same files.")
            if journal:
                journal.append(input_hash, results)
            progress.advance(len(group))
            yield from results


def _open_journal(journal: Journal | None, resume: bool) -> list[str]:
    if journal and resume:
        return journal.resume()
    if journal and journal.path.exists():
        logger.warning("Starting again. --resume would have gone on with the stopped run.")
        journal.remove()
    return []


def _pipeline_options(args: argparse.Namespace, labeller: Any, output_format: str) -> dict[str, Any]:
    options = {name: value for name in _PIPELINE_FLAGS if (value := getattr(args, name, None)) is not None}
    if "tokenizer" in options and "max_tokens" not in options:
        raise ValueError("--tokenizer counts tokens for --max-tokens, which is missing.")
    if "max_tokens" in options and labeller.tokenizer is None and "tokenizer" not in options:
        raise ValueError("This model has no tokenizer, so --max-tokens needs --tokenizer.")
    if getattr(args, "return_embeddings", False):
        options["return_embeddings"] = True
    if args.explain or (output_format == "html" and can_explain(labeller)):
        options["explain"] = True
    labeller("", **options)  # checks them
    return options


def _settings(args: argparse.Namespace, labeller: Any, options: dict[str, Any]) -> dict[str, Any]:
    """All but the input that the results depend on. The weights' sum tells a model that was trained again."""
    # Summed by Python, since Apple's GPU has no float64.
    weights = sum(sum(weight.detach().flatten()[:8].tolist()) for weight in labeller.model.parameters())
    return {"model": [model_labels(labeller), round(weights, 6)], "fast": args.fast, **options}
