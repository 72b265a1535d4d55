import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from modeling_sector import SectorPipeline
from rubricate_core.sections.topics import _best_columns
from tests.support import corpora


@settings(max_examples=50)
@given(arrays(np.float32, array_shapes(min_dims=2, max_dims=2), elements=st.integers(0, 3)), st.integers(1, 8))
def test_the_best_columns_are_those_of_a_stable_sort(values, count):
    assert _best_columns(values, count).tolist() == np.argsort(-values, kind="stable")[:, :count].tolist()


def test_fewer_headings_are_the_first_of_all(improved_sector_model):
    sections, (row,) = SectorPipeline(improved_sector_model, device="cpu"), corpora.articles(1)
    every, two = (
        [section["headings"] for section in sections(row["text"], num_headings=count)] for count in ("all", 2)
    )
    assert sorted(every[0]) == sorted(improved_sector_model.processor.heading_words) != []
    assert two == [own[:2] for own in every]
