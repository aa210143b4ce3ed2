"""Tiny pretrained parts, models and dialogues for the SKT tests."""

import json
import random
from pathlib import Path

import torch
from tokenizers import Tokenizer, decoders, models, normalizers, pre_tokenizers, processors, trainers
from transformers import (
    BertConfig,
    BertForSequenceClassification,
    BertModel,
    BertTokenizer,
    LlamaConfig,
    LlamaForCausalLM,
    PreTrainedTokenizerFast,
    T5Config,
    T5ForConditionalGeneration,
)

from hf_kgd import SKTModel, SKTProcessor
from hf_kgd.models.skt.prompts import INSTRUCTION

WORDS = "ant bee cat dog eel fox gnu hen ibis jay kid lark mole newt owl pig red blue tall old runs sleeps".split()  # noqa: SIM905
VOCABULARY = {word: i for i, word in enumerate(["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "no", "used", *WORDS])}
KINDS = ("paper", "options")
BERT = {
    "vocab_size": len(VOCABULARY),
    "hidden_size": 16,
    "num_hidden_layers": 1,
    "num_attention_heads": 2,
    "intermediate_size": 32,
    "hidden_dropout_prob": 0.0,
    "attention_probs_dropout_prob": 0.0,
    "initializer_range": 0.2,
}


def save_parts(folder):
    torch.manual_seed(0)
    words = Tokenizer(models.WordLevel({w: i for i, w in enumerate(["<pad>", "</s>", "<unk>", *WORDS])}, "<unk>"))
    words.normalizer, words.pre_tokenizer = normalizers.Lowercase(), pre_tokenizers.Whitespace()
    words.post_processor = processors.TemplateProcessing("$A </s>", special_tokens=[("</s>", 1)])
    t5 = T5Config(vocab_size=len(WORDS) + 3, d_model=16, d_kv=8, d_ff=32, num_layers=1, num_heads=2, dropout_rate=0.0)
    t5.decoder_start_token_id = 0
    parts = {
        "encoder": (BertModel(BertConfig(**BERT)), BertTokenizer(vocab=VOCABULARY)),
        "reranker": (BertForSequenceClassification(BertConfig(**BERT, num_labels=1)), BertTokenizer(vocab=VOCABULARY)),
        "generator": (
            T5ForConditionalGeneration(t5),
            PreTrainedTokenizerFast(tokenizer_object=words, pad_token="<pad>", eos_token="</s>", unk_token="<unk>"),
        ),
    }
    for role, pair in parts.items():
        for part in pair:
            part.save_pretrained(folder / role)
    save_chat_model(folder / "chat")
    return {role: str(folder / role) for role in parts}


def save_chat_model(folder):
    """Like many real ones, it has no padding token, and ends a turn with another token than its `eos_token`."""
    pieces = Tokenizer(models.BPE())
    pieces.pre_tokenizer, pieces.decoder = pre_tokenizers.ByteLevel(add_prefix_space=False), decoders.ByteLevel()
    alphabet, controls = pre_tokenizers.ByteLevel.alphabet(), ["<|eos|>", "<|start|>", "<|end|>"]
    trainer = trainers.BpeTrainer(vocab_size=400, initial_alphabet=alphabet, special_tokens=controls)
    pieces.train_from_iterator([*WORDS, " ".join(WORDS), INSTRUCTION, "Fact: The user says:"], trainer)
    template = (
        "{% for m in messages %}<|start|>{{ m.role }}\n{{ m.content | trim }}<|end|>\n{% endfor %}"
        "{% if add_generation_prompt %}<|start|>assistant\n{% endif %}"
    )
    tokenizer = PreTrainedTokenizerFast(tokenizer_object=pieces, eos_token="<|eos|>", chat_template=template)
    sizes = {name: BERT[name] for name in ("hidden_size", "num_attention_heads", "intermediate_size")}
    settings = {"num_hidden_layers": 1, "initializer_range": 0.2, "tie_word_embeddings": True, "eos_token_id": 0}
    for part in LlamaForCausalLM(LlamaConfig(vocab_size=len(tokenizer), **sizes, **settings)), tokenizer:
        part.save_pretrained(folder)


def chat_model(parts):
    return str(Path(parts["encoder"]).with_name("chat"))


def build(parts, kind="paper", **settings):
    """A model and its processor, with the paper's settings, with every option on, or with those and a chat model."""
    torch.manual_seed(0)
    if kind == "chat":
        parts = {**parts, "generator": chat_model(parts)}
    if kind == "paper":
        sizes = {"decoder_layers": 2, "decoder_ffn_size": 32, "decoder_dropout": 0.0}
        sizes |= {"normalize_vectors": False, "dot_product_weight": 1.0, "kl_moves_posterior": True}
        model = SKTModel.from_parts(parts["encoder"], **{**sizes, **settings})
        processor = SKTProcessor.from_parts(parts["encoder"], titles=False)
    else:
        options = {"freeze_encoder": True, "normalize_vectors": True, "state_size": 8, "relation_size": 16}
        options |= {"num_kinds": 2, "dot_product_weight": 0.5, "rerank_top_k": 2, "prior_loss_weight": 1.0}
        model = SKTModel.from_parts(**parts, **{**options, **settings})
        processor = SKTProcessor.from_parts(parts["encoder"], parts["generator"], relations=True)
    model.generation_config.max_new_tokens = 6
    return model, processor


def random_rows(count, seed=0):
    """Dialogues of uneven shapes, with every kind of label."""
    rng = random.Random(seed)

    def text():
        return " ".join(rng.choices(WORDS, k=rng.randint(1, 7)))

    def turn(shared):
        pool = [*shared, *({"title": "bee", "text": text()} for _ in range(rng.randint(0, 3)))]
        labels = rng.choice([[], [-1], [0], [1], [0, len(pool) - 1]])
        return {"user": text(), "response": text(), "knowledge": pool, "labels": labels}

    rows = []
    for number in range(count):
        shared = [{"title": "ant", "text": text()} for _ in range(3)]
        rows.append({"id": str(number), "turns": [turn(shared) for _ in range(2 + number % 3)]})
    return rows


def unanswered(row):
    *earlier, last = row["turns"]
    return {"turns": [*earlier, {"user": last["user"], "knowledge": last["knowledge"]}]}


def write_rows(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path
