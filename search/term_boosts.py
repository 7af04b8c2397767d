"""The importance of a query's terms, and of its pairs of adjacent terms."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import pairwise
from math import log

import numpy as np

from precedentes_core.fitted import FittedModels, Floats
from precedentes_core.fitted.vocabulary import compute_position_weights
from search.profiles import Profile

OPENING_FREQUENCY_EXPONENT = 0.7
POINT_IDF_EXPONENT = 0.25  # BM25 applies the whole IDF again
# A report's rarest terms are mostly names. A term must be rare by both measures to be ranked last.
MIN_REPORT_TERM_CASES = 5
MIN_REPORT_TERM_SHARE = 1 / 300
MAX_PAIRS = 64


def compute_term_boosts(terms: Sequence[str], models: FittedModels, profile: Profile) -> dict[str, float]:
    """Return the boost of each distinct term's BM25 clause, most important term first."""
    counts = _count_by_position(terms) if profile.term_weighting == "opening" else Counter(terms)
    distinct_terms, frequencies = list(counts), np.array(list(counts.values()))
    rows = models.terms.get_rows(distinct_terms)
    idfs, topicalities = models.terms.idfs[rows], models.topicalities[rows]
    match profile.term_weighting:
        case "opening":
            importances = boosts = frequencies**OPENING_FREQUENCY_EXPONENT * topicalities * idfs
        case "frequency":
            boosts = np.sqrt(frequencies) * idfs**POINT_IDF_EXPONENT
            importances = boosts * idfs
        case "topicality":
            boosts = np.sqrt(frequencies) * topicalities
            importances = np.where(_find_rare_terms(idfs, models), -1 / (boosts * idfs), boosts * idfs)
    order = np.argsort(-importances, kind="stable").tolist()
    return {distinct_terms[index]: 1.0 if profile.even_terms else float(boosts[index]) for index in order}


def select_pairs(terms: Sequence[str], models: FittedModels) -> list[str]:
    """Return the pairs of adjacent `terms`, as the index spells them: at most `MAX_PAIRS`, the rarest."""
    pairs = sorted(dict.fromkeys(pairwise(terms)), key=lambda pair: -min(map(models.terms.get_idf, pair)))
    return [" ".join(pair) for pair in pairs[:MAX_PAIRS]]


def _count_by_position(terms: Sequence[str]) -> dict[str, float]:
    counts: dict[str, float] = defaultdict(float)
    for term, weight in zip(terms, compute_position_weights(len(terms)).tolist(), strict=True):
        counts[term] += weight
    return counts


def _find_rare_terms(idfs: Floats, models: FittedModels) -> np.ndarray:
    # An IDF is log((N + 1) / (frequency + 0.5)), and the last one is that of a term in one case.
    min_cases_idf = float(models.terms.idfs[-1]) - log(MIN_REPORT_TERM_CASES / 1.5)
    return idfs > max(min_cases_idf, -log(MIN_REPORT_TERM_SHARE))
