"""Word lists drawn from training text."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from rubricate_core.text.words import split_words

_ENGLISH_STOP_WORDS = """
    a about above across after again against al all almost along already also although always am among an and
    another any are as at be because been before being below between both but by can cannot could did do does doing
    done down during each eg either et etc even ever every few for from further had has have having he her here hers
    herself him himself his how however ie if in into is it its itself just many may me might more most much must my
    neither no nor not now of off often on once one only onto or other others our ours out over own per rather same
    several shall she should since so some still such than that the their theirs them themselves then there thereby
    therefore these they this those though through throughout thus to too toward towards under until up upon us very
    via was we were what when where whereas whether which while who whom whose why will with within without would
    yet you your
"""
# Without the words that are also English ones with a meaning of their own: "war", "man", "die", "hat".
_GERMAN_STOP_WORDS = """
    aber als auch auf aus bei beim bis bzw da dass das dem den der des diese diesem diesen dieser dieses durch ein
    eine einem einen einer eines er es für gegen haben ihr ihre im ist kann können mit nach nicht noch nur oder ohne
    sein seine seit sich sie sind sowie über um und unter vom von vor werden wie wird wurde wurden zu zum zur zwischen
"""
STOP_WORDS = frozenset((_ENGLISH_STOP_WORDS + _GERMAN_STOP_WORDS).split())


class WordRule(NamedTuple):
    """Only a resumed run of an earlier release has another than `WORD_RULE`.

    Args:
        whole_words: As in the processors.
        least_documents: A saved model lists its words. One from fewer documents than this may be a person's name.
    """

    whole_words: bool = True
    least_documents: int = 3


WORD_RULE = WordRule()


def count_words(documents: Iterable[str], rule: WordRule) -> Counter[str]:
    """Of those words that enough different documents have."""
    uses, spread = Counter[str](), Counter[str]()
    for document, copies in Counter(documents).items():
        own = Counter(split_words(document, rule.whole_words))
        uses.update({word: copies * count for word, count in own.items()})
        spread.update(own.keys())
    return Counter({word: count for word, count in uses.items() if spread[word] >= rule.least_documents})


def most_frequent(counts: Counter[str], size: int | None, min_count: int = 1) -> list[str]:
    """Ties go by the alphabet, so that the order of the documents does not matter."""
    ranked = sorted(counts, key=lambda word: (-counts[word], word))
    return [word for word in ranked[:size] if counts[word] >= min_count]


def content_words(counts: Counter[str]) -> Counter[str]:
    """Without stop words, single letters and numbers."""
    stop_words = STOP_WORDS | {"die"} if counts["der"] + counts["und"] > counts["the"] + counts["and"] else STOP_WORDS
    return Counter(
        {word: count for word, count in counts.items() if len(word) > 1 and word not in stop_words and word[0] != "0"}
    )


def topic_vocabulary(documents: Iterable[str], size: int, rule: WordRule) -> list[str]:
    return most_frequent(content_words(count_words(documents, rule)), size)
