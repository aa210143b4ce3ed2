"""The terms of equation 12, each per turn."""

import torch
from torch import Tensor

IGNORED = -100


def kl_divergence(posterior_logits: Tensor, prior_logits: Tensor) -> Tensor:
    """KL(posterior || prior) over the last axis.

    >>> kl_divergence(torch.tensor([0.0, -1e9]), torch.tensor([0.0, 0.0])).exp()
    tensor(2.)
    """
    log_posterior = posterior_logits.log_softmax(-1)
    return (log_posterior.exp() * (log_posterior - prior_logits.log_softmax(-1))).sum(-1)


def knowledge_loss(logits: Tensor, gold: Tensor, mask: Tensor, smoothing: float) -> Tensor:
    """Cross-entropy of choosing any gold, smoothed over the real candidates. It is 0 in a turn without a label.

    >>> gold = torch.tensor([[True, True, False, False], [False] * 4])
    >>> knowledge_loss(torch.zeros(2, 4), gold, torch.ones(2, 4, dtype=torch.bool), 0.0).exp()
    tensor([2., 1.])
    """
    log_probs = logits.log_softmax(-1)
    labelled = gold.any(-1)
    any_gold = log_probs.masked_fill(~gold & labelled.unsqueeze(-1), -torch.inf).logsumexp(-1)
    uniform = log_probs.masked_fill(~mask, 0).sum(-1) / mask.sum(-1)
    return -((1 - smoothing) * any_gold + smoothing * uniform) * labelled


def kind_loss(kinds: Tensor, labels: Tensor) -> Tensor:
    """Cross-entropy of the gate's probabilities, (batch, turns, kinds). It is 0 where the kind is not known."""
    return torch.nn.functional.nll_loss(kinds.float().clamp(min=1e-30).log().mT, labels, reduction="none")


def without_padding_columns(labels: Tensor) -> Tensor:
    """Labels, (replies, length), as long as the longest reply."""
    return labels[:, : int((labels != IGNORED).sum(-1).max())]


def token_log_probs(logits: Tensor, labels: Tensor) -> Tensor:
    """Each label's log-probability, and the mean of all words' in its place, as (2, replies, length). Padding has 0."""
    log_probs = logits.float().log_softmax(-1)
    own = log_probs.gather(-1, labels.clamp(min=0).unsqueeze(-1)).squeeze(-1)
    return torch.stack([own, log_probs.mean(-1)]) * (labels != IGNORED)


def reply_loss(log_probs: Tensor, smoothing: float) -> tuple[Tensor, Tensor]:
    """From `token_log_probs`, each reply's summed negative log-likelihood: with label smoothing, and without."""
    nll, uniform = (-part.sum(-1) for part in log_probs)
    return ((1 - smoothing) * nll + smoothing * uniform if smoothing else nll), nll


def dialogue_mean(per_turn: Tensor, mask: Tensor) -> Tensor:
    """The mean over each dialogue's turns, then over the dialogues.

    >>> dialogue_mean(torch.tensor([[1.0, 3.0], [6.0, 99.0]]), torch.tensor([[True, True], [True, False]]))
    tensor(4.)
    """
    return ((per_turn * mask).sum(-1) / mask.sum(-1).clamp(min=1)).mean()
