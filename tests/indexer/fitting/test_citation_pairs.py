"""Tests of training the term space of long texts on citations."""

from types import SimpleNamespace

import numpy as np

from indexer.fitting import fit_models, list_citations
from precedentes_core.domain.holdout import is_held_out

SOURCE_KEYS = [f"source-{number}" for number in range(30)]
TRAINED_KEY = next(key for key in SOURCE_KEYS if not is_held_out(key))
HELD_OUT_KEY = next(filter(is_held_out, SOURCE_KEYS))


def make_case(family, own_keys=(), cited_keys=(), source=TRAINED_KEY, access="publico"):
    mentions = [SimpleNamespace(key=key) for key in cited_keys]
    return SimpleNamespace(
        family=family, citation_keys=own_keys, ruling_mentions=mentions, source=source, access=access
    )


def test_only_public_citations_of_other_matters_are_trained_on():
    cases = [
        make_case("a", ["a", "alias"]),
        make_case("a", ["a", "alias"], ["a"]),
        make_case("secret", ["secret"], ["a"], access="restrito"),
        make_case("held-out", [], ["a"], source=HELD_OUT_KEY),
        make_case("citing", [], ["a", "alias", "secret", "unknown"]),
    ]
    assert list_citations(cases) == [(4, [0, 1])]


def test_training_brings_the_subjects_that_cite_each_other_closer():
    """Each of 12 subjects has its own words, and its texts cite those of one other subject."""
    rng, subjects = np.random.default_rng(0), np.arange(120) % 12
    texts = [[f"s{subject}w{word}" for word in rng.integers(20, size=1500)] for subject in subjects]
    vectors = rng.normal(size=(len(texts), 8))
    citations = [
        (row, [other]) for row in range(120) for other in np.flatnonzero(subjects == subjects[row] ^ 1)
    ]

    def compute_cited_cosine(citations):
        embedded = fit_models(texts, [[]] * len(texts), vectors, citations=citations).embed_passages(
            texts[:3]
        )
        return embedded[0] @ embedded[1] - embedded[0] @ embedded[2]

    assert abs(compute_cited_cosine(citations[:100])) < 0.01
    assert compute_cited_cosine(citations) > 0.3
