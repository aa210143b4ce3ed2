"""The Bayesian calibration of Kulikov et al. (2019), which takes each rater's bias out of the systems' means.

    mu_i ~ Uniform(low, high)    M_i ~ Normal(mu_i, 1)    B_j ~ Normal(0, 1)    S_ij ~ Normal(M_i + B_j, 1)

The biases are integrated out exactly, which leaves a Gaussian likelihood of M. The prior of each M_i, with mu_i
integrated out, is a box with soft edges. Expectation propagation (Minka, 2001) joins the two without sampling.
"""

import numpy as np

_RATERS_PER_BLOCK = 4096
_MAX_SWEEPS = 500
_DAMPING = 0.7
_TOLERANCE = 1e-9
_NODES, _WEIGHTS = np.polynomial.legendre.leggauss(64)
_REACH = 9  # standard deviations, past which a density is taken for 0


def calibrate(
    systems: np.ndarray, raters: np.ndarray, scores: np.ndarray, low: float = 1, high: float = 4
) -> tuple[np.ndarray, np.ndarray]:
    """The posterior mean and standard deviation of each M_i. Systems and raters are numbered from 0.

    System 0 has a higher raw mean than system 1, but only because it met the kind rater 0:

    >>> systems, raters, scores = np.array([[0, 0, 3], [1, 1, 2], [2, 0, 4], [2, 1, 2]] * 20).T
    >>> calibrate(systems, raters, scores)[0].round(1)
    array([2. , 2.9, 2.9])
    """
    precision, shift = _likelihood(systems, raters, scores)
    # A site is the Gaussian that stands in for one system's prior. It starts with that prior's mean and variance.
    site_precision = np.full(len(shift), 1 / (1 + (high - low) ** 2 / 12))
    site_shift = site_precision * (low + high) / 2
    for _ in range(_MAX_SWEEPS):
        covariance = np.linalg.inv(precision + np.diag(site_precision))
        mean, variance = covariance @ (shift + site_shift), covariance.diagonal()
        cavity_precision, cavity_shift = 1 / variance - site_precision, mean / variance - site_shift
        new_mean, new_variance = _times_prior(cavity_shift / cavity_precision, 1 / cavity_precision, low, high)
        if np.allclose([new_mean, new_variance], [mean, variance], rtol=0, atol=_TOLERANCE):
            break
        site_precision += _DAMPING * (1 / new_variance - 1 / variance)
        site_shift += _DAMPING * (new_mean / new_variance - mean / variance)
    return new_mean, np.sqrt(new_variance)


def _likelihood(systems: np.ndarray, raters: np.ndarray, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """P and h of p(S | M), which is proportional to exp(h M - M P M / 2). The time is linear in the raters."""
    bias_variance = 1 / (1 + np.bincount(raters))  # given M
    shift = np.bincount(systems, scores - (np.bincount(raters, scores) * bias_variance)[raters])
    precision = np.diag(np.bincount(systems).astype(float))
    for first in range(0, len(bias_variance), _RATERS_PER_BLOCK):
        variances = bias_variance[first : first + _RATERS_PER_BLOCK]
        inside = (first <= raters) & (raters < first + len(variances))
        counts = np.zeros((len(shift), len(variances)))
        np.add.at(counts, (systems[inside], raters[inside] - first), 1)
        precision -= (counts * variances) @ counts.T
    return precision, shift


def _times_prior(mean: np.ndarray, variance: np.ndarray, low: float, high: float) -> tuple[np.ndarray, np.ndarray]:
    """The mean and variance of M under Normal(M; mean, variance) times its true prior, by quadrature over mu."""
    spread = np.sqrt(1 + variance)  # mu is Normal(mean, spread), truncated to the scale.
    peak = mean.clip(low, high)
    start, end = np.maximum(low, peak - _REACH * spread), np.minimum(high, peak + _REACH * spread)
    mu = start + (end - start) * (_NODES[:, None] + 1) / 2  # (nodes, systems)
    log_density = -(((mu - mean) / spread) ** 2) / 2
    weights = _WEIGHTS[:, None] * np.exp(log_density - log_density.max(0))
    mu_mean = np.average(mu, 0, weights)
    mu_variance = np.average((mu - mu_mean) ** 2, 0, weights)
    pull = variance / (1 + variance)  # Given mu, M is Gaussian, with this share of mu in its mean and this variance.
    return mean + pull * (mu_mean - mean), pull + pull**2 * mu_variance
