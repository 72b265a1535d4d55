"""One reader a corpus format. Each yields records, or raises a `CorpusError` with file and line."""
