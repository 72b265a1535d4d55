"""The options beyond the paper, each against its definition."""

from itertools import pairwise, product

import pytest
import torch

from modeling_intent import IntentPipeline
from modeling_intent.label_chain import LabelChain
from tests.support import models

DOCUMENT = {"sentences": ["Known wave burden.", "Sampled reef, whale.", "Moon rose."]}


def test_the_crf_equals_a_sum_over_all_label_sequences():
    torch.manual_seed(0)
    chain, scores = LabelChain(3), torch.randn(2, 4, 3)
    torch.nn.init.normal_(chain.transitions, std=0.2)
    mask = torch.tensor([[1, 1, 1, 1], [1, 1, 0, 0]])
    for row, length in enumerate((4, 2)):
        paths = torch.tensor(list(product(range(3), repeat=length)))
        weights = scores[row, torch.arange(length), paths].sum(1)
        weights += torch.stack([5 * sum(chain.transitions[step] for step in pairwise(path)) for path in paths])
        marginals = (weights.softmax(0)[:, None, None] * torch.nn.functional.one_hot(paths)).sum(0)
        torch.testing.assert_close(chain.log_partition(scores, mask)[row], weights.logsumexp(0))
        torch.testing.assert_close(chain(scores, mask)[row, :length].exp(), marginals)


def test_mean_pooling_averages_a_sentences_tokens_and_its_separator(encoders):
    model = models.intent_model(encoders["bert"], sentence_pooling="mean", use_topic_model=False)
    batch = model.processor(DOCUMENT)
    hidden = model.encoder(input_ids=batch["input_ids"][0])[0][0]
    states = torch.stack([own.mean(0) for own in hidden[1:].split([5, 6, 4])])
    torch.testing.assert_close(model(**batch).logits[0], model.classifier(states))


def test_several_accepted_labels_share_their_probability(encoders):
    model = models.intent_model(encoders["bert"], use_topic_model=False)
    output = model(**model.processor.collate([model.processor.encode(DOCUMENT, [0, 1, 2], [[0], [1, 2], [2]])]))
    shares = output.logits[0].softmax(-1)
    torch.testing.assert_close(output.loss, -(shares[0, 0] * shares[1, 1:].sum() * shares[2, 2]).log())


def test_word_evidence_adds_each_labels_word_likelihood(encoders):
    model = models.intent_model(encoders["bert"])
    batch = model.processor({"sentences": ["Known wave burden."]})
    plain = model(**batch).logits[0, 0]
    likelihoods = [model(**batch, labels=torch.tensor([[label]])).word_log_likelihood.sum() for label in range(3)]
    model.config.word_evidence_weight = 0.5
    torch.testing.assert_close(model(**batch).logits[0, 0], plain + 0.5 * torch.stack(likelihoods))


def test_explanations_point_at_the_models_own_outputs(improved_intent_model):
    model, text = improved_intent_model, "Known ﬁ 🧪 WAVE-burden. Sampled reef, whale. Moon rose."
    output = model(**model.processor(text), output_attentions=True)
    sentences = IntentPipeline(model)(["A much longer text. " * 9, text], explain=True)[1]
    words = [word for sentence in sentences for word in sentence["words"]]
    assert [text[word["start"] : word["end"]] for word in words[:3]] == ["Known", "WAVE", "burden"]
    assert [word["kind"] == "intent" for word in words] == output.is_intent_word[0].tolist()
    assert sentences[0]["attention"] == []
    assert sentences[2]["attention"] == pytest.approx(output.topic_attentions[0, 2, :2].tolist(), abs=1e-5)


@pytest.mark.parametrize("options", [{"use_topic_model": False}, {"use_crf": True}])
def test_an_auxiliary_document_trains_only_its_own_head(encoders, options):
    model = models.intent_model(encoders["bert"], auxiliary_head_sizes=[2, 4], **options)
    example = {**model.processor.encode(DOCUMENT, [-100] * 3), "auxiliary_ids": [[-100, 3], [-100, 0], [-100, 1]]}
    outputs = []
    model.auxiliary_heads.heads[1].register_forward_hook(lambda *call: outputs.append(call[-1]))
    loss = model(**model.processor.collate([example])).loss
    torch.testing.assert_close(loss, -outputs[0][0].log_softmax(-1)[[0, 1, 2], [3, 0, 1]].sum())
    loss.backward()
    assert model.get_input_embeddings().weight.grad.any()
    for other_head in (model.classifier[-1], model.auxiliary_heads.heads[0]):
        torch.testing.assert_close(other_head.weight.grad, torch.zeros_like(other_head.weight))
