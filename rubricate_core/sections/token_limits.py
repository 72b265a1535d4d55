"""Measure and cut text in a tokenizer's tokens, for `max_tokens`."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from rubricate_core.text.pieces import encodable
from rubricate_core.text.sentence_spans import SentenceSpan, cut_span

# The number of tokens in each text.
TokenCounter = Callable[[Sequence[str]], list[int]]

_LONGEST_TOKEN = 128
_NON_SPACE = re.compile(r"\S")


def token_counter(tokenizer: Any) -> TokenCounter:
    """Counts as the tokenizer does by default, so with the special tokens that it adds."""
    if tokenizer is None:
        raise ValueError("This model has no tokenizer, so max_tokens needs one: pass tokenizer=, or --tokenizer.")
    if isinstance(getattr(tokenizer, "truncation", None), dict):
        raise ValueError("This tokenizer truncates, so it cannot count. Call its no_truncation() first.")

    def count(texts: Sequence[str]) -> list[int]:
        texts = encodable(texts)
        if hasattr(tokenizer, "model_max_length") and texts:  # one of transformers'.
            return [len(ids) for ids in tokenizer(texts, return_attention_mask=False, verbose=False)["input_ids"]]
        # tiktoken would refuse a text that spells one of its special tokens.
        return [len(getattr(tokenizer, "encode_ordinary", tokenizer.encode)(text)) for text in texts]

    return count


def cut_to_tokens(
    text: str, spans: Sequence[SentenceSpan], count: TokenCounter, room: Callable[[SentenceSpan], int]
) -> list[SentenceSpan]:
    """Cut each span that alone has more tokens than its `room`, between words where it has any."""
    sizes = count([text[span.start : span.end] for span in spans])
    return [
        part
        for span, size in zip(spans, sizes, strict=True)
        for part in (_cut(text, span, count, room) if size > room(span) else [span])
    ]


def _cut(
    text: str, span: SentenceSpan, count: TokenCounter, room: Callable[[SentenceSpan], int]
) -> Iterator[SentenceSpan]:
    def fits(part: SentenceSpan) -> bool:
        return count([text[part.start : part.end]])[0] <= room(part)

    # No token is as long, so a very long line is not counted again for each of its parts.
    while span.end - span.start > _LONGEST_TOKEN * room(span) or not fits(span):
        # Bisect for the most characters whose first part fits.
        low, high, best = 1, min(span.end - span.start - 1, _LONGEST_TOKEN * room(span)), None
        while low <= high:
            middle = (low + high) // 2
            if fits(part := next(cut_span(text, span, middle))):
                low, best = middle + 1, part
            else:
                high = middle - 1
        if best is None:
            raise ValueError(f"max_tokens={room(span)} leaves no room for the one character {text[span.start]!r}.")
        yield best
        if (rest := _NON_SPACE.search(text, best.end, span.end)) is None:
            return
        span = span._replace(start=rest.start(), opens_paragraph=False)
    yield span


def token_offsets(text: str, spans: Sequence[SentenceSpan], count: TokenCounter) -> list[tuple[int, int]]:
    """(start, end) for each span, such that a run of spans has about its last end less its first start in tokens."""
    alone = count([text[span.start : span.end] for span in spans])
    with_gap = count([text[before.end : span.end] for before, span in zip([spans[0], *spans], spans, strict=False)])
    offsets, end, special_tokens = [], 0, count([""])[0]
    for own, added in zip(alone, with_gap, strict=True):
        end += max(added - special_tokens, 0)
        offsets.append((end - own, end))
    return offsets
