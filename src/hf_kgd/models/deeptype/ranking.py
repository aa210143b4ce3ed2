"""The link prior times the smoothed type probabilities.

All candidates of all mentions lie in one flat list, as do all labels of all axes, so nothing is padded.
"""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor

UNTYPED = -1


class Candidates(NamedTuple):
    mentions: Tensor  # (candidates,) whose candidate each is
    log_prior: Tensor  # (candidates,) normalised for each mention
    labels: Tensor  # (candidates, axes) places in the flat list of labels, or UNTYPED on every axis


class Smoothing(NamedTuple):
    """The fields of [`DeepTypeConfig`] with these names. The defaults give the plain product."""

    alpha: float | Tensor = 1.0
    beta: float | Tensor = 1.0
    temperature: float | Tensor = 1.0
    untyped_fit: float = 1.0
    untyped_swing: float = 1.0
    axis_weights: Sequence[float] | Tensor | None = None


def group_max(values: Tensor, groups: Tensor, count: int) -> Tensor:
    """The largest of each of `count` groups along the last dimension. An empty group gives 0."""
    empty = values.new_zeros(*values.shape[:-1], count)
    return empty.scatter_reduce(-1, groups.expand_as(values), values, "amax", include_self=False)


def group_logsumexp(values: Tensor, groups: Tensor, count: int) -> Tensor:
    largest = group_max(values.detach(), groups, count)
    total = torch.zeros_like(largest).index_add(-1, groups, (values - largest[..., groups]).exp())
    return largest + total.clamp(min=1).log()


def group_log_softmax(values: Tensor, groups: Tensor, count: int) -> Tensor:
    """
    >>> group_log_softmax(torch.tensor([1.0, 3.0, 5.0]).log(), torch.tensor([0, 0, 1]), 2).exp()
    tensor([0.2500, 0.7500, 1.0000])
    """
    return values - group_logsumexp(values, groups, count)[..., groups]


def smooth(log_probs: Tensor, trust: float | Tensor) -> Tensor:
    """The logarithm of `1 - trust + trust * p`."""
    if isinstance(trust, Tensor):
        doubt, weight = torch.stack([1 - trust, trust]).log().to(log_probs)
    else:  # Python subtracts, as the trust may be closer to 1 than 32 bits can say, and Apple's GPUs have no 64.
        doubt, weight = torch.tensor([1.0 - trust, trust], dtype=torch.float32).log().to(log_probs)
    return torch.logaddexp(doubt, weight + log_probs)


def label_evidence(logits: Tensor, label_axes: Tensor, smoothing: Smoothing) -> Tensor:
    """`(mentions, labels)`: the logarithm of each label's factor in the product over the axes.

    The plain factor is the smoothed probability. A product of dozens of those can sink below `1 - beta` for every
    candidate, and the prior alone decides. So with `axis_weights` it is taken relative to the axis's likeliest label,
    and raised to the axis's weight, which is low where other axes repeat its evidence.

    >>> logits, label_axes = torch.tensor([[0.2, 0.8]]).log(), torch.tensor([0, 0])
    >>> label_evidence(logits, label_axes, Smoothing(axis_weights=[0.5])).exp()
    tensor([[0.5000, 1.0000]])
    """
    axes = int(label_axes[-1]) + 1
    evidence = smooth(group_log_softmax(logits / smoothing.temperature, label_axes, axes), smoothing.alpha)
    if smoothing.axis_weights is None:
        return evidence
    weights = torch.as_tensor(smoothing.axis_weights, dtype=evidence.dtype, device=evidence.device)
    return weights[label_axes] * (evidence - group_max(evidence, label_axes, axes)[:, label_axes])


def rank(logits: Tensor, label_axes: Tensor, candidates: Candidates, smoothing: Smoothing) -> Tensor:
    """Each candidate's log-probability: `prior * (1 - beta + beta * product(1 - alpha + alpha * p_axis))`, normalised.

    `label_evidence` says how `axis_weights` change the product's factors.

    Args:
        logits: `(mentions, labels)`, from the classifier.
        label_axes: `(labels,)`, the axis of each.
    """
    mentions, log_prior, labels = candidates
    evidence = label_evidence(logits, label_axes, smoothing)
    fit = smooth(evidence[mentions[:, None], labels].sum(1), smoothing.beta)
    if not (typed := labels[:, 0] != UNTYPED).all():
        best_possible = smooth(group_max(evidence, label_axes, labels.shape[1]).sum(1), smoothing.beta)
        shares = group_log_softmax(log_prior[typed], mentions[typed], len(logits))
        typed_mean = group_logsumexp(shares + fit[typed], mentions[typed], len(logits))
        unknown, swing = torch.tensor([smoothing.untyped_fit, smoothing.untyped_swing]).log().tolist()
        untyped_fit = (best_possible + unknown).clamp(typed_mean - swing, typed_mean + swing)
        fit = torch.where(typed, fit, untyped_fit[mentions])
    return group_log_softmax(log_prior + fit, mentions, len(logits))
