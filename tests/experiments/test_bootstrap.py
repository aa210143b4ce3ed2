import itertools
import math

import numpy as np
import pytest

from hf_kgd.experiments.bootstrap import estimate, estimate_over_seeds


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


def test_seeds_that_agree_add_nothing():
    same = records([[score] for score in range(0, 100, 7)])
    assert estimate_over_seeds([same] * 3, "f1") == pytest.approx(estimate(same, "f1"))


def test_without_noise_in_the_units_the_interval_is_students():
    found = estimate_over_seeds([records([[score]] * 4) for score in (40, 41, 45)], "f1")
    reach = 4.303 * np.std([40, 41, 45], ddof=1) / math.sqrt(3)
    assert found == pytest.approx([42, 42 - reach, 42 + reach], abs=0.3)


def test_what_a_seed_does_to_both_rows_leaves_their_difference():
    behind = [records([[seed + unit] for unit in range(9)]) for seed in (0, 10, 30)]
    ahead = [records([[seed + unit + 1] for unit in range(9)]) for seed in (0, 10, 30)]
    assert estimate_over_seeds(ahead, "f1", minus=behind) == pytest.approx([1, 1, 1])


@pytest.mark.parametrize(("seed_sd", "least", "most"), [(0, 0.93, 1), (1, 0.92, 0.995), (10, 0.91, 0.985)])
def test_the_interval_of_three_seeds_holds_the_true_lead_in_a_simulation(seed_sd, least, most):
    random, held = np.random.default_rng(1), []
    for _ in range(150):
        difficulty = random.normal(50, 10, 20)
        ahead, behind = (
            [records((mean + random.normal(0, seed_sd) + random.normal(0, 3, 20))[:, None]) for _ in range(3)]
            for mean in (difficulty + random.normal(2, 2, 20), difficulty)
        )
        found = estimate_over_seeds(ahead, "f1", minus=behind)
        held.append(found.low < 2 < found.high)
    assert least <= np.mean(held) <= most
