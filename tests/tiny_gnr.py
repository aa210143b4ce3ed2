"""Tiny readers, and a task that they can learn in seconds."""

import random
from pathlib import Path

import torch
from tokenizers import ByteLevelBPETokenizer
from transformers import (
    BertConfig,
    BertForSequenceClassification,
    BertTokenizer,
    RobertaConfig,
    RobertaForQuestionAnswering,
    RobertaTokenizer,
)

from hf_kgd.models.gnr import GNRModel, GNRPipeline, GNRProcessor
from hf_kgd.models.gnr.processing_gnr import whole_word_tokenizer

READERS = ["bilstm", "transformer"]
PEOPLE = ["Ada", "Boris", "Chen", "Dara", "Emil", "Farah"]
PLACES = ["Oslo", "Lima", "Cape Town", "New Delhi", "Rome"]
WORDS = [*PEOPLE, *" ".join(PLACES).split(), "Where", "does", "live", "lives", "in", "now", "today", "?", "."]
STORY = "Ada lives in Cape Town now. Boris lives in Oslo. She lives in Lima today.\n\nChen lives in Rome."
QUESTION = "Where does Boris live?"


def make_rows(count: int, seed: int = 0, unanswerable: float = 0.0) -> list[dict]:
    """Three people live in three places, and the question asks about one of them."""
    rng, rows = random.Random(seed), []
    for number in range(count):
        (*people, absent), places = rng.sample(PEOPLE, 4), rng.sample(PLACES, 3)
        endings = rng.choices([".", " now.", " today."], k=3)
        context = " ".join(f"{a} lives in {b}{c}" for a, b, c in zip(people, places, endings, strict=True))
        asked = rng.randrange(3)
        person, answers = people[asked], {"text": [places[asked]], "answer_start": [context.index(places[asked])]}
        if rng.random() < unanswerable:
            person, answers = absent, {"text": [], "answer_start": []}
        rows.append(
            {"id": f"q{number}", "question": f"Where does {person} live?", "context": context, "answers": answers}
        )
    return rows


def save_parts(folder: Path) -> tuple[str, str]:
    """A byte-level RoBERTa for spans and a word-piece BERT for sentences, as the preset has."""
    torch.manual_seed(0)
    size = {"hidden_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 32}
    size |= {"hidden_dropout_prob": 0.0, "attention_probs_dropout_prob": 0.0, "initializer_range": 0.2}
    bytes_first = ByteLevelBPETokenizer()
    special = ["<s>", "<pad>", "</s>", "<unk>", "<mask>"]
    bytes_first.train_from_iterator([" ".join(WORDS * 2)], 400, 1, show_progress=False, special_tokens=special)
    (folder / "encoder").mkdir()
    bytes_first.save_model(str(folder / "encoder"))
    tokenizer = RobertaTokenizer.from_pretrained(folder / "encoder")
    tokenizer.save_pretrained(folder / "encoder")
    config = RobertaConfig(vocab_size=len(tokenizer), type_vocab_size=1, **size)
    RobertaForQuestionAnswering(config).save_pretrained(folder / "encoder")

    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *(word.lower() for word in WORDS)]
    BertTokenizer(vocab={piece: i for i, piece in enumerate(pieces)}).save_pretrained(folder / "reranker")
    config = BertConfig(vocab_size=len(pieces), num_labels=1, **size)
    BertForSequenceClassification(config).save_pretrained(folder / "reranker")
    return str(folder / "encoder"), str(folder / "reranker")


def make_preset_like(encoders: tuple[str, str]) -> GNRPipeline:
    """With the `qa` preset's shortcuts for a long text, which here is any text."""
    shortcuts = {"soft_matching": True, "early_exit_lead": 6.0, "rerank_below": 0.15, "answer_from_neighbours": True}
    return make_pipeline("transformer", encoders, short_text_words=1, **shortcuts)


def make_pipeline(reader: str, encoders: tuple[str, str], **settings) -> GNRPipeline:
    torch.manual_seed(0)
    if reader == "transformer":
        settings = {"encoder_abstains": True, **settings}  # as the preset's does
        model, processor = GNRModel.from_parts(*encoders, **settings), GNRProcessor.from_parts(*encoders)
    else:
        settings = {"hidden_size": 12, "num_layers": 2, "lstm_dropout": 0.0, "linear_dropout": 0.0, **settings}
        vectors = torch.randn(len(WORDS) + 1, 8, generator=torch.Generator().manual_seed(1))
        model = GNRModel.from_word_vectors(vectors, **settings)
        processor = GNRProcessor(whole_word_tokenizer(WORDS))
    return GNRPipeline(model=model, processor=processor, device="cpu")
