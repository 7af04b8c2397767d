import numpy as np
import pytest
from pytest import approx

from precedentes_core.fitted import normalize_rows
from search.profiles import Profile
from search.second_stage import compute_feedback_scores, compute_neighbor_support, score_second_stage

SECOND_STAGE_PROFILE = Profile(weights={"support": 1, "feedback": 1})


def build_unit_vectors(*degrees):
    return np.column_stack([np.cos(np.radians(degrees)), np.sin(np.radians(degrees))])


def generate_candidates(count):
    rng = np.random.default_rng(0)
    vectors = {space: normalize_rows(rng.normal(size=(count, 8))) for space in ("lsa", "whitened", "encoder")}
    return rng.normal(size=count), vectors


def test_support_is_the_mean_score_of_the_nearest_others():
    scores = np.array([9.0, 7, 2, 3, 1, 0])
    support = compute_neighbor_support(
        scores, build_unit_vectors(0, 5, 10, 90, 95, 100), neighbor_count=2, hub_penalty=0
    )
    assert support == approx([(7 + 2) / 2, (9 + 2) / 2, (9 + 7) / 2, (1 + 0) / 2, (3 + 0) / 2, (3 + 1) / 2])


def test_candidate_in_a_dense_region_gets_a_hub_penalty():
    scores, vectors = np.array([1.0, 2, 1, 2]), build_unit_vectors(0, 1, 90, 130)
    penalty = compute_neighbor_support(scores, vectors, 1, 0) - compute_neighbor_support(
        scores, vectors, 1, 1
    )
    assert penalty == approx([0.5, 0.5, -0.5, -0.5])


def test_feedback_boosts_candidates_similar_to_the_top_hit():
    _, similar_score, dissimilar_score, _ = compute_feedback_scores(
        np.array([5.0, 1, 1, 1]), [build_unit_vectors(0, 10, 90, 120)]
    )
    assert similar_score > 0 > dissimilar_score


def test_feedback_weights_a_space_with_a_narrow_range_of_cosines_like_any_other():
    wide_space, narrow_space = build_unit_vectors(0, 0, 0, 90), build_unit_vectors(0, 0, 9, 0)
    _, similar_in_both, similar_in_wide, similar_in_narrow = compute_feedback_scores(
        np.array([50.0, 1, 1, 1]), [wide_space, narrow_space]
    )
    assert similar_in_both > similar_in_wide == approx(similar_in_narrow, abs=0.5)


def test_the_second_stage_follows_the_scale_of_the_first():
    scores, vectors = generate_candidates(300)
    small, large = (
        score_second_stage({"bm25": scores * scale}, vectors, SECOND_STAGE_PROFILE) for scale in (1, 100)
    )
    assert small.keys() == {"support", "feedback"}
    assert all(large[name] == approx(100 * small[name], abs=1e-3) for name in small)


def test_candidates_that_are_all_alike_get_equal_finite_scores():
    vectors = {"lsa": np.zeros((120, 4)), "whitened": np.full((120, 4), 0.5), "encoder": np.ones((120, 1))}
    extra = score_second_stage({"bm25": np.zeros(120)}, vectors, SECOND_STAGE_PROFILE)
    assert [values.tolist() for values in extra.values()] == [[0] * 120] * 2


@pytest.mark.parametrize("count", [0, 1, 3, 99])
def test_second_stage_is_skipped_with_few_candidates(count):
    scores, vectors = generate_candidates(count)
    assert score_second_stage({"bm25": scores}, vectors, SECOND_STAGE_PROFILE) == {}


def test_an_unfitted_collection_has_no_second_stage():
    scores, vectors = generate_candidates(200)
    assert score_second_stage({"bm25": scores}, {"encoder": vectors["lsa"]}, SECOND_STAGE_PROFILE) == {}
