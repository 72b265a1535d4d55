"""Encoders that are not quite BERT either work or are refused with a reason."""

import shutil
import string

import pytest
import safetensors.torch
import torch
import transformers

from tests.support import corpora, models
from tests.support.hub import hub_environment, serve_hub
from tests.support.processes import run_json
from train_scripts.errors import TrainingError
from train_scripts.starting.pretrained import freeze_unused, load_tokenizer

pytestmark = pytest.mark.slow

SIZES = {
    "xlnet": {"d_model": 32, "n_layer": 1, "n_head": 2, "d_inner": 32},
    "t5": {"d_model": 32, "num_layers": 1, "num_heads": 2, "d_ff": 32, "d_kv": 16},
    "longformer": {"hidden_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2, "attention_window": 8},
}
LOAD_AND_LIST_THREADS = """
import json, threading
started, start = [], threading.Thread.start
threading.Thread.start = lambda self: started.append(self.name) or start(self)
from train_scripts.starting.pretrained import load_encoder
print(json.dumps([type(load_encoder("me/old")[0]).__name__, [name for name in started if "conversion" in name]]))
"""


@pytest.fixture
def encoder(encoders, tmp_path):
    def save(family):
        tokenizer = transformers.AutoTokenizer.from_pretrained(encoders["bert"])
        config = transformers.AutoConfig.for_model(family, vocab_size=len(tokenizer), pad_token_id=0, **SIZES[family])
        transformers.AutoModel.from_config(config).save_pretrained(tmp_path / family)
        tokenizer.save_pretrained(tmp_path / family)
        return str(tmp_path / family)

    return save


@pytest.mark.parametrize("family", ["xlnet", "longformer"])
@pytest.mark.parametrize("kind", ["intent", "sector"])
def test_every_weight_that_trains_gets_a_gradient(encoder, family, kind):
    folder = encoder(family)
    model = models.intent_model(folder) if kind == "intent" else models.sector_model("transformer", folder)
    inner = getattr(model, "sentence_encoder", model).encoder
    freeze_unused(inner)
    model(**model.processor.collate([model.processor.encode("Wave tide. Moon fell.", [0, 1])])).loss.backward()
    assert inner.get_input_embeddings().weight.grad.any()
    assert [name for name, weight in inner.named_parameters() if weight.requires_grad and weight.grad is None] == []


def test_t5_is_refused_but_lends_its_word_vectors(encoder):
    for build in (models.intent_model, lambda folder: models.sector_model("transformer", folder)):
        with pytest.raises(TrainingError, match="an encoder with a decoder"):
            build(encoder("t5"))
    assert models.sector_model("emb", encoder("t5")).config.sentence_size == 32


@pytest.mark.parametrize(("letters", "expected"), [(string.ascii_letters, "A"), (string.ascii_lowercase, "a")])
def test_without_a_tokenizer_config_the_vocabulary_decides_the_case(tmp_path, letters, expected):
    transformers.BertConfig().save_pretrained(tmp_path)
    (tmp_path / "vocab.txt").write_text("\n".join(["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *letters]))
    assert load_tokenizer(str(tmp_path)).tokenize("A") == [expected]


def test_e5_gets_its_prefix(encoders, tmp_path):
    folder = str(shutil.copytree(encoders["bert"], tmp_path / "e5-small-v2"))
    processor = models.intent_model(folder).processor
    (window,) = processor.encode("Wave.")["input_ids"]
    assert processor.tokenizer.decode(window).replace(" ", "") == "[CLS]query:wave.[SEP]"
    assert max(map(len, processor.encode(corpora.articles(1)[0]["text"])["input_ids"])) <= models.WINDOW
    assert models.sector_model("transformer", folder).config.opening_ids == window[:-3]


def test_an_encoder_without_safetensors_starts_no_conversion(encoders, tmp_path):
    folder = shutil.copytree(encoders["bert"], tmp_path / "old")
    torch.save(safetensors.torch.load_file(folder / "model.safetensors"), folder / "pytorch_model.bin")
    with serve_hub() as hub:
        files = (file for file in folder.iterdir() if file.suffix != ".safetensors")
        hub.repos["models", "me/old"] = {file.name: file.read_bytes() for file in files}
        assert run_json(LOAD_AND_LIST_THREADS, env=hub_environment(hub, tmp_path / "home")) == ["BertModel", []]
