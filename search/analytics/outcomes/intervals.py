"""Weights, quantiles and clusters of amounts.

Each result can be recomputed from the listed precedents.
"""

import datetime
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from precedentes_core.fitted import Floats

RANGE_QUANTILES = (0.1, 0.9)
WEIGHT_EXPONENTS = (8, 4, 2, 1)
MIN_EFFECTIVE_CASES = 3
RECENCY_HALF_LIFE_DAYS = 8 * 365.25
WILSON_Z = 1.96  # for 95%
KERNEL_BANDWIDTH = 0.06
_GRID_SIZE = 2000
_TOLERANCE = 1e-9  # so that rounding error in a cumulative sum does not break a tie


def compute_recencies(dates: Sequence[datetime.date | None]) -> Floats:
    """Return a factor for each of `dates`, which is 1 for the latest. None gets the median of the others."""
    days = np.array([day.toordinal() if day else np.nan for day in dates], float)
    if np.isnan(days).all():
        return np.ones(len(days))
    days[np.isnan(days)] = np.nanmedian(days)
    return np.asarray(0.5 ** ((days.max() - days) / RECENCY_HALF_LIFE_DAYS))


def compute_effective_size(weights: Floats) -> float:
    """Return the effective sample size of `weights` (Kish, 1965)."""
    return float(weights.sum() ** 2 / np.square(weights).sum())


def compute_weights(relevances: Floats, min_effective_cases: int = MIN_EFFECTIVE_CASES) -> tuple[Floats, int]:
    """Return `relevances ** exponent` normalised to sum to 1, and the exponent.

    It is the largest of WEIGHT_EXPONENTS whose effective sample size reaches `min_effective_cases`, so
    that one near-duplicate does not determine every quantile.
    """
    for exponent in WEIGHT_EXPONENTS:
        weights = relevances**exponent / (relevances**exponent).sum()
        if compute_effective_size(weights) >= min_effective_cases - _TOLERANCE:
            break
    return weights, exponent


def compute_wilson_interval(share: float, sample_size: float) -> tuple[float, float]:
    """Return the 95% score interval of a proportion (Wilson, 1927), for a fractional `sample_size`."""
    ratio = WILSON_Z**2 / sample_size
    margin = (ratio * share * max(1 - share, 0) + ratio**2 / 4) ** 0.5
    center = share + ratio / 2
    return max((center - margin) / (1 + ratio), 0), min((center + margin) / (1 + ratio), 1)


def compute_quantile(amounts: Floats, weights: Floats, level: float, zero_share: float = 0) -> float:
    """Return the smallest amount whose cumulative weight reaches `level`.

    Zero has the weight `zero_share`, and `amounts` divide the rest by `weights`. The result never decreases
    when an amount increases.
    """
    if zero_share >= level - _TOLERANCE:
        return 0
    order = np.argsort(amounts)
    cumulative = zero_share + (1 - zero_share) * np.cumsum(weights[order]) / weights.sum()
    return float(amounts[order][np.searchsorted(cumulative, level - _TOLERANCE)])


def compute_cluster_labels(amounts: Floats) -> NDArray[np.intp]:
    """Return a cluster label for each of `amounts`.

    Clusters are split at the local minima of a kernel density estimate on a logarithmic scale.
    """
    logs = np.log10(amounts)
    grid = np.linspace(logs.min(), logs.max(), _GRID_SIZE)
    density = np.logaddexp.reduce(-0.5 * np.square((grid[:, None] - logs) / KERNEL_BANDWIDTH), axis=1)
    local_minima = grid[1:-1][(density[1:-1] < density[:-2]) & (density[1:-1] <= density[2:])]
    return np.searchsorted(local_minima, logs)
