"""Give each section its title, and in an outline the titles above it."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

from rubricate_core.titles.phrase_titles import SectionTexts, distinct_titles, phrase_choices
from rubricate_core.titles.ranker import Ranker
from rubricate_core.titles.section_words import Extent

from .cutting import Cut
from .outline import Outline


class Neighbours(NamedTuple):
    """What a user's function for titles gets after a section's text.

    Args:
        before, after: The texts of the sections beside it, or empty strings.
        titles: Those of the sections before it.
        path: The titles above it.
    """

    before: str
    after: str
    titles: list[str]
    path: list[str]


class Level(NamedTuple):
    """One document's sections of one depth. `given` has the titles that are settled, and else empty strings."""

    outline: Outline
    extents: list[Extent]
    paths: list[list[str]]
    given: list[str]


def title_sections(cuts: Sequence[Cut], ranker: Ranker, titler: Any, llm: Any = None) -> None:
    """`titler` is `"phrases"`, a user's function, or a `TitleWriter`. Its titles stand where an `llm` gives none.

    Titling several documents at once is far quicker.
    """
    # For each document, the sentences that open its sections of the level above, and the paths of those.
    above: list[tuple[list[int], list[list[str]]]] = [([], []) for _ in cuts]
    for depth in range(max((len(cut.boundaries.upper_levels) for cut in cuts), default=0)):
        firsts = [[0, *cut.boundaries.upper_levels[depth]] for cut in cuts]
        levels = list(map(_level, cuts, firsts, above))
        drafts = zip(levels, level_titles(levels, ranker, titler), _asked(levels, llm), strict=True)
        for index, (level, ours, theirs) in enumerate(drafts):
            titles = [written or title for title, written in zip(ours, theirs, strict=True)]
            paths = [
                # Written headings are the upper levels, and the model's own come below those.
                _with_own(path, title) if level.outline.written_levels(start) <= depth else path
                for (start, _), path, title in zip(level.extents, level.paths, titles, strict=True)
            ]
            above[index] = firsts[index], paths
    levels = [_level(cut, [chunk.first for chunk in cut.chunks], own) for cut, own in zip(cuts, above, strict=True)]
    for cut, level, ours, theirs in zip(
        cuts, levels, level_titles(levels, ranker, titler), _asked(levels, llm), strict=True
    ):
        for section, path, title, written, given in zip(
            cut.sections, level.paths, ours, theirs, level.given, strict=True
        ):
            section["title"] = written or title
            if llm:
                section["titled_by"] = "llm" if written else "heading" if given else "phrase"
            if cut.boundaries.upper_levels:
                section["path"] = list(path)


def _asked(levels: Sequence[Level], llm: Any) -> list[list[str | None]]:
    """A language model's title for each section that has none."""
    places = [
        (level, extent)
        for level in levels
        for extent, given in zip(level.extents, level.given, strict=True)
        if not given
    ]
    written = iter(llm.titles([_prose(level.outline, extent) for level, extent in places]) if llm else ())
    return [[None if given else next(written, None) for given in level.given] for level in levels]


def _with_own(path: list[str], title: str) -> list[str]:
    return path if path[-1:] == [title] else [*path, title]


def _level(cut: Cut, firsts: list[int], above: tuple[list[int], list[list[str]]]) -> Level:
    outline, (upper, upper_paths), count = cut.chunker.outline, above, len(cut.chunker.spans)
    level, whole = Level(outline, [], [], []), set(pairwise([*upper, count]))
    for first, after in pairwise([*firsts, count]):
        level.extents.append(extent := cut.extent(first, after))
        path, given = outline.path(extent[0]), outline.opening_heading(extent[0]) or ""
        if upper:
            parent = bisect_right(upper, first) - 1
            inherited, written = upper_paths[parent], outline.path(cut.chunker.spans[upper[parent]].start)
            if path == written and inherited != written:
                # A section without subsections keeps its title.
                path, given = inherited, inherited[-1] if (first, after) in whole else ""
        level.paths.append(path)
        level.given.append(given)
    return level


def level_titles(levels: Sequence[Level], ranker: Ranker, titler: Any = "phrases") -> list[list[str]]:
    if callable(titler):
        return [_by_function(level, titler) for level in levels]
    texts = [
        [] if all(level.given) else [_prose(level.outline, extent) for extent in level.extents] for level in levels
    ]
    choices = phrase_choices(texts, ranker)
    if titler != "phrases":
        for index, ((outline, _, _, given), sections) in enumerate(zip(levels, texts, strict=True)):
            document = SectionTexts(sections, given, outline.document.title, outline.seconds(0) is not None)
            choices[index] = titler.written(document, choices[index])
    return [
        distinct_titles(own, level.given, {title for path in level.paths for title in path}) if own else level.given
        for level, own in zip(levels, choices, strict=True)
    ]


def _by_function(level: Level, function: Callable[[str, Neighbours], str]) -> list[str]:
    texts, titles = ["", *(level.outline.document.text[start:end] for start, end in level.extents), ""], list[str]()
    for index, (given, path) in enumerate(zip(level.given, level.paths, strict=True), start=1):
        title = given or function(texts[index], Neighbours(texts[index - 1], texts[index + 1], [*titles], [*path]))
        if not isinstance(title, str):
            raise TypeError(f"The function for titles must return a string; got {type(title).__name__}.")
        titles.append(" ".join(title.split()))
    return titles


def _prose(outline: Outline, extent: Extent) -> str:
    """Without code and tables, unless there is nothing else."""
    text, blocks, (start, end) = outline.document.text, outline.verbatim_blocks, extent
    inside = blocks[
        bisect_right(blocks, start, key=lambda own: own.end) : bisect_left(blocks, end, key=lambda own: own.start)
    ]
    gaps = zip([start, *(own.end for own in inside)], [*(own.start for own in inside), end], strict=True)
    return "\n".join(text[left:right] for left, right in gaps).strip() or text[start:end]


def titles_of(outline: Outline, extents: list[Extent], ranker: Ranker) -> list[str]:
    """For sections that are known by their offsets alone."""
    given = [outline.opening_heading(start) or "" for start, _ in extents]
    return level_titles([Level(outline, extents, [outline.path(start) for start, _ in extents], given)], ranker)[0]
