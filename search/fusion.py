"""Score fusion: normalization and weighting of the signals' scores."""

from collections.abc import Callable, Mapping

import numpy as np

from precedentes_core.errors import get_registered
from precedentes_core.fitted import Floats

RRF_OFFSET = 60
# Among 200 candidates, an outlier can reach a z-score of 14 and would win on that signal alone.
Z_LIMIT = 6.0
DENSE_SHARE = 0.2  # of the candidates; a signal that scores fewer is attenuated


def compute_z_scores(scores: Floats) -> Floats:
    """Return the z-scores of `scores`, damped logarithmically beyond `Z_LIMIT`.

    Damping reduces an outlier's influence and preserves its rank.
    """
    deviations = (scores - scores.mean()) / scores.std()
    capped = np.clip(deviations, -Z_LIMIT, Z_LIMIT)
    damped: Floats = capped + np.sign(deviations) * np.log1p(np.abs(deviations - capped))
    return damped


def scale_min_max(scores: Floats) -> Floats:
    """Return `scores` scaled linearly to the range from 0 to 1."""
    return (scores - float(scores.min())) / float(np.ptp(scores))


def compute_reciprocal_ranks(scores: Floats) -> Floats:
    """Return the reciprocal rank of each score (Cormack, Clarke and Büttcher, 2009).

    Equal scores share their mean rank.
    """
    ordered = np.sort(-scores)
    first, last = np.searchsorted(ordered, -scores, "left") + 1, np.searchsorted(ordered, -scores, "right")
    return np.asarray(1 / (RRF_OFFSET + (first + last) / 2))


FUSIONS: dict[str, Callable[[Floats], Floats]] = {
    "zscore": compute_z_scores,
    "minmax": scale_min_max,
    "rrf": compute_reciprocal_ranks,
}


def normalize_scores(scores: Floats, method: str) -> Floats:
    """Return `scores` normalized by the fusion `method`.

    Constant scores yield zeros. A missing score (NaN) gets the mean of the others.
    """
    rescale = get_registered(FUSIONS, method, kind="fusion")
    is_known = np.isfinite(scores)
    known = scores[is_known].astype(np.float64)
    if not known.size or np.ptp(known) <= 1e-6 * np.abs(known).max():
        return np.zeros(len(scores))
    rescaled = rescale(known)
    result = np.full(len(scores), rescaled.mean())
    result[is_known] = rescaled
    return result


def compute_density_factor(scores: Floats) -> float:
    """Return the factor, up to 1, for a signal whose `scores` are mostly 0.

    The fewer the other scores, the higher their z-scores. With this factor they stay near 2.
    """
    return min(1.0, float(np.count_nonzero(scores) / (DENSE_SHARE * len(scores))) ** 0.5)


def fuse_scores(
    raw_scores: Mapping[str, Floats], weights: Mapping[str, float], method: str
) -> dict[str, Floats]:
    """Return the contribution of each signal that has a weight; their sum is the fused score."""
    return {
        name: weights[name] * normalize_scores(scores, method)
        for name, scores in raw_scores.items()
        if weights.get(name)
    }
