"""Outcome estimates for a pasted case, an indexed case or each infraction of a document."""

import datetime
from dataclasses import replace

from pydantic import BaseModel

from indexer.parser.subjects import find_subjects
from precedentes.services.concurrency import map_concurrently
from precedentes.services.file_queries import build_new_case_query, check_query_size, read_new_cases
from precedentes_core.domain.scope import Scope
from precedentes_core.stores import cases
from precedentes_core.stores.cases import EncodedCase
from precedentes_core.stores.generations import Generation
from search import query as queries
from search.analytics.case_features import CaseFeatures
from search.analytics.outcomes.estimate import estimate_outcome
from search.analytics.outcomes.neighbors import TargetCase
from search.analytics.outcomes.request import OutcomeOptions, OutcomesRequest
from search.analytics.outcomes.results import Outlook
from search.context import SearchContext, load_search_context
from search.query import Query


class InfractionOutlook(Outlook):
    title: str


class DocumentOutlook(BaseModel):
    infractions: list[InfractionOutlook]


def estimate_for_case(scope: Scope, request: OutcomesRequest) -> Outlook:
    """Estimate the outcome of the pasted or indexed case in `request`."""
    context = load_search_context(scope)
    if request.like:
        query_case = _build_indexed_case(
            context.generation, cases.fetch_case(scope, context.generation, request.like)
        )
    else:
        text = request.text or ""
        query_case = build_unindexed_case(
            queries.build_text_query(context.generation, text, context.config.synonyms), text
        )
    return _estimate_with_overrides(context, query_case, request)


def estimate_for_file(scope: Scope, content: bytes, name: str, options: OutcomeOptions) -> DocumentOutlook:
    """Estimate the outcome of each infraction in a file, without storing the file."""
    context = load_search_context(scope)
    new_cases = read_new_cases(content, name)
    titled_cases = [
        (c.title, build_unindexed_case(build_new_case_query(context.generation, c, len(new_cases)), c.text))
        for c in new_cases
    ]
    return _estimate_infractions(context, titled_cases, options)


def estimate_for_source(scope: Scope, key: str, options: OutcomeOptions) -> DocumentOutlook:
    """Estimate the outcome of each infraction of the indexed source `key`."""
    context = load_search_context(scope)
    ids = [case.id for case in cases.fetch_document_cases(scope, context.generation, key)]
    check_query_size(len(ids))
    titled_cases = [
        (r.case.title, _build_indexed_case(context.generation, r))
        for r in cases.fetch_encoded_cases(scope, context.generation, ids)
    ]
    return _estimate_infractions(context, titled_cases, options)


def _build_indexed_case(generation: Generation, record: EncodedCase) -> TargetCase:
    return TargetCase(
        queries.build_indexed_case_query(generation, record), CaseFeatures.from_case(record.case)
    )


def build_unindexed_case(query: Query, text: str) -> TargetCase:
    return TargetCase(query, CaseFeatures(query.norms, find_subjects(text), date=query.date))


def _estimate_infractions(
    context: SearchContext, titled_cases: list[tuple[str, TargetCase]], options: OutcomeOptions
) -> DocumentOutlook:
    outlooks = map_concurrently(
        lambda query_case: _estimate_with_overrides(context, query_case, options),
        [query_case for _, query_case in titled_cases],
    )
    return DocumentOutlook(
        infractions=[
            InfractionOutlook(**dict(outlook), title=title)
            for (title, _), outlook in zip(titled_cases, outlooks, strict=True)
        ]
    )


def _estimate_with_overrides(
    context: SearchContext, query_case: TargetCase, options: OutcomeOptions
) -> Outlook:
    """Estimate the outcome, preferring the objectives and date in `options` to parsed ones."""
    features = replace(
        query_case.features,
        objectives=options.objectives or query_case.features.objectives,
        date=options.date or query_case.features.date or datetime.date.today(),
    )
    return estimate_outcome(context, replace(query_case, features=features), options)
