import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx
from scipy.stats import rankdata, zscore

from precedentes_core.errors import InvalidInput
from search.fusion import FUSIONS, Z_LIMIT, compute_density_factor, fuse_scores, normalize_scores

parametrize_fusions = pytest.mark.parametrize("method", FUSIONS)
SCORES = np.array([3.0, 9.0, 3.0, 1.0, 5.0])


def test_min_max_contributions_are_weighted():
    raw = {"a": np.array([10.0, 0, 5]), "b": np.array([1.0, 2, 0]), "off": np.array([1.0, 2, 3])}
    contributions = fuse_scores(raw, {"a": 0.7, "b": 0.3, "off": 0, "absent": 1}, "minmax")
    assert contributions.keys() == {"a", "b"}
    assert sum(contributions.values()) == approx([0.7 * 1 + 0.3 * 0.5, 0.3 * 1, 0.7 * 0.5])


def test_z_scores_and_ranks_agree_with_scipy():
    assert normalize_scores(SCORES, "zscore") == approx(zscore(SCORES))
    assert normalize_scores(SCORES, "rrf") == approx(1 / (60 + rankdata(-SCORES)))


def test_an_outlier_is_capped_but_outliers_keep_their_order():
    scores = np.zeros(1000)
    scores[:2] = 1000, 900
    first, second = normalize_scores(scores, "zscore")[:2]
    assert Z_LIMIT < second < first < 2 * Z_LIMIT < zscore(scores)[1]


@parametrize_fusions
@pytest.mark.parametrize("scores", [[], [4.0], [0.1] * 3, [np.nan, np.nan], [np.nan, 2], [1, 1 + 1e-8]])
def test_constant_signal_contributes_zero(method, scores):
    assert normalize_scores(np.array(scores), method).tolist() == [0] * len(scores)


@parametrize_fusions
def test_an_unknown_score_counts_as_average(method):
    low, unknown, high = normalize_scores(np.array([1, np.nan, 3]), method)
    assert low < high
    assert unknown == approx((low + high) / 2)


@parametrize_fusions
@settings(derandomize=True, max_examples=40)
@given(st.lists(st.integers(-1000, 1000), min_size=1, max_size=60))
def test_order_is_kept_and_the_signals_unit_does_not_matter(method, values):
    scores = np.array(values, dtype=float)
    normalized = normalize_scores(scores, method)
    assert rankdata(normalized).tolist() == rankdata(scores).tolist()
    assert normalize_scores(scores * 0.01 + 3, method) == approx(normalized, abs=1e-6)


def test_an_unknown_fusion_is_refused_with_the_choices():
    with pytest.raises(InvalidInput, match="minmax, rrf, zscore"):
        fuse_scores({"a": SCORES}, {"a": 1}, "sum")


@pytest.mark.parametrize("cited_count", [1, 5, 40])
def test_a_few_citations_do_not_become_outliers(cited_count):
    scores = (np.arange(400) < cited_count).astype(float)
    assert 0.9 < (compute_density_factor(scores) * normalize_scores(scores, "zscore")).max() < 2.3
    assert compute_density_factor(np.arange(400.0)) == 1
