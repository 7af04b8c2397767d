"""Precedent search for each infraction of a document, either an unstored file or an indexed one."""

from pydantic import BaseModel

from precedentes.services.concurrency import map_concurrently
from precedentes.services.file_queries import (
    NewCase,
    build_new_case_query,
    check_query_size,
    check_search_cost,
    read_new_cases,
)
from precedentes_core.domain.cases import Case
from precedentes_core.domain.scope import Scope
from precedentes_core.legal.cited_norm import CitedNorm
from precedentes_core.stores import cases, catalog
from search.context import load_search_context
from search.engine import execute_query, execute_request
from search.request import Options, SearchRequest
from search.results import Results


class InfractionPrecedents(Results):
    id: str | None = None
    title: str
    text: str
    norms: tuple[CitedNorm, ...]
    pages: tuple[int, ...]
    process_number: str | None


class DocumentPrecedents(BaseModel):
    infractions: list[InfractionPrecedents]


def search_for_file(scope: Scope, content: bytes, name: str, options: Options) -> DocumentPrecedents:
    """Find precedents for each infraction in a file, without storing the file."""
    new_cases = read_new_cases(content, name)
    check_search_cost(len(new_cases), options)
    context = load_search_context(scope)

    def search_precedents(case: NewCase) -> InfractionPrecedents:
        query = build_new_case_query(context.generation, case, len(new_cases))
        return InfractionPrecedents(
            **dict(execute_query(context, query, options)),
            **case.model_dump(include={"title", "text", "norms", "pages", "process_number"}),
        )

    return DocumentPrecedents(infractions=map_concurrently(search_precedents, new_cases))


def search_for_source(scope: Scope, key: str, options: Options) -> DocumentPrecedents:
    """Find precedents for each infraction of the indexed source `key`."""
    context = load_search_context(scope, catalog.load_collection(scope.collection).current)
    indexed = cases.fetch_document_cases(scope, context.generation, key)
    check_query_size(len(indexed))
    check_search_cost(len(indexed), options)

    def search_precedents(case: Case) -> InfractionPrecedents:
        return InfractionPrecedents(
            **dict(execute_request(context, SearchRequest(**dict(options), like=case.id))),
            **case.model_dump(include={"id", "title", "text", "pages", "process_number"}),
            norms=case.citations,
        )

    return DocumentPrecedents(infractions=map_concurrently(search_precedents, indexed))
