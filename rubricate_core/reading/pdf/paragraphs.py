"""Join lines into paragraphs, across columns, pages, and the footnotes and figures between them."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from rubricate_core.text.blocks import BlockKind
from rubricate_core.text.paragraph_spans import is_closed, opens_list_item

from .lines import Bookmark, Line, body_size, letters

CAPTION = re.compile(
    r"(?:fig(?:ure|ura)?|tab(?:le|elle|leau|la)?|abb(?:ildung)?|algorithm|図|表)\.? ?\d+ ?[:.：]", re.IGNORECASE
)
_UNSPACED = re.compile("[\u0e00-\u0eff\u3000-\u30ff\u3400-\u9fff\uff00-\uffef]")
_HYPHENATED_WORD = re.compile(r"\w+(?:-\w+)*")
_REAL_WORD = re.compile(r"[^\W\d]{4}|[^\x00-\u2fff]")
_BROKEN_WORD = re.compile(r"([^\W\d]{1,40})-$")
_LONGEST_HEADING_LINES = 4
# How many footnotes, captions and tables may lie between the two halves of a paragraph.
_MOST_INTERRUPTIONS = 30


@dataclass
class Paragraph:
    lines: list[Line]
    kind: BlockKind = "paragraph"
    # A heading's.
    level: int | None = None
    # Each line's text, with whatever joins it to the next.
    pieces: list[str] = field(default_factory=list)

    @property
    def text(self) -> str:
        return "".join(self.pieces)


def join_lines(lines: list[Line], outline: Sequence[Bookmark]) -> list[Paragraph]:
    """Only the headings that the outline names have their level yet."""
    body, leadings, bookmarked = body_size(lines), _leadings(lines), dict(_bookmarked(lines, outline))
    is_typewritten = sum(line.is_monospaced for line in lines) > 0.8 * len(lines)
    paragraphs: list[Paragraph] = []
    index = 0
    while index < len(lines):
        line = lines[index]
        if index in bookmarked:
            paragraphs.append(bookmarked[index])
            index += len(bookmarked[index].lines)
            continue
        kind = _kind(lines, index, is_typewritten)
        if paragraphs and _continues(paragraphs[-1], line, kind, leadings):
            paragraphs[-1].lines.append(line)
        elif kind == "paragraph" and (interrupted := _interrupted(paragraphs, line, body)):
            # What interrupted it then stands after it, and its further lines must still find it last.
            interrupted.lines.append(line)
            while (index := index + 1) < len(lines) and index not in bookmarked:
                if not _continues(interrupted, lines[index], _kind(lines, index, is_typewritten), leadings):
                    break
                interrupted.lines.append(lines[index])
            continue
        else:
            paragraphs.append(Paragraph([line], kind))
        index += 1
    paragraphs = _rejoined(paragraphs, body)
    words = Counter(word.lower() for line in lines for word in _HYPHENATED_WORD.findall(line.text))
    for paragraph in paragraphs:
        texts = [line.text for line in paragraph.lines]
        paragraph.pieces = [*(_with_joint(*pair, words) for pair in pairwise(texts)), texts[-1]]
    return paragraphs


def _bookmarked(lines: list[Line], outline: Sequence[Bookmark]) -> Iterator[tuple[int, Paragraph]]:
    """The lines that spell a bookmark's title on its page, with the index of the first."""
    wanted: dict[tuple[int | None, str], list[int]] = defaultdict(list)
    for bookmark in outline:
        wanted[bookmark.page, letters(bookmark.title)].append(bookmark.level)
    spellings = [letters(line.text) for line in lines] if outline else []
    for first, opening in enumerate(spellings):
        for after in range(first + 1, min(first + _LONGEST_HEADING_LINES, len(lines)) + 1):
            if opening and (levels := wanted.get((lines[first].page, "".join(spellings[first:after])))):
                yield first, Paragraph(lines[first:after], level=levels.pop(0))
                break


