import math

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from hf_kgd.models.deeptype.ranking import UNTYPED, Candidates, Smoothing, rank
from hf_kgd.training.deeptype.smoothing import fit_smoothing

LABEL_AXES = torch.tensor([0, 0, 0, 1, 1])
labels = st.tuples(st.integers(0, 2), st.integers(3, 4))
typed_candidates = st.lists(st.tuples(st.integers(1, 1000), labels), min_size=1, max_size=5)
five_logits = st.lists(st.floats(-20, 20), min_size=5, max_size=5)


def scores(mentions, smoothing):
    """Each mention is its logits and its (count, labels) candidates."""
    flat = [(i, n / sum(n for n, _ in own), at) for i, (_, own) in enumerate(mentions) for n, at in own]
    owners, prior, places = map(torch.tensor, zip(*flat, strict=True))
    logits = torch.tensor([logits for logits, _ in mentions])
    return rank(logits, LABEL_AXES, Candidates(owners, prior.log(), places), smoothing).exp().tolist()


@given(st.lists(st.tuples(five_logits, typed_candidates), min_size=1, max_size=4), st.floats(0, 1), st.floats(0, 1))
def test_ranking_equals_the_literal_formula(mentions, alpha, beta):
    expected = []
    for logits, candidates in mentions:
        p = [math.exp(x / 2) / sum(math.exp(y / 2) for y in axis) for axis in (logits[:3], logits[3:]) for x in axis]
        raw = [n * (1 - beta + beta * math.prod(1 - alpha + alpha * p[i] for i in at)) for n, at in candidates]
        expected += [value / sum(raw) for value in raw]
    assert scores(mentions, Smoothing(alpha, beta, 2.0)) == pytest.approx(expected, abs=1e-4)


@given(five_logits, typed_candidates, st.floats(0, 1), st.floats(0, 0.999), st.tuples(st.floats(0, 2), st.floats(0, 2)))
def test_ranking_with_axis_weights_equals_the_literal_formula(logits, candidates, alpha, beta, weights):
    factors = []
    for axis, weight in zip((logits[:3], logits[3:]), weights, strict=True):
        smoothed = [1 - alpha + alpha * math.exp(x) / sum(map(math.exp, axis)) for x in axis]
        factors += [(p / max(smoothed)) ** weight for p in smoothed]
    raw = [n * (1 - beta + beta * math.prod(factors[i] for i in at)) for n, at in candidates]
    found = scores([(logits, candidates)], Smoothing(alpha, beta, axis_weights=weights))
    assert found == pytest.approx([value / sum(raw) for value in raw], abs=1e-4)


def test_undecided_axes_drown_a_telling_one_only_in_the_plain_product():
    logits = torch.tensor([[0.0, 4.0] + [0.0, 0.0] * 35])
    places = torch.arange(0, 72, 2).repeat(2, 1)
    places[1, 0] = 1
    candidates = Candidates(torch.tensor([0, 0]), torch.tensor([0.8, 0.2]).log(), places)
    plain, weighted = (
        rank(logits, torch.arange(72) // 2, candidates, Smoothing(0.99, 0.999, axis_weights=weights)).exp()[1]
        for weights in (None, [1.0] * 36)
    )
    assert plain == pytest.approx(0.2) and weighted > 0.85


@given(five_logits, typed_candidates, st.integers(1, 1000), st.sampled_from([1, 20]))
def test_the_context_moves_an_untyped_candidates_odds_only_so_far(logits, candidates, count, swing):
    *typed, untyped = scores([(logits, [*candidates, (count, (UNTYPED, UNTYPED))])], Smoothing(1, 1, 1, 0.05, swing))
    moved = (untyped / sum(typed)) / (count / sum(n for n, _ in candidates))
    assert 0.999 / swing <= moved <= 1.001 * swing


def test_an_untyped_candidate_loses_to_types_that_fit_and_beats_those_that_do_not():
    candidates, smoothing = [(10, (0, 3)), (10, (UNTYPED, UNTYPED))], Smoothing(1, 1, 1, 0.05, 20)
    fitting, _, unfitting, _ = scores([([9.0, 0, 0, 9, 0], candidates), ([0.0, 9, 0, 9, 0], candidates)], smoothing)
    assert unfitting < 0.1 < 0.9 < fitting


def test_candidates_that_are_all_untyped_keep_their_prior():
    candidates = [(3, (UNTYPED, UNTYPED)), (1, (UNTYPED, UNTYPED))]
    assert scores([([5.0, 0, 0, 0, 1], candidates)], Smoothing(0.9, 0.9, 1, 0.05, 20)) == pytest.approx([0.75, 0.25])


def test_fitted_smoothing_is_as_good_as_the_one_that_made_the_data():
    count, truth = 3000, Smoothing(0.8, 0.95, 2.0, axis_weights=[1.5, 0.5])
    logits, prior = 6 * torch.randn(count, 5), torch.randn(count, 3).log_softmax(1)
    places = torch.tensor([[0, 3], [1, 4], [2, 4]]).repeat(count, 1)
    candidates = Candidates(torch.arange(count).repeat_interleave(3), prior.flatten(), places)
    drawn = rank(logits, LABEL_AXES, candidates, truth).exp().view(count, 3).multinomial(1)[:, 0]
    golds = 3 * torch.arange(count) + drawn
    fitted = fit_smoothing(logits, LABEL_AXES, candidates, golds, Smoothing())
    plain, found, best = (-rank(logits, LABEL_AXES, candidates, s)[golds].mean() for s in (Smoothing(), fitted, truth))
    assert found < best + 0.005 < plain - 0.5


def test_axes_that_repeat_each_other_share_one_axiss_weight():
    count = 3000
    log_odds = 3 * torch.randn(count, 2)
    logits = torch.stack([torch.zeros(count, 4), log_odds[:, [0, 0, 0, 1]]], -1).flatten(1)  # The first three agree.
    places = torch.tensor([[0, 2, 4, 6], [1, 3, 5, 7]]).repeat(count, 1)
    candidates = Candidates(torch.arange(count).repeat_interleave(2), torch.full((2 * count,), math.log(0.5)), places)
    golds = 2 * torch.arange(count) + log_odds.sum(1).sigmoid().bernoulli().long()
    *repeated, single = fit_smoothing(logits, torch.arange(8) // 2, candidates, golds, Smoothing()).axis_weights
    assert sum(repeated) == pytest.approx(single, rel=0.2)
