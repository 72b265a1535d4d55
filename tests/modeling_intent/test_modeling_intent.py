import math

import pytest
import torch

from modeling_intent import IntentConfig, IntentPipeline
from modeling_intent.topic_attention import TopicAttention, attention_map
from rubricate_core.text.words import split_words
from tests.support import corpora, models

ROWS = corpora.abstracts(3, seed=1)
ROWS[1]["sentences"][0] = "It is 5."  # no word of the topic vocabulary


def batch_of(model, rows):
    return model.processor.collate(
        [model.processor.encode(row, [corpora.ROLES.index(label) for label in row["labels"]]) for row in rows]
    )


def naive_document(model, row, noise=0.0):
    """One document, word by word, straight from the model's definition."""
    topics, attention = model.topic_model, model.topic_attention
    tokenizer, vocabulary, gamma = model.processor.tokenizer, model.processor.vocabulary, model.config.intent_word_share
    words = [[vocabulary.index(w) for w in split_words(text) if w in vocabulary] for text in row["sentences"]]

    counts = torch.zeros(len(vocabulary))
    for word in (word for sentence in words for word in sentence):
        counts[word] += 1
    mu, log_variance = topics.posterior(counts)
    theta = (mu + log_variance.exp().sqrt() * noise).softmax(0)
    posterior = torch.distributions.Normal(mu, log_variance.exp().sqrt())
    loss = torch.distributions.kl_divergence(posterior, torch.distributions.Normal(0, 1)).sum()
    psi = [(topics.word_embeddings @ topic).softmax(0) for topic in topics.topic_embeddings]
    beta = topics.intent_word_logits.softmax(1)

    ids, separators = [tokenizer.cls_token_id], []
    for text in row["sentences"]:
        separators.append(len(ids) - 1)
        ids += [*tokenizer(text, add_special_tokens=False)["input_ids"], tokenizer.sep_token_id]
    hidden = model.encoder(torch.tensor([ids])).last_hidden_state[0]

    features, word_types, word_topics, alphas = [], [], [], []
    for s, name in enumerate(row["labels"]):
        label = corpora.ROLES.index(name)
        context = attention.first_context
        if s:
            alphas.append(torch.stack([feature @ attention.query for feature in features]).softmax(0))
            context = sum(alpha * feature for alpha, feature in zip(alphas[-1], features, strict=True))
        state = torch.cat([hidden[separators[s]], model.config.topic_context_scale * context])
        loss = loss - model.classifier(state).softmax(0)[label].log()
        feature = torch.zeros_like(attention.query)
        for word in words[s]:
            joint = torch.stack([theta[k] * psi[k][word] for k in range(len(psi))])
            intent_term, topic_term = gamma * beta[label][word], (1 - gamma) * joint.sum()
            loss = loss - (intent_term + topic_term).log()
            feature = feature + sum(joint[k] / joint.sum() * topics.topic_embeddings[k] for k in range(len(psi)))
            word_types.append(bool(intent_term > topic_term))
            word_topics.append(int(joint.argmax()))
        features.append(feature)
    return {"loss": loss, "theta": theta, "types": word_types, "topics": word_topics, "alphas": alphas}


@pytest.mark.parametrize(("family", "gamma"), [("bert", 0.5), ("modernbert", 0.3)])
def test_loss_gradient_and_explanations_match_a_naive_loop(encoders, family, gamma):
    model = models.intent_model(encoders[family], intent_word_share=gamma)
    output = model(**batch_of(model, ROWS), output_attentions=True)
    naive = [naive_document(model, row) for row in ROWS]
    expected_loss = sum(document["loss"] for document in naive) / len(ROWS)
    torch.testing.assert_close(output.loss, expected_loss)
    for found, expected in zip(
        *(torch.autograd.grad(loss, list(model.parameters())) for loss in (output.loss, expected_loss)), strict=True
    ):
        torch.testing.assert_close(found, expected, atol=1e-4, rtol=1e-3)
    for index, document in enumerate(naive):
        size = len(document["types"])
        torch.testing.assert_close(output.theta[index], document["theta"])
        assert output.is_intent_word[index, :size].tolist() == document["types"]
        assert output.word_topics[index, :size].tolist() == document["topics"]
        for s, alpha in enumerate(document["alphas"], start=1):
            torch.testing.assert_close(output.topic_attentions[index, s, :s], alpha)
            assert not output.topic_attentions[index, s, s:].any()


def test_training_samples_theta(encoders, monkeypatch):
    model = models.intent_model(encoders["bert"])
    model.training = True  # without the children's dropout
    monkeypatch.setattr(torch, "randn_like", lambda mean: torch.tensor([[1.0, -2.0, 0.5]]))
    expected = naive_document(model, ROWS[0], noise=torch.tensor([1.0, -2.0, 0.5]))
    torch.testing.assert_close(model(**batch_of(model, ROWS[:1])).loss, expected["loss"])


