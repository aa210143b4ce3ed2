"""Tiny linkers, and a world that they can learn in seconds."""

import random
from functools import cache
from pathlib import Path

import torch
from transformers import BertConfig, BertModel, BertTokenizer

from hf_kgd import DeepTypeModel, DeepTypePipeline, DeepTypeProcessor, DeepTypeTrainer, DeepTypeTrainingArguments, load
from hf_kgd.knowledge.writing import write_knowledge_base

CLASSIFIERS = ["bilstm", "encoder"]
SYSTEM = {
    "version": 1,
    "axes": [
        {"name": "kind", "labels": [{"name": name.lower(), "when": name} for name in ("Animal", "Car", "City")]},
        {"name": "made", "root": "Artefact"},
    ],
}
CONTEXTS = {
    "Animal": ["the hungry {} hunts in the jungle", "a wild {} hunts at night"],
    "Car": ["he drives his {} on the highway", "she drives a new {} to work"],
    "City": ["we live in {} by the sea", "they live near {} now"],
}
NAMES = ["Jaguar", "Puma", "Cobra", "Lynx"]
FILLER = "and so it was ."
WORDS = sorted({*" ".join([*NAMES, FILLER, *(t for ts in CONTEXTS.values() for t in ts)]).lower().split()} - {"{}"})


def write_world(path: Path) -> Path:
    """Every name is a car, most often, and an animal. All but Jaguar are cities too."""
    counts = {"Car": 6, "Animal": 3, "City": 2}
    meanings = [(name, kind) for name in NAMES for kind in counts if (name, kind) != ("Jaguar", "City")]
    anchors = [(name, f"{name} ({kind})", counts[kind]) for name, kind in meanings]
    anchors += [("New Puma City", "Puma (City)", 1), ("the", "The (word)", 1), ("北京", "Puma (City)", 1)]
    edges = [(f"{name} ({kind})", "instance_of", kind) for name, kind in meanings]
    edges += [("Car", "subclass_of", "Artefact"), ("City", "subclass_of", "Artefact")]
    write_knowledge_base(path, anchors=anchors, edges=edges)
    return path


def make_row(kind: str, name: str, before: str = "", context: int = 0) -> dict:
    template = CONTEXTS[kind][context]
    start = len(before) + template.index("{}")
    mention = {"start": start, "end": start + len(name), "entity": f"{name} ({kind})"}
    return {"text": before + template.format(name), "mentions": [mention]}


def make_rows(count: int, seed: int = 0) -> list[dict]:
    rng, rows = random.Random(seed), []
    for _ in range(count):
        kind = rng.choice([*CONTEXTS])
        name = rng.choice(NAMES[1:] if kind == "City" else NAMES)
        rows.append(make_row(kind, name, f"{FILLER} " * rng.randrange(7), rng.randrange(2)))
    return rows


def save_encoder(folder: Path) -> str:
    torch.manual_seed(0)
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *WORDS]
    BertTokenizer(vocab={piece: i for i, piece in enumerate(pieces)}).save_pretrained(folder)
    size = {"hidden_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 32}
    size |= {"hidden_dropout_prob": 0.0, "attention_probs_dropout_prob": 0.0, "initializer_range": 0.1}
    BertModel(BertConfig(vocab_size=len(pieces), **size)).save_pretrained(folder)
    return str(folder)


def make_parts(classifier: str, folder: Path, **settings) -> tuple[DeepTypeModel, DeepTypeProcessor]:
    encoder = save_encoder(folder / "encoder") if classifier == "encoder" else None
    torch.manual_seed(0)
    size = {"vocab_size": 500, "embedding_size": 12, "hidden_size": 12, "dropout": 0.0}
    processor = DeepTypeProcessor.from_parts(SYSTEM, encoder, write_world(folder / "world.kb"), window_tokens=48)
    return DeepTypeModel.from_parts(SYSTEM, encoder, **size, **settings), processor


def make_trainer(model, processor, folder: Path, **settings) -> DeepTypeTrainer:
    settings = {"learning_rate": 2e-2, "max_steps": 70, "per_device_train_batch_size": 16, **settings}
    args = DeepTypeTrainingArguments(
        str(folder / "run"), use_cpu=True, save_strategy="no", disable_tqdm=True, **settings
    )
    data = {"train_dataset": make_rows(200), "eval_dataset": make_rows(30, seed=1)}
    return DeepTypeTrainer(model, args, processing_class=processor, **data)


@cache
def _trained(classifier: str, base: Path) -> DeepTypePipeline:
    (folder := base / f"trained-{classifier}").mkdir()
    model, processor = make_parts(classifier, folder)
    make_trainer(model, processor, folder, informal_rate=0.4, max_steps=120).train()
    return DeepTypePipeline(model=model, processor=processor, device="cpu")


@cache
def _declining(base: Path) -> DeepTypePipeline:
    (folder := base / "declining").mkdir()
    _trained("encoder", base).save_pretrained(folder / "start")
    pipe = load(folder / "start", device="cpu")
    make_trainer(pipe.model, pipe.processor, folder, decline_only=True).train()
    return pipe


def declining(tmp_path_factory) -> DeepTypePipeline:
    """The trained encoder with a decline head. Tests must not change it either."""
    return _declining(tmp_path_factory.getbasetemp())


def trained(classifier: str, tmp_path_factory) -> DeepTypePipeline:
    """Trained once for all tests, which must not change it."""
    return _trained(classifier, tmp_path_factory.getbasetemp())
