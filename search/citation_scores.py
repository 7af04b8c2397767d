"""The formulas of the citation signals, as pure functions."""

import numpy as np

from precedentes_core.fitted import Floats
from search.citation_graph import CitationEvidence

VOTE_HALF_LIFE_DAYS = 3 * 365.25
MIN_VOTE_SHARE = 0.001


def compute_votes(similarities: Floats, days: Floats, citations: CitationEvidence) -> Floats:
    """Return the logarithm of each candidate's share of the votes of the similar rulings.

    Each matter votes once, with the best of its positive `similarities`, for itself and for the rulings that
    it cites. Older rulings count less, by their dates in `days`.
    """
    ages = np.nanmax(days, initial=-np.inf) - days
    ages = np.nan_to_num(ages, nan=0.0 if np.isnan(ages).all() else float(np.nanmedian(ages)))
    weights = similarities * 0.5 ** (ages / VOTE_HALF_LIFE_DAYS)
    matter_weights = np.zeros(citations.matter_indexes.max() + 1)
    np.maximum.at(matter_weights, citations.matter_indexes, weights)
    citing, cited = citations.edges.T
    votes = weights + np.bincount(cited, matter_weights[citing], len(weights))
    return np.asarray(np.log(votes / matter_weights.sum() + MIN_VOTE_SHARE))
