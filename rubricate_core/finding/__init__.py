"""From the evidence for each label to its best passages and a verdict."""
