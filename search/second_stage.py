"""Second-stage signals, which rescore the candidates by their similarity to each other.

Each result is in the units of the first-stage score, so one weight suits every fusion method.
"""

from collections.abc import Mapping, Sequence

import numpy as np

from precedentes_core.fitted import Floats
from search.fusion import normalize_scores
from search.profiles import Profile

SPACE_WEIGHTS = {"lsa": 2 / 3, "whitened": 1 / 3}
NEIGHBOR_POOL_SIZE = 200  # only top candidates are neighbors, so time is linear in the depth
MIN_CANDIDATES_PER_NEIGHBOR = 10  # with fewer, most neighbors are on other subjects
FEEDBACK_SHARPNESS = 2.0  # a lead of one standard deviation multiplies a hit's weight by e²


def score_second_stage(
    contributions: Mapping[str, Floats], vectors: Mapping[str, Floats], profile: Profile
) -> dict[str, Floats]:
    """Return the contributions of the `support` and `feedback` signals.

    `contributions` are those of the first stage, and `vectors` are the candidates' unit vectors in each
    space.
    """
    enabled_signals = [name for name in ("support", "feedback") if profile.weights.get(name)]
    if not enabled_signals or not contributions or not SPACE_WEIGHTS.keys() <= vectors.keys():
        return {}
    scores = np.sum(list(contributions.values()), axis=0)
    if len(scores) < MIN_CANDIDATES_PER_NEIGHBOR * profile.neighbours:
        return {}
    joined_vectors = np.hstack([vectors[space] * weight**0.5 for space, weight in SPACE_WEIGHTS.items()])
    signal_scores = {}
    if "support" in enabled_signals:
        signal_scores["support"] = compute_neighbor_support(
            scores, joined_vectors, profile.neighbours, profile.hub_penalty
        )
    if "feedback" in enabled_signals:
        signal_scores["feedback"] = compute_feedback_scores(scores, [joined_vectors, vectors["encoder"]])
    return {name: profile.weights[name] * values for name, values in signal_scores.items()}


def compute_neighbor_support(
    scores: Floats, vectors: Floats, neighbor_count: int, hub_penalty: float
) -> Floats:
    """Return the mean score of each candidate's nearest neighbors, minus a hubness penalty.

    Cases on the same legal question reinforce each other. A candidate in a dense region is near to many
    queries, so it is penalized (Conneau et al., 2018).
    """
    pool_indexes = np.argsort(-scores, kind="stable")[:NEIGHBOR_POOL_SIZE]
    cosines = vectors @ vectors[pool_indexes].T
    cosines[pool_indexes, np.arange(len(pool_indexes))] = -np.inf
    nearest = np.argpartition(-cosines, neighbor_count - 1, axis=1)[:, :neighbor_count]
    hubness = np.take_along_axis(cosines, nearest, axis=1).mean(axis=1)
    neighbor_scores: Floats = scores[pool_indexes][nearest].mean(axis=1)
    return neighbor_scores - hub_penalty * float(scores.std()) * normalize_scores(hubness, "zscore")


def compute_feedback_scores(scores: Floats, spaces: Sequence[Floats]) -> Floats:
    """Return each candidate's similarity to the top hits, which are assumed to be relevant.

    This is pseudo-relevance feedback (Rocchio, 1971). Each of `spaces` has equal weight: the fitted spaces
    find cases on the same topic, and the encoder finds those that state the same point.
    """
    hit_weights = np.exp(FEEDBACK_SHARPNESS * normalize_scores(scores, "zscore")).astype(np.float32)
    similarities = [normalize_scores(vectors @ (hit_weights @ vectors), "zscore") for vectors in spaces]
    return float(scores.std()) * normalize_scores(np.sum(similarities, axis=0), "zscore")
