from dataclasses import replace

import numpy as np
import pytest
from pydantic import ValidationError
from pytest import approx

from indexer.fitting.term_weights import compute_idf
from precedentes_core.fitted import FittedModels
from precedentes_core.fitted.vocabulary import Vocabulary
from search.citation_graph import CitationEvidence
from search.citation_scores import MIN_VOTE_SHARE, VOTE_HALF_LIFE_DAYS, compute_votes
from search.profiles import BUILT_IN_PROFILES, Profile, is_keyword_query, select_profile_name
from search.scoring import (
    compute_date_similarity,
    compute_norm_overlap,
    compute_rerank_contribution,
)
from search.term_boosts import compute_term_boosts

EMPTY_MODELS = FittedModels.create_empty()
SENTENCE = (
    "a seguradora atrasou pagamento indenização devida segurado após receber documentos exigidos contrato"
)


def test_case_terms_are_weighted_by_position_idf_and_topicality():
    models = replace(
        EMPTY_MODELS,
        terms=Vocabulary(["common", "rare"], np.array([1, 4, 5])),
        topicalities=np.array([1, 2, 0.5]),
    )
    boosts = compute_term_boosts(["common", "rare", "new"], models, Profile(weights={}))
    second, third = 1 + 6 * np.exp(-1 / 15), 1 + 6 * np.exp(-2 / 15)
    assert list(boosts) == ["rare", "new", "common"]
    assert boosts == approx({"rare": second**0.7 * 2 * 4, "new": third**0.7 * 0.5 * 5, "common": 7**0.7})


def test_keywords_have_equal_weights():
    assert compute_term_boosts(["a", "b", "a"], EMPTY_MODELS, BUILT_IN_PROFILES["keywords"]) == {
        "a": 1,
        "b": 1,
    }


def test_norms_count_by_rarity_and_depth():
    models = replace(EMPTY_MODELS, norms=Vocabulary(["law", "law!art1"], np.array([1, 3, 6])))
    cited = [["law", "law!art1"], ["law", "law!art2", "law"], []]
    assert compute_norm_overlap(["law", "law!art1"], cited, models) == approx([1, 1 / (1 + 3), 0])


def test_date_nearness_halves_in_three_years_either_way():
    assert compute_date_similarity(np.array([0, 1096, -1096, np.nan])) == approx(
        [1, 0.5, 0.5, np.nan], 0.01, nan_ok=True
    )


@pytest.mark.parametrize("scale", [0.001, 1, 1000])
def test_the_reranker_reorders_what_it_read_whatever_the_fusions_scale(scale):
    fused = np.array([4.0, 3, 2, 1]) * scale
    final = fused + compute_rerank_contribution(np.array([-9, -5, np.nan, np.nan]), fused, 1.5)
    assert np.argsort(-final).tolist() == [1, 0, 2, 3]


@pytest.mark.parametrize(
    ("text", "indexed", "profile"),
    [
        ("ausência de licitação", False, "keywords"),
        ("ausência de licitação", True, "case"),
        ("", False, "keywords"),
        (SENTENCE, False, "keywords"),
        (f"{SENTENCE}.\n", False, "case"),
        (f"{SENTENCE} {SENTENCE}", False, "case"),
        (f"{SENTENCE} {SENTENCE}?", False, "keywords"),
    ],
)
def test_the_profile_follows_the_querys_shape(text, indexed, profile):
    is_keywords = not indexed and is_keyword_query(text)
    assert select_profile_name(text, is_keywords=is_keywords, has_long_texts=False) == profile


@pytest.mark.parametrize("wrong", [{"weights": {"bm25": -1}}, {"weights": {"bm25": np.nan}}, {"depth": 0}])
def test_a_profile_refuses_impossible_values(wrong):
    with pytest.raises(ValidationError):
        Profile(**{"weights": {}} | wrong)


@pytest.mark.parametrize(
    ("text", "is_keywords", "profile"),
    [("multa", True, "point"), (SENTENCE * 5, False, "point"), (SENTENCE * 50, False, "report")],
)
def test_long_texts_have_profiles_of_their_own(text, is_keywords, profile):
    assert select_profile_name(text, is_keywords=is_keywords, has_long_texts=True) == profile


def test_a_report_ranks_its_rarest_terms_last_and_a_point_first():
    idfs = compute_idf(np.array([500, 20, 1]), 2000)
    models = replace(EMPTY_MODELS, terms=Vocabulary(["common", "topic"], idfs), topicalities=np.ones(3))
    terms = ["name", "name", "common", "topic"]
    assert list(compute_term_boosts(terms, models, BUILT_IN_PROFILES["report"])) == [
        "topic",
        "common",
        "name",
    ]
    assert list(compute_term_boosts(terms, models, BUILT_IN_PROFILES["point"])) == ["name", "topic", "common"]


def test_a_ruling_votes_for_itself_and_for_what_it_cites_less_with_age():
    # Candidates 0 and 1 are one matter, which cites 2. Candidate 3 is three years older, and cites 2 too.
    citations = CitationEvidence(np.array([0, 0, 1, 2]), np.array([[0, 2], [2, 2]]), np.zeros(4), np.zeros(4))
    days = np.array([0, 0, 0, -VOTE_HALF_LIFE_DAYS])
    shares = np.exp(compute_votes(np.array([4.0, 1, 1, 2]), days, citations)) - MIN_VOTE_SHARE
    assert shares == pytest.approx(np.array([4, 1, 1 + 4 + 1, 1]) / (4 + 1 + 1))
    assert np.isfinite(compute_votes(np.ones(4), np.full(4, np.nan), citations)).all()
