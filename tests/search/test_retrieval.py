"""Tests that the candidates and their scores do not depend on how they are retrieved."""

import random

import numpy as np
from pytest import approx

from indexer.maintenance import refit
from precedentes_core.domain.scope import Scope
from precedentes_core.encoding import Encoder
from precedentes_core.stores import catalog
from precedentes_core.stores.model_bundle import ModelBundle
from search.query import build_text_query
from tests.support.documents import index_submissions, make_text_submission, search_hits

WORDS = ("apólice", "sinistro", "corretor", "prêmio", "auditor", "balanço", "atraso", "fraude", "multa")


def make_submissions(count):
    rng = random.Random(0)
    texts = (" ".join(rng.choices(WORDS, k=rng.randint(5, 15))) for _ in range(count))
    return [make_text_submission(f"case-{number}", f"{text}.") for number, text in enumerate(texts)]


def test_several_shards_give_the_ranking_of_one(inline_scope, override_settings):
    def search_scores(scope):
        index_submissions(scope, *make_submissions(40))
        hits = search_hits(scope, "atraso do auditor na fraude", depth=6, top=40)
        return {hit.document_id: hit.score for hit in hits}

    expected = search_scores(inline_scope)
    override_settings(shards=3)
    sharded = Scope(f"{inline_scope.collection}-sharded", unrestricted=True)
    try:
        assert search_scores(sharded) == approx(expected, abs=1e-4)
    finally:
        catalog.drop_collection(sharded.collection)
    assert 6 <= len(expected) <= 12


def test_a_query_is_encoded_once_and_only_for_a_space_that_needs_it(inline_scope, monkeypatch):
    index_submissions(inline_scope, *make_submissions(110))
    generation = refit.refit_collection(inline_scope.collection)
    models, text = ModelBundle(generation), "atraso do auditor"
    embeddings, encoded_texts = models.get_encoder().encode_queries([text]), []
    monkeypatch.setattr(Encoder, "encode_queries", lambda _, texts: encoded_texts.extend(texts) or embeddings)

    query = build_text_query(generation, text)

    assert query.vectors["lsa"].any() and not encoded_texts
    expected = models.compute_spaces([query.terms], embeddings)
    assert query.vectors.keys() == expected.keys()
    assert all(np.array_equal(query.vectors[space], rows) for space, rows in expected.items())
    assert encoded_texts == [text]
