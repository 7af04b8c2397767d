"""Routes for the caller's saved searches. Nobody else can list, read or change them."""

from typing import Annotated

from fastapi import APIRouter, Path, Request
from pydantic import BaseModel, ConfigDict, Field

from precedentes.api import audit_middleware
from precedentes.api.dependencies import Caller, ReadScope
from search.request import CaseId
from search.saved import reversals, searches, store
from search.saved.searches import NewSavedSearch, SavedSearch, SavedSearches

router = APIRouter(tags=["search"])

SearchId = Annotated[str, Path(pattern=searches.SEARCH_ID_PATTERN)]


class SeenMatches(BaseModel):
    model_config = ConfigDict(extra="forbid")

    case_ids: list[CaseId] | None = Field(None, max_length=1000, description="Default: every current match.")


class SeenReversals(BaseModel):
    model_config = ConfigDict(extra="forbid")

    case_id: CaseId = Field(description="The marked case.")


@router.get("/saved-searches")
def check_saved_searches(scope: ReadScope, caller: Caller, request: Request) -> SavedSearches:
    """The caller's saved searches with their new matches, and marked precedents that an appeal changed."""
    result = searches.check_searches(scope, caller.name)
    audit_middleware.add_audit_details(request, ids=result.list_case_ids())
    return result


@router.post("/saved-searches")
def save_search(scope: ReadScope, caller: Caller, new: NewSavedSearch, request: Request) -> SavedSearch:
    """Store a query. Its current matches are not new. Saving the same query again renames it."""
    saved = searches.save_search(scope, caller.name, new)
    audit_middleware.add_audit_details(request, ids=[r.case_id for r in saved.new_matches], target=saved.id)
    return saved


@router.post("/saved-searches/{search_id}/seen", status_code=204)
def mark_matches_seen(scope: ReadScope, caller: Caller, search_id: SearchId, seen: SeenMatches) -> None:
    """Stop listing these matches as new."""
    searches.mark_matches_seen(scope, caller.name, search_id, seen.case_ids)


@router.delete("/saved-searches/{search_id}", status_code=204)
def delete_saved_search(scope: ReadScope, caller: Caller, search_id: SearchId) -> None:
    store.delete_search(scope.collection, caller.name, search_id)


@router.post("/reversals/seen", status_code=204)
def mark_reversals_seen(scope: ReadScope, caller: Caller, seen: SeenReversals) -> None:
    """Stop listing the current reversals of a marked precedent."""
    reversals.mark_reversals_seen(scope, caller.name, seen.case_id)
