"""A model's scores item by item, which is what a bootstrap needs.

A record has its `unit`, the dialogue, article or document that it is drawn with. Its `scores` are percentages, but
`perplexity` is a pair: the negative log-likelihood and the number of tokens. The rest is for people to read.
"""

from collections.abc import Callable, Iterator, Sequence
from random import Random
from typing import Any

import torch

from ..data.dialogues import read_dialogues
from ..data.squad import read_questions
from ..metrics import answer_exact_match, answer_f1, bigram_f1, unigram_f1
from ..models.registry import DeepTypePipeline, GNRPipeline, SKTPipeline
from ..models.skt.dialogue_rows import NO_KNOWLEDGE, Dialogue, Turn
from ..training.skt.evaluation import predict
from ..training.tasks import TASKS

Record = dict[str, Any]
Guess = dict[str, Any]  # any of: index, hindsight (the posterior's index), response, perplexity
_DIALOGUES_PER_BATCH = 8
_QUESTIONS_PER_BATCH = 32


def score_dialogues(
    pipe: SKTPipeline, source: str, method: str = "reply", generation: dict | None = None, **options: Any
) -> list[Record]:
    if pipe and generation:
        pipe.model.generation_config.update(**generation)
    dialogues = [dialogue for _, dialogue in read_dialogues(source, "test")]
    turns = [(unit, *numbered) for unit, dialogue in enumerate(dialogues) for numbered in enumerate(dialogue, 1)]
    guesses = _GUESSERS[method](pipe, dialogues, **options)
    return [
        {"unit": unit, "turn": number, **guess, "scores": _turn_scores(turn, number, guess)}
        for (unit, number, turn), guess in zip(turns, guesses, strict=True)
    ]


def _turn_scores(turn: Turn, number: int, guess: Guess) -> dict[str, Any]:
    scores = {"perplexity": guess["perplexity"]} if "perplexity" in guess else {}
    choices = {"accuracy": "index", f"accuracy_turn_{number}": "index", "hindsight_accuracy": "hindsight"}
    if turn.labels:
        scores |= {name: 100 * (guess[key] in turn.labels) for name, key in choices.items() if key in guess}
    if "response" in guess:
        pair = [guess["response"]], [[turn.response or "", *turn.references]]
        scores |= {"unigram_f1": unigram_f1(*pair), "bigram_f1": bigram_f1(*pair)}
    return scores


def _reply(pipe: SKTPipeline, dialogues: Sequence[Dialogue]) -> Iterator[Guess]:
    for found in predict(pipe.model, pipe.processor, dialogues):
        choice = {} if pipe.model.config.selector == "none" else {"index": found.index}
        yield {**choice, "response": found.response, "perplexity": [found.nll, found.tokens]}


@torch.no_grad()
def _select(pipe: SKTPipeline, dialogues: Sequence[Dialogue], gold_history: bool = False) -> Iterator[Guess]:
    for start in range(0, len(dialogues), _DIALOGUES_PER_BATCH):
        batch = pipe.processor(dialogues[start : start + _DIALOGUES_PER_BATCH], with_labels=False, warn=False)
        output = pipe.model(**batch.to(pipe.device), gold_history=gold_history)
        places = torch.stack([output.prior_logits, output.posterior_logits], dim=-2).argmax(-1)[batch["turn_mask"]]
        yield from ({"index": prior - 1, "hindsight": posterior - 1} for prior, posterior in places.tolist())


def _random(pipe: None, dialogues: Sequence[Dialogue]) -> Iterator[Guess]:
    random = Random(0)
    for turn in (turn for dialogue in dialogues for turn in dialogue):
        index = random.randrange(NO_KNOWLEDGE, len(turn.knowledge))
        text = "" if index == NO_KNOWLEDGE else turn.knowledge[index].text
        yield {"index": index, "hindsight": index, "response": text}


def _repeat(pipe: None, dialogues: Sequence[Dialogue]) -> Iterator[Guess]:
    return ({"response": turn.user} for dialogue in dialogues for turn in dialogue)


_GUESSERS: dict[str, Callable[..., Iterator[Guess]]] = {
    "reply": _reply,
    "select": _select,
    "random": _random,
    "repeat": _repeat,
}


def score_answers(
    pipe: GNRPipeline, source: str, beam_size: int, skipped_articles: int = 0, every: int = 1
) -> list[Record]:
    rows = read_questions(source, "validation", articles=slice(skipped_articles, None))[::every]
    found = pipe(rows, batch_size=_QUESTIONS_PER_BATCH, beam_size=beam_size)
    metrics = {"exact_match": answer_exact_match, "f1": answer_f1}
    return [
        {
            "unit": row["place"].removeprefix(f"{source}, ").partition(",")[0],
            "id": row["id"],
            "answer": best["answer"],
            "scores": {name: metric(best["answer"], row["answers"]["text"]) for name, metric in metrics.items()},
        }
        for row, best in zip(rows, found, strict=True)
    ]


def score_links(pipe: DeepTypePipeline, source: str) -> list[Record]:
    records = []
    for found in TASKS["deeptype"].evaluate(pipe, source, None)[1]:
        right, prior, oracle = (100 * (found[key] == found["gold"]) for key in ("entity", "prior", "oracle"))
        scores = {"accuracy": right, "gain_over_prior": right - prior, "oracle_accuracy": oracle}
        records.append({"unit": found["id"], "text": found["text"], "entity": found["entity"], "scores": scores})
    return records


SCORERS: dict[str, Callable[..., list[Record]]] = {
    "skt": score_dialogues,
    "gnr": score_answers,
    "deeptype": score_links,
}