def _leadings(lines: list[Line]) -> dict[float, float]:
    """For each size, the commonest distance from a full line to the next."""
    distances: dict[float, Counter[float]] = defaultdict(Counter)
    for line, following in pairwise(lines):
        distance = round(2 * (following.baseline - line.baseline)) / 2
        if line.size == following.size and 0.8 < distance / line.size < 2.6 and not _is_short(line, following):
            distances[line.size][distance] += 1
    return {size: counts.most_common(1)[0][0] for size, counts in distances.items()}


def _kind(lines: list[Line], index: int, is_typewritten: bool) -> BlockKind:
    line = lines[index]
    neighbours = [*lines[max(index - 1, 0) : index], *lines[index + 1 : index + 2]]
    if (
        line.is_ruled_row
        or (line.has_leader and len(line.cells) > 1)
        or (_is_row(line) and any(map(_is_row, neighbours)))
    ):
        return "table"
    if line.is_monospaced and not is_typewritten and any(other.is_monospaced for other in neighbours):
        return "code"
    return "list_item" if opens_list_item(line.text) else "paragraph"


def _is_row(line: Line) -> bool:
    """A clause's number or a bullet is no cell."""
    if len(line.cells) > 1 and line.cells[0][-1:].isdigit() and not any(map(str.isalpha, line.cells[1])):
        return any(map(str.isdigit, line.cells[1]))
    return len(line.cells) > 1 + bool(re.fullmatch(r"\(?\w{1,3}[.)]|\d[\d.]*|[^\w\s]", line.cells[0]))


def _continues(paragraph: Paragraph, line: Line, kind: BlockKind, leadings: dict[float, float]) -> bool:
    last = paragraph.lines[-1]
    if paragraph.level or CAPTION.match(line.text):
        return False
    if {kind, paragraph.kind} & {"table", "code"}:
        return kind == paragraph.kind and line.page == last.page
    if _is_scrap(last) and _is_scrap(line) and line.page == last.page and kind == paragraph.kind == "paragraph":
        return True
    runs_on = not is_closed(last.text) and not _is_short(last, line)
    if abs(line.size - last.size) > 0.06 * last.size or line.is_upright != last.is_upright:
        return False
    if line.is_bold != last.is_bold and not (runs_on and (line.is_bold or not line.text[0].isupper())):
        return False
    if kind == "list_item" and not (runs_on and paragraph.kind == "paragraph" and line.text[0].isascii()):
        return False
    distance = line.baseline - last.baseline
    if line.page != last.page or distance < -last.size:
        return not is_closed(last.text) and (line.text[0].islower() or (runs_on and _may_resume(line)))
    if distance > 1.2 * leadings.get(last.size, 1.3 * last.size):
        # A tall formula widens the gap.
        return runs_on and line.text[0].islower() and distance < 3 * last.size
    is_indented = line.left - last.left > 0.6 * line.size
    is_hanging = len(paragraph.lines) > 1 and last.left - line.left > 0.6 * line.size
    if is_closed(last.text):
        opens_entry = len(paragraph.lines) == 1 and (paragraph.kind == "list_item" or not _is_short(line, line))
        return not _is_short(last, line) and not is_hanging and not (is_indented and not opens_entry)
    is_centred = abs(last.left + last.right - line.left - line.right) < 2 * line.size and abs(line.left - last.left) > 1
    return runs_on or is_centred or line.text[0].islower()


def _is_scrap(line: Line) -> bool:
    """A part of a formula, or of a figure's labels."""
    return len(line.text) < 40 and not line.is_bold and not _REAL_WORD.search(line.text)


def _may_resume(line: Line) -> bool:
    """As opposed to a heading, or a line of a figure at the top of a column."""
    is_prose = (
        line.text[0].islower() or is_closed(line.text) or line.column[1] - line.right < 0.1 * (line.right - line.left)
    )
    return is_prose and not line.is_bold and not CAPTION.match(line.text)


