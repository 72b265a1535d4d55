"""The options beyond the paper, each against its definition."""

from itertools import pairwise, product

import numpy as np
import pytest
import torch
from transformers import AutoModel

from modeling_sector.boundaries import cohesion
from modeling_sector.processing_sector import hide_paragraph_flags
from rubricate_core.sections.learned_segmentation import gains_over_threshold, joint_boundaries, threshold_boundaries
from tests.support import corpora, models

SENTENCES = ["Wave tide.", "A comet and a moon.", "Barn."]


@pytest.mark.slow
@pytest.mark.parametrize("pooling", ["mean", "cls"])
@pytest.mark.parametrize("family", models.FAMILIES)
def test_a_sentences_vector_is_the_hub_encoders(encoders, family, pooling):
    model = models.sector_model("transformer", encoders[family], pooling=pooling)
    batch = model.processor({"sentences": SENTENCES})
    vectors = model.sentence_encoder.pool(batch["input_ids"][0], batch["sentence_lengths"][0])
    encoder = AutoModel.from_pretrained(encoders[family])
    for sentence, vector in zip(SENTENCES, vectors, strict=True):
        hidden = encoder(input_ids=model.processor.tokenizer(sentence, return_tensors="pt")["input_ids"])[0][0]
        expected = hidden.mean(0) if pooling == "mean" else hidden[0]
        torch.testing.assert_close(vector, expected / expected.norm())


def test_the_end_of_a_sentence_longer_than_the_window_counts(improved_sector_model):
    model = improved_sector_model
    first, second = (model(**model.processor("wave " * 3 * models.WINDOW + end)).logits for end in ("moon", "barn"))
    assert not torch.allclose(first, second)


def test_cohesion_compares_the_sentences_before_with_those_after():
    torch.manual_seed(0)
    vectors = torch.randn(1, 12, 5)
    for size, found in zip((1, 2, 4, 8), cohesion(vectors), strict=True):
        sides = [(vectors[0, max(t - size, 0) : t].sum(0), vectors[0, t : t + size].sum(0)) for t in range(12)]
        torch.testing.assert_close(
            found[0, :, 0], torch.stack([torch.cosine_similarity(*side, dim=0) for side in sides])
        )


def test_hidden_breaks_look_like_text_without_them(improved_sector_model):
    text, processor = corpora.articles(1)[0]["text"], improved_sector_model.processor
    forms = [text, text.replace("\n", " "), text.replace(". ", ".\n")]
    plain, flat, a_line_each = (processor(form)["flags"][0].tolist() for form in forms)
    torch.manual_seed(0)
    hidden = hide_paragraph_flags(torch.tensor([plain] * 1000), 0.4).tolist()
    assert [hidden.count(own) for own in (plain, flat, a_line_each)] == pytest.approx([600, 340, 60], abs=35)


def test_learned_boundaries_are_the_peaks_above_the_threshold():
    probabilities = torch.tensor([0.99, 0.4, 0.1, 0.6, 0.7, 0.1, 0.3, 0.1, 0.5])
    assert threshold_boundaries(gains_over_threshold(probabilities.logit().numpy(), 0.35)) == [1, 4, 8]


@pytest.mark.parametrize("may_repeat", [False, True])
@pytest.mark.parametrize("seed", range(10))
def test_joint_decoding_finds_the_best_boundaries_and_labels(seed, may_repeat):
    generator = np.random.default_rng(seed)
    gains, probabilities = generator.normal(size=5), generator.dirichlet([0.3] * 3, size=5)
    choices = []
    for labels, opens in product(product(range(3), repeat=5), product([False, True], repeat=4)):
        changes = [before != after for before, after in pairwise(labels)]
        if all(own >= change if may_repeat else own == change for own, change in zip(opens, changes, strict=True)):
            boundaries = (np.flatnonzero(opens) + 1).tolist()
            choices.append((gains[boundaries].sum() + np.log(probabilities[range(5), labels]).sum() / 4, boundaries))
    assert joint_boundaries(gains, probabilities, may_repeat) == max(choices)[1]
