"""Fitting the smoothing of the type probabilities on validation data."""

from collections.abc import Mapping, Sequence
from typing import Any

import torch
from torch import Tensor
from tqdm import tqdm
from transformers import BatchFeature

from ...models.deeptype.ranking import Candidates, Smoothing, rank
from ...models.registry import DeepTypeModel, DeepTypeProcessor

MAX_MENTIONS = 20_000  # Plenty for three numbers.
_STEPS = 80
_BATCH_ROWS = 8


def fit_smoothing(
    logits: Tensor, label_axes: Tensor, candidates: Candidates, golds: Tensor, start: Smoothing
) -> Smoothing:
    """The alpha, beta and temperature under which the candidates at `golds` are likeliest."""
    free = torch.tensor([4.0, 6.0, 0.0], dtype=torch.float64, requires_grad=True)

    def smoothing() -> Smoothing:
        alpha, beta = free[:2].sigmoid()
        return start._replace(alpha=alpha, beta=beta, temperature=free[2].clamp(-1, 2).exp().float())

    optimizer = torch.optim.Rprop([free], lr=0.1, step_sizes=(1e-4, 0.25))
    with torch.enable_grad():
        for _ in range(_STEPS):
            optimizer.zero_grad()
            (-rank(logits, label_axes, candidates, smoothing())[golds].mean()).backward()
            optimizer.step()
    with torch.no_grad():
        return Smoothing(*map(float, smoothing()))


@torch.no_grad()
def calibrate(
    model: DeepTypeModel, processor: DeepTypeProcessor, rows: Sequence[Mapping[str, Any]], progress: bool = True
) -> dict[str, float]:
    """Fit the model's smoothing to the mentions whose gold has a rival, and return it. Without any, nothing changes."""
    parts: list[tuple[Tensor, ...]] = []
    mentions = 0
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
        if (mentions := mentions + len(logits)) >= MAX_MENTIONS:
            break
    if not any(part[1].any() for part in parts):
        return {}
    logits, golds, *fields = map(torch.cat, zip(*parts, strict=True))
    fitted = fit_smoothing(logits, model.label_axes.cpu(), Candidates(*fields), golds, model.smoothing)
    values = {name: getattr(fitted, name) for name in ("alpha", "beta", "temperature")}
    model.config.update(values)
    return values
