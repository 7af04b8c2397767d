"""The check of a draft: the rulings and norms that it cites, and the close precedents that it omits."""

import datetime
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace

from pydantic import BaseModel, Field

from precedentes.drafting.cited_rulings import CitationFinding, check_citations
from precedentes.drafting.entries import PrecedentEntry, build_entry, classify_rows
from precedentes.drafting.holdings import Topic, score_terms
from precedentes.drafting.inputs import (
    FileOptions,
    build_document_query,
    compute_term_weights,
    fetch_closest_cases,
    read_document,
)
from precedentes.drafting.locations import DraftLocation, locate_span
from precedentes_core.domain.cases import Case
from precedentes_core.domain.documents import Document, Infraction
from precedentes_core.domain.scope import Scope
from precedentes_core.legal.footnote_marks import CleanText
from precedentes_core.legal.norms import find_norms, format_norm_label, list_level_keys
from search.analytics.outcomes.party_results import list_standing_rows
from search.context import SearchContext, load_search_context

_CANDIDATE_COUNT = 30
_PARAGRAPH = re.compile(r"[^\n]{80,}")


class CheckOptions(FileOptions):
    top: int = Field(5, ge=0, le=10, description="How many omitted precedents to list.")


class RevokedNormFinding(BaseModel):
    id: str
    label: str
    revoked_on: datetime.date | None
    locations: list[DraftLocation]


class OmittedPrecedent(PrecedentEntry):
    location: DraftLocation | None = Field(description="The paragraph of the draft that is closest to it.")


class DraftCheck(BaseModel):
    process_number: str | None = Field(description="Null if the draft's own matter could not be identified.")
    text: str = Field(description="The draft, into which each location's offsets point.")
    citations: list[CitationFinding] = Field(description="One for each cited number, in text order.")
    revoked_norms: list[RevokedNormFinding]
    has_revocation_table: bool = Field(description="If false, no norm can be flagged: run `import-revoked`.")
    omitted: list[OmittedPrecedent] = Field(description="Close rulings of matters that it does not cite.")

    def list_case_ids(self) -> list[str]:
        items: list[CitationFinding | OmittedPrecedent] = [*self.citations, *self.omitted]
        return [key for item in items for key in item.list_case_ids()]


def check_draft(scope: Scope, content: bytes, name: str, options: CheckOptions) -> DraftCheck:
    """Check the draft in the file `content`, which is not stored."""
    document, context = read_document(content, name, options), load_search_context(scope)
    query = build_document_query(context, document, Infraction("", document.text, document.norms))
    closest = fetch_closest_cases(context, query, options.filters, _CANDIDATE_COUNT)
    citations, cited_matters = check_citations(context, _infer_court(document, closest))
    uncited = [case for case in closest if case.family not in cited_matters]
    return DraftCheck(
        process_number=document.process_number,
        text=document.text,
        citations=citations,
        revoked_norms=_find_revoked_norms(context, document),
        has_revocation_table=bool(context.config.revocations),
        omitted=_list_omitted(context, document, uncited, options.top),
    )


def _infer_court(document: Document, closest: Sequence[Case]) -> Document:
    """Return `document` with the usual court of the `closest` cases, if it names none as its author.

    A draft seldom has a letterhead, and a short number such as "04/2004" is resolved within one court.
    """
    courts = Counter(case.court for case in closest if case.court)
    return document if document.court or not courts else replace(document, court=courts.most_common(1)[0][0])


def _find_revoked_norms(context: SearchContext, document: Document) -> list[RevokedNormFinding]:
    if not (revoked := frozenset(context.config.revoked_norms)):
        return []
    clean = CleanText(document.text)
    spans_by_key: dict[str, set[tuple[int, int]]] = defaultdict(set)
    for norm in find_norms(clean.text):
        if key := next((key for key in list_level_keys(norm.id) if key in revoked), None):
            spans_by_key[key].add(clean.locate_span(norm.start, norm.end))
    return [
        RevokedNormFinding(
            id=key,
            label=format_norm_label(key),
            revoked_on=context.config.revocations[key],
            locations=[locate_span(document, *span) for span in sorted(spans)],
        )
        for key, spans in spans_by_key.items()
    ]


def _list_omitted(
    context: SearchContext, document: Document, uncited: Sequence[Case], count: int
) -> list[OmittedPrecedent]:
    """Return the first `count` matters of `uncited` that were decided on the merits."""
    by_matter: dict[str, Case] = {}
    for case in uncited:
        if classify_rows(list_standing_rows(case)):
            by_matter.setdefault(case.family, case)
    topic = Topic(compute_term_weights(context, document.text, document.parties))
    paragraphs = list(_PARAGRAPH.finditer(document.text))
    omitted = []
    for case in list(by_matter.values())[:count]:
        entry = build_entry(context, case, list_standing_rows(case), topic)
        weights = compute_term_weights(context, entry.quotation.text if entry.quotation else case.title)
        scores = [score_terms(paragraph[0], weights) for paragraph in paragraphs]
        span = paragraphs[scores.index(max(scores))].span() if any(scores) else None
        omitted.append(OmittedPrecedent(**dict(entry), location=span and locate_span(document, *span)))
    return omitted
