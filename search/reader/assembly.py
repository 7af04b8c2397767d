"""Assembly of a ruling's whole text from its indexed cases, so that reading it needs no parser."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from operator import attrgetter

from precedentes_core.domain.cases import Case
from precedentes_core.domain.documents import Fragment, PageStart, RulingCitation, Section
from precedentes_core.domain.projection import project_citations, project_pages, project_sections
from precedentes_core.domain.scope import Scope
from precedentes_core.legal.cited_norm import CitedNorm
from precedentes_core.stores import cases
from precedentes_core.stores.generations import Generation

OMISSION = "\n[…]\n"
MAX_SEPARATOR_LENGTH = 2  # a longer gap between two fragments is text that no case holds

_get_start = attrgetter("start")


def fetch_sibling_cases(scope: Scope, generation: Generation, case: Case) -> list[Case]:
    """Return the cases of the document that holds `case`, in order."""
    source_cases = cases.fetch_document_cases(scope, generation, case.source)
    return [sibling for sibling in source_cases if sibling.part == case.part]


def assemble_texts(siblings: Sequence[Case]) -> list[Case]:
    """Return the texts in which the document of `siblings` is read.

    A ruling is one text, with the fields of its first case. Each infraction of another document is a text.
    """
    is_ruling = any(case.sections for case in siblings) and all(case.fragments for case in siblings)
    return [assemble_document(siblings)] if is_ruling and len(siblings) > 1 else list(siblings)


def assemble_document(siblings: Sequence[Case]) -> Case:
    """Return the first of `siblings` with the text, sections, pages and citations of them all, in order."""
    norms_by_id = {case.id: sorted(filter(has_span, case.citations), key=_get_start) for case in siblings}
    parts: list[str] = []
    fragments: list[Fragment] = []
    sections: list[Section] = []
    page_starts: list[PageStart] = []
    norms: list[CitedNorm] = []
    mentions: list[RulingCitation] = []
    length = 0
    for case, fragment in _iter_distinct_fragments(siblings):
        gap_length = fragment.document_start - fragments[-1].document_end if fragments else 0
        separator = "\n" * gap_length if gap_length <= MAX_SEPARATOR_LENGTH else OMISSION
        parts += [separator, case.text[fragment.start : fragment.end]]
        start = length + len(separator)
        length = start + fragment.end - fragment.start
        # The assembled text copies this span from the case, as a case copies one from its document.
        copied_span = [Fragment(start, length, fragment.start)]
        sections += project_sections(case.sections, copied_span)
        page_starts += project_pages(case.page_starts, copied_span)
        norms += project_citations(norms_by_id[case.id], copied_span)
        mentions += project_citations(case.ruling_mentions, copied_span)
        if fragments and separator != OMISSION:
            previous = fragments.pop()
            fragments.append(Fragment(previous.start, length, previous.document_start))
        else:
            fragments.append(Fragment(start, length, fragment.document_start))
    whole_text = [Fragment(0, length, 0)]  # projecting onto it merges adjacent sections and pages
    return siblings[0].copy_with_changes(
        text="".join(parts),
        fragments=tuple(fragments),
        sections=project_sections(sections, whole_text),
        page_starts=project_pages(page_starts, whole_text),
        citations=tuple(norms),
        ruling_mentions=tuple(mentions),
    )


def locate_document_span(text: Case, start: int, end: int) -> tuple[int, int] | None:
    """Return where the span of a document from `start` to `end` is in `text`, or None if it is not there."""
    overlapping = [f for f in text.fragments if f.document_start < end and start < f.document_end]
    if not overlapping:
        return None
    first, last = overlapping[0], overlapping[-1]
    return max(start + first.shift, first.start), min(end + last.shift, last.end)


def locate_case(case: Case, text: Case) -> list[Fragment]:
    """Return the fragments of `case`, each with its offset in the assembled `text` as `document_start`."""
    if case.text == text.text:
        return [Fragment(0, len(case.text), 0)]
    document_starts = [fragment.document_start for fragment in text.fragments]
    return [
        Fragment(
            f.start,
            f.end,
            f.document_start + text.fragments[bisect_right(document_starts, f.document_start) - 1].shift,
        )
        for f in case.fragments
    ]


def has_span(norm: CitedNorm) -> bool:
    """Return whether `norm` is cited in the text, and was not added by a correction."""
    return norm.end > norm.start


def _iter_distinct_fragments(siblings: Sequence[Case]) -> Iterator[tuple[Case, Fragment]]:
    """Yield the fragments of `siblings` in document order, without the text that an earlier one holds."""
    pairs = [(case, fragment) for case in siblings for fragment in case.fragments]
    offset = 0
    for case, fragment in sorted(pairs, key=lambda pair: (pair[1].document_start, -pair[1].document_end)):
        if fragment.document_end > offset:
            document_start = max(fragment.document_start, offset)
            yield case, Fragment(document_start + fragment.shift, fragment.end, document_start)
            offset = fragment.document_end
