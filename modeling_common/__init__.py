"""What both networks share, and model folders that stand alone.

These modules are copied flat into every saved model, with the files of `rubricate_core` that they use. So they import
only torch, transformers and what those two install, and each other only as `from module import name`.
"""

from rubricate_core.text.sentence_spans import SentenceSpan, split_sentences

__all__ = ["SentenceSpan", "split_sentences"]
