import itertools
import math

import numpy as np
import pytest

from hf_kgd.experiments.bootstrap import estimate


def records(by_unit, metric="f1"):
    return [{"unit": unit, "scores": {metric: score}} for unit, scores in enumerate(by_unit) for score in scores]


def test_the_interval_is_that_of_all_possible_draws():
    units = [[0, 10], [100], [40, 40, 70], [20], [90, 60]]
    means = [np.mean(np.concatenate(draw)) for draw in itertools.product(units, repeat=len(units))]
    found = estimate(records(units), "f1")
    assert found.value == pytest.approx(np.mean(np.concatenate(units)))
    assert [found.low, found.high] == pytest.approx(np.percentile(means, [2.5, 97.5]), abs=2.5)


def test_copies_inside_a_unit_do_not_narrow_the_interval():
    units = [[score] for score in range(0, 100, 7)]
    assert estimate(records([unit * 20 for unit in units]), "f1") == pytest.approx(estimate(records(units), "f1"))


def test_pairing_finds_a_lead_that_two_intervals_hide():
    behind = [[score] for score in range(0, 100, 5)]
    ahead = [[score + 1 + score % 2] for [score] in behind]
    assert estimate(records(ahead), "f1").low < estimate(records(behind), "f1").high
    lead = estimate(records(ahead), "f1", minus=records(behind)[::-1])
    assert 1 < lead.low < lead.value == 1.5 < lead.high < 2


def test_perplexity_weighs_tokens_not_replies():
    assert estimate(records([[[2.0, 1]], [[10.0, 3]]], "perplexity"), "perplexity").value == pytest.approx(math.exp(3))


def test_a_metric_that_either_side_lacks_has_no_estimate():
    assert estimate(records([[1]]), "accuracy") is None
    assert estimate(records([[1]]), "f1", minus=records([[1]], "accuracy")) is None
