"""`rubricate roles`, `rubricate sections` and `rubricate find`."""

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
from rubricate_core.task import FIND_TASK, ROLES_TASK
from rubricate_core.text.groups import in_groups
from train_scripts.running.sharing import from_first, gather, joined_state, process_count, process_index

from ..duplicates import mark_duplicates
from ..fingerprints import LATER_DEFAULTS, earlier_name, is_earlier_same, model_hash, probe_hash
from ..journal import Journal, group_hash, journal_path
from ..labellers import open_labeller
from ..labelling import label_records, labels_of, layout_for, prepared, span_key, with_documents
from ..writers import CHAPTER_FORMATS, Labelled, Layout, write_records
from ..writers.destination import check_destination, claim_destination, goes_to_file, is_ordinary_file, open_destination
from ..writers.inputs import mark_result
from .label_checks import check_files, known_labels, output_format_of
from .progress import Progress
from .shared import llm_address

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
    "summaries",
    "top_k",
    "examples",
)

_LARGE_MODEL_HINT = "For a long job, the default model is dozens of times as fast, and nearly as accurate."

_WITH_DOCUMENTS = ("xlsx", "html")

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
        labeller, options = _labeller(args, device, output_format)
        layout = _layout(args, files, labeller, options)
        journal = None
        # Chapters take a moment, and a refusal should leave nothing behind.
        if is_ordinary_file(args.output) and output_format not in CHAPTER_FORMATS:
            journal = Journal(args.output, _settings(args, labeller, options, output_format))

        # The collector would otherwise walk through all the libraries' objects again and again.
        gc.freeze()
        stack.callback(gc.unfreeze)
        hint = _LARGE_MODEL_HINT if args.model == "abstracts" else None
        progress = stack.enter_context(Progress(span_key(labeller), args.quiet or not is_first, hint))
        # Finding is slow enough for each document to show in the progress, and to be worth keeping.
        groups = ([record] for record in records) if args.task == FIND_TASK else _in_groups(records, options)
        if journal and args.resume and (saved := from_first(journal.earlier_settings)):
            groups = _after_upgrade(journal, saved, groups, args, options)
        finished = _skip(groups, journal, progress) if journal else 0
        results = _label_groups(labeller, groups, options, journal, progress, output_format in _WITH_DOCUMENTS)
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
    if "llm" in options:
        print(options["llm"].tally(), file=sys.stderr)
    print(progress.summary(), file=sys.stderr)
    return 1 if progress.broken else 0


def _labeller(args: argparse.Namespace, device: str | None, output_format: str) -> tuple[Any, dict[str, Any]]:
    given = {name: value for name in _PIPELINE_FLAGS if (value := getattr(args, name, None)) is not None}
    if llm := llm_address(args):
        from ..language_model.connection import Connection
        from ..language_model.questions import LanguageModel

        given["llm"] = LanguageModel(Connection(llm), is_tallied=True)
    labeller, options = open_labeller(args.task, args.model, quiet=True, device=device, fast=args.fast, **given)
    if args.task == FIND_TASK:
        options |= {"labels": options.pop("candidate_labels", None), "quiet": args.quiet}
    return prepared(labeller, options | _additions(args, labeller, output_format))


def _settings(args: argparse.Namespace, labeller: Any, options: dict[str, Any], output_format: str) -> dict[str, Any]:
    """All that a stopped run must share with this one."""
    settings = {**options, **({"llm": options["llm"].connection.address} if "llm" in options else {})}
    if args.task == FIND_TASK:
        return {"model": probe_hash(labeller.probe), "documents": output_format in _WITH_DOCUMENTS, **settings}
    return {"model": model_hash(args.model), "fast": args.fast, **settings}


def _check_nothing_is_lost(args: argparse.Namespace) -> None:
    check_destination(args.output, args.overwrite)
    if is_ordinary_file(args.output) and (journal := journal_path(args.output)).exists() and not args.resume:
        raise FileExistsError(
            f"A run for {args.output} has stopped. Pass --resume to go on, or delete {journal} to start again."
        )


def _read(args: argparse.Namespace, files: list[str]) -> Iterator[Record]:
    flags = (args.input_format, args.text_column, args.id_column, args.max_record_chars, args.encoding)
    options = ReadOptions(args.task != ROLES_TASK, *flags)
    others = [args.output or "/dev/stdout", *filter(None, [args.labels_file]), *(args.examples or ())]
    return read_records(files, options, include=args.include, exclude=args.exclude, leave_out=others)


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
        duplicates=has_several and args.task != FIND_TASK and (args.wide or args.task == ROLES_TASK),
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
    labeller: Any,
    groups: Groups,
    options: dict[str, Any],
    journal: Journal | None,
    progress: Progress,
    has_documents: bool,
) -> Iterator[Labelled]:
    index = process_index()
    while turn := list(islice(groups, process_count())):
        own = turn[index] if index < len(turn) else []
        labelled = label_records(labeller, own, **options)
        gathered = gather((group_hash(own), with_documents(labelled, own) if has_documents else labelled))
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
