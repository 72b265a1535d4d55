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

from rubricate_core.reading import ReadOptions, Record, read_records
from rubricate_core.reading.paths import STANDARD_INPUT
from rubricate_core.ready.manifests import READY_MODELS
from rubricate_core.task import SECTIONS_TASK
from rubricate_core.text.groups import in_groups
from train_scripts.running.sharing import from_first, gather, joined_state, process_count, process_index

from ..duplicates import mark_duplicates
from ..fingerprints import LATER_DEFAULTS, earlier_name, is_earlier_same, model_hash
from ..journal import Journal, group_hash, journal_path
from ..labellers import open_labeller
from ..labelling import label_records, labels_of, layout_for, span_key
from ..writers import CHAPTER_FORMATS, Labelled, Layout, write_records
from ..writers.destination import check_destination, claim_destination, goes_to_file, is_ordinary_file, open_destination
from ..writers.inputs import mark_result
from .label_checks import check_files, known_labels, output_format_of
from .progress import Progress

logger = logging.getLogger(__name__)

_PIPELINE_FLAGS = (
    "num_sections",
    "minutes",
    "depth",
    "titles",
    "candidate_labels",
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

_LARGE_MODEL_HINT = "For a long job, the default model is dozens of times as fast, and nearly as accurate."

Groups = Iterator[list[Record]]


def label_files(args: argparse.Namespace) -> int:
    """Returns the exit status. All that can be checked without the model is checked first."""
    files, output_format, is_first = args.files or [STANDARD_INPUT], output_format_of(args), not process_index()
    check_files(args, files)
    with ExitStack() as stack:
        device = args.device
        if process_count() > 1:
            stack.callback((state := joined_state()).destroy_process_group)
            device = device or str(state.device).replace("cpu:0", "cpu")
        from_first(lambda: stack.enter_context(claim_destination(args.output)))
        from_first(lambda: _check_nothing_is_lost(args))
        records = _read(args, files)
        given = {name: value for name in _PIPELINE_FLAGS if (value := getattr(args, name, None)) is not None}
        labeller, options = open_labeller(args.task, args.model, quiet=True, device=device, fast=args.fast, **given)
        options |= _additions(args, labeller, output_format)
        labeller("", **options)  # checks them
        layout = _layout(args, files, labeller, options)
        journal = None
        # Chapters take a moment, and a refusal should leave nothing behind.
        if is_ordinary_file(args.output) and output_format not in CHAPTER_FORMATS:
            journal = Journal(args.output, {"model": model_hash(args.model), "fast": args.fast, **options})

        # The collector would otherwise walk through all the libraries' objects again and again.
        gc.freeze()
        stack.callback(gc.unfreeze)
        hint = _LARGE_MODEL_HINT if args.model == "abstracts" else None
        progress = stack.enter_context(Progress(span_key(labeller), args.quiet or not is_first, hint))
        groups = _in_groups(records, options)
        if journal and args.resume and (saved := from_first(journal.earlier_settings)):
            groups = _after_upgrade(journal, saved, groups, args, options)
        finished = _skip(groups, journal, progress) if journal else 0
        results = _label_groups(labeller, groups, options, journal, progress)
        if not is_first:
            return sum(1 for _ in results)  # only the first process gets any
        results = chain(journal.results(finished) if journal else (), results)
        with open_destination(args.output, args.overwrite) as output:
            results = mark_duplicates(results, layout.key) if layout.duplicates else results
            write_records(output, progress.tally(results), output_format, layout)
            progress.check_counts()
        if journal:
            journal.remove()
        mark_result(args.output, files)
    print(progress.summary(), file=sys.stderr)
    return 1 if progress.broken else 0


def _check_nothing_is_lost(args: argparse.Namespace) -> None:
    check_destination(args.output, args.overwrite)
    if is_ordinary_file(args.output) and (journal := journal_path(args.output)).exists() and not args.resume:
        raise FileExistsError(
            f"A run for {args.output} has stopped. Pass --resume to go on, or delete {journal} to start again."
        )


def _read(args: argparse.Namespace, files: list[str]) -> Iterator[Record]:
    flags = (args.input_format, args.text_column, args.id_column, args.max_record_chars, args.encoding)
    options = ReadOptions(args.task == SECTIONS_TASK, *flags)
    return read_records(files, options, leave_out=[args.output or "/dev/stdout"])


def _in_groups(records: Iterator[Record], options: dict[str, Any]) -> Groups:
    """The groups follow from the input alone, so results are the same after a kill and with any number of processes."""
    return in_groups(records, lambda record: record.size, options.get("batch_size", 0))


def _layout(args: argparse.Namespace, files: list[str], labeller: Any, options: dict[str, Any]) -> Layout:
    has_several = len(files) > 1 or os.path.isdir(files[0])
    return layout_for(
        labeller,
        options,
        only=known_labels(args.only, labels_of(labeller, options)),
        wide=args.wide,
        colour=not args.output and sys.stdout.isatty() and not os.environ.get("NO_COLOR"),
        byte_order_mark=goes_to_file(args.output),
        context=bool(getattr(args, "return_context", False)),
        duplicates=has_several and (args.wide or args.task != SECTIONS_TASK),
        inputs=["standard input" if file == STANDARD_INPUT else file for file in files],
    )


def _after_upgrade(
    journal: Journal,
    saved: dict[str, Any],
    groups: Groups,
    args: argparse.Namespace,
    options: dict[str, Any],
) -> Groups:
    """The upgrade reads the input, which is then read again. A pipe cannot be, so its groups are kept."""
    is_same = is_earlier_same(saved["model"], args.model)
    earlier = earlier_name(saved["model"])
    # Version 3 hashed a folder's settings as that release filled them in, so a difference proves nothing.
    is_unproven = saved["version"] == 3 and earlier is None and args.model not in READY_MODELS
    journal.check_upgrade(saved, is_same or is_unproven or args.model in (earlier, LATER_DEFAULTS.get(earlier)))
    files = args.files or [STANDARD_INPUT]
    ahead: Groups = iter(())
    if not is_same:
        logger.warning(
            "The stopped run may have had another `%s`. So that all agree, its records are labelled again.",
            earlier or args.model,
        )
    elif all(os.path.isfile(file) or os.path.isdir(file) for file in files):
        ahead = _in_groups(_read(args, files), options)
    else:
        ahead, groups = tee(groups)
    from_first(lambda: journal.upgrade(ahead))
    return groups


def _skip(groups: Groups, journal: Journal, progress: Progress) -> int:
    """Pass over the groups that are done. Returns how many."""
    for expected in (finished := from_first(journal.resume)):
        if group_hash(group := next(groups, [])) != expected:
            raise ValueError(f"Cannot resume, because the input has changed. Delete {journal.path} to start again.")
        progress.skip(len(group))
    return len(finished)


def _label_groups(
    labeller: Any, groups: Groups, options: dict[str, Any], journal: Journal | None, progress: Progress
) -> Iterator[Labelled]:
    index = process_index()
    while turn := list(islice(groups, process_count())):
        own = turn[index] if index < len(turn) else []
        gathered = gather((group_hash(own), label_records(labeller, own, **options)))
        for group, (input_hash, results) in zip(turn, () if index else gathered, strict=False):
            if group is not own and input_hash != group_hash(group):
                raise ValueError("The processes read different input. Each machine needs the same files.")
            if journal:
                journal.append(input_hash, results)
            progress.advance(len(group))
            yield from results


def _additions(args: argparse.Namespace, labeller: Any, output_format: str) -> dict[str, bool]:
    explain = args.explain or (output_format == "html" and labeller.work.can_explain)
    wanted = {"return_embeddings": getattr(args, "return_embeddings", False), "explain": explain}
    wanted["as_chapters"] = output_format in CHAPTER_FORMATS
    return {name: True for name, is_wanted in wanted.items() if is_wanted}
