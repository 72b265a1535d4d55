"""`rubricate fit`: a model for a user's own labels, from a few examples."""
