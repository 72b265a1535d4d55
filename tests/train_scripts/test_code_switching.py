"""Imitated translations keep what the labels rest on."""

import numpy as np
import pytest

from tests.support import corpora
from train_scripts.corpora.code_switching import CodeSwitcher


@pytest.mark.parametrize("shortened_share", [0, 1])
def test_pieces_change_and_each_sentence_keeps_its_label(light_intent_model, shortened_share):
    model, generator = light_intent_model, np.random.default_rng(0)
    rows = [{**row, "labels": list(map(corpora.ROLES.index, row["labels"]))} for row in corpora.abstracts(9)]
    examples = [{**model.processor.encode({"sentences": row["sentences"]}), "labels": row["labels"]} for row in rows]
    switcher = CodeSwitcher(model, examples, ["Latin"], shortened_share)
    for example in examples:
        switched = switcher(example, generator)
        sentences = [own for window in switched["sentence_ids"] for own in window if own >= 0]
        assert switched["input_ids"] != example["input_ids"]
        assert set(sentences) == set(range(len(switched["labels"])))
        assert shortened_share or switched["labels"] == example["labels"]
        assert model(**model.processor.collate([switched])).loss.isfinite()
