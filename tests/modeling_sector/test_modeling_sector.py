import numpy as np
import pytest
import torch

from modeling_sector import SectorConfig, SectorPipeline
from rubricate_core.sections.section_features import bloom_positions
from rubricate_core.text.words import split_words
from tests.support import corpora, models
from train_scripts.articles import Article, encode_article

ROWS = corpora.articles(3, seed=2)


@pytest.fixture(scope="module", params=["bow", "bloom", "emb"])
def model(request, encoders):
    return models.sector_model(request.param, encoders["bert"])


def batch_of(model, rows):
    return model.processor.collate([encode_article(model.processor, row) for row in rows])


def naive_sentence_vector(model, sentence):
    encoder, processor = model.sentence_encoder, model.processor
    if model.config.sentence_encoder == "emb":
        ids = processor.tokenizer(sentence, add_special_tokens=False)["input_ids"]
        mean = sum(encoder.word_weights[id_] * encoder.table[id_] for id_ in ids) / len(ids)
        return mean - encoder.component * (encoder.component @ mean)
    wide = torch.zeros(model.config.vocab_size)
    for word in split_words(sentence):
        is_bloom = model.config.sentence_encoder == "bloom"
        for position in bloom_positions(word, 4096, 5) if is_bloom else [processor.vocabulary.index(word)]:
            wide[position] += 1
    return wide @ encoder.table


def naive_embeddings(model, lstm, inputs):
    hidden = cell = torch.zeros(lstm.hidden_size)
    for x in inputs:
        gates = lstm.weight_ih_l0 @ x + lstm.bias_ih_l0 + lstm.weight_hh_l0 @ hidden + lstm.bias_hh_l0
        write, keep, candidate, show = gates.chunk(4)
        cell = keep.sigmoid() * cell + write.sigmoid() * candidate.tanh()
        hidden = show.sigmoid() * cell.tanh()
        yield (model.topic_embedding.weight @ hidden + model.topic_embedding.bias).tanh()


def naive_document(model, row):
    article = Article.of(row)
    flags = torch.tensor(model.processor.encode(row["text"])["flags"])
    vectors = [naive_sentence_vector(model, sentence) for sentence in article.document.sentences]
    inputs = [torch.cat(pair) for pair in zip(vectors, flags, strict=True)]
    forward = list(naive_embeddings(model, model.forward_lstm, inputs))
    backward = list(naive_embeddings(model, model.backward_lstm, inputs[::-1]))[::-1]
    loss, logits, heading_logits = 0, [], []
    for t, section in enumerate(article.sections[id_] for id_ in article.section_ids):
        for embedding in (forward[t], backward[t]):
            loss = loss - model.topic_output(embedding).softmax(0)[section["label"]].log()
            for word, p in zip(model.processor.heading_words, model.heading_output(embedding).sigmoid(), strict=True):
                loss = loss - (p if word in split_words(section["heading"]) else 1 - p).log()
        for layer, rows in ((model.topic_output, logits), (model.heading_output, heading_logits)):
            rows.append(layer.weight @ forward[t] + layer.weight @ backward[t] + layer.bias)
    return loss, torch.stack(logits), torch.stack(heading_logits)


def test_a_padded_batch_matches_a_naive_loop_over_each_document(model):
    batch = batch_of(model, ROWS)
    assert not batch["sentence_mask"].all()
    output = model(**batch)
    naive = [naive_document(model, row) for row in ROWS]
    torch.testing.assert_close(output.loss, sum(loss for loss, *_ in naive) / len(ROWS), rtol=1e-5, atol=0)
    for index, (_, logits, heading_logits) in enumerate(naive):
        torch.testing.assert_close(output.logits[index, : len(logits)], logits, atol=1e-4, rtol=0)
        torch.testing.assert_close(output.heading_logits[index, : len(logits)], heading_logits, atol=1e-4, rtol=0)


def test_each_direction_is_blind_to_the_other_side(model):
    sentences = ["Wave tide.", "Reef salt.", "Moon star.", "Barn soil.", "Wheat sheep."]
    other = [*sentences[:2], "Whale coral harbour.", *sentences[3:]]
    output = model(**model.processor([{"sentences": sentences}, {"sentences": other}]))
    forward, backward = (
        ((side[0] - side[1]).abs().amax(-1) > 1e-6).tolist()
        for side in (output.forward_embeddings, output.backward_embeddings)
    )
    assert forward == [False, False, True, True, True]
    assert backward == [True, True, True, False, False]


def test_emb_is_the_smooth_inverse_frequency_average(sector_model):
    encoder = sector_model.sentence_encoder
    sentences = [text for row in corpora.articles(10) for text in Article.of(row).document.sentences]
    ids = sector_model.processor.sentence_ids(sentences)
    flat = np.concatenate(ids)
    weights = 1e-4 / (1e-4 + np.bincount(flat, minlength=len(encoder.table)) / len(flat))
    means = np.stack([(weights[id_, None] * encoder.table.numpy()[id_]).mean(0) for id_ in ids])
    component = np.linalg.svd(means, full_matrices=False)[2][0]
    expected = means - np.outer(means @ component, component)
    found = encoder(torch.tensor(flat), torch.tensor([len(id_) for id_ in ids]))
    np.testing.assert_allclose(found, 0.2 * expected / np.sqrt(np.square(expected).mean()), atol=1e-3)
    assert not list(encoder.parameters())


def test_bloom_bits_are_fixed_for_ever():
    assert bloom_positions("fever", 4096, 5) == (2832, 3685, 2742, 3778, 451)


def test_words_are_folded_and_keep_their_letters():
    assert split_words("Größe: 1984, H5N12 and café") == ["größe", "0", "h0n0", "and", "café"]


def test_flags(model):
    flags = model.processor.encode("Wave. Tide. Reef.\n- Moon.\nBarn.")["flags"]
    assert flags == [[1, 0, 1, 0, 0], [0, 0, 0, 0, 0], [0, 0, 0, 1, 0], [0, 0, 1, 1, 1], [0, 1, 1, 1, 0]]


def test_sentences_without_words_work(model):
    output = model(**model.processor(["\u200b", "?"]))
    assert output.logits.isfinite().all()


def test_autocast_leaves_the_lstms_in_fp32(model):
    batch = batch_of(model, ROWS[:1])
    with torch.autocast("cpu", torch.bfloat16):
        mixed = model(**batch)
    assert torch.equal(mixed.forward_embeddings, model(**batch).forward_embeddings)


def test_without_topic_classes_the_label_is_the_best_heading_word():
    sections = SectorPipeline(models.sector_model("bloom", labels=[]))(ROWS[0]["text"])
    assert len(sections) > 1
    assert all(section["label"] == section["headings"][0] for section in sections)


def test_without_heading_words_headings_are_empty():
    sections = SectorPipeline(models.sector_model("bloom", with_headings=False))(ROWS[0]["text"])
    assert {(section["label"] in corpora.TOPICS, len(section["headings"])) for section in sections} == {(True, 0)}


@pytest.mark.parametrize(
    ("options", "message"), [({"id2label": {}}, "needs an output"), ({"sentence_encoder": "tfidf"}, "bow, bloom, emb")]
)
def test_wrong_settings_are_errors(options, message):
    with pytest.raises(ValueError, match=message):
        SectorConfig(**options)
