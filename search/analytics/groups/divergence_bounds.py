"""The similarities of the compared cases, and the bound that a similarity sets on a divergence's score."""

from collections.abc import Iterator, Sequence

import numpy as np

from precedentes_core.fitted.arrays import Floats, Integers
from precedentes_core.legal.rule_files import load_rules
from search.analytics.groups.divergence_gaps import load_severity_scales

SIMILARITY_POWER = 8  # at a cosine of 0.92, a gap counts half
SIMILARITY_STEPS = (0.98, 0.95, 0.92, 0.88, 0.84)
COSINE_TOLERANCE = 1e-5
ROW_BATCH_SIZE = 200


def iter_similarity_bounds(least_similarity: float) -> Iterator[tuple[float, float]]:
    """Yield descending similarities, each with a score that no less similar pair reaches.

    The last is `least_similarity`, with 0.
    """
    weights = load_rules("groups")["divergence"]
    severities = [severity for _, severity in load_severity_scales().values()]
    max_gap = max(weights["penalty"], weights["amount"], max(severities) - min(severities))
    yield from ((s, max_gap * s**SIMILARITY_POWER) for s in SIMILARITY_STEPS if s > least_similarity)
    yield least_similarity, 0


def compute_max_similarities(vectors: Floats, matter_keys: Sequence[str]) -> Floats:
    """Return each row's highest cosine with a row of another matter, or 0 if none is positive."""
    codes = np.unique(matter_keys, return_inverse=True)[1]
    maxima = np.zeros(len(vectors), vectors.dtype)
    for start in range(0, len(vectors), ROW_BATCH_SIZE):
        batch = slice(start, start + ROW_BATCH_SIZE)
        cosines = vectors[batch] @ vectors[start:].T
        cosines *= codes[batch, None] != codes[start:]
        maxima[batch] = np.maximum(maxima[batch], cosines.max(axis=1))
        maxima[start:] = np.maximum(maxima[start:], cosines.max(axis=0))
    return maxima


def iter_similar_pairs(vectors: Floats, min_similarity: float) -> Iterator[tuple[Integers, Integers, Floats]]:
    """Yield batches of row pairs whose cosine is at least `min_similarity`, with their cosines.

    Each batch skips the rows before it.
    """
    for start in range(0, len(vectors), ROW_BATCH_SIZE):
        cosines = vectors[start : start + ROW_BATCH_SIZE] @ vectors[start:].T
        first_rows, second_rows = np.divmod(
            np.flatnonzero(cosines >= min_similarity - COSINE_TOLERANCE), cosines.shape[1]
        )
        first_rows, second_rows = first_rows[first_rows < second_rows], second_rows[first_rows < second_rows]
        yield start + first_rows, start + second_rows, np.minimum(cosines[first_rows, second_rows], 1)
