"""A user's own labels, from names and from examples, on five corpora that no shipped weight has learnt from."""
