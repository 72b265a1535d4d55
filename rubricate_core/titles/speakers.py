"""What titles nothing: speakers' names, sound cues, a sponsor's read and a mail's headers."""

import re
from collections import Counter
from collections.abc import Sequence

_LABEL = re.compile(
    r"^[ >*\[]{0,4}+((?:[^\W\d][\w.'’-]{0,30}+,? ?){1,5}+\d{0,3})[\]*]{0,3}(?: ?\([^)\n]{0,40}\))?[:：]\**[ \n]",
    re.MULTILINE,
)
_WORD = re.compile(r"\w+(?:['’-]\w+)*")
_SOUNDS = (
    r"m[uú]si[ckq]|applau|laugh|cheer|clap|inaudible|unintelligible|crosstalk|silence|noise|cough|sigh|snort|clears"
    r"|chuckl|jingle|bleep|sing(?:s|ing)"
)
_SOUND_CUE = re.compile(
    rf"\\?\[[^\W\d][^\[\]\n]{{1,60}}\](?![(\[:])"
    rf"|[(*](?:[\w-]+ ){{0,3}}(?:{_SOUNDS})[^()*\n]{{0,30}}[)*]|♪[^♪\n]{{0,300}}♪?",
    re.IGNORECASE,
)
_MAIL_HEADER = re.compile(
    r"^[> ]*(?:(?:From|To|Cc|Bcc|Date|Sent|Reply-To|Subject):.*|On .{10,200} wrote:)$", re.MULTILINE
)
_SENTENCE_CHARS = 120
_SPONSOR_SIGNS = (
    "ponsor",
    "brought to you",
    "our partner",
    "our friends at",
    "upported by",
    "upport for this",
    "promo code",
    "resented by",
    "break from",
)
_READ_OPENS = (
    r"brought to you by|(?:episode|show|podcast) (?:is )?presented by"
    r"|(?:quick|short) break from (?:this|the|our) episode"
    r"|(?:episode|show|video|podcast|segment|stream|today) (?:is |was )?(?:\w+ )?(?:sponsored|supported) by"
    r"|(?:our|today's|this \w+'s) (?:\w+ )?sponsors?\b|for sponsoring|sponsor of (?:this|today)"
    r"|support for this \w+ comes|thanks? (?:you )?to our (?:partners?|friends at)"
)
_READ_CLOSES = (
    r"\w(?:\.| dot )(?:com|io|dev|ai|org|co|net|fm)\b|promo code|use (?:the )?code|(?:%|percent) off"
    r"|free trial|in the description|for sponsoring|back to the"
)
# From the sentence that announces it to the last call to action that follows within two minutes or so.
_SPONSORS_READ = re.compile(
    rf"(?:{_READ_OPENS})(?:.{{0,2000}}(?:{_READ_CLOSES}))?[^.!?\n]{{0,160}}", re.IGNORECASE | re.DOTALL
)


def without_speakers(sections: Sequence[str]) -> tuple[list[str], frozenset[str]]:
    """The texts without their labels, and the words of those in lower case. A label counts if any recurs."""
    labels = Counter(label for text in sections for label in _LABEL.findall(text))
    names = {label for label, uses in labels.items() if uses > 1 or label.istitle()}
    if max(labels.values(), default=0) < 2:
        return list(sections), frozenset()
    texts = [_LABEL.sub(lambda found: "" if found[1] in names else found[0], text).strip() or text for text in sections]
    return texts, frozenset(words_of(" ".join(names)))


def without_asides(section: str) -> str:
    """Each leaves a line break, so that no phrase runs across it."""
    text = section
    # Most texts have none, and looking for a few letters is far quicker than a pattern is.
    if any(sign in text for sign in _SPONSOR_SIGNS):
        *before, last = _SPONSORS_READ.split(text)
        # The sentence that announces it may have named the sponsor already.
        ends = (max(*map(part.rfind, ".!?\n"), len(part) - _SENTENCE_CHARS) + 1 for part in before)
        text = "\n".join([*(part[:end] for part, end in zip(before, ends, strict=True)), last])
    if "[" in text or "(" in text or "♪" in text or "*" in text:
        text = _SOUND_CUE.sub("\n", text)
    if "From:" in text or "To:" in text or "wrote:" in text:
        text = _MAIL_HEADER.sub("\n", text)
    return text


def turn_starts(text: str) -> list[int]:
    """Of the lines that open with a recurring label."""
    labels = list(_LABEL.finditer(text))
    uses = Counter(label[1] for label in labels)
    return [label.start() for label in labels if uses[label[1]] > 1]


def words_of(text: str) -> list[str]:
    return _WORD.findall(text.lower())


def names_speakers(title: str, speakers: frozenset[str]) -> bool:
    """And nothing else."""
    return bool(speakers) and all(word.removesuffix("'s") in speakers or word == "and" for word in words_of(title))