def _is_short(line: Line, following: Line) -> bool:
    """The next line's first word would have fitted, with room to spare."""
    word = following.text[0] if _UNSPACED.match(following.text) else following.text.split()[0]
    word_width = (following.right - following.left) * len(word) / len(following.text)
    return (line.column[1] - line.column[0]) - (
        line.right - min(line.left, line.column[0])
    ) > 1.3 * word_width + 2 * line.size


def _interrupted(paragraphs: list[Paragraph], line: Line, body: float) -> Paragraph | None:
    """The paragraph that a column or a page left in mid-sentence, if `line` takes it up."""
    if abs(line.size - body) > 0.06 * body or not _may_resume(line):
        return None
    for paragraph in paragraphs[: -_MOST_INTERRUPTIONS - 1 : -1]:
        first, last = paragraph.lines[0], paragraph.lines[-1]
        if paragraph.level or (
            first.is_bold and first.size >= body and paragraph.kind != "table" and first.text[0].isdigit()
        ):
            return None
        is_prose = paragraph.kind in ("paragraph", "list_item") and not _is_short(first, first)
        if is_prose and abs(last.size - body) <= 0.06 * body and not CAPTION.match(first.text):
            has_turned = line.page != last.page or line.left > last.right
            if not has_turned and line.text[0].islower() and CAPTION.match(paragraphs[-1].lines[0].text):
                continue  # the figure's own text
            is_open = not is_closed(last.text) and not _is_short(last, line)
            return (
                paragraph
                if has_turned and is_open and line.left - line.column[0] < (3 if line.text[0].islower() else 0.6) * body
                else None
            )
    return None


def _rejoined(paragraphs: list[Paragraph], body: float) -> list[Paragraph]:
    """A paragraph that starts in lower case goes on from one that broke off, if only notes and floats lie between."""

    def is_running_text(paragraph: Paragraph) -> bool:
        first, last = paragraph.lines[0], paragraph.lines[-1]
        is_body = abs(last.size - body) <= 0.06 * body and not CAPTION.match(first.text) and first.is_upright
        return is_body and paragraph.kind in ("paragraph", "list_item") and not _is_short(first, first)

    kept: list[Paragraph] = []
    for paragraph in paragraphs:
        first, earlier = paragraph.lines[0], None
        resumes = first.text[0].islower() and (is_running_text(paragraph) or is_closed(first.text))
        if resumes and paragraph.kind == "paragraph" and abs(first.size - body) <= 0.06 * body:
            between = []
            for earlier in kept[: -_MOST_INTERRUPTIONS - 1 : -1]:
                if earlier.level or is_running_text(earlier):
                    break
                between.append(earlier)
            has_float = any(CAPTION.match(own.lines[0].text) or own.lines[0].size < 0.94 * body for own in between)
            has_heading = any(own.lines[0].is_bold and own.lines[0].size > 1.05 * body for own in between)
            if not has_float or has_heading:
                earlier = None
        if earlier and not earlier.level and is_running_text(earlier) and not is_closed(earlier.lines[-1].text):
            earlier.lines += paragraph.lines
        else:
            kept.append(paragraph)
    return kept


def _with_joint(text: str, following: str, words: Counter[str]) -> str:
    if broken := _BROKEN_WORD.search(text[-41:]):
        head, tail = broken[1].lower(), "".join(re.findall(r"^\w+", following)).lower()
        # The document's own words tell "well-known" from "intro-duced".
        are_words = words[f"{head}-{tail}"] or len(head) == 1 or (min(words[head], words[tail]) > 1 and len(head) > 2)
        is_compound = (are_words or text.endswith(f"-{broken[0]}")) and not words[head + tail]
        return text if is_compound or not following[0].islower() else text[:-1]
    is_unspaced = _UNSPACED.match(text[-1]) or _UNSPACED.match(following)
    return text if is_unspaced or (text[-1] in "-/" and text[-2:-1].strip()) else f"{text} "
