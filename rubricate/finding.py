"""Where each document says what the user is looking for, or that it does not."""

import hashlib
import logging
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from threadpoolctl import threadpool_limits
from tqdm import tqdm

from rubricate_core.checks import check_count, check_switch
from rubricate_core.finding.example_files import read_examples, respelt, spelt_as
from rubricate_core.finding.examples import Examples
from rubricate_core.finding.finder import Finding, find_in
from rubricate_core.finding.learning import learn, merged_copies
from rubricate_core.matching.meanings import meanings
from rubricate_core.matching.probe import Probe
from rubricate_core.ready.sources import HubOptions
from rubricate_core.sections.label_names import described_labels
from rubricate_core.task import FIND_TASK, Stages, Task, answer, each_input

logger = logging.getLogger(__package__)

_SECONDS_BEFORE_PROGRESS = 2


@dataclass(frozen=True)
class FindOptions:
    """`rubricate.find` says what each means."""

    labels: Any = None
    examples: Any = None
    top_k: int = 3
    llm: Any = None
    quiet: bool = False

    def __post_init__(self) -> None:
        check_count("top_k", self.top_k)
        check_switch("quiet", self.quiet)
        if self.labels is not None:
            object.__setattr__(self, "labels", described_labels(self.labels))


class FindTask(Task):
    name = FIND_TASK
    options_class = FindOptions
    reads_full_text = True
    can_explain = False


@dataclass(frozen=True)
class Finder:
    """Called as a pipeline is. It needs no torch.

    Args:
        probe: What it has learnt from examples, if anything.
        settled: Its examples by their texts' hashes. Should one come up again, the person's answers stand.
    """

    stages: Stages
    hub: HubOptions
    probe: Probe | None = None
    model_name: str = ""
    settled: Mapping[bytes, Mapping[str, Any]] = field(default_factory=dict)

    @property
    def work(self) -> FindTask:
        return FindTask(None, stages=self.stages)

    def labels_under(self, labels: Any) -> dict[str, str]:
        """The labels that are asked for, or else those that were learnt, with their descriptions."""
        learnt = self.probe.labels if self.probe else {}
        if labels is None and not learnt:
            raise ValueError("Say what to find: give labels, examples, or a model such as contracts.")
        given = described_labels(learnt if labels is None else labels)
        return {name: text or learnt.get(spelt_as(learnt, name), "") for name, text in given.items()}

    def taught(self, examples: Any, quiet: bool = False) -> "Finder":
        """One that has also learnt from these."""
        read, known = read_examples(examples), self.probe.labels if self.probe else {}
        names = {spelt_as(known, name): text for name, text in read.labels.items()}
        documents = [respelt(example, names) for example in read.documents]
        progress = partial(_progress, name="Learning", quiet=quiet)
        probe = learn(meanings(self.hub), Examples(names, documents), self.probe, progress).probe
        settled = {_text_hash(text): example.confirmed for text, example in merged_copies(documents).items()}
        return replace(self, probe=probe, settled={**self.settled, **settled})

    def note_unlearnt(self, labels: Iterable[str]) -> None:
        probe = self.probe
        learnt = [name for name in probe.labels if probe.tally(name).present] if probe else []
        if probe and (new := [name for name in labels if spelt_as(learnt, name) not in learnt]):
            logger.warning("With no example of them, these go by their names alone: %s", "; ".join(new))

    def __call__(
        self, inputs: Any, *, batch_size: int | None = None, num_workers: int | None = None, **given: Any
    ) -> Any:
        options = self.work.options(given)
        finder = self if options.examples is None else self.taught(options.examples, quiet=options.quiet)
        labels = finder.labels_under(options.labels)
        llm = None if options.llm is None else self.stages.language_model(options.llm)
        if not options.quiet:
            finder.note_unlearnt(labels)

        def label(items: Any) -> Iterator[Any]:
            for item in _progress(each_input(items), "Finding", options.quiet):
                findings = finder._find(self.work.split(item, options), labels, options.top_k)
                yield llm.settle(findings, labels) if llm else findings

        return answer(self.work, inputs, label, batch_size=batch_size, num_workers=num_workers)

    def _find(self, document: Any, labels: Mapping[str, str], top_k: int) -> list[Finding]:
        spellings = {name: spelt_as(self.probe.labels if self.probe else (), name) for name in labels}
        learnt = {spellings[name]: text for name, text in labels.items()}
        settled = self.settled.get(_text_hash(document.text), {})
        with threadpool_limits(1, "blas"):  # further threads would only take the encoder's cores
            findings = find_in(meanings(self.hub), document, learnt, self.probe, top_k, settled)
        for finding, name in zip(findings, labels, strict=True):
            finding["label"] = name
        return findings


def _progress(items: Iterable[Any], name: str, quiet: bool) -> Iterable[Any]:
    return items if quiet else tqdm(items, name, unit=" documents", leave=False, delay=_SECONDS_BEFORE_PROGRESS)


def _text_hash(text: str) -> bytes:
    """A workbook keeps neither control characters nor the white space at a text's end."""
    return hashlib.sha256(
        "".join(letter if letter.isalnum() else " " for letter in text).rstrip().encode(errors="replace")
    ).digest()
