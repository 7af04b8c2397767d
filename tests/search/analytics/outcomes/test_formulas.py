"""Tests of the outcome formulas, against hand-computed values and other libraries."""

import datetime

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx
from scipy.stats import binomtest
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.kernel_ridge import KernelRidge

from precedentes_core.domain.cases import collect_norm_keys
from precedentes_core.fitted.vocabulary import Vocabulary
from precedentes_core.legal.norms import find_norms
from search.analytics.case_features import CaseFeatures
from search.analytics.outcomes import intervals, probabilities, text_kernel
from search.analytics.outcomes.amounts import compute_agreement_zone
from search.analytics.outcomes.request import Limits
from search.analytics.outcomes.results import Interval
from search.analytics.retrieval import Matching, compute_similarity, select_norm_level


def build_case_features(text, **fields):
    return CaseFeatures(collect_norm_keys(find_norms(text)), **fields)


def test_similarity_weighs_norms_objectives_and_date():
    new = build_case_features(
        "arts. 24 e 25 da Lei 8.666/93", objectives=["Férias", "FGTS"], date=datetime.date(2024, 1, 1)
    )
    old = build_case_features(
        "art. 24 da Lei 8.666/93", objectives=["ferias", "Aviso", "fgts"], date=datetime.date(2020, 1, 1)
    )
    assert compute_similarity(new, old, Matching(), level=1) == approx(
        0.5 * 1 / 2 + 0.3 * 2 / 3 + 0.2 * (1 - 4 / 10)
    )
    assert compute_similarity(new, old, Matching(), level=0) == approx(
        0.5 * 1 + 0.3 * 2 / 3 + 0.2 * (1 - 4 / 10)
    )


def test_what_the_new_case_does_not_state_is_left_out():
    old = build_case_features("art. 24 da Lei 8.666/93", objectives=["FGTS"], date=datetime.date(2020, 1, 1))
    assert compute_similarity(build_case_features("art. 24 da Lei 8.666/93"), old, Matching(), level=1) == 1


@pytest.mark.parametrize(
    ("target_count", "chosen", "counts"),
    [(9, 0, {1: 5, 0: 9}), (50, 0, {1: 5, 0: 9}), (5, 1, {1: 5}), (4, 1, {1: 5, 2: 3}), (3, 2, {1: 5, 2: 3})],
)
def test_the_hierarchy_is_climbed_for_more_cases_and_descended_for_fewer(target_count, chosen, counts):
    cited = ["art. 24, II"] * 3 + ["art. 24, IV"] * 2 + ["art. 25"] * 4
    old = {str(n): build_case_features(f"{provision}, da Lei 8.666/93") for n, provision in enumerate(cited)}
    level, tried = select_norm_level(
        build_case_features("art. 24, II, da Lei 8.666/93"), old, Matching(), target_count
    )
    assert (level, {depth: len(result) for depth, result in tried.items()}) == (chosen, counts)


def test_a_quantile_is_the_first_amount_whose_cumulative_weight_reaches_the_level():
    amounts, weights = np.array([300.0, 100.0, 200.0]), np.array([0.5, 0.1, 0.4])
    assert [intervals.compute_quantile(amounts, weights, q) for q in (0.1, 0.5, 0.9)] == [100, 200, 300]
    # With zeros at 0.6, the cumulative weights are 0.64, 0.8 and 1.
    assert [intervals.compute_quantile(amounts, weights, q, 0.6) for q in (0.1, 0.7, 0.9)] == [0, 200, 300]


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.lists(st.floats(0.01, 1), min_size=3, max_size=30))
def test_weights_follow_similarity_and_keep_a_minimum_effective_sample_size(similarities):
    weights, exponent = intervals.compute_weights(np.sort(similarities))
    assert weights.sum() == approx(1) and (np.diff(weights) >= -1e-12).all()
    assert exponent == 1 or 1 / np.square(weights).sum() >= intervals.MIN_EFFECTIVE_CASES - 1e-6


def test_recency_halves_in_eight_years_and_an_undated_case_takes_the_median():
    dates = [datetime.date(year, 1, 1) for year in (2024, 2016, 2008)]
    assert intervals.compute_recencies([*dates, None]) == approx([1, 0.5, 0.25, 0.5])
    assert intervals.compute_recencies([None]).tolist() == [1]


@pytest.mark.parametrize("successes", [0, 3, 10])
def test_the_wilson_interval_agrees_with_scipy(successes):
    expected = binomtest(successes, 10).proportion_ci(method="wilson")
    assert intervals.compute_wilson_interval(successes / 10, 10) == approx(tuple(expected), abs=1e-4)


def test_tfidf_cosines_agree_with_scikit_learn():
    target, *texts = (text.split() for text in ("a a b c", "a b b b", "c d", "e"))
    vectorizer = TfidfVectorizer(analyzer=list, sublinear_tf=True)
    vectors = vectorizer.fit_transform([target, *texts]).toarray()
    vocabulary = Vocabulary(list(vectorizer.get_feature_names_out()), vectorizer.idf_)
    assert text_kernel.compute_tfidf_cosines(target, texts, vocabulary) == approx(vectors[1:] @ vectors[0])


def test_amounts_cluster_at_their_gaps():
    assert intervals.compute_cluster_labels(np.array([1000, 50_000, 1100, 48_000, 7000])).tolist() == [
        0,
        2,
        0,
        2,
        1,
    ]
    assert intervals.compute_cluster_labels(np.array([500, 500, 500])).tolist() == [0, 0, 0]


def test_probabilities_agree_with_scikit_learn(monkeypatch):
    monkeypatch.setattr(probabilities, "RIDGE_PENALTIES", (1,))
    monkeypatch.setattr(probabilities, "SHARPENING_EXPONENTS", (1,))
    kernel = text_kernel.compute_kernel([text.split() for text in ("a b c", "a b", "b c d", "d e", "a c e")])
    model = KernelRidge(alpha=1, kernel="precomputed").fit(
        kernel[1:, 1:] + 1, [[1, 0], [0, 1], [0, 1], [1, 0]]
    )
    (scores,) = model.predict(kernel[:1, 1:] + 1)
    result = probabilities.fit_probabilities(
        kernel, [{o: 1} for o in ("denied", "granted", "granted", "denied")]
    ).probabilities
    assert [result["denied"], result["granted"]] == approx(scores / scores.sum())


@pytest.mark.parametrize("telling", [True, False])
def test_probabilities_follow_the_text_only_when_it_is_predictive(telling):
    rng = np.random.default_rng(0)
    outcomes = ["granted"] * 30 + ["denied"] * 90
    outcome_terms = outcomes if telling else rng.permutation(outcomes)
    texts = [
        [*map(str, rng.integers(300, size=12)), outcome_term] for outcome_term in ["granted", *outcome_terms]
    ]
    result = probabilities.fit_probabilities(
        text_kernel.compute_kernel(texts), [{o: 1} for o in outcomes]
    ).probabilities
    assert sum(result.values()) == approx(1)
    assert result["granted"] > 0.6 if telling else result["granted"] == approx(0.25, abs=0.1)


@pytest.mark.parametrize(
    ("limits", "zone"),
    [
        ({}, (10, 50)),
        ({"accepts_at_least": 20, "pays_at_most": 80}, (20, 50)),
        ({"accepts_at_least": 30, "pays_at_most": 20}, None),
        ({"pays_at_most": 0}, None),
    ],
)
def test_the_zone_lies_within_the_precedents_and_the_limits(limits, zone):
    assert compute_agreement_zone(10, 50, Limits(**limits)) == (zone and Interval(low=zone[0], high=zone[1]))
