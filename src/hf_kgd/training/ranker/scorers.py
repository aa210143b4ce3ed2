"""Fitting one scorer by a softmax over each turn's candidates."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from ...assistant.ranking.scorers import Scorer


class Choice(NamedTuple):
    """One softmax."""

    inputs: np.ndarray  # (candidates, features)
    golds: Sequence[np.ndarray]  # masks, each for a term of the loss. An empty one means "none of these".
    weight: float = 1.0


def fit_scorer(
    names: list[str],
    choices: Sequence[Choice],
    none_competes: bool,
    hidden: int = 0,
    decay: float = 1e-3,
    hidden_decay: float = 3e-3,
    seed: int = 0,
    towards: Scorer | None = None,
) -> Scorer:
    """Maximises the probability of all the golds together. If `none_competes`, it does with a score of 0.

    The decay draws the linear weights `towards` those of another scorer, or else to 0.
    """
    inputs = torch.from_numpy(np.concatenate([choice.inputs for choice in choices])).float()
    owners = torch.repeat_interleave(torch.tensor([len(choice.inputs) for choice in choices]))
    golds = torch.from_numpy(np.concatenate([np.stack(choice.golds, 1) for choice in choices])).float()
    weights = torch.tensor([choice.weight for choice in choices])
    mean, scale = inputs.mean(0), _scale(inputs)
    inputs = (inputs - mean) / scale

    centre = torch.tensor([towards.linear[name] if towards else 0.0 for name in names]) * scale
    generator = torch.Generator().manual_seed(seed)
    linear, bias, inner_bias = centre.clone(), torch.zeros(()), torch.zeros(hidden)
    inner, outer = (0.1 * torch.randn(shape, generator=generator) for shape in ((hidden, len(names)), (hidden,)))
    parameters = [own.requires_grad_() for own in (linear, bias, inner, inner_bias, outer)]
    optimizer = torch.optim.LBFGS(parameters, max_iter=150, history_size=20, line_search_fn="strong_wolfe")

    def closure() -> Tensor:
        optimizer.zero_grad()
        scores = inputs @ linear + bias + torch.tanh(inputs @ inner.T + inner_bias) @ outer
        loss = (softmax_loss(scores, owners, golds, none_competes) * weights).sum() / weights.sum()
        loss = (
            loss
            + decay * (linear - centre).square().sum()
            + hidden_decay * (inner.square().sum() + outer.square().sum())
        )
        loss.backward()
        return loss

    with torch.enable_grad():
        optimizer.step(closure)
    with torch.no_grad():  # The standardisation is folded into the weights.
        linear, inner = linear / scale, inner / scale
        units = zip(_rounded(inner), _rounded(inner_bias - inner @ mean), _rounded(outer), strict=True)
        return Scorer(
            dict(zip(names, _rounded(linear), strict=True)),
            _rounded(bias - linear @ mean) if none_competes else 0.0,
            tuple({"weights": w, "bias": b, "output": o} for w, b, o in units if abs(o) > 0.01),
        )


def softmax_loss(scores: Tensor, owners: Tensor, golds: Tensor, none_competes: bool) -> Tensor:
    """For each choice, minus the log of its golds' probability, as a mean over the columns of `golds`.

    >>> scores, owners, golds = torch.zeros(3), torch.tensor([0, 0, 1]), torch.tensor([[1.0], [0.0], [0.0]])
    >>> softmax_loss(scores, owners, golds, none_competes=True).neg().exp()
    tensor([0.3333, 0.5000])
    """
    count = int(owners[-1]) + 1
    top = scores.detach().new_full((count,), 0.0 if none_competes else -torch.inf)
    top = top.scatter_reduce(0, owners, scores.detach(), "amax")
    odds, none = (scores - top[owners]).exp(), (-top).exp() if none_competes else torch.zeros(count)
    total = none.index_add(0, owners, odds)
    right = golds.new_zeros(count, golds.shape[1]).index_add(0, owners, odds[:, None] * golds)
    has_gold = golds.new_zeros(count, golds.shape[1]).index_add(0, owners, golds) > 0
    return total.log() - torch.where(has_gold, right, none[:, None]).clamp(min=1e-30).log().mean(1)


def _scale(inputs: Tensor) -> Tensor:
    """A rare flag has a tiny deviation, which would let it take a large weight cheaply."""
    return inputs.std(0).maximum(inputs.abs().amax(0).clamp(max=1) / 4).clamp(min=1e-3)


def _rounded(weights: Tensor) -> Any:
    return weights.detach().double().round(decimals=4).tolist()
