"""Say why each section opens where it does."""

from collections.abc import Sequence

from rubricate_core.task import rank_labels

from .cutting import Cut

_EXPLAINED_LABELS = 5


def explain_sections(cut: Cut, labels: Sequence[str]) -> None:
    found, spans = cut.boundaries, cut.chunker.spans
    for section, chunk in zip(cut.sections, cut.chunks, strict=True):
        rankings = rank_labels(cut.scores.labels(slice(chunk.first, chunk.after)), labels, _EXPLAINED_LABELS)
        sentences = []
        for index, ranking in enumerate(rankings, start=chunk.first):
            strength = float(found.openings.strengths[index])
            sentence = {"start": spans[index].start, "end": spans[index].end, "boundary_score": strength}
            sentences.append({**sentence, "scores": ranking["scores"], "kind": _kind(cut, index)})
            if (seconds := cut.chunker.outline.seconds(spans[index].start)) is not None:
                sentences[-1]["seconds"] = seconds
            if index > chunk.first and found.threshold and strength > found.threshold:
                sentences[-1]["passed_over"] = _why_passed_over(cut, index)
        if found.upper_levels and found.cause(chunk.first) == "model" and chunk.first not in found.upper_levels[0]:
            finer = found.openings.finer
            score = found.openings.strengths[chunk.first] if finer is None else finer[chunk.first, 0]
            sentences[0]["subsection_score"] = float(score)
        section.update({"opened_by": found.cause(chunk.first), "threshold": found.threshold, "sentences": sentences})


def _kind(cut: Cut, sentence: int) -> str:
    outline, start = cut.chunker.outline, cut.chunker.spans[sentence].start
    if block := outline.verbatim_block(start):
        return block.kind
    return "prose" if outline.opening_heading(start) is None else "heading"


def _why_passed_over(cut: Cut, sentence: int) -> str:
    """Why no section opens at a sentence whose score passes the threshold."""
    strengths = cut.boundaries.openings.strengths
    if cut.boundaries.cause(sentence) != "size":
        return "size"
    if _kind(cut, sentence - 1) == "heading":
        return "heading"
    return "neighbour" if strengths[sentence - 1 : sentence + 2].max() > strengths[sentence] else "labels"
