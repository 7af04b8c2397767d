"""Quotations from a document: the clause that states a sanction, and the passages that cite a ruling."""

import re
from collections.abc import Collection, Iterator, Sequence
from typing import Any

from precedentes_core.domain.cases import Case
from precedentes_core.domain.passages import get_page_number, get_section_role
from search.reader.assembly import locate_document_span
from search.reader.models import Quotation

CONTEXT_LENGTH = 260  # on each side of a citation
MAX_QUOTATION_LENGTH = 1200  # of a passage that joins several citations

_SPACE = re.compile(r"\s")
_PARAGRAPH_BREAK = re.compile(r"(?<=[.:;!?”\"])\n")  # any other line break may be inside a sentence


def get_location_fields(text: Case, offset: int) -> dict[str, Any]:
    """Return the `section` and the `page` at `offset` in `text`."""
    return {"section": get_section_role(text, offset), "page": get_page_number(text, offset)}


def quote_document_span(texts: Sequence[Case], start: int, end: int) -> Quotation | None:
    """Quote the span of a document from the first of its `texts` that has it, or return None."""
    for text in texts:
        if span := locate_document_span(text, start, end):
            return _build_quotation(text, *span)
    return None


def iter_citing_passages(text: Case, keys: Collection[str]) -> Iterator[Quotation]:
    """Yield the passages of `text` that cite one of `keys`, with each citation highlighted."""
    groups: list[list[tuple[int, int]]] = []
    for start, end in sorted({(m.start, m.end) for m in text.ruling_mentions if m.key in keys}):
        group = groups[-1] if groups else None
        if group and start - group[-1][1] < CONTEXT_LENGTH and end - group[0][0] < MAX_QUOTATION_LENGTH:
            group.append((start, end))
        else:
            groups.append([(start, end)])
    for group in groups:
        yield _build_quotation(text, *_expand_span(text.text, group[0][0], group[-1][1]), group)


def _expand_span(text: str, start: int, end: int) -> tuple[int, int]:
    """Extend a span on each side to its paragraph's bound, or by the whole words in `CONTEXT_LENGTH`."""
    left, right = max(start - CONTEXT_LENGTH, 0), min(end + CONTEXT_LENGTH, len(text))
    if breaks := list(_PARAGRAPH_BREAK.finditer(text, left, start)):
        left = breaks[-1].end()
    elif left and (space := _SPACE.search(text, left, start)):
        left = space.end()
    if next_break := _PARAGRAPH_BREAK.search(text, end, right):
        right = next_break.start()
    elif right < len(text):
        right = max(text.rfind(" ", end, right), end)
    return left, right


def _build_quotation(
    text: Case, start: int, end: int, highlights: Sequence[tuple[int, int]] = ()
) -> Quotation:
    return Quotation(
        case_id=text.id,
        start=start,
        end=end,
        text=text.text[start:end],
        highlights=[(left - start, right - start) for left, right in highlights],
        **get_location_fields(text, highlights[0][0] if highlights else start),
    )
