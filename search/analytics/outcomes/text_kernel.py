"""Lexical similarity between texts.

It distinguishes "upheld" from "not upheld", which embeddings barely do.
"""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Sequence
from itertools import pairwise, repeat

import numpy as np
from scipy import sparse

from precedentes_core.fitted import Floats
from precedentes_core.fitted.vocabulary import Vocabulary

MAX_TERMS = 600  # of a long text: half from its start, and half from its end
CLOSING_TERMS = 20
CLOSING_WEIGHT = 0.35  # a text's conclusion is the best predictor of its outcome


def compute_term_cosines(target_terms: Sequence[str], candidate_terms: Sequence[Sequence[str]]) -> Floats:
    """Return the cosine between the set of `target_terms` and each candidate's set of terms."""
    target_set = set(target_terms)
    candidate_sets = [set(terms) for terms in candidate_terms]
    return np.array(
        [len(target_set & terms) / ((len(target_set) * len(terms)) ** 0.5 or 1) for terms in candidate_sets]
    )


def compute_tfidf_cosines(
    target_terms: Sequence[str], candidate_terms: Sequence[Sequence[str]], vocabulary: Vocabulary
) -> Floats:
    """Return the cosine between `target_terms` and each candidate, with the weights (1 + log tf) × IDF."""

    def compute_unit_vector(terms: Sequence[str]) -> tuple[list[str], Floats]:
        counts = Counter(terms)
        idfs = vocabulary.idfs[vocabulary.get_rows(distinct_terms := list(counts))]
        weights = (1 + np.log(np.fromiter(counts.values(), float, len(counts)))) * idfs
        return distinct_terms, weights / (np.linalg.norm(weights) or 1)

    distinct_target_terms, target_weights = compute_unit_vector(target_terms)
    target = dict(zip(distinct_target_terms, target_weights.tolist(), strict=True))
    return np.array(
        [
            np.fromiter(map(target.get, terms, repeat(0.0)), float, len(terms)) @ weights
            for terms, weights in map(compute_unit_vector, candidate_terms)
        ]
    )


def compute_term_coverage(
    target_terms: Sequence[str], candidate_terms: Sequence[Sequence[str]], get_idf: Callable[[str], float]
) -> Floats:
    """Return the IDF-weighted fraction of `target_terms` that each candidate contains.

    Numbers are ignored, because they recur by chance.
    """
    term_weights = {term: get_idf(term) for term in target_terms if not term.isdigit()}
    covered = [sum(term_weights[term] for term in term_weights.keys() & terms) for terms in candidate_terms]
    return np.asarray(np.array(covered) / (sum(term_weights.values()) or 1))


def compute_kernel(texts: Sequence[Sequence[str]]) -> Floats:
    """Return the pairwise cosines of `texts` over unigrams and bigrams.

    The last `CLOSING_TERMS` terms of each text get additional weight.
    """
    half = MAX_TERMS // 2
    truncated_texts = [[*terms[:half], *terms[half:][-half:]] for terms in texts]
    closings = [terms[-CLOSING_TERMS:] for terms in texts]
    return (1 - CLOSING_WEIGHT) * _compute_ngram_cosines(
        truncated_texts
    ) + CLOSING_WEIGHT * _compute_ngram_cosines(closings)


def _compute_ngram_cosines(texts: Iterable[Sequence[str]]) -> Floats:
    columns: dict[Hashable, int] = {}
    rows = [{columns.setdefault(f, len(columns)) for f in (*terms, *pairwise(terms))} for terms in texts]
    sizes = np.array([len(row) for row in rows])
    values = np.repeat(sizes.clip(1) ** -0.5, sizes)
    coordinates = (np.repeat(np.arange(len(rows)), sizes), np.array([c for row in rows for c in row], int))
    matrix = sparse.csr_array((values, coordinates), shape=(len(rows), len(columns)))
    return np.asarray((matrix @ matrix.T).toarray())
