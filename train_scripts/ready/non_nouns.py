"""The English verbs, adjectives and adverbs of some corpora, found without a tagger. No title should end in one."""

import re
from collections import Counter
from collections.abc import Iterable

from rubricate_core.titles.function_words import ENGLISH_FUNCTION_WORDS

_TOKEN = re.compile(r"\w+(?:['’-]\w+)*|[^\w\s]")
_BEFORE_NOUN = frozenset(
    ["a", "an", "the", "its", "their", "his", "her", "your", "our", "of", "in", "with", "for", "from"]
)
_AFTER_NOUN = frozenset(["is", "are", "was", "were", "has", "have"])
_ENDS_PHRASE = ENGLISH_FUNCTION_WORDS | set(".;:)?")
_FEWEST_USES, _NOUN_SHARE = 10, 0.02


def non_nouns(texts: Iterable[str]) -> list[str]:
    """The common lower-case words that hardly ever stand as in "the census in" or "settlers were"."""
    uses: Counter[str] = Counter()
    as_noun: Counter[str] = Counter()
    for text in texts:
        tokens = _TOKEN.findall(text)
        for before, word, after in zip(tokens, tokens[1:], tokens[2:], strict=False):
            if word.isalpha() and word.islower():
                uses[word] += 1
                as_noun[word] += after in _AFTER_NOUN or (before.lower() in _BEFORE_NOUN and after in _ENDS_PHRASE)
    found = {word for word, count in uses.items() if count >= _FEWEST_USES and as_noun[word] <= _NOUN_SHARE * count}
    return sorted(found - ENGLISH_FUNCTION_WORDS)
