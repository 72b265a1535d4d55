"""A Markdown heading in the text stays with what it heads. The models are trained on text without any."""

from modeling_common.documents import SplitDocument
from modeling_common.paragraph_spans import is_markdown_heading


def headed_sentences(document: SplitDocument) -> dict[int, int]:
    """For each sentence within or just after a run of headings, the sentence at which that run starts."""
    run_starts: dict[int, int] = {}
    in_heading = False
    for index, span in enumerate(document.spans if "#" in document.text else ()):
        if in_heading:
            run_starts[index] = run_starts.get(index - 1, index - 1)
        if span.opens_paragraph:
            # Given sentences are joined into one line, which is no heading as a whole.
            in_heading = is_markdown_heading(document.text, span.start) and document.text.find("\n", span.start) >= 0
    return run_starts
