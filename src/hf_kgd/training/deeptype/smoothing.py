"""Fitting the smoothing of the type probabilities on validation data."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import torch
from torch import Tensor
from tqdm import tqdm
from transformers import BatchFeature

from ...models.deeptype.ranking import Candidates, Smoothing, rank
from ...models.registry import DeepTypeModel, DeepTypeProcessor

MAX_MENTIONS = 20_000  # Plenty for a few dozen numbers.
_STEPS = 50
_BATCH_ROWS = 8
_WEIGHT_SPREAD = 0.5  # the prior's standard deviation of a log-weight: an axis that few mentions test stays near 1
_MAX_LOG_ODDS = 12  # 32 bits still tell such a trust from 1.


def fit_smoothing(
    logits: Tensor, label_axes: Tensor, candidates: Candidates, golds: Tensor, start: Smoothing
) -> Smoothing:
    """The likeliest alpha, beta, temperature and axis weights, given that the candidates at `golds` are right."""
    log_odds = torch.tensor([4.0, 6.0], requires_grad=True)
    log_temperature = torch.zeros((), requires_grad=True)
    log_weights = torch.zeros(int(label_axes[-1]) + 1, requires_grad=True)

    def fitted() -> dict[str, Any]:
        alpha, beta = log_odds.clamp(max=_MAX_LOG_ODDS).sigmoid()
        temperature = log_temperature.clamp(-1, 2).exp()
        return {"alpha": alpha, "beta": beta, "temperature": temperature, "axis_weights": log_weights.exp()}

    optimizer = torch.optim.Rprop([log_odds, log_temperature, log_weights], lr=0.1, step_sizes=(1e-4, 0.25))
    with torch.enable_grad():
        for _ in range(_STEPS):
            optimizer.zero_grad()
            likelihood = rank(logits, label_axes, candidates, start._replace(**fitted()))[golds].sum()
            ((log_weights / _WEIGHT_SPREAD).square().sum() / 2 - likelihood).backward()
            optimizer.step()
    return start._replace(**{name: value.tolist() for name, value in fitted().items()})


@torch.no_grad()
def calibrate(
    model: DeepTypeModel, processor: DeepTypeProcessor, rows: Sequence[Mapping[str, Any]], progress: bool = True
) -> dict[str, float]:
    """Fit the model's smoothing and axis weights to the mentions whose gold has a rival, and return the smoothing.

    Without any such mention, nothing changes.
    """
    parts: list[tuple[Tensor, ...]] = []
    mentions = 0
    rows = sorted(first_rows(rows), key=lambda row: len(row["text"]))  # Batches then need little padding.
    for start in tqdm(range(0, len(rows), _BATCH_ROWS), "Fitting", disable=not progress, delay=2, leave=False):
        batch = rows[start : start + _BATCH_ROWS]
        passages = processor.prepare(batch)
        inputs = processor.encode(passages)[0]
        logits = model(**BatchFeature(inputs).to(model.device), return_dict=True).logits.cpu()
        is_gold = [
            option.entity == given["entity"] and len(mention.options) > 1
            for row, passage in zip(batch, passages, strict=True)
            for given, mention in zip(row["mentions"], passage.mentions, strict=True)
            for option in mention.options
        ]
        own = inputs["candidate_mentions"] + mentions, inputs["candidate_log_prior"], inputs["candidate_types"]
        parts.append((logits, torch.tensor(is_gold, dtype=torch.bool), *own))
        mentions += len(logits)
    if not any(part[1].any() for part in parts):
        return {}
    logits, golds, *fields = map(torch.cat, zip(*parts, strict=True))
    fitted = fit_smoothing(logits, model.label_axes.cpu(), Candidates(*fields), golds, model.smoothing)
    values = {name: getattr(fitted, name) for name in ("alpha", "beta", "temperature")}
    model.config.update({**values, "axis_weights": fitted.axis_weights})
    return values


def first_rows(rows: Sequence[Mapping[str, Any]]) -> Iterator[Mapping[str, Any]]:
    mentions = 0
    for row in rows:
        if mentions >= MAX_MENTIONS:
            return
        mentions += len(row["mentions"])
        yield row
