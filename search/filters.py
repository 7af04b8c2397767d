"""Conversion of search filters to OpenSearch clauses.

User input is passed only as values, never as query syntax.
"""

from collections.abc import Sequence

from precedentes_core.domain.custom_fields import list_custom_terms, parse_custom_terms
from precedentes_core.legal.norms import build_filter_pattern, parse_filter_key
from precedentes_core.legal.process_numbers import normalize_process_number
from precedentes_core.stores.opensearch import Json
from precedentes_core.stores.queries import match_all_of, match_any_of, match_none_of
from search.request import Filters

_ROWS = "standing_sanctions"


def build_filter_clauses(filters: Filters, revoked: Sequence[str]) -> list[Json]:
    """Return the OpenSearch clauses for `filters`, given the keys of the `revoked` norms."""
    clauses: list[Json] = list(map(_build_norm_clause, filters.norm))
    values_by_field = {
        "type.folded": filters.type,
        "outcome": filters.outcome,
        "subjects.folded": filters.subject,
        "court.folded": filters.court,
        "group": filters.group,
        "sections.role": filters.section,
        "process_key": [normalize_process_number(number) for number in filters.process_number],
    }
    clauses += [{"terms": {field: list(values)}} for field, values in values_by_field.items() if values]
    for field, names in (("parties.words", filters.party), ("rapporteur.words", filters.rapporteur)):
        if names:
            clauses.append(_match_names(field, names))
    clauses += [
        {"terms": {"custom_terms": list_custom_terms({name: values})}}
        for name, values in parse_custom_terms(filters.custom_field).items()
    ]
    if date_range := {
        bound: day for bound, day in (("gte", filters.date_from), ("lte", filters.date_to)) if day
    }:
        clauses.append({"range": {"date": date_range}})
    if filters.in_force and revoked:
        clauses.append(match_none_of({"terms": {"norms": list(revoked)}}))
    if row_clauses := _list_sanction_clauses(filters):
        clauses.append({"nested": {"path": _ROWS, "query": match_all_of(*row_clauses)}})
    return clauses


def _list_sanction_clauses(filters: Filters) -> list[Json]:
    """Return the clauses that one standing sanction must match, or none if `filters` has no such filter."""
    clauses: list[Json] = []
    if filters.penalty:
        clauses.append({"terms": {f"{_ROWS}.penalty_kind": list(filters.penalty)}})
    if filters.min_amount is not None or filters.max_amount is not None:
        # A zero amount records that nothing is owed, so it is in no range.
        bounds: Json = {"gte": filters.min_amount} if filters.min_amount else {"gt": 0}
        clauses.append({"range": {f"{_ROWS}.amount_final": bounds | {"lte": filters.max_amount}}})
        clauses.append({"term": {f"{_ROWS}.currency": filters.currency}})
    if clauses and filters.party:
        unnamed = match_none_of({"exists": {"field": f"{_ROWS}.party"}})
        clauses.append(match_any_of(_match_names(f"{_ROWS}.party.words", filters.party), unnamed))
    return clauses


def _match_names(field: str, names: Sequence[str]) -> Json:
    return match_any_of(*({"match_phrase": {field: name}} for name in names))


def build_citation_clause(norm: str) -> Json:
    """Return a clause that matches the cases that cite `norm`.

    An issuer or a year that `norm` omits matches any value.
    """
    return {"regexp": {"norms": build_filter_pattern(norm)}}


def _build_norm_clause(norm: str) -> Json:
    """Return the clause for `norm`, which is a norm id or a typed citation.

    An id, as returned by a facet, matches only itself, so that the list agrees with the facet count.
    """
    return (
        {"term": {"norms": parse_filter_key(norm)}}
        if norm.startswith("urn:")
        else build_citation_clause(norm)
    )
