"""The formulas of the individual signals, as pure functions."""

from collections.abc import Collection, Sequence
from math import fsum

import numpy as np

from precedentes_core.fitted import FittedModels, Floats

DATE_HALF_LIFE_DAYS = 3 * 365.25


def compute_norm_overlap(
    query_norms: Collection[str], candidate_norms: Sequence[Collection[str]], models: FittedModels
) -> Floats:
    """Return the IDF-weighted fraction of `query_norms` that each candidate cites.

    Every level of a citation is a key, so the deeper two citations agree, the more keys they share.
    """
    weights = {key: models.norms.get_idf(key) for key in query_norms}
    shared = np.array([fsum(map(weights.__getitem__, weights.keys() & keys)) for keys in candidate_norms])
    return np.asarray(shared / (sum(weights.values()) or 1.0))


def compute_date_similarity(days_apart: Floats) -> Floats:
    """Return a similarity that is 1 on the same day and halves every three years.

    NaN, which marks an unknown date, is preserved.
    """
    return 0.5 ** (np.abs(days_apart) / DATE_HALF_LIFE_DAYS)


def compute_rerank_contribution(logits: Floats, fused: Floats, logit_weight: float) -> Floats:
    """Return the cross-encoder's contribution to each fused score, for any fusion method.

    NaN in `logits` marks a hit that was not reranked. The contribution is never negative, so reranked hits
    stay above the others.
    """
    scale = logit_weight * (float(fused.std()) or 1.0)
    contribution: Floats = np.nan_to_num(logits - np.nanmin(logits)) * scale
    return contribution
