"""Documents, records, sentences and words."""
