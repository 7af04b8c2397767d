"""The functions behind the reader's routes and commands."""

import datetime
from collections.abc import Iterable, Sequence
from dataclasses import asdict, replace
from functools import cache

from precedentes_core.domain.cases import Case
from precedentes_core.domain.documents import StandingSanction
from precedentes_core.domain.ids import get_source_key
from precedentes_core.legal.norms import format_norm_label
from precedentes_core.legal.rulings import format_citation_key
from precedentes_core.stores import cases
from precedentes_core.stores.matters import build_own_matter_clause
from search import citations, engine
from search.context import SearchContext
from search.query import build_text_query
from search.reader.assembly import assemble_texts, fetch_sibling_cases, has_span, locate_case
from search.reader.matches import find_matches
from search.reader.models import (
    AuthoritiesRequest,
    CaseRecord,
    Charge,
    CitingRuling,
    CitingRulings,
    Match,
    NormMention,
    QuotedSanction,
    ReaderDocument,
    ReaderRequest,
    RulingMention,
)
from search.reader.outline import build_outline
from search.reader.quotations import iter_citing_passages, quote_document_span
from search.request import Options
from search.results import LinkedRuling, Results
from search.views import get_view_fields


def read_document(context: SearchContext, case_id: str, request: ReaderRequest) -> ReaderDocument:
    """Return the case `case_id`, or its successor, in its whole ruling, with the matches of `request`."""
    scope, generation = context.scope, context.generation
    case, siblings, text = _fetch_case_text(context, case_id)
    history = citations.fetch_history(scope, generation, [case])
    cited_by_key = citations.resolve_citation_keys(scope, generation, (m.key for m in text.ruling_mentions))
    timeline = sorted([siblings[0], *history], key=lambda ruling: ruling.date or datetime.date.max)
    norms = list(filter(has_span, text.citations))
    return ReaderDocument(
        case=CaseRecord(**get_view_fields(case, context.config.revoked_norms) | {"text": ""}),
        text=text.text,
        text_case_id=text.id,
        case_fragments=locate_case(case, text),
        charges=_build_charges(context, siblings, text, [case] if text is case else siblings),
        outline=build_outline(text.text, text.sections),
        sections=text.sections,
        page_starts=text.page_starts,
        matches=find_matches(context, text, request),
        norm_mentions=[NormMention(start=norm.start, end=norm.end, norm=norm.id) for norm in norms],
        norm_labels={key: format_norm_label(key) for key in {n.id: n for n in (*case.citations, *norms)}},
        ruling_mentions=[
            RulingMention(
                start=mention.start,
                end=mention.end,
                label=format_citation_key(mention.key),
                case_id=_get_earliest_id(cited_by_key.get(mention.key, ())),
            )
            for mention in text.ruling_mentions
        ],
        cites=list(map(LinkedRuling.from_case, citations.select_cited_cases(cited_by_key, timeline))),
        cited_by_count=citations.count_citing_documents(scope, generation, case),
        timeline=list(map(LinkedRuling.from_case, timeline)),
        timeline_index=[ruling.id for ruling in timeline].index(siblings[0].id),
    )


def find_document_matches(context: SearchContext, case_id: str, request: ReaderRequest) -> list[Match]:
    """Return only the `matches` of `read_document`."""
    return find_matches(context, _fetch_case_text(context, case_id)[2], request)


def list_citing_rulings(
    context: SearchContext, cited: Sequence[Case], offset: int = 0, top: int | None = None
) -> CitingRulings:
    """Return `top` or all of the documents that cite those of `cited`, each with its citing passages."""
    citing_cases = citations.fetch_citing_cases(context.scope, context.generation, cited)
    keys = {key for case in cited for key in case.citation_keys}

    def quote_ruling(citing: Case) -> CitingRuling:
        texts = assemble_texts(fetch_sibling_cases(context.scope, context.generation, citing))
        passages = [passage for text in texts for passage in iter_citing_passages(text, keys)]
        return CitingRuling(**dict(LinkedRuling.from_case(citing)), passages=passages)

    page = citing_cases[offset:][:top]
    return CitingRulings(total=len(citing_cases), rulings=list(map(quote_ruling, page)))


def search_authorities(context: SearchContext, case_id: str, request: AuthoritiesRequest) -> Results:
    """Search other matters for `request.text`, which is a paragraph of the document of `case_id`."""
    case = cases.fetch_case(context.scope, context.generation, case_id).case
    query = build_text_query(context.generation, request.text, context.config.synonyms)
    # A process that the paragraph cites is not the paragraph's own matter.
    query = replace(query, excluded=(*query.excluded, build_own_matter_clause(case)), own_matter=None)
    return engine.execute_query(context, query, Options(top=request.top, include_text=False))


def _fetch_case_text(context: SearchContext, case_id: str) -> tuple[Case, list[Case], Case]:
    """Return the case `case_id` or its successor, the cases of its document, and the text that holds it."""
    source_cases = cases.fetch_document_cases(context.scope, context.generation, get_source_key(case_id))
    case = next((candidate for candidate in source_cases if candidate.id == case_id), None)
    if case is None:  # a former id, or a case that is not searchable yet
        case = cases.fetch_case(context.scope, context.generation, case_id).case
    others = [other for other in source_cases if other.part == case.part and other.id != case.id]
    siblings = sorted([case, *others], key=lambda sibling: sibling.ordinal)
    texts = assemble_texts(siblings)
    return case, siblings, texts[0] if len(texts) == 1 else case


def _build_charges(
    context: SearchContext, siblings: Sequence[Case], text: Case, shown_cases: Iterable[Case]
) -> list[Charge]:
    """Return a charge for each of `siblings`. Those in `shown_cases` have their rows, each with its proof."""
    shown_ids = {case.id for case in shown_cases}

    @cache
    def load_texts(ruling_id: str) -> list[Case]:
        if any(sibling.id == ruling_id for sibling in siblings):
            return [text, *siblings]
        ruling = cases.fetch_cases(context.scope, context.generation, [ruling_id]).get(ruling_id)
        return (
            assemble_texts(fetch_sibling_cases(context.scope, context.generation, ruling)) if ruling else []
        )

    def quote_row(row: StandingSanction) -> QuotedSanction:
        if row.decided_in is None or row.start is None or row.end is None:
            return QuotedSanction(**asdict(row))
        proof = quote_document_span(load_texts(row.decided_in), row.start, row.end)
        return QuotedSanction(**asdict(row), proof=proof)

    return [
        Charge(
            id=case.id,
            title=case.title,
            sanctions=list(map(quote_row, case.standing_sanctions)) if case.id in shown_ids else [],
        )
        for case in siblings
    ]


def _get_earliest_id(latest_first: Sequence[Case]) -> str | None:
    dated = [case for case in latest_first if case.date] or latest_first
    return dated[-1].id if dated else None
