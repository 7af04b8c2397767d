"""Clustering of unit vectors."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray
from scipy.cluster import hierarchy
from scipy.spatial.distance import squareform
from sklearn.cluster import KMeans
from sklearn.metrics import silhouette_score

from precedentes_core.fitted.arrays import Floats, Integers, normalize_rows
from precedentes_core.groups.landmarks import sum_vectors_by_group
from precedentes_core.groups.store import Cohesion, Spread

MAX_LANDMARKS = 6000  # the memory of linkage is quadratic in this number
MAX_AUTOMATIC_GROUPS = 400
MIN_MEAN_GROUP_SIZE = 3
MAX_EXHAUSTIVE_K = 10
GEOMETRIC_K_COUNT = 24  # values of K tried from MAX_EXHAUSTIVE_K upward
SILHOUETTE_TOLERANCE = 0.01  # the loss accepted for fewer groups, which are easier to use
MAX_SMOOTHING_NEIGHBORS = 10
MIN_VECTORS_PER_NEIGHBOR = 20  # with fewer, a vector's neighbors are on other subjects
SMOOTHING_EXPONENT = 4  # a neighbor's weight is its cosine to this power
KMEANS_K_RANGE = range(30, 62)
MAX_ITERATIONS = 50


@dataclass(frozen=True, slots=True)
class Clustering:
    groups: Integers
    criterion: str | None = None
    curve: dict[int, float] = field(default_factory=dict)  # the criterion at each K tried


def choose_landmarks(vectors: Floats) -> Integers:
    """Return up to `MAX_LANDMARKS` evenly spaced row indexes of distinct `vectors`.

    Duplicates are dropped, because each set of them would look like a perfect group.
    """
    _, distinct = np.unique([hash(row.tobytes()) for row in vectors], return_index=True)
    sample_indexes = np.linspace(0, len(distinct) - 1, min(len(distinct), MAX_LANDMARKS)).round().astype(int)
    rows: Integers = np.sort(distinct)[sample_indexes]
    return rows


def cluster_vectors(
    vectors: Floats, method: str, k: int | None, ruling_indexes: Integers | None = None
) -> Clustering:
    """Cluster `vectors` by `method` into `k` groups, selecting `k` if it is None.

    Each vector is assigned to the group with the nearest centroid, and similar groups get adjacent numbers.
    Vectors with equal `ruling_indexes` are charges of one ruling.
    """
    if k == 1 or (k is None and len(vectors) < 2 * MIN_MEAN_GROUP_SIZE):
        return Clustering(np.zeros(len(vectors), np.int64))
    clustering = METHODS[method](
        vectors, k, np.arange(len(vectors)) if ruling_indexes is None else ruling_indexes
    )
    return replace(
        clustering,
        groups=_renumber_by_similarity(vectors, _reassign_until_stable(vectors, clustering.groups)),
    )


def cluster_by_linkage(vectors: Floats, k: int | None, ruling_indexes: Integers) -> Clustering:
    """Cluster by Ward's (1963) linkage on the cosine distances between the smoothed `vectors`.

    Average linkage would spend groups on outliers and merge large subjects. Without `k`, the tree is cut
    where the silhouette (Rousseeuw, 1987) is highest.
    """
    is_same_ruling = ruling_indexes[:, None] == ruling_indexes
    distances = _compute_cosine_distances(smooth_vectors(vectors, is_same_ruling))
    tree = hierarchy.linkage(squareform(distances, checks=False), "ward")

    def cut_tree(count: int) -> Integers:
        # Cut by merge order, not by height, so that ties cannot reduce the number of groups.
        order = np.arange(len(tree), dtype=float)
        return np.asarray(hierarchy.fcluster(tree, len(tree) - count, "monocrit", monocrit=order) - 1)

    if k:
        return Clustering(cut_tree(k))
    # The charges of one ruling share text, so their proximity must not make that ruling look like a subject.
    distances[is_same_ruling] = distances.mean()
    np.fill_diagonal(distances, 0)
    max_k = min(len(vectors) // MIN_MEAN_GROUP_SIZE, MAX_AUTOMATIC_GROUPS)
    geometric_start = min(max_k, MAX_EXHAUSTIVE_K)
    k_values = sorted(
        {
            *range(2, geometric_start),
            *np.geomspace(geometric_start, max_k, GEOMETRIC_K_COUNT).round().astype(int).tolist(),
        }
    )
    curve = {
        count: float(silhouette_score(distances, cut_tree(count), metric="precomputed")) for count in k_values
    }
    best_k = min(count for count in curve if curve[count] >= max(curve.values()) - SILHOUETTE_TOLERANCE)
    return Clustering(cut_tree(best_k), "silhouette", curve)


def smooth_vectors(vectors: Floats, is_excluded: NDArray[np.bool_]) -> Floats:
    """Return each of `vectors` averaged with its nearest neighbors, except the pairs in `is_excluded`.

    The average keeps what neighbors share, which is their subject, and attenuates one author's wording.
    """
    cosines = vectors @ vectors.T
    cosines[is_excluded] = 0
    rows, sums = np.arange(len(vectors)), vectors.copy()
    for _ in range(min(MAX_SMOOTHING_NEIGHBORS, len(vectors) // MIN_VECTORS_PER_NEIGHBOR)):
        nearest = cosines.argmax(axis=1)
        sums += cosines[rows, nearest, None] ** SMOOTHING_EXPONENT * vectors[nearest]
        cosines[rows, nearest] = 0
    return normalize_rows(sums)


def cluster_by_kmeans(vectors: Floats, k: int | None, ruling_indexes: Integers) -> Clustering:
    """Cluster by k-means, as in Oliveira and Nascimento.

    They searched K from 30 to 61; for a small collection the search starts at 2.
    """
    max_k = len(vectors) // MIN_MEAN_GROUP_SIZE
    k_values = (
        KMEANS_K_RANGE if max_k >= 2 * KMEANS_K_RANGE[-1] else range(2, min(max_k + 1, KMEANS_K_RANGE.stop))
    )
    fits = {count: KMeans(count, random_state=0).fit(vectors) for count in ([k] if k else k_values)}
    if k:
        return Clustering(fits[k].labels_)
    curve = {count: float(fit.inertia_) / len(vectors) for count, fit in fits.items()}
    return Clustering(fits[find_elbow(curve)].labels_, "inertia", curve)


METHODS: dict[str, Callable[[Floats, int | None, Integers], Clustering]] = {
    "linkage": cluster_by_linkage,
    "kmeans": cluster_by_kmeans,
}


def find_elbow(curve: dict[int, float]) -> int:
    """Return the K whose value is furthest below the chord between the ends of `curve`."""
    counts, values = np.array(list(curve)), np.array(list(curve.values()))
    chord = np.interp(counts, counts[[0, -1]], values[[0, -1]])
    return int(counts[(chord - values).argmax()])


def compute_centroids(vectors: Floats, groups: Integers) -> Floats:
    return normalize_rows(sum_vectors_by_group(vectors, groups, int(groups.max()) + 1))


def compute_cohesion(vectors: Floats, groups: Integers) -> Cohesion | None:
    """Return the cohesion statistics of Oliveira and Nascimento, or None if all groups are singletons.

    The cosines of all pairs in a group add up to the squared length of the group's vector sum.
    """
    sizes = np.bincount(groups)
    lengths = np.linalg.norm(sum_vectors_by_group(vectors, groups, len(sizes)), axis=1)[sizes > 1]
    sizes = sizes[sizes > 1]
    if not len(sizes):
        return None
    mean_pair_cosines = (lengths**2 - sizes) / (sizes * (sizes - 1))
    return Cohesion(
        between_members=_summarize_distribution(mean_pair_cosines),
        to_centroid=_summarize_distribution(lengths / sizes),
    )


def _summarize_distribution(values: Floats) -> Spread:
    statistics = [values.mean(), values.std(), *np.quantile(values, [0, 0.25, 0.5, 0.75, 1])]
    return Spread(**{name: float(value) for name, value in zip(Spread.model_fields, statistics, strict=True)})


def _compute_cosine_distances(vectors: Floats) -> Floats:
    distances: Floats = np.maximum(1 - vectors @ vectors.T, 0)
    np.fill_diagonal(distances, 0)
    return distances


def _reassign_until_stable(vectors: Floats, groups: Integers) -> Integers:
    """Reassign each vector to its nearest centroid until no assignment changes.

    Cases that are not landmarks are assigned by the same rule.
    """
    for _ in range(MAX_ITERATIONS):
        nearest = (vectors @ compute_centroids(vectors, groups).T).argmax(axis=1)
        if np.array_equal(nearest, groups) or len(np.unique(nearest)) < len(np.unique(groups)):
            break
        groups = nearest
    return groups


def _renumber_by_similarity(vectors: Floats, groups: Integers) -> Integers:
    groups = np.unique(groups, return_inverse=True)[1]
    if not groups.any():
        return groups
    distances = squareform(_compute_cosine_distances(compute_centroids(vectors, groups)), checks=False)
    tree = hierarchy.linkage(distances, "average", optimal_ordering=True)
    numbers: Integers = np.argsort(hierarchy.leaves_list(tree))
    return numbers[groups]
