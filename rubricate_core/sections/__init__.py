"""From a network's scores for each sentence to labelled sections."""
