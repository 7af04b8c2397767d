"""Search without a query: the cases that pass the filters, by date or by citation count."""

import re
from collections.abc import Sequence

from precedentes_core.domain.cases import Case
from precedentes_core.domain.documents import SectionRole
from precedentes_core.stores import cases
from precedentes_core.stores.opensearch import Json
from precedentes_core.stores.queries import match_all_of
from search.citations import fetch_link_fields
from search.context import SearchContext
from search.facets import build_post_filter_clauses
from search.filters import build_filter_clauses
from search.listing import list_cases
from search.passages import build_passage
from search.request import Options
from search.results import Hit, Passage, Results
from search.views import get_view_fields

NOT_RANKED = "none"  # the `profile` and the `fusion` of a list that no signal scored
_SUMMARY_ROLES: tuple[SectionRole, ...] = ("headnote", "operative", "vote", "report")
_OPENING = re.compile(r"\S(?:.{0,479}(?=\s|\Z)|.{0,479})", re.DOTALL)


def browse_cases(context: SearchContext, options: Options) -> Results:
    """Return one page of all the cases that pass `options.filters` and `options.narrow`."""
    listing = list_cases(context, build_browse_filter(context, options), options)
    page = list(cases.fetch_cases(context.scope, context.generation, list(listing.ranks)).values())
    link_fields = fetch_link_fields(context.scope, context.generation, page)
    revoked = frozenset(context.config.revoked_norms)
    hits = [
        Hit(
            **get_view_fields(case, revoked) | ({} if options.include_text else {"text": ""}),
            **links,
            text_length=len(case.text.rstrip()),
            rank=listing.ranks[case.id],
            score=0,
            signals={},
            raw_scores={},
            closeness=1,
            weak=False,
            passages=_select_opening_passages(case, options.filters.section),
            shared_norms=[],
            repeats=[],
        )
        for case, links in zip(page, link_fields, strict=True)
    ]
    return Results(
        hits=hits,
        total=listing.total,
        ranked_count=listing.total,
        more_if_deeper=False,
        profile=NOT_RANKED,
        weights={},
        fusion=NOT_RANKED,
        depth=0,
        generation=context.generation.number,
        facets=listing.facets,
        warnings=[],
    )


def build_browse_filter(context: SearchContext, options: Options) -> Json:
    """Return the filter for the readable cases that pass `options.filters` and `options.narrow`."""
    return match_all_of(
        context.scope.build_search_filter(),
        *build_filter_clauses(options.filters, context.config.revoked_norms),
        *build_post_filter_clauses(context, options.narrow),
    )


def _select_opening_passages(case: Case, roles: Sequence[SectionRole]) -> list[Passage]:
    """Return the start of the first section of `case` in `roles`, by default of its summary or its text."""
    if not roles and case.headnote and case.sections and all(s.role != "headnote" for s in case.sections):
        return []  # the headnote is in another case of the ruling, and says more than any opening here
    sections = [s for role in roles or _SUMMARY_ROLES for s in case.sections if s.role == role]
    for start, end in [(section.start, section.end) for section in sections] or [(0, len(case.text))]:
        if opening := _OPENING.search(case.text, start, end):
            return [build_passage(case, (opening.start(), opening.start() + len(opening[0].rstrip())))]
    return []