@pytest.mark.parametrize("changed", [0, 1, 2, 3])
def test_context_is_blind_to_its_own_and_later_sentences(intent_model, changed):
    sentences = ["Wave tide rose.", "Comet orbit fell.", "Barn sheep measured.", "Salt reef known."]
    other = [*sentences[:changed], "Moon star planet rocket doubled.", *sentences[changed + 1 :]]
    batch = intent_model.processor([{"sentences": sentences}, {"sentences": other}])
    before, after = intent_model(**batch, theta=torch.tensor([[0.5, 0.3, 0.2]] * 2)).topic_context
    torch.testing.assert_close(before[: changed + 1], after[: changed + 1])
    assert changed == 3 or not torch.allclose(before[changed + 1], after[changed + 1], atol=1e-4)


def test_running_softmax_survives_extreme_scores():
    torch.manual_seed(0)
    attention, topics = TopicAttention(4), torch.randn(3, 4)
    attention.reset_parameters()
    attention.query.data = 5 * torch.randn(4)
    counts = (torch.rand(1, 300, 3) * 20).requires_grad_()
    context, scores = attention(counts, topics)
    assert scores.abs().max() > 100
    expected = attention_map(scores, torch.ones(1, 300, dtype=torch.bool)) @ counts @ topics
    torch.testing.assert_close(context[:, 1:], expected[:, 1:], atol=1e-2, rtol=1e-3)
    assert torch.autograd.grad(context.sum(), counts)[0].isfinite().all()


@pytest.mark.slow
@pytest.mark.parametrize("family", models.FAMILIES)
def test_long_documents_train_and_padding_changes_nothing(encoders, family):
    model = models.intent_model(encoders[family])
    assert model.processor.max_length == models.WINDOW
    many = {"sentences": ROWS[0]["sentences"] * 12, "labels": ROWS[0]["labels"] * 12}
    endless = {"sentences": ["Wave.", "tide reef " * 100, "Salt."], "labels": corpora.ROLES}
    rows = [many, endless, {"sentences": ["It is."], "labels": ["method"]}, ROWS[0]]
    together = model(**batch_of(model, rows))
    alone = [model(**batch_of(model, [row])) for row in rows]
    for index, output in enumerate(alone):
        torch.testing.assert_close(
            together.logits[index, : output.logits.shape[1]], output.logits[0], atol=1e-4, rtol=0
        )
    torch.testing.assert_close(together.loss, sum(output.loss for output in alone) / len(rows))

    for batch in (rows, rows[2:3]):
        model.train().zero_grad()
        model(**batch_of(model, batch)).loss.backward()
        assert all(weight.grad.isfinite().all() for weight in model.parameters())


def test_the_end_of_an_overlong_sentence_is_read(encoders):
    model = models.intent_model(encoders["bert"], use_topic_model=False)
    first, second = model(**model.processor([{"sentences": ["tide " * 150 + end]} for end in ("moon", "barn")])).logits
    assert not torch.allclose(first, second, atol=1e-5)


def test_without_the_topic_model_the_loss_is_the_labels_alone(encoders):
    model = models.intent_model(encoders["bert"], use_topic_model=False)
    batch = batch_of(model, ROWS[:1])
    output = model(**batch)
    assert list(output) == ["loss", "logits"]
    assert not any("topic" in name for name in model.state_dict())
    expected = -sum(
        math.log(row.softmax(0)[label].item()) for row, label in zip(output.logits[0], batch["labels"][0], strict=True)
    )
    assert output.loss.item() == pytest.approx(expected, rel=1e-5)


def test_words_of_an_unlabelled_sentence_are_not_scored(intent_model):
    batch = intent_model.processor.collate([intent_model.processor.encode("Wave tide. Moon star.", [1, -100])])
    assert (intent_model(**batch).word_log_likelihood[0] < 0).tolist() == [True, True, False, False]


def test_autocast_leaves_the_topic_model_in_fp32(intent_model):
    batch = batch_of(intent_model, ROWS)
    with torch.autocast("cpu", torch.bfloat16):
        mixed = intent_model(**batch)
    assert torch.equal(mixed.word_log_likelihood, intent_model(**batch).word_log_likelihood)


def test_every_sentence_gets_its_own_label(intent_model):
    sentences = ROWS[0]["sentences"] * 40
    result = IntentPipeline(intent_model)(" ".join(sentences))
    logits = intent_model(**intent_model.processor({"sentences": sentences})).logits[0]
    assert [span["text"] for span in result] == sentences
    assert [span["label"] for span in result] == [corpora.ROLES[index] for index in logits.argmax(-1)]


def test_wrong_settings_and_targets_are_errors(intent_model):
    with pytest.raises(ValueError, match="intent_word_share"):
        IntentConfig(intent_word_share=1.0)
    with pytest.raises(ValueError, match="1 labels for 2 sentences"):
        intent_model.processor.encode("Wave. Tide.", [0])
