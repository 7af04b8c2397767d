"""Routes of the reader. They take a query in the body, so that no URL or log contains it."""

from typing import Annotated

from fastapi import APIRouter, Query, Request
from pydantic import BaseModel

from precedentes.api import audit_middleware
from precedentes.api.dependencies import ReadScope
from precedentes.api.routes.corrections import CasePath
from search import views
from search.context import load_search_context
from search.reader import document
from search.reader.models import AuthoritiesRequest, CitingRulings, Match, ReaderDocument, ReaderRequest
from search.results import Results

router = APIRouter(prefix="/cases/{case_id}", tags=["reader"])


class Matches(BaseModel):
    matches: list[Match]


@router.post("/reader")
def read_document(
    scope: ReadScope, case_id: CasePath, query: ReaderRequest, request: Request
) -> ReaderDocument:
    """A case in its whole ruling, with the outline, proofs, links, timeline and the query's matches."""
    result = document.read_document(load_search_context(scope), case_id, query)
    audit_middleware.add_audit_details(request, ids=result.list_linked_case_ids())
    return result


@router.post("/matches")
def find_matches(scope: ReadScope, case_id: CasePath, query: ReaderRequest) -> Matches:
    """Only the reader's `matches`, for another query."""
    return Matches(matches=document.find_document_matches(load_search_context(scope), case_id, query))


@router.get("/cited-by")
def list_citing_rulings(
    scope: ReadScope,
    case_id: CasePath,
    request: Request,
    offset: Annotated[int, Query(ge=0)] = 0,
    top: Annotated[int, Query(ge=1, le=100)] = 10,
) -> CitingRulings:
    """The documents of other matters that cite the case's document, each with its citing passages."""
    cited = views.fetch_case(scope, case_id)
    result = document.list_citing_rulings(load_search_context(scope), [cited], offset, top)
    audit_middleware.add_audit_details(request, ids=[ruling.case_id for ruling in result.rulings])
    return result


@router.post("/authorities")
def search_authorities(scope: ReadScope, case_id: CasePath, query: AuthoritiesRequest) -> Results:
    """Find precedents for a paragraph of the case's document, in other matters."""
    return document.search_authorities(load_search_context(scope), case_id, query)
