"""Turn corpora into what a model trains on."""
