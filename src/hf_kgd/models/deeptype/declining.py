"""The odds that a mention means none of its candidates.

DeepType only compares candidates, so a lone one always wins. This head also judges each against "something else".
"""

import math
from typing import NamedTuple

import regex
import torch
from torch import Tensor, nn

from .knowledge_base import normalize_anchor
from .ranking import Candidates, group_log_softmax, group_logsumexp, group_max

MID_SENTENCE_CAPITAL, OTHER_CAPITAL, LOWER_AMID_CAPITALS, ALL_LOWER = range(4)
OTHER_NAME, QUALIFIED_TITLE, TITLE, USERS_NAME = range(4)

_CONTEXT_DECAY = 0.9  # for each token of distance
_CASING_CHARACTERS = 100
_EVIDENCE_SIZE = 12
_SENTENCE_START = regex.compile(r"(?r)(?:^|[.!?\n])\W*\Z")
_QUALIFIER = regex.compile(r"(?: \(|, ).*")


def naming(text: str, title: str | None, is_added: bool) -> int:
    """What a mention's text is to a candidate. A name that is no candidate's title is often a missing entity's.

    >>> [naming("paris", title, False) for title in ("France", "Paris, Texas", "Paris")]
    [0, 1, 2]
    """
    if is_added or title is None:
        return USERS_NAME if is_added else OTHER_NAME
    text, title = normalize_anchor(text), normalize_anchor(title)
    return TITLE if text == title else QUALIFIED_TITLE if text == _QUALIFIER.sub("", title) else OTHER_NAME


def casing(text: str, start: int, end: int) -> int:
    """How a mention is written, which an uncased encoder cannot see.

    >>> [casing(text, 2, 7) for text in ("A Slack bot", "- Slack bot", "A slack rope", "a slack rope")]
    [0, 1, 2, 3]
    """
    left = max(start - _CASING_CHARACTERS, 0)
    if text[start:end].islower():
        return ALL_LOWER if text[left : end + _CASING_CHARACTERS].islower() else LOWER_AMID_CAPITALS
    return OTHER_CAPITAL if _SENTENCE_START.match(text[left:start]) else MID_SENTENCE_CAPITAL


def mention_features(states: Tensor, attention_mask: Tensor, spans: Tensor) -> Tensor:
    """`(mentions, 2 * width)`: the mean of a mention's token states, and that of the others, the nearer the heavier."""
    features = states.new_zeros(len(spans), 2, states.shape[-1])
    tokens = torch.arange(states.shape[1], device=states.device)
    for window in spans[:, 0].unique():
        own = spans[:, 0] == window
        distance = torch.maximum(spans[own, 1:2] - tokens, tokens + 1 - spans[own, 2:])
        weights = torch.stack([(distance <= 0).float(), (distance > 0) * _CONTEXT_DECAY**distance], 1)
        weights = nn.functional.normalize(weights * attention_mask[window], p=1, dim=-1)
        features[own] = (weights.to(states) @ states[window]).to(states)
    return nn.functional.layer_norm(features, features.shape[-1:]).flatten(1)


class Fits(NamedTuple):
    """Both are `(candidates,)`."""

    log_ratios: Tensor  # how much likelier the mention's context is for this candidate than for something else
    judged: Tensor  # false, with a ratio of 1, for one that has neither a label but "other" nor examples


class DeclineHead(nn.Module):
    """Reads the classifier's token states, and is trained after it, on its frozen outputs."""

    def __init__(self, width: int, size: int, num_labels: int) -> None:
        super().__init__()
        self.context = nn.Linear(2 * width, size)
        self.casings = nn.Embedding(ALL_LOWER + 1, size)
        self.label_fits = nn.Linear(size, num_labels)
        self.example_fit = nn.Linear(1, 1)
        self.correction = nn.Linear(_EVIDENCE_SIZE, 1)

    def forward(self, features: Tensor, casings: Tensor) -> Tensor:
        """`(mentions, size)`, a vector for each mention."""
        return nn.functional.gelu(self.context(features) + self.casings(casings))

    def fits(self, vectors: Tensor, candidates: Candidates, has_label: Tensor, prototypes: Tensor | None) -> Fits:
        """A candidate fits by the sum of its labels' scores, or by its likeness to its examples, whichever is better.

        Args:
            has_label: `(candidates,)`, whether any of its labels is not "other".
            prototypes: `(candidates, size)`, the mean vector of each one's examples, or zeros.
        """
        by_labels = self.label_fits(vectors).float()[candidates.mentions[:, None], candidates.labels].sum(1)
        best, judged = by_labels.masked_fill(~has_label, -math.inf), has_label
        if prototypes is not None:
            likeness = torch.cosine_similarity(vectors[candidates.mentions], prototypes.to(vectors))
            by_examples, has_examples = self.example_fit(likeness[:, None])[:, 0].float(), prototypes.any(1)
            best, judged = torch.where(has_examples, best.maximum(by_examples), best), has_label | has_examples
        return Fits(best.masked_fill(~judged, 0.0), judged)

    def log_ratio_of_none(self, evidence: Tensor, is_users: Tensor) -> Tensor:
        """`(mentions,)`. The correction is fitted on links, and a user's names and counts are not like theirs."""
        correction = self.correction(evidence.to(self.correction.weight))[:, 0].float()
        return correction.masked_fill(is_users, 0.0) - evidence[:, 0]


def none_evidence(fits: Fits, by_label: Tensor, candidates: Candidates, log_counts: Tensor, namings: Tensor) -> Tensor:
    """`(mentions, 12)`: what the candidates that can be judged say together, starting with their pooled fit.

    Args:
        by_label: `(mentions, labels)`, the type classifier's `label_evidence`.
    """
    count, owners, log_counts = len(by_label), candidates.mentions[fits.judged], log_counts[fits.judged]
    shares, best_naming = group_log_softmax(log_counts, owners, count), group_max(namings[fits.judged], owners, count)
    products = by_label[owners[:, None], candidates.labels[fits.judged]].sum(1)
    pooled = [group_logsumexp(shares + own, owners, count) for own in (fits.log_ratios[fits.judged], products)]
    context_and_name = [*pooled, best_naming >= QUALIFIED_TITLE, best_naming >= TITLE]
    # Good and Turing: a sense is likelier to be missing the fewer links there are, and the more senses they show.
    # A lone count, or equal ones, are what a table without counts gives, and say nothing.
    has_counts = group_max(log_counts, owners, count) > -group_max(-log_counts, owners, count)
    log_links, log_senses = (group_logsumexp(own, owners, count) for own in (log_counts, torch.zeros_like(log_counts)))
    with_counts = [*context_and_name, has_counts, log_links, log_senses, group_max(shares, owners, count)]
    return torch.stack([*context_and_name, *(has_counts * own for own in with_counts)], 1)


def none_probs(log_ratio: Tensor, prior: float, log_probs: Tensor, owners: Tensor, judged: Tensor) -> Tensor:
    """`(mentions,)`. The odds of "none of these" are against the share of the candidates that can be judged.

    >>> owners, judged = torch.tensor([0, 1]), torch.tensor([True, False])
    >>> none_probs(torch.tensor([3.0, 3.0]).log(), 0.5, torch.zeros(2), owners, judged)
    tensor([0.7500, 0.0000])
    """
    judged_share = torch.zeros_like(log_ratio).index_add(0, owners, log_probs.exp() * judged)
    return (log_ratio + log_ratio.new_tensor(prior).logit() + judged_share.log()).sigmoid()
