"""What each stored thing gives for fixed inputs, as plain data.

Both the release's code and today's run this file, so it calls only what the release had. Other inputs would need new
recordings.
"""

from pathlib import Path

import pytest
import torch

import hf_kgd
from hf_kgd.cli import main
from hf_kgd.data.rows import read_rows
from hf_kgd.knowledge.type_files import load_type_system
from hf_kgd.models.deeptype.knowledge_base import KnowledgeBase
from hf_kgd.models.deeptype.type_system import TypeSystem

OWL = [
    {"title": "Owl", "text": "The old owl sleeps in the tall tower."},
    {"title": "Owl", "text": "It hunts at night."},
    {"title": "Owl", "text": "Ada Voss found it in 1889."},
]
FOX = [{"title": "Fox", "text": "The red fox runs by the sea."}, {"title": "Fox", "text": "It hunts the hen."}]
DIALOGUES = [
    {
        "turns": [
            {"user": "Where does the owl sleep?", "knowledge": OWL, "response": "In the tall tower.", "labels": [0]},
            {"user": "I like the red fox.", "knowledge": OWL + FOX, "response": "It runs by the sea.", "labels": [3]},
            {"user": "Who found the owl?", "knowledge": FOX + OWL, "response": "Ada Voss found it.", "labels": [4, 2]},
        ]
    },
    {
        "turns": [
            {"user": "", "knowledge": [], "response": "I like the sea.", "labels": [-1]},
            {"user": "What does the fox hunt?", "knowledge": FOX, "response": "It hunts the hen.", "labels": []},
        ]
    },
    {"turns": [{"user": "The owl is old.", "knowledge": OWL, "response": "It hunts at night.", "labels": [1]}]},
]
STORY = (
    "Ada Voss found the old owl in 1889. She lives in the tall tower by the sea. The owl hunts at night.\n\n"
    "The red fox runs in the jungle. It hunts the hen. Boris drives a new car to work."
)
ANSWERS = {"Who found the owl?": "Ada Voss", "Where does Ada live?": "the tall tower", "What does the fox hunt?": "hen"}
LINKED_TEXTS = ["The old Jaguar hunts at night in the jungle.", "Boris drives a new Jaguar to Paris by the sea."]
NAMES = ["Jaguar", "Paris", "the big printer", "no such name"]
MASKED = -1e4  # Any lower logit means the same.
# These settings name the run's folder. Its encoder is needed only for training, and is not stored.
REPRODUCE = ["reproduce", "skt-1", "--rows", "skt", "--data", "data", "--output", "runs", "--encoder", "tiny-encoder"]
REPRODUCE += ["--decoder_layers", "1", "--decoder_ffn_size", "8", "--max_steps", "2", "--use_cpu", "true"]


@torch.no_grad()
def of_checkpoint(folder):
    pipe = hf_kgd.load(folder, device="cpu")
    return {"skt": _of_dialogue_model, "gnr": _of_reader, "deeptype": _of_linker}[pipe.model.config.model_type](pipe)


def _of_dialogue_model(pipe):
    batch = pipe.processor(DIALOGUES)
    output = pipe.model(**batch)
    turns = [(row, t, turn) for row, dialogue in enumerate(DIALOGUES) for t, turn in enumerate(dialogue["turns"])]
    generated = {beams: pipe.model.generate(**batch, num_beams=beams, max_new_tokens=8) for beams in (1, 3)}
    return {
        "loss": output.loss.item(),
        "reply_nll": [output.reply_nll[row, t].item() for row, t, _ in turns],
        **{
            name: [output[name][row, t, : 1 + len(turn["knowledge"])].clamp(MASKED).tolist() for row, t, turn in turns]
            for name in ("prior_logits", "posterior_logits")
        },
        "greedy": pipe.processor.decode_replies(generated[1]),
        "beam search": pipe.processor.decode_replies(generated[3]),
        "pipeline": pipe(DIALOGUES),
        "pipeline with gold history": pipe(DIALOGUES, gold_history=True, generate=False),
    }


def _of_reader(pipe):
    questions = list(ANSWERS)
    golds = [{"text": [text], "answer_start": [STORY.index(text)]} for text in ANSWERS.values()]
    output = pipe.model(**pipe.processor(question=questions, context=STORY))
    labelled = pipe.processor(question=questions, context=STORY, answers=golds)
    return {
        # No gold falls off this beam. An early update is now normalised differently, on purpose.
        "loss": pipe.model(**labelled, beam_size=1000).loss.item(),
        "log_probs": output.log_probs[:, :3].tolist(),
        "no_answer_logits": output.no_answer_logits.tolist(),
        "pipeline": pipe(question=questions, context=STORY, top_k=2),
        "pipeline with a narrow beam": pipe(question=questions, context=STORY, beam_size=1),
        "pipeline that may abstain": pipe(question=questions, context=STORY, handle_impossible_answer=True),
    }


def _of_linker(pipe):
    rows = [{"text": text, "mentions": _mentions(text)} for text in LINKED_TEXTS]
    output = pipe.model(**pipe.processor(rows))
    return {
        "logits": output.logits[:, :12].tolist(),
        "log_probs": output.log_probs.tolist(),
        "mention_probs": output.mention_probs.tolist(),
        "pipeline on given mentions": pipe(rows),
        "pipeline on plain text": pipe(LINKED_TEXTS),
    }


def _mentions(text):
    return [{"start": text.index(name), "end": text.index(name) + len(name)} for name in NAMES if name in text]


def of_knowledge_base(path):
    with KnowledgeBase(path) as kb:
        candidates = kb.candidates(NAMES)
        entities = sorted({entity for found in candidates.values() for entity, _ in found})
        types = kb.types(entities)
        return {
            "candidates": {name: [list(candidate) for candidate in candidates[name]] for name in NAMES},
            "types": {entity: sorted(map(list, types[entity])) for entity in entities},
            "added": {name: anchor.added for name, anchor in sorted(kb.anchors(NAMES).items())},
        }


def of_type_system(path, kb):
    """Each entity's label on each axis."""

    system = TypeSystem(load_type_system(path))
    entities = list(of_knowledge_base(kb)["types"])
    with KnowledgeBase(kb) as opened:
        labels = system.labels(opened, entities)
    return {
        entity: labels[entity] and [axis.labels[i] for axis, i in zip(system.axes, labels[entity], strict=True)]
        for entity in entities
    }


def of_data_set(folder, splits=("train", "test_seen")):

    return {split: [row for _, row in read_rows(f"{folder}:{split}")] for split in splits}


def of_run():
    """The report's line for the run in the working directory."""
    assert main(REPRODUCE) == 0
    report = Path("runs/small/skt-1.md").read_text(encoding="utf-8")
    [line] = [line for line in report.splitlines() if line.startswith("| SKT |")]
    return line


def approximately(recorded):
    """`recorded`, with a tolerance on each float that covers another CPU's rounding."""
    if isinstance(recorded, dict):
        return {key: approximately(value) for key, value in recorded.items()}
    if isinstance(recorded, list):
        return [approximately(value) for value in recorded]
    return pytest.approx(recorded, rel=1e-3, abs=1e-4) if isinstance(recorded, float) else recorded
