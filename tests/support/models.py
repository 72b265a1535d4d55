"""Tiny encoders, and untrained models on them."""

import string

import torch
import transformers
from tokenizers import pre_tokenizers

from tests.support import corpora
from train_scripts.build_intent import build_intent_model
from train_scripts.build_sector import build_sector_model, choose_heading_words

FAMILIES = ("bert", "roberta", "modernbert")
WINDOW = 64
LEARNED_BOUNDARIES = {"boundary_output": True, "boundary_cues": True, "segmentation_method": "joint"}
COHESION = {
    "boundary_output": True,
    "cohesion_size": 8,
    "segmentation_method": "pooled",
    "max_sentences": 64,
    "cue_words_size": 4,
    "contrast_weight": 4.0,
    "wordless_weight": 0.4,
    "topic_shortcut": True,
}


def _word_piece_tokenizer():
    characters = string.ascii_lowercase + string.digits
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *corpora.WORDS, *characters, *string.punctuation]
    pieces += [f"##{character}" for character in characters]
    return transformers.BertTokenizer(vocab={piece: index for index, piece in enumerate(pieces)})


def _byte_tokenizer():
    pieces = ["<s>", "<pad>", "</s>", "<unk>", "<mask>", *sorted(pre_tokenizers.ByteLevel.alphabet())]
    return transformers.RobertaTokenizer(vocab={piece: index for index, piece in enumerate(pieces)}, merges=[])


def save_encoder(family, folder):
    tokenizer = _byte_tokenizer() if family == "roberta" else _word_piece_tokenizer()
    special_ids = {
        "pad_token_id": tokenizer.pad_token_id,
        "bos_token_id": tokenizer.cls_token_id,
        "eos_token_id": tokenizer.sep_token_id,
    }
    if family == "modernbert":
        special_ids |= {"cls_token_id": tokenizer.cls_token_id, "sep_token_id": tokenizer.sep_token_id}
    config = transformers.AutoConfig.for_model(
        family,
        vocab_size=len(tokenizer),
        hidden_size=32,
        intermediate_size=32,
        num_hidden_layers=2,
        num_attention_heads=2,
        initializer_range=0.2,
        max_position_embeddings=WINDOW + (2 if family == "roberta" else 0),
        **special_ids,
    )
    torch.manual_seed(0)
    transformers.AutoModel.from_config(config).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return folder


def intent_model(encoder, **options):
    torch.manual_seed(0)
    documents = [" ".join(row["sentences"]) for row in corpora.abstracts(30)]
    options = {"num_topics": 3, "topic_hidden_size": 16, "classifier_hidden_size": 16, **options}
    model = build_intent_model(encoder, corpora.ROLES, documents, **options)
    if model.config.use_topic_model:
        # Far from uniform, so that a wrong formula shows.
        torch.nn.init.normal_(model.topic_model.intent_word_logits)
        torch.nn.init.normal_(model.topic_attention.query)
    return model.eval()


def sector_model(sentence_encoder, encoder=None, labels=corpora.TOPICS, with_headings=True, **options):
    torch.manual_seed(0)
    rows = corpora.articles(10)
    options |= {"encoder": encoder} if encoder else {"sentence_size": 12}
    heading_words = choose_heading_words(rows) if with_headings else []
    model, _ = build_sector_model(
        rows, labels, heading_words, sentence_encoder=sentence_encoder, lstm_size=16, embedding_size=20, **options
    )
    with torch.no_grad():
        # Labels then follow the text, and not the bias.
        for layer in filter(None, (model.topic_output, model.heading_output)):
            layer.weight *= 10
            layer.bias.zero_()
        model.topic_embedding.bias.zero_()
    return model.eval()
