"""Where a paragraph's sentences end, in linear time. It knows the common abbreviations of western Europe."""

import re
from collections.abc import Iterator

from .word_lists import (
    AFTER_ORDINAL,
    BEFORE_NUMBER,
    BEFORE_ORDINAL,
    CODE_NAMES,
    LEADING_WORDS,
    LETTERED_THINGS,
    NEVER_FINAL,
    SENTENCE_OPENERS,
    SOMETIMES_FINAL,
)

# Of Chinese and Japanese, the Indic scripts, Arabic and Urdu, Armenian, Ethiopic, Burmese, Khmer, Tibetan, Mongolian
# and Greek. Unlike a dot, these end no abbreviation and need no space after them.
_CERTAIN_MARKS = "。｡．！？।॥؟۔։።፧။។៕།᠃\u037e"
# Nothing after the marks is required, so the pattern never backtracks over a long run of them.
_END_MARK = re.compile(
    rf"([.!?…{_CERTAIN_MARKS}][.!?…{_CERTAIN_MARKS}]*)((?:[\"'”’“»«)\]」』）】》]|[ \xa0\u202f][»›](?!\w))*)"
    r"(?:\[(?:[\d,;–\- ]{1,1000}+|[a-z]|note \d+|citation needed)\]|[⁰¹²³⁴-⁹][⁰¹²³⁴-⁹,˒⁻–-]{0,40})*"
)
_PLAIN_CITATION = re.compile(r"(?:[1-9]\d{0,2}(?:[,–-] ?\d{1,3}){0,30}|\(\d{1,3}(?:[,–-] ?\d{1,3}){0,30}\))(?=\s+\S)")
_CITED_WORD = re.compile(r"(?:[^\W\d_]{3}|[)\]%])$")
# Ovid joins the parts of an abstract by a comma.
_NEXT_PART = re.compile(r", (?:[A-Z][A-Za-z]{2,}(?:[ /&,-]{1,3}[A-Za-z()]+){0,5}: |\(C\) |Copyright )")
_NEXT_TOKEN = re.compile(r"\s+(\S{1,40})")
_NEXT_CHARACTER = re.compile(r"\s*(\S)")
_JOINED_WORD = re.compile(r"([^\W\d_]{1,30})(?:-[^\W\d_]+)?(?:(:)|,? +\S+ |,? +[^\W\d_]+[.!?]$)")
_WORD_BEFORE_JOIN = re.compile(r"(?:^|\s)[(\[]?(?:(?P<word>[^\W\d_]+(?:-[^\W\d_]+)*)|\S*[)\]%]|[\d.,]*\d)$")
_IDEOGRAPH_OR_KANA = re.compile("[\u3041-\u30ff\u3400-\u9fff]")
# Of enzymes, drugs and the like, which have a letter after their name.
_LETTERED_ENDING = re.compile(r"\w{3}(?:ase|[^a]in|xine|gen|ide|virus|chrome|some)$|(?:alpha|beta|gamma|kappa)$")
_NO_SURNAME_ENDING = re.compile(r"\w{3}(?:tions?|ments?|ally|ively|ated|ized|ities|ysis)$")
_LEADING_WORD = re.compile(r"\w*")
_DOTTED_LETTERS = re.compile(r"(?:[^\W\d_]{1,2}\.)+[^\W\d_]")
_ENUMERATOR = re.compile(r"\d{1,2}(?:\.\d{1,2})*|[A-Za-z]|[IVX]{2,4}")
_ROMAN_NUMERAL = re.compile(r"[IVX]{2,5}")
_OPENING_MARKS = "\"'“‘„‚«»([{"
_ABBREVIATIONS = NEVER_FINAL | SOMETIMES_FINAL | BEFORE_NUMBER
# Spanish doubles the initials of a plural.
_DOUBLED_INITIALS = {("EE", "UU"), ("RR", "HH"), ("CC", "AA"), ("CC", "OO"), ("JJ", "OO"), ("FF", "AA")}
_LOOKBACK_CHARS = 60
_FEWEST_WORDS_BEFORE_JOIN = 3


