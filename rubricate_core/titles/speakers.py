"""The speakers' names that open a transcript's turns. They title nothing."""

import re
from collections import Counter
from collections.abc import Sequence

_LABEL = re.compile(
    r"^[ >*\[]{0,4}+((?:[^\W\d][\w.'’-]{0,30}+,? ?){1,5}+\d{0,3})[\]*]{0,3}(?: ?\([^)\n]{0,40}\))?[:：]\**[ \n]",
    re.MULTILINE,
)
_WORD = re.compile(r"\w+(?:['’-]\w+)*")


def without_speakers(sections: Sequence[str]) -> tuple[list[str], frozenset[str]]:
    """The texts without their labels, and the words of those in lower case. A label counts if any recurs."""
    labels = Counter(label for text in sections for label in _LABEL.findall(text))
    names = {label for label, uses in labels.items() if uses > 1 or label.istitle()}
    if max(labels.values(), default=0) < 2:
        return list(sections), frozenset()
    texts = [_LABEL.sub(lambda found: "" if found[1] in names else found[0], text).strip() or text for text in sections]
    return texts, frozenset(words_of(" ".join(names)))


def count_turns(text: str) -> int:
    return sum(uses for uses in Counter(_LABEL.findall(text)).values() if uses > 1)


def words_of(text: str) -> list[str]:
    return _WORD.findall(text.lower())


def names_speakers(title: str, speakers: frozenset[str]) -> bool:
    """And nothing else."""
    return bool(speakers) and all(word.removesuffix("'s") in speakers or word == "and" for word in words_of(title))
