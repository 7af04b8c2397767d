"""Construction of cases from a source's documents."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from indexer.ocr_cache import create_cache_file
from indexer.parser.documents import is_skipped_type, parse_text
from indexer.parser.process import parse_in_subprocess
from indexer.parser.subjects import find_subjects
from indexer.parser_config import ParserConfig
from indexer.structure.splitter import is_accusation
from precedentes_core.domain.cases import Case, collect_norm_keys
from precedentes_core.domain.citations import list_own_keys
from precedentes_core.domain.documents import Document, Infraction
from precedentes_core.domain.ids import compute_case_id, compute_digest
from precedentes_core.domain.metadata import Metadata
from precedentes_core.domain.projection import (
    locate_fragments,
    project_citations,
    project_pages,
    project_sections,
)
from precedentes_core.errors import Unreadable
from precedentes_core.formats.folding import to_comparison_key
from precedentes_core.legal.norms import find_norms
from precedentes_core.legal.process_numbers import normalize_process_number
from precedentes_core.stores import originals
from precedentes_core.stores.source_registry import Original, Source

MIN_REMAINDER_LENGTH = 300


def read_original(
    collection: str, original: Original, metadata: Metadata, config: ParserConfig
) -> list[Document]:
    """Parse the stored file `original` and return its documents, except those of skipped types."""
    original_path = originals.get_original_path(collection, original.file)
    try:
        content = original_path.read_bytes()
    except FileNotFoundError:
        raise Unreadable(
            "original_missing",
            "Its stored original is missing. Restore the storage directory, or send it again.",
        ) from None
    if original.kind == "text":
        document = parse_text(content.decode(), metadata, config)
        return [] if is_skipped_type(document.type, config) else [document]
    cache_path = originals.get_ocr_cache_path(collection, original.file)
    with create_cache_file(cache_path, original_path):
        return parse_in_subprocess(content, original.name, metadata, ocr_cache_path=cache_path)


def get_segments(document: Document) -> tuple[Infraction, ...]:
    """Return the infractions of `document`, or its whole text as one segment if it has none."""
    return document.infractions or (
        Infraction(document.title, document.text, document.norms, document.pages),
    )


def _extract_remainder(document: Document) -> tuple[Infraction, ...]:
    """Return the text of a ruling or report outside its infractions, as at most one segment.

    A notice has no remainder, because its opening and closing are boilerplate.
    """
    if not document.infractions or is_accusation(document.type, document.text):
        return ()
    if document.sections and _spans_cover_text(document):
        return ()
    fragments, position = [], 0
    for line in (line for infraction in document.infractions for line in infraction.text.splitlines()):
        if (start := document.text.find(line, position)) >= 0:
            fragments.append(document.text[position:start].strip())
            position = start + len(line)
    text = "\n[…]\n".join(part for part in (*fragments, document.text[position:].strip()) if len(part) > 10)
    is_long_enough = len(text) >= MIN_REMAINDER_LENGTH
    return (Infraction(document.title, text, find_norms(text), document.pages),) if is_long_enough else ()


def _spans_cover_text(document: Document) -> bool:
    """Return whether the spans of the infractions of `document` include all its text but whitespace."""
    offset = 0
    for start, end in sorted(span for infraction in document.infractions for span in infraction.spans):
        if document.text[offset:start].strip():
            return False
        offset = max(offset, end)
    return not document.text[offset:].strip()


def compute_content_hash(document: Document) -> str:
    """Return a hash of the text and parties of `document` that ignores spacing and punctuation."""
    return compute_digest(
        *(to_comparison_key(segment.text) for segment in get_segments(document)),
        *map(to_comparison_key, document.parties),
    )


def build_cases(
    row: Source, documents: Sequence[Document], config: ParserConfig, *, from_file: bool
) -> list[Case]:
    """Return one case for each segment of `documents`, with the metadata and access of `row`."""
    cases: list[Case] = []
    occurrence_counts: Counter[str] = Counter()
    for document in documents:
        shared_fields = _build_document_fields(row, document, from_file)
        for position, segment in enumerate((*get_segments(document), *_extract_remainder(document))):
            first_id = compute_case_id(row.key, document.part, segment.text)
            repeat = occurrence_counts[first_id]
            fragments = locate_fragments(document, segment)
            cases.append(
                Case(
                    id=compute_case_id(row.key, document.part, segment.text, repeat) if repeat else first_id,
                    ordinal=len(cases),
                    title=segment.title,
                    text=segment.text,
                    pages=segment.pages,
                    citations=segment.norms,
                    norms=collect_norm_keys(segment.norms),
                    subjects=row.metadata.subjects or segment.subjects or find_subjects(segment.text, config),
                    fragments=fragments,
                    page_starts=project_pages(document.page_starts, fragments),
                    sections=project_sections(document.sections, fragments),
                    ruling_mentions=project_citations(document.cited_rulings, fragments),
                    cited_rulings=() if position else document.cited_rulings,
                    sanctions=() if position else document.sanctions,
                    own_sanctions=segment.sanctions,
                    **shared_fields,
                )
            )
            occurrence_counts[first_id] += 1
    return [
        case.copy_with_changes(**_build_stated_outcome_fields(row.metadata, len(cases))) for case in cases
    ]


def _build_document_fields(row: Source, document: Document, from_file: bool) -> dict[str, Any]:
    content_hash = compute_content_hash(document)
    # Without a process number, table rows with equal text are separate cases, but such files are duplicates.
    fallback_process_key = content_hash if from_file else row.key
    return {
        "document_id": row.document_id,
        "revision": row.revision,
        "part": document.part,
        "document_title": document.title,
        "process_number": document.process_number,
        "sei_number": document.sei_number,
        "number": document.number,
        "type": document.type,
        "date": document.date,
        "parties": document.parties,
        "court": document.court,
        "origin_court": document.origin_court,
        "chamber": document.chamber,
        "rapporteur": document.rapporteur,
        "headnote": document.headnote,
        "unanimous": document.unanimous,
        "party_roles": document.party_roles,
        "related_process_numbers": document.related_process_numbers,
        "needs_review": document.needs_review,
        "citation_keys": list_own_keys(document) if document.sections or document.sanctions else (),
        "cited_keys": tuple(dict.fromkeys(citation.key for citation in document.cited_rulings)),
        "source_url": row.metadata.source_url,
        "custom_fields": row.metadata.custom_fields,
        "objectives": row.metadata.objectives,
        "family": normalize_process_number(document.process_number)
        if document.process_number
        else fallback_process_key,
        "twin": content_hash,
        "series": document.series,
        "edition": document.edition,
        "access": row.access,
        "units": row.units,
    }


def _build_stated_outcome_fields(metadata: Metadata, case_count: int) -> dict[str, Any]:
    """Return the case fields for the outcome stated in `metadata`, or an empty dict if it has none."""
    has_amount = metadata.amount is not None
    if not (metadata.outcome or metadata.penalty_kind or has_amount):
        return {}
    return {
        "outcome": metadata.outcome or ("other" if metadata.penalty_kind == "none" else "imposed"),
        "penalty_kind": metadata.penalty_kind,
        "amount": metadata.amount,
        "currency": (metadata.currency or "BRL") if has_amount else None,
        "amount_shared": has_amount and case_count > 1,
        "outcome_stated": True,
    }