def sentences_of_paragraph(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    has_capitals = not text[start:end].islower()
    for mark in _END_MARK.finditer(text, start, end):
        stop = mark.end()
        if stop == end or mark.start() < start:
            continue
        before = text[max(start, mark.start() - _LOOKBACK_CHARS) : mark.start()]
        word = before[before.rfind(" ") + 1 :]
        # Most sentences end in a plain word, before a space and a capital.
        is_plain = len(word) > 2 and word.isalpha() and word[-1].islower() and word.lower() not in _ABBREVIATIONS
        if is_plain and text[stop] == " " and text[stop + 1].isupper():
            is_end = True
        elif mark[1][-1] in _CERTAIN_MARKS or (mark[1][-1] in "!?" and _IDEOGRAPH_OR_KANA.match(text, stop)):
            # In Chinese this quote opens the next sentence.
            stop -= mark[0].endswith("“") and not text[stop].isspace()
            is_end = _is_certain_end(before, mark, text[stop : min(stop + 2, end)])
        elif _NEXT_PART.match(text, stop, end):
            stop, is_end = stop + 1, word.lower() not in _ABBREVIATIONS or text[stop + 2 : stop + 5].isupper()
        elif following := _NEXT_TOKEN.match(text, stop, end):
            is_end = _ends_sentence(before, mark, following[1], has_capitals)
        elif citation := _PLAIN_CITATION.match(text, stop, end):
            stop = citation.end()
            is_end = _is_cited_end(before, text[stop : min(stop + 40, end)].lstrip())
        else:
            is_end = _is_joined_end(text, before, mark, end)
        if is_end and (opening := _NEXT_CHARACTER.match(text, stop, end)):
            yield start, stop
            start = opening.start(1)
    yield start, end


def _is_certain_end(before: str, mark: re.Match[str], following: str) -> bool:
    if not before or following[0] in ",，、;；:：\ufe0f" or (mark[1] == "．" and before[-1].isdigit()):
        return False
    # Japanese goes on after a quotation or a bracket with a particle.
    return not (mark[2] and following[0] in "とっのをがはにでも")


def _is_cited_end(before: str, following: str) -> bool:
    """`commoner.1,2 Diet`, but not `Fig.2 Shows`."""
    if not following.lstrip(_OPENING_MARKS)[:1].isupper() or not _CITED_WORD.search(before):
        return False
    word = before.split()[-1].lstrip(_OPENING_MARKS).lower()
    return not any(word in known for known in (NEVER_FINAL, BEFORE_NUMBER)) and not {".", "/"} & set(word[-8:-1])


def _is_joined_end(text: str, before: str, mark: re.Match[str], end: int) -> bool:
    """`baths.The search`, but not `St.Louis`, `torch.Tensor` or an address."""
    following = _JOINED_WORD.match(text, mark.end(), end)
    if following is None or not following[1][0].isupper() or len(mark[1]) > 1:
        return False
    last, next_word = _WORD_BEFORE_JOIN.search(before), following[1]
    is_plain_word = next_word[1:].islower() or next_word in ("A", "I") or (next_word.isupper() and following[2])
    if last is None or not is_plain_word or len(before.split()) < _FEWEST_WORDS_BEFORE_JOIN:
        return False
    word = last["word"]
    if word is None:
        return True
    if len(word) < 2 or word.lower() in _ABBREVIATIONS:
        return False
    if next_word.lower() in SENTENCE_OPENERS or following[2]:
        return word.lower() not in CODE_NAMES
    # A name in code tends to come again.
    nearby = text[max(0, mark.start() - 2000) : mark.start() + 2000]
    return word.islower() and word not in CODE_NAMES and nearby.count(f"{word}{mark[0]}{next_word}") == 1


def _ends_sentence(before: str, mark: re.Match[str], following: str, has_capitals: bool) -> bool:
    words = [word.lstrip(_OPENING_MARKS) for word in before.split()]
    if not words or not _can_open_sentence(following, has_capitals):
        return False
    if mark.group(1) != "." or before[-1].isspace():
        return True
    if len(words) == 1 and _ENUMERATOR.fullmatch(words[0]):
        return False
    earlier = words[-2] if len(words) > 1 else ""
    # A dot inside quotes or brackets is rarely followed by more of the same phrase.
    if mark.group()[-1] in '"”“»«' and following[0].isupper():
        return True
    return _dot_is_final(earlier, words[-1], following)


def _leading_word(token: str) -> str:
    match = _LEADING_WORD.match(token.lstrip(_OPENING_MARKS))
    return match.group() if match else ""


def _can_open_sentence(token: str, has_capitals: bool) -> bool:
    if token[0] in ",;:.)]}%=&":
        return False
    word = _leading_word(token)
    if not has_capitals or not word[:1].islower():
        return True
    # Names such as mRNA, p53 and β-catenin keep their case at the start of a sentence.
    is_greek = "α" <= word[0] <= "ω" and token[1:2] == "-"
    return is_greek or any(character.isupper() or character.isdigit() for character in word)


def _dot_is_final(written_earlier: str, word: str, following: str) -> bool:
    """Judge `written_earlier word. following`, where `following` could open a sentence."""
    earlier, lowered = written_earlier.lower(), word.lower()
    next_word = _leading_word(following)
    is_initial = len(next_word) == 1 and following.endswith(".")
    opener_follows = next_word[:1].isupper() and next_word.lower() in SENTENCE_OPENERS and not is_initial
    # In capitals these are acronyms: "CF" is a disease, and "NO" a gas.
    is_acronym = len(word) > 1 and word.isalpha() and word.isupper()

    if (lowered in NEVER_FINAL and not is_acronym) or (word, next_word) in _DOUBLED_INITIALS:
        return False
    if (written_earlier.rstrip("."), word) in _DOUBLED_INITIALS:
        return opener_follows or next_word.lower() == "la"
    if lowered in BEFORE_NUMBER and any(character.isdigit() for character in next_word[:2]):
        return is_acronym and lowered not in ("fig", "figs")
    if word == "Ms" or (word == "Sr" and (not written_earlier[:1].isupper() or earlier in SENTENCE_OPENERS)):
        return False
    if len(word) == 1 and word.isalpha():
        if earlier + lowered in NEVER_FINAL:
            return False
        is_unit = word.islower() and earlier[-1:].isdigit() and next_word.lower() not in SOMETIMES_FINAL
        is_name = earlier in LETTERED_THINGS or (word.isupper() and _is_lettered(written_earlier, next_word))
        return opener_follows or ((is_name or is_unit) and next_word[:1].isupper() and not is_initial)
    if (lowered in SOMETIMES_FINAL and not is_acronym) or _DOTTED_LETTERS.fullmatch(word):
        return opener_follows
    if word.isdigit() and len(word) <= 3:
        is_ordinal = earlier in BEFORE_ORDINAL or next_word.lower() in AFTER_ORDINAL
        return opener_follows or not is_ordinal
    return not (_ROMAN_NUMERAL.fullmatch(word) and next_word.lower() in AFTER_ORDINAL)


def _is_lettered(earlier: str, next_word: str) -> bool:
    """`kinase A. Binding` ends a sentence, where `Martin L. King` and `by A. Smith` do not."""
    if (
        not earlier.rpartition("-")[2].islower()
        or earlier in LEADING_WORDS
        or earlier in ("within", "inside", "beside")
    ):
        return False
    return bool(_LETTERED_ENDING.search(earlier) or _NO_SURNAME_ENDING.search(next_word))
