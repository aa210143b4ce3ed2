"""The calibration against the model written out in full, by quadrature and by Gibbs sampling."""

import itertools
from statistics import NormalDist

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hf_kgd.experiments.ratings import calibration
from hf_kgd.experiments.ratings.calibration import calibrate
from hf_kgd.experiments.ratings.reading import Scale, read_ratings
from hf_kgd.experiments.ratings.summary import summarize


def design(systems, raters):
    """The matrix that gives each score's mean from all M, then all B."""
    return np.hstack([np.eye(systems.max() + 1)[systems], np.eye(raters.max() + 1)[raters]])


def by_quadrature(systems, raters, scores, low, high):
    """For each mu on a grid: the scores' Gaussian density, and M conditioned on them."""
    count, matrix = systems.max() + 1, design(systems, raters)
    nodes, node_weights = np.polynomial.legendre.leggauss(20)
    mus = np.array([*itertools.product(low + (high - low) * (nodes + 1) / 2, repeat=count)])
    inverse = np.linalg.inv(matrix @ matrix.T + np.eye(len(scores)))
    residuals, gain = scores - mus[:, systems], matrix[:, :count].T @ inverse
    energies = ((residuals @ inverse) * residuals).sum(1) / 2
    weights = np.prod([*itertools.product(node_weights, repeat=count)], 1) * np.exp(energies.min() - energies)
    means = mus + residuals @ gain.T
    mean = np.average(means, 0, weights)
    return mean, np.sqrt(1 - np.diag(gain @ matrix[:, :count]) + np.average((means - mean) ** 2, 0, weights))


def by_gibbs(systems, raters, scores, low, high, steps=4000):
    """All M and B are drawn given mu, and each mu given its M."""
    count, matrix, random, normal = systems.max() + 1, design(systems, raters), np.random.default_rng(0), NormalDist()
    covariance = np.linalg.inv(matrix.T @ matrix + np.eye(matrix.shape[1]))[:count]
    base, own = covariance @ matrix.T @ scores, covariance[:, :count]
    root, mu, means = np.linalg.cholesky(own), np.full(count, (low + high) / 2), []
    for _ in range(steps):
        means.append(base + own @ mu)
        drawn = means[-1] + root @ random.standard_normal(count)
        mu = drawn + [normal.inv_cdf(random.uniform(normal.cdf(low - m), normal.cdf(high - m))) for m in drawn]
    return np.mean(means[100:], 0), np.sqrt(own.diagonal() + np.var(means[100:], 0))


@settings(max_examples=40)
@given(
    st.lists(st.tuples(st.integers(0, 2), st.integers(0, 3), st.integers(1, 5)), min_size=1, max_size=30), st.booleans()
)
def test_the_posterior_is_that_of_quadrature(ratings, has_five_points):
    systems, raters, scores = np.array(ratings).T
    systems, high = np.unique(systems, return_inverse=True)[1], 4 + has_five_points
    arguments = systems, raters, scores.clip(1, high), 1, high
    np.testing.assert_allclose(calibrate(*arguments), by_quadrature(*arguments), atol=0.005)


def test_the_posterior_of_many_systems_with_few_raters_is_that_of_sampling():
    random = np.random.default_rng(0)
    arguments = np.arange(90) % 12, random.integers(0, 2, 90), random.integers(3, 5, 90), 1, 4
    np.testing.assert_allclose(calibrate(*arguments), by_gibbs(*arguments), atol=0.015)


def test_known_biases_are_taken_out():
    """The worst system mostly meets the kind raters, and the best the harsh ones."""
    random, truth = np.random.default_rng(0), np.array([2.0, 2.5, 3.0])
    biases, raters = random.standard_normal(2000), np.arange(2000).repeat(12)
    systems = np.where(
        random.random(len(raters)) < 0.5, np.where(biases > 0, 0, 2)[raters], random.integers(0, 3, len(raters))
    )
    scores = truth[systems] + biases[raters] + random.standard_normal(len(raters))
    raw = np.bincount(systems, scores) / np.bincount(systems)
    means, sds = calibrate(systems, raters, scores)
    assert np.abs(raw - truth).max() > 0.4
    assert means == pytest.approx(truth, abs=0.1)
    assert np.all(np.diff(means) > 4 * sds[1:])


def test_the_standard_deviation_is_the_size_of_the_error():
    random, errors = np.random.default_rng(0), []
    for _ in range(200):
        truth, biases = random.normal(random.uniform(1, 4, 4)), random.standard_normal(6)
        systems, raters = np.arange(24) % 4, random.integers(0, 6, 24)
        means, sds = calibrate(systems, raters, random.normal(truth[systems] + biases[raters]))
        errors += [*(means - truth) / sds]
    assert (np.mean(errors), np.std(errors)) == pytest.approx((0, 1), abs=0.1)


def test_blocks_of_raters_change_nothing(monkeypatch):
    arguments = np.random.default_rng(0).integers([0, 0, 1], [5, 40, 5], (300, 3)).T
    whole = calibrate(*arguments)
    monkeypatch.setattr(calibration, "_RATERS_PER_BLOCK", 7)
    np.testing.assert_allclose(calibrate(*arguments), whole)


@pytest.mark.real_data
def test_the_published_ratings_give_the_sampled_posterior(data_folder):
    path = data_folder / "dialogue/ratings.csv"
    [summary] = summarize(read_ratings(path, Scale(0, 3)))
    assert (len(summary.systems), summary.raters, sum(own.ratings for own in summary.systems)) == (30, 333, 1516)
    systems, raters, scores = np.loadtxt(path, int, delimiter=",", skiprows=1).T
    means, sds = by_gibbs(systems, raters, scores + 1, 1, 4)
    for own in summary.systems:
        number = int(own.system)
        assert (own.calibrated + 1, own.calibrated_sd) == pytest.approx((means[number], sds[number]), abs=0.003)
