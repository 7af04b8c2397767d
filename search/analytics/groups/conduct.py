"""A test of whether two cases with similar vectors concern the same conduct.

The fitted spaces also make cases similar for their style, such as two informal letters. The cases' own
subject terms, weighted by TF-IDF, do not.
"""

import math
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

from precedentes_core.groups.subject_terms import select_subject_terms
from precedentes_core.legal.norms import get_key_depth
from precedentes_core.stores.cases import EncodedCase

MIN_TERM_COSINE = 0.18
MIN_TERM_COSINE_WITH_SHARED_ARTICLE = 0.1
MIN_TERM_COSINE_WITH_DIFFERENT_CHARGES = 0.35  # not a veto, because a new norm may replace an old one


@dataclass(frozen=True, slots=True)
class ConductProfile:
    """The TF-IDF subject terms and the cited articles of one case."""

    term_weights: dict[str, float]  # a unit vector
    articles: frozenset[str]
    cites_broken_article: bool

    @classmethod
    def from_record(cls, record: EncodedCase, get_idf: Callable[[str], float]) -> Self:
        counts = Counter(record.terms)
        weights = {term: counts[term] * float(get_idf(term)) for term in select_subject_terms(counts)}
        length = math.hypot(*weights.values()) or 1
        articles = frozenset(key for key in record.case.norms if get_key_depth(key) == 1)
        unit_weights = {term: weight / length for term, weight in weights.items()}
        return cls(unit_weights, articles, not articles.isdisjoint(record.case.broken_norms))


def is_same_conduct(first: ConductProfile, second: ConductProfile) -> bool:
    """Return whether the term cosine of two cases reaches the threshold for their cited articles."""
    shared_terms = first.term_weights.keys() & second.term_weights.keys()
    cosine = sum(first.term_weights[term] * second.term_weights[term] for term in shared_terms)
    if first.articles & second.articles:
        return cosine >= MIN_TERM_COSINE_WITH_SHARED_ARTICLE
    has_different_charges = first.cites_broken_article and second.cites_broken_article
    return cosine >= (MIN_TERM_COSINE_WITH_DIFFERENT_CHARGES if has_different_charges else MIN_TERM_COSINE)
