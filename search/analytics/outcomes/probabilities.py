"""Outcome probabilities, from kernel ridge regression on the cases retrieved for each request.

The ridge penalty and the sharpening exponent are selected by leave-one-out cross-validation, which has a
closed form (Rifkin and Lippert, 2007). Where the text does not predict the outcome, the probabilities tend to
the base rates of the retrieved cases.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from precedentes_core.domain.documents import Outcome
from precedentes_core.fitted import Floats

MIN_CASES_TO_FIT = 30
RIDGE_PENALTIES = (0.2, 0.4, 1, 3, 10)
SHARPENING_EXPONENTS = (1, 1.2, 1.4, 1.6)
SCORE_FLOOR = 0.02  # so that no observed outcome has a probability of 0


@dataclass(frozen=True, slots=True)
class ProbabilityFit:
    weights: Floats  # by retrieved case; an outcome's score is the sum over its shares of them
    exponent: float
    probabilities: dict[Outcome, float]


def fit_probabilities(kernel: Floats, outcome_shares: Sequence[Mapping[Outcome, float]]) -> ProbabilityFit:
    """Fit the regression on each case's `outcome_shares`, and return the new case's outcome probabilities.

    The first row and column of `kernel` belong to the new case.
    """
    distinct_outcomes = sorted({outcome for shares in outcome_shares for outcome in shares})
    targets = np.array(
        [[shares.get(outcome, 0.0) for outcome in distinct_outcomes] for shares in outcome_shares]
    )
    # 1 is the intercept
    _, weights, exponent = min(_iter_trials(kernel + 1, targets), key=lambda trial: trial[0])
    probabilities = _convert_to_probabilities(weights @ targets, exponent)
    return ProbabilityFit(
        weights, exponent, dict(zip(distinct_outcomes, probabilities.tolist(), strict=True))
    )


def _iter_trials(kernel: Floats, targets: Floats) -> Iterator[tuple[float, Floats, float]]:
    """Yield each setting's leave-one-out Brier score, its case weights and its exponent."""
    eigenvalues, eigenvectors = np.linalg.eigh(kernel[1:, 1:])
    for penalty in RIDGE_PENALTIES:
        scaled = eigenvectors / (eigenvalues + penalty)
        coefficients = scaled @ (eigenvectors.T @ targets)
        held_out_scores = targets - coefficients / (scaled * eigenvectors).sum(axis=1, keepdims=True)
        weights = scaled @ (eigenvectors.T @ kernel[0, 1:])
        for exponent in SHARPENING_EXPONENTS:
            yield (
                float(np.square(_convert_to_probabilities(held_out_scores, exponent) - targets).sum()),
                weights,
                exponent,
            )


def _convert_to_probabilities(scores: Floats, exponent: float) -> Floats:
    sharpened = scores.clip(SCORE_FLOOR) ** exponent
    return np.asarray(sharpened / sharpened.sum(axis=-1, keepdims=True))
