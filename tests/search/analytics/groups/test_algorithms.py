"""Tests of clustering, projection, allocation and divergence, on synthetic vectors."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.manifold import trustworthiness
from sklearn.metrics import adjusted_rand_score

from precedentes_core.fitted import normalize_rows
from search.analytics.groups import clustering, projection
from search.analytics.groups.allocation import allocate_proportionally
from search.analytics.groups.divergence import Inquiry, find_pairs
from search.analytics.groups.divergence_gaps import OutcomeColumns
from search.analytics.outcomes.party_results import list_party_results, value_result
from search.analytics.outcomes.prices import PriceIndex
from tests.search.analytics.outcomes.builders import build_case, build_row


def generate_blobs(sizes, noise=0.12):
    """Return unit vectors in Gaussian clusters of the given `sizes`, and their cluster labels."""
    rng = np.random.default_rng(0)
    labels = np.repeat(np.arange(len(sizes)), sizes)
    centroids = normalize_rows(rng.normal(size=(len(sizes), 32)))
    return normalize_rows(centroids[labels] + rng.normal(scale=noise, size=(len(labels), 32))), labels


@pytest.mark.parametrize("method", clustering.METHODS)
def test_synthetic_clusters_and_their_count_are_recovered(method):
    vectors, labels = generate_blobs([12, 10, 8, 10, 14], noise=0.05)
    result = clustering.cluster_vectors(vectors, method, None)
    assert adjusted_rand_score(labels, result.groups) == 1
    assert 5 in result.curve


@pytest.mark.parametrize("method", clustering.METHODS)
@pytest.mark.parametrize(("count", "k"), [(1, 1), (2, 2), (3, 2), (9, 9), (60, 17)])
def test_a_given_k_is_met(method, count, k):
    groups = clustering.cluster_vectors(generate_blobs([count])[0], method, k).groups
    assert sorted(set(groups)) == list(range(k))


def test_tied_distances_do_not_reduce_the_group_count():
    assert len(set(clustering.cluster_vectors(np.eye(8, dtype=np.float32), "linkage", 3).groups)) == 3


def test_every_vector_is_nearest_to_its_own_centroid():
    vectors, _ = generate_blobs([40] * 5, noise=0.3)
    groups = clustering.cluster_vectors(vectors, "linkage", 12).groups
    assert np.array_equal((vectors @ clustering.compute_centroids(vectors, groups).T).argmax(axis=1), groups)


def test_landmarks_are_distinct_and_spread_over_the_whole(monkeypatch):
    monkeypatch.setattr(clustering, "MAX_LANDMARKS", 3)
    vectors = np.eye(5, dtype=np.float32)[[0, 0, 0, 1, 2, 2, 3, 4]]
    assert clustering.choose_landmarks(vectors).tolist() == [0, 4, 7]


def test_the_elbow_is_where_the_curve_bends():
    assert clustering.find_elbow({30: 100, 31: 70, 32: 40, 33: 36, 34: 33, 35: 31}) == 32


def test_cohesion_is_the_mean_of_the_cosines_taken_one_by_one():
    vectors, labels = generate_blobs([4, 7, 1])
    members = [vectors[labels == group] for group in (0, 1)]
    between = [(rows @ rows.T)[np.triu_indices(len(rows), 1)].mean() for rows in members]
    central = [(rows @ normalize_rows(rows.mean(axis=0))).mean() for rows in members]
    table = clustering.compute_cohesion(vectors, labels)
    assert (table.between_members.minimum, table.between_members.maximum) == pytest.approx(
        sorted(between), 1e-4
    )
    assert table.to_centroid.mean == pytest.approx(np.mean(central), 1e-4)


def test_non_landmark_cases_are_projected_into_their_own_cluster():
    vectors, labels = generate_blobs([60] * 6)
    landmark_positions = projection.project_landmarks(vectors[::3])
    positions = projection.interpolate_positions(vectors, vectors[::3], landmark_positions)
    nearest = np.linalg.norm(positions[:, None] - landmark_positions, axis=-1).argmin(axis=1)
    assert np.array_equal(labels[::3][nearest], labels)
    assert trustworthiness(vectors[::3], landmark_positions, n_neighbors=10) > 0.95
    assert 0 < positions.min() < positions.max() < 1


@pytest.mark.parametrize("count", [1, 2, 3, 5])
def test_projection_handles_very_few_cases(count):
    positions = projection.project_landmarks(generate_blobs([count])[0])
    assert len({*map(tuple, positions)}) == count
    assert 0 < positions.min() <= positions.max() < 1


@settings(derandomize=True, max_examples=200)
@given(st.lists(st.integers(1, 6), min_size=1), st.lists(st.integers(0, 50), min_size=1).filter(any))
def test_each_load_is_a_contiguous_range_within_one_process_of_its_quota(sizes, capacities):
    owners = allocate_proportionally(sizes, capacities)
    loads = np.bincount(owners, sizes, len(capacities))
    assert owners == sorted(owners)
    assert np.abs(loads - np.multiply(capacities, sum(sizes) / sum(capacities))).max() <= max(sizes)
    assert not loads[np.equal(capacities, 0)].any()


def build_columns(case_outcomes):
    cases = [build_case(str(n), **{"outcome": "imposed"} | fields) for n, fields in enumerate(case_outcomes)]
    results = [[value_result(result, PriceIndex()) for result in list_party_results(case)] for case in cases]
    return OutcomeColumns.from_results([case.family for case in cases], results)


def find_divergent_pairs(*case_outcomes, vectors=None, **inquiry):
    vectors = np.ones((len(case_outcomes), 1)) if vectors is None else normalize_rows(np.array(vectors))
    result = find_pairs(vectors, build_columns(case_outcomes), Inquiry(**inquiry))
    return [(sorted(pair.rows), pair.reason, pytest.approx(pair.score, 1e-4)) for pair in result]


def build_mixed(*amounts):
    """Return the fields of a ruling that acquits one party and fines another for each of `amounts`."""
    fines = (build_row(f"Parte {amount}", amount=amount) for amount in amounts)
    return {"outcome": "mixed", "standing_sanctions": (build_row("Ana", "acquitted"), *fines)}


def build_fine(amount, **overrides):
    return {"penalty_kind": "fine", "amount": amount, "currency": "BRL"} | overrides


ACQUITTED = {"outcome": "acquitted", "penalty_kind": "none"}


@pytest.mark.parametrize(
    ("one", "other", "expected"),
    [
        (build_fine(100), ACQUITTED, ("outcome", 1)),
        ({"outcome": "granted"}, {"outcome": "partly_granted"}, ("outcome", 0.5)),
        (build_fine(100), {"penalty_kind": "warning"}, ("penalty", 0.6)),
        (build_fine(100), build_fine(5000), ("amount", 0.9)),
        (build_fine(100), build_fine(200), ("amount", 0.9 * np.log10(2))),
        (build_fine(100), build_fine(199), None),
        (build_fine(100), build_fine(100, outcome="upheld"), None),
        (build_fine(100), build_fine(5000, currency="UFIR"), None),
        (build_fine(100), build_fine(5000, amount_shared=True), None),
        (build_fine(100), build_fine(0), None),
        (build_fine(100), {}, None),
        (build_fine(100, family="same"), ACQUITTED | {"family": "same"}, None),
        (ACQUITTED, {"outcome": "granted"}, None),
        (build_mixed(100), build_mixed(100), None),
        (build_mixed(100), ACQUITTED, None),
        (build_mixed(100, 9000), build_fine(1000), None),
        (build_mixed(100, 500), build_mixed(1000, 90_000), ("amount", 0.9 * np.log10(2))),
    ],
)
def test_what_counts_as_divergence(one, other, expected):
    assert find_divergent_pairs(one, other) == ([([0, 1], *expected)] if expected else [])


def test_pairs_are_ranked_by_similarity_and_gap_and_an_outlier_is_listed_once():
    vectors = [[1, 0, 0], [0.9, 0.19**0.5, 0], [0.85, -(0.2775**0.5), 0], [0, 0, 1], [0, 0, 1]]
    case_outcomes = (ACQUITTED, build_fine(100), build_fine(100), build_fine(100), build_fine(1000))
    assert find_divergent_pairs(*case_outcomes, vectors=vectors) == [
        ([3, 4], "amount", 0.9),
        ([0, 1], "outcome", 0.9**8),
    ]
    assert (
        find_divergent_pairs(*case_outcomes, vectors=vectors, reasons=["outcome"], least_similarity=0.95)
        == []
    )


def test_a_pair_is_found_wherever_its_cases_lie_among_many():
    vectors, case_outcomes = np.eye(500), [build_fine(100)] * 500
    for decided, acquitted in ((3, 4), (10, 450), (420, 199)):
        vectors[acquitted], case_outcomes[acquitted] = vectors[decided], ACQUITTED
    assert sorted(rows for rows, *_ in find_divergent_pairs(*case_outcomes, vectors=vectors)) == [
        [3, 4],
        [10, 450],
        [199, 420],
    ]


def test_two_matters_are_paired_once_whatever_their_number_of_charges():
    charges = [ACQUITTED | {"family": "a"}] * 2 + [build_fine(100, family="b")] * 2
    assert len(find_divergent_pairs(*charges)) == 1


def test_a_rejected_pair_leaves_its_cases_available_for_other_pairs():
    vectors = normalize_rows(np.array([[1, 0], [1, 0.1], [1, 0.3]]))
    result = find_pairs(
        vectors,
        build_columns([ACQUITTED, {}, {}]),
        Inquiry(),
        lambda batch: [f for f in batch if 1 not in f.rows],
    )
    assert [sorted(pair.rows) for pair in result] == [[0, 2]]
