"""SKT's predictions for every turn of some dialogues, and their scores."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import fmean

import torch
from tqdm import tqdm

from ...metrics import bigram_f1, selection_accuracy, unigram_f1
from ...models.skt import SKTModel, SKTProcessor
from ...models.skt.dialogue_rows import NO_KNOWLEDGE, Dialogue, Turn
from ...models.skt.losses import IGNORED
from ...models.skt.replying import given_choices, write_replies

REPORTED_TURNS = 5
_REPLIES_PER_BATCH = 16


@dataclass
class Prediction:
    dialogue: Dialogue  # up to the predicted turn
    index: int
    score: float
    response: str | None = None
    nll: float = 0.0
    tokens: int = 0

    @property
    def turn(self) -> Turn:
        return self.dialogue[-1]


@torch.no_grad()
def predict(
    model: SKTModel,
    processor: SKTProcessor,
    dialogues: Sequence[Dialogue],
    batch_size: int = 8,
    perplexity: bool = True,
    generate: bool = True,
    progress: bool = True,
) -> list[Prediction]:
    """One prediction per turn, in order. Each sees the earlier replies, and neither its own nor any label."""
    model.eval()
    predictions = []
    for start in tqdm(range(0, len(dialogues), batch_size), "Selecting", disable=not progress, delay=2, leave=False):
        part = dialogues[start : start + batch_size]
        logits = model(**processor(part, with_labels=False, warn=False).to(model.device)).prior_logits
        scores, places = (values.tolist() for values in logits.softmax(-1).max(-1))
        for b, dialogue in enumerate(part):
            predictions += [Prediction(dialogue[: t + 1], places[b][t] - 1, scores[b][t]) for t in range(len(dialogue))]

    by_length = sorted(predictions, key=lambda p: 0 if p.index == NO_KNOWLEDGE else len(p.turn.knowledge[p.index].text))
    starts = range(0, len(by_length) if perplexity or generate else 0, _REPLIES_PER_BATCH)
    for start in tqdm(starts, "Replying", disable=not progress, delay=2, leave=False):
        group = by_length[start : start + _REPLIES_PER_BATCH]
        if perplexity:
            _add_likelihoods(model, processor, group)
        if generate:
            replies = write_replies(model, processor, *choices_of(group))
            for prediction, reply in zip(group, replies, strict=True):
                prediction.response = reply
    return predictions


def choices_of(predictions: Sequence[Prediction]) -> tuple[list[Dialogue], list[int], list[float]]:
    return [p.dialogue for p in predictions], [p.index for p in predictions], [p.score for p in predictions]


def _references(turn: Turn) -> list[str]:
    return [turn.response or "", *turn.references]


def _add_likelihoods(model: SKTModel, processor: SKTProcessor, predictions: Sequence[Prediction]) -> None:
    """Give each prediction the NLL of its likeliest reference per token, given the sentence that the prior chose."""
    pairs = [
        (p, replace(p.turn, response=text, labels=(p.index,))) for p in predictions for text in _references(p.turn)
    ]
    batch = {name: tensor.to(model.device) for name, tensor in given_choices(processor, [t for _, t in pairs]).items()}
    nlls, lengths = model(**batch).reply_nll[:, 0].tolist(), (batch["labels"][:, 0] != IGNORED).sum(-1).tolist()
    for (prediction, _), nll, tokens in zip(pairs, nlls, lengths, strict=True):
        if not prediction.tokens or nll / tokens < prediction.nll / prediction.tokens:
            prediction.nll, prediction.tokens = nll, tokens


def score(predictions: Sequence[Prediction]) -> dict[str, float]:
    """Accuracy over the labelled turns, and perplexity and F1 over all. What was not predicted is left out."""
    labelled = [p for p in predictions if p.turn.labels]
    groups = {"accuracy": labelled}
    for number in range(1, REPORTED_TURNS + 1):
        groups[f"accuracy_turn_{number}"] = [p for p in labelled if len(p.dialogue) == number]
    groups["accuracy_later_turns"] = [p for p in labelled if len(p.dialogue) > REPORTED_TURNS]
    metrics = {
        name: selection_accuracy([p.index for p in group], [p.turn.labels for p in group])
        for name, group in groups.items()
        if group
    }
    if any(p.tokens for p in predictions):
        metrics["perplexity"] = math.exp(fmean(p.nll for p in predictions) / fmean(p.tokens for p in predictions))
    if replies := [p.response for p in predictions if p.response is not None]:
        references = [_references(p.turn) for p in predictions]
        metrics |= {"unigram_f1": unigram_f1(replies, references), "bigram_f1": bigram_f1(replies, references)}
    return {**metrics, "turns": len(predictions), "labelled_turns": len(labelled)}
