"""The matches of a query in one text, as stops for "next match"."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from math import fsum
from typing import NamedTuple

from precedentes_core.domain.cases import Case
from precedentes_core.formats.normalization import normalize_text
from precedentes_core.legal.tokens import WORD, extract_terms, to_term
from search.context import SearchContext
from search.expression import parse_expression
from search.matching import find_highlights
from search.profiles import Profile
from search.reader.models import Match, ReaderRequest
from search.reader.quotations import get_location_fields
from search.synonyms import expand_with_synonyms
from search.term_boosts import compute_term_boosts

MAX_QUERY_TERMS = 24
WINDOW_LENGTH = 300
MIN_RELATIVE_WEIGHT = 0.6  # of a match's distinct terms, to those of the best window in the text

_CHUNK = re.compile(r"\S+")


class Occurrence(NamedTuple):
    start: int
    end: int
    term: str


def find_matches(context: SearchContext, text: Case, request: ReaderRequest) -> list[Match]:
    """Return every match of an expression, or the windows that have most of a text query's weight."""
    synonyms = context.config.synonyms
    if request.expression:
        root = parse_expression(normalize_text(request.expression), synonyms).root
        spans = sorted({span for match in find_highlights(root, text.text) for span in match.spans})
        occurrences, weights = [Occurrence(*span, "") for span in spans], {"": 1.0}
    elif request.text:
        terms = expand_with_synonyms(extract_terms(normalize_text(request.text)), synonyms)
        terms_by_chunk = {chunk: extract_terms(chunk) for chunk in set(text.text.split())}
        text_terms = {term for chunk_terms in terms_by_chunk.values() for term in chunk_terms}
        weights = _compute_term_weights(context, [term for term in terms if term in text_terms])
        chunks = {chunk for chunk, found in terms_by_chunk.items() if not weights.keys().isdisjoint(found)}
        occurrences = [found for found in _iter_occurrences(text.text, chunks) if found.term in weights]
    else:
        return []
    return [
        Match(
            start=window[0].start,
            end=window[-1].end,
            highlights=[(occurrence.start, occurrence.end) for occurrence in window],
            **get_location_fields(text, window[0].start),
        )
        for window in select_windows(occurrences, weights)
    ]


def select_windows(
    occurrences: Sequence[Occurrence], weights: Mapping[str, float]
) -> list[Sequence[Occurrence]]:
    """Return the disjoint runs of `occurrences` within `WINDOW_LENGTH` that reach `MIN_RELATIVE_WEIGHT`."""
    end_indexes, window_weights, end_index = [], [], 0
    for index, first in enumerate(occurrences):
        while end_index < len(occurrences) and occurrences[end_index].start < first.start + WINDOW_LENGTH:
            end_index += 1
        end_indexes.append(end_index)
        window_weights.append(fsum(map(weights.__getitem__, {o.term for o in occurrences[index:end_index]})))
    min_weight = MIN_RELATIVE_WEIGHT * max(window_weights, default=0)
    windows, index = [], 0
    while index < len(occurrences):
        if window_weights[index] >= min_weight:
            windows.append(occurrences[index : end_indexes[index]])
            index = end_indexes[index]
        else:
            index += 1
    return windows


def _compute_term_weights(context: SearchContext, terms: Sequence[str]) -> dict[str, float]:
    """Return the IDF of the most important of `terms`."""
    if not terms:
        return {}
    models = context.models.get_fitted_models()
    ranked_terms = compute_term_boosts(terms, models, Profile(weights={}, term_weighting="topicality"))
    return {term: models.terms.get_idf(term) for term in islice(ranked_terms, MAX_QUERY_TERMS)}


def _iter_occurrences(text: str, chunks: set[str]) -> Iterator[Occurrence]:
    """Yield the words of `text` that are in one of the whitespace-delimited `chunks`."""
    for chunk in _CHUNK.finditer(text):
        if chunk[0] in chunks:
            for word in WORD.finditer(text, *chunk.span()):
                yield Occurrence(*word.span(), to_term(word[0]) or "")
