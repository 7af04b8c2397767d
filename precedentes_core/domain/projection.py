"""Projection of a document's sections, pages and citations onto the text of one of its cases."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import replace
from operator import attrgetter

from precedentes_core.domain.documents import (
    Document,
    Fragment,
    Infraction,
    PageStart,
    RulingCitation,
    Section,
)
from precedentes_core.legal.cited_norm import CitedNorm

_get_start = attrgetter("start")


def locate_fragments(document: Document, segment: Infraction) -> tuple[Fragment, ...]:
    """Return the parts of `segment.text` that are copied from `document.text`, in the segment's order."""
    if segment.text == document.text:
        return (Fragment(0, len(segment.text), 0),)
    fragments: list[Fragment] = []
    for fragment in _iter_fragments(document.text, segment):
        if fragments and _continues_fragment(fragments[-1], fragment):
            previous = fragments.pop()
            fragments.append(Fragment(previous.start, fragment.end, previous.document_start))
        else:
            fragments.append(fragment)
    return tuple(fragments)


def project_sections(sections: Sequence[Section], fragments: Sequence[Fragment]) -> tuple[Section, ...]:
    """Return the `sections` of a document that `fragments` include, with offsets into the case's text."""
    projected: list[Section] = []
    for fragment in fragments:
        start, end = fragment.document_start, fragment.document_end
        first_index = bisect_right(sections, start, key=attrgetter("end"))
        for section in sections[first_index : bisect_left(sections, end, key=_get_start)]:
            case_start = max(section.start, start) + fragment.shift
            if projected and projected[-1].role == section.role:
                case_start = projected.pop().start
            projected.append(Section(section.role, case_start, min(section.end, end) + fragment.shift))
    return tuple(projected)


def project_pages(page_starts: Sequence[PageStart], fragments: Sequence[Fragment]) -> tuple[PageStart, ...]:
    """Return the offsets into the case's text at which the page changes."""
    projected: list[PageStart] = []
    for fragment in fragments:
        first_index = max(bisect_right(page_starts, fragment.document_start, key=_get_start) - 1, 0)
        for page in page_starts[
            first_index : bisect_left(page_starts, fragment.document_end, key=_get_start)
        ]:
            if not projected or projected[-1].page != page.page:
                start = max(page.start, fragment.document_start) + fragment.shift
                projected.append(PageStart(page.page, start))
    return tuple(projected)


def project_citations[Citation: (RulingCitation, CitedNorm)](
    citations: Sequence[Citation], fragments: Sequence[Fragment]
) -> tuple[Citation, ...]:
    """Return the sorted `citations` that start in one of `fragments`, with offsets into the case's text."""
    return tuple(
        replace(citation, start=citation.start + f.shift, end=min(citation.end + f.shift, f.end))
        for f in fragments
        for citation in citations[
            bisect_left(citations, f.document_start, key=_get_start) : bisect_left(
                citations, f.document_end, key=_get_start
            )
        ]
    )


def _continues_fragment(previous: Fragment, fragment: Fragment) -> bool:
    """Return whether one separator lies between the two, in the case as in the document."""
    return fragment.shift == previous.shift and fragment.start - previous.end <= 1


def _iter_fragments(text: str, segment: Infraction) -> Iterator[Fragment]:
    """Yield a fragment for each span of `segment` or, if it has none, for each of its lines."""
    parts: list[tuple[int | None, str]] = [
        (start, text[start:end].strip()) for start, end in segment.spans
    ] or [(None, line) for line in segment.text.splitlines() if any(map(str.isalnum, line))]
    text_offset = segment_offset = 0
    for span_start, part in parts:
        start = text.find(part, text_offset if span_start is None else span_start)
        segment_start = segment.text.find(part, segment_offset)
        if part and start >= 0 and segment_start >= 0:
            text_offset, segment_offset = start + len(part), segment_start + len(part)
            yield Fragment(segment_start, segment_offset, start)
