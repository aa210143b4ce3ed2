"""The paper's beam search and its two losses, as pure functions of the scores that each step gives."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import torch
from torch import Tensor


class Beam(NamedTuple):
    """The partial answers still in the running, best first.

    Attributes:
        paths: `(batch, width, steps so far)`, the choice made at each step.
        scores: `(batch, width)`, summed over those steps; minus infinity marks an empty slot.
    """

    paths: Tensor
    scores: Tensor

    @property
    def alive(self) -> Tensor:
        return self.scores > -torch.inf


class Limit(NamedTuple):
    """Which of a row's candidates survive. Each field is one number, or `(batch, 1)`.

    Attributes:
        width: the most that survive.
        margin: those that trail the best by more are dropped too, so a clear lead makes a small beam.
    """

    width: Tensor | int
    margin: Tensor | float = torch.inf


class Step(NamedTuple):
    """One decision.

    Attributes:
        score: takes a beam to `(batch, beam width, choices)`, with minus infinity where not allowed.
        limit: which paths survive.
        max_choices: later choices are never taken, but keep their share of a local softmax.
    """

    score: Callable[[Beam], Tensor]
    limit: Limit
    max_choices: int | None = None


class SearchResult(NamedTuple):
    """What the search found and, given gold paths, what it should learn.

    Attributes:
        beam: the complete paths that survived.
        log_probs: `(batch, width)`, their log-probabilities.
        loss: `(batch,)`, zero for a row without a gold path.
        early_update: `(batch,)`, the step at which the gold fell off the beam, or -1.
    """

    beam: Beam
    log_probs: Tensor
    loss: Tensor
    early_update: Tensor


def beam_search(steps: Sequence[Step], gold: Tensor, normalization: str = "global") -> SearchResult:
    """Take `steps` in turn, keeping the paths with the best summed scores.

    `gold` is `(batch, steps)`, with a row of -1 where there is no gold path. It changes the loss, never the beam.

    >>> first = Step(lambda beam: torch.tensor([[[2.0, 1.0, 0.0]]]), Limit(2))
    >>> second = Step(lambda beam: 3.0 * beam.paths * torch.tensor([0.0, 1.0]), Limit(1))
    >>> result = beam_search([first, second], gold=torch.tensor([[2, 0]]))
    >>> result.beam.paths.tolist(), result.early_update.tolist()
    ([[[1, 1]]], [0])
    """
    rows = torch.arange(len(gold), device=gold.device)
    beam = Beam(gold.new_zeros(len(gold), 1, 0), torch.zeros(len(gold), 1, device=gold.device))
    loss, early_update = beam.scores[:, 0], torch.full_like(rows, -1)
    on_beam, gold_slot = gold[:, 0] >= 0, torch.zeros_like(rows)

    for number, step in enumerate(steps):
        scores = step.score(beam)
        if normalization == "local":
            scores = _log_softmax(scores)
        totals = beam.scores[..., None] + scores[..., : step.max_choices]  # score(a) = phi_sent + phi_sw + phi_ew
        gold_index = torch.where(on_beam, gold_slot * totals.shape[2] + gold[:, number], 0)
        gold_score = totals.flatten(1)[rows, gold_index]
        beam, kept = _prune(beam, totals, step)

        is_gold = (kept == gold_index[:, None]) & beam.alive
        fell_off = on_beam & ~is_gold.any(1)
        step_loss = -gold_score
        if normalization == "global":
            # Z is summed over the last beam, but in an early update over all expansions of the beam before. Over the
            # survivors alone, which all beat the gold, the quickest way down would be to make every score equal.
            log_z = torch.where(fell_off, totals.flatten(1).logsumexp(1), beam.scores.logsumexp(1))
            step_loss = step_loss + log_z
        loss = torch.where(on_beam, step_loss, loss)
        early_update = early_update.masked_fill(fell_off, number)
        on_beam, gold_slot = on_beam & ~fell_off, is_gold.int().argmax(1)

    log_probs = beam.scores.log_softmax(1) if normalization == "global" else beam.scores
    return SearchResult(beam, log_probs, loss, early_update)


def keep_best(scores: Tensor, limit: Limit) -> tuple[Tensor, Tensor]:
    """Each row's surviving scores, best first and padded with minus infinity, and their places.

    >>> keep_best(torch.tensor([[1.0, 9.0, 7.0, 0.0]]), Limit(3, margin=5.0))
    (tensor([[9., 7.]]), tensor([[1, 2]]))
    """
    # Unlike topk, a stable sort breaks ties in the same way however a row is padded.
    best, places = scores.sort(dim=1, descending=True, stable=True)
    ranks = torch.arange(best.shape[1], device=best.device)
    best = best.masked_fill((ranks >= limit.width) | (best < best[:, :1] - limit.margin), -torch.inf)
    used = int((best > -torch.inf).sum(1).max())
    return best[:, :used], places[:, :used]


def _prune(beam: Beam, totals: Tensor, step: Step) -> tuple[Beam, Tensor]:
    """The best continuations of `beam`, and their places in the flattened `totals`."""
    scores, kept = keep_best(totals.flatten(1), step.limit)
    parents, choices = kept // totals.shape[2], kept % totals.shape[2]
    paths = torch.cat([beam.paths.take_along_dim(parents[..., None], dim=1), choices[..., None]], dim=2)
    return Beam(paths.masked_fill(scores[..., None] == -torch.inf, 0), scores), kept


def _log_softmax(scores: Tensor) -> Tensor:
    """A log-softmax that gives an empty slot minus infinity and no gradient, where torch's gives NaN."""
    empty = (scores == -torch.inf).all(-1, keepdim=True)
    return scores.masked_fill(empty, 0).log_softmax(-1).masked_fill(empty, -torch.inf)
