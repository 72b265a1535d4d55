"""The cues that need no language, pooled decoding, and long documents."""

import numpy as np
import pytest
import torch

from modeling_sector import SectorPipeline
from modeling_sector.cohesion_cues import NUM_CUES
from modeling_sector.short_texts import contrast
from rubricate_core.sections.learned_segmentation import pooled_boundaries
from rubricate_core.sections.long_documents import read_in_windows
from rubricate_core.sections.section_features import NUM_FLAGS
from tests.support import corpora
from tests.support.results import assert_covers

TEXTS = [row["text"] for row in corpora.articles(8, seed=2)]


def cues(model, texts):
    batch = model.processor(texts)
    return model.measure_cohesion(batch["input_ids"], batch["sentence_lengths"], batch["sentence_mask"])


def test_cues_do_not_depend_on_the_batch(cohesive_sector_model):
    texts = [TEXTS[0], "Wave.", "🧪", TEXTS[1] + TEXTS[2], TEXTS[0]]
    for text, together in zip(texts, cues(cohesive_sector_model, texts), strict=True):
        (alone,) = cues(cohesive_sector_model, [text])
        torch.testing.assert_close(together[: len(alone)], alone, atol=2e-4, rtol=0)


def test_the_windows_differ_most_where_the_words_change(cohesive_sector_model):
    (own,) = cues(cohesive_sector_model, ["Wave tide reef. " * 6 + "Moon star orbit. " * 6])
    assert own[1:, 0].argmin() + 1 == own[1:, 2].argmin() + 1 == 6


def test_the_wordless_reading_is_that_of_no_wording(cohesive_sector_model):
    reader, mask = cohesive_sector_model.eval().cohesion, torch.tensor([[1, 1, 1], [1, 1, 0]])
    measured, flags = torch.randn(2, 3, NUM_CUES), torch.ones(2, 3, NUM_FLAGS)
    wording = torch.randn(2, 3, reader.mix.in_features - NUM_CUES - NUM_FLAGS)
    alone = [reader(measured, flags, own, mask, also_wordless=False) for own in (wording, 0 * wording)]
    assert not torch.allclose(*alone)
    torch.testing.assert_close(reader(measured, flags, wording, mask, also_wordless=True), torch.cat(alone))


def test_pooling_adds_up_a_spread_boundary_and_keeps_two_sure_ones():
    probabilities = np.zeros(100)
    probabilities[[19, 20, 21, 50, 80, 82]] = 0.2, 0.3, 0.2, 0.3, 0.95, 0.9
    boundaries, strengths = pooled_boundaries(probabilities, 0.5)
    assert boundaries == [20, 80, 82]
    assert strengths[[20, 50]].tolist() == pytest.approx([0.7, 0.3])
    # A written heading accounts for the probability near it.
    assert pooled_boundaries(probabilities, 0.5, headed=[18])[0] == [18, 80, 82]


@pytest.mark.parametrize("count", [33, 64, 100])
def test_windows_give_each_sentence_its_own_output(count):
    features = {
        "input_ids": np.arange(2 * count),
        "sentence_lengths": np.full(count, 2),
        "sentence_mask": np.ones(count),
    }

    def read(parts):
        (part,) = parts
        assert len(part["sentence_mask"]) <= 32
        return {"first_ids": part["input_ids"][None, ::2]}

    assert read_in_windows(read, features, 32)["first_ids"].tolist() == list(range(0, 2 * count, 2))


def test_a_long_document_is_the_same_alone_and_in_a_batch(cohesive_sector_model):
    sections, texts = SectorPipeline(cohesive_sector_model, device="cpu"), ["".join(TEXTS), TEXTS[0]]
    together = sections(texts, batch_size=2, merge_sections=False)
    assert_covers(texts[0], together[0])
    for text, result in zip(texts, together, strict=True):
        alone = sections(text, merge_sections=False)
        assert [own["start"] for own in alone] == [own["start"] for own in result]
        assert [own["score"] for own in alone] == pytest.approx([own["score"] for own in result], abs=1e-4)


def test_contrast_peaks_where_two_subjects_meet_and_only_in_a_short_text():
    def joined(size):
        return torch.eye(2).repeat_interleave(size, 0)[None]

    found = contrast(joined(8), torch.tensor([[16]]))[0]
    assert found.nonzero().flatten().tolist() == [8] and found[8] == pytest.approx(1 / 1.03 - 0.1)
    assert not contrast(joined(48), torch.tensor([[96]])).any()
    assert not contrast(torch.ones(1, 16, 1), torch.tensor([[16]])).any()
