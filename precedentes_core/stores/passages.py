"""The records of a generation's passage index, which all derive from its cases.

A record is a passage, with `terms` and `vector`, or the text around a citation, with `citing_terms`. It has
no text, and only those fields of its case that are constant within a revision.
"""

from collections.abc import Iterator, Sequence

from precedentes_core.domain.cases import Case
from precedentes_core.domain.passages import (
    get_page_number,
    get_section_role,
    list_citation_contexts,
    split_passages,
)
from precedentes_core.fitted.models import PASSAGE_SPACE
from precedentes_core.legal.tokens import extract_terms
from precedentes_core.stores.generations import Generation
from precedentes_core.stores.model_bundle import ModelBundle
from precedentes_core.stores.opensearch import Json
from precedentes_core.stores.vector_codec import quantize_rows


def build_passage_records(generation: Generation, case: Case, case_terms: Sequence[str]) -> dict[str, Json]:
    """Return the fields of each passage and citation of `case`, by record id.

    Only `case_terms` are indexed, which leaves out the names that anonymization removed from the case.
    """
    allowed_terms = frozenset(case_terms)

    def extract_span_terms(start: int, end: int) -> list[str]:
        return list(filter(allowed_terms.__contains__, extract_terms(case.text[start:end])))

    spans = split_passages(case)
    term_lists = [extract_span_terms(*span) for span in spans]
    records = [
        _build_location_fields(case, *span) | {"ordinal": ordinal, "terms": " ".join(terms)} | vector_field
        for ordinal, (span, terms, vector_field) in enumerate(
            zip(spans, term_lists, _iter_vector_fields(generation, term_lists), strict=True)
        )
    ]
    for context in list_citation_contexts(case):
        words = (term for term in extract_span_terms(context.start, context.end) if not term.isdigit())
        records.append(
            _build_location_fields(case, context.start, context.end)
            # Lucene indexes a field faster if every record has it.
            | {"cited_keys": context.keys, "citing_terms": " ".join(words), "terms": ""}
        )
    shared_fields = {
        "case_id": case.id,
        "source": case.source,
        "revision": case.revision,
        "audience": sorted(case.audience),
        "date": case.date,
        "record_count": len(records),  # lets `check` find a missing record
    }
    return {f"{case.id}/{number}": shared_fields | record for number, record in enumerate(records)}


def _build_location_fields(case: Case, start: int, end: int) -> Json:
    section = get_section_role(case, (start + end) // 2)
    return {"start": start, "end": end, "section": section, "page": get_page_number(case, start)}


def _iter_vector_fields(generation: Generation, term_lists: Sequence[list[str]]) -> Iterator[Json]:
    """Yield each passage's `vector` field, or no field if it has no vector or a zero one."""
    if PASSAGE_SPACE not in generation.dimensions:
        return ({} for _ in term_lists)
    rows = quantize_rows(ModelBundle(generation).get_fitted_models().embed_passages(term_lists))
    return ({"vector": row} if row.any() else {} for row in rows)
