"""What a person does with saved searches. Each result is computed under the scope of the current call."""

import secrets
from collections.abc import Sequence
from datetime import datetime
from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field, StringConstraints

from precedentes_core.domain.ids import get_source_key
from precedentes_core.domain.scope import Scope
from precedentes_core.errors import Conflict, InvalidInput
from precedentes_core.message_fields import WithWarnings
from precedentes_core.messages import Message
from precedentes_core.stores import cases
from precedentes_core.stores.repository import get_utc_now
from search.context import SearchContext, load_search_context
from search.results import LinkedRuling, NormLabel
from search.saved import matches, store
from search.saved.reversals import Reversal, list_reversals
from search.saved.store import SavedQuery, StoredSearch
from search.views import build_norm_labels

MAX_SAVED_SEARCHES = 20  # for each owner and collection
SEARCH_ID_PATTERN = r"^[0-9a-f]{16}$"


class NewSavedSearch(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    name: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=120)]
    query: SavedQuery


class SavedSearch(WithWarnings):
    id: str
    name: str
    query: SavedQuery = Field(description="A body for `POST /v1/search`.")
    norm_labels: list[NormLabel] = Field(description="Of the norm ids in `query.narrow`.")
    created_at: datetime
    new_count: int | None = Field(description="Matching documents not yet seen. Null if it could not run.")
    new_matches: list[LinkedRuling] = Field(description="The latest 10. `case_id` is a case that matches.")
    warnings: list[Message]


class SavedSearches(BaseModel):
    searches: list[SavedSearch]
    reversals: list[Reversal] = Field(description="Your marked precedents that an appeal changed.")
    limit: int = Field(description="How many searches you may save in this collection.")

    def list_case_ids(self) -> list[str]:
        rulings = [ruling for search in self.searches for ruling in search.new_matches]
        rulings += [ruling for r in self.reversals for ruling in (r.precedent, r.ruling) if ruling]
        return [ruling.case_id for ruling in rulings]


def save_search(scope: Scope, owner: str, new: NewSavedSearch) -> SavedSearch:
    """Save `new.query`, whose current matches are then not new. Saving a query again only renames it."""
    context = load_search_context(scope)
    existing = _load_visible_searches(context, owner)
    if same := next((search for search in existing if search.query == new.query), None):
        renamed = same.model_copy(update={"name": new.name})
        store.write_search(scope.collection, renamed)
        return _check_search(context, renamed)
    if len(existing) >= MAX_SAVED_SEARCHES:
        raise Conflict(
            "saved_searches_at_limit",
            "You have {limit} saved searches in this collection, which is the limit. Remove one first.",
            limit=MAX_SAVED_SEARCHES,
        )
    request = new.query.to_request()
    source_keys = matches.find_matches(context, request).source_keys
    search = StoredSearch(id=secrets.token_hex(8), owner=owner, created_at=get_utc_now(), **dict(new))
    search = search.add_known_sources([*source_keys, *matches.list_distant_sources(context, request)])
    store.write_search(scope.collection, search)
    return _build_view(search, new_count=0)


def check_searches(scope: Scope, owner: str) -> SavedSearches:
    """Run each saved search of `owner`, and return what the owner has not yet seen."""
    context = load_search_context(scope)
    return SavedSearches(
        searches=[_check_search(context, search) for search in _load_visible_searches(context, owner)],
        reversals=list_reversals(context, owner),
        limit=MAX_SAVED_SEARCHES,
    )


def mark_matches_seen(scope: Scope, owner: str, search_id: str, case_ids: Sequence[str] | None) -> None:
    """Record that `owner` saw the documents of `case_ids`, or every current match if that is None."""
    request = store.load_search(scope.collection, owner, search_id).query.to_request()
    source_keys = set(matches.find_matches(load_search_context(scope), request).source_keys)
    if case_ids is not None:
        source_keys &= set(map(get_source_key, case_ids))
    store.write_known_sources(scope.collection, search_id, sorted(source_keys))


def _load_visible_searches(context: SearchContext, owner: str) -> list[StoredSearch]:
    """Return the searches of `owner`, except those by a case that is no longer readable.

    Such a search is usually named after its case.
    """
    searches = store.load_searches(context.scope.collection, owner)
    like_ids = [search.query.like for search in searches if search.query.like]
    readable = cases.resolve_ids(context.scope, context.generation, like_ids)
    return [search for search in searches if not search.query.like or search.query.like in readable]


def _check_search(context: SearchContext, search: StoredSearch) -> SavedSearch:
    try:
        current = matches.find_matches(context, search.query.to_request())
    except InvalidInput as error:  # for example, it now matches too many documents
        return _build_view(search, new_count=None).model_copy(update={"warnings": [error.message]})
    new_keys = search.filter_unknown_sources(current.source_keys)
    latest = list(map(LinkedRuling.from_case, matches.fetch_latest_cases(context, current, new_keys)))
    return _build_view(search, len(new_keys)).model_copy(update={"new_matches": latest})


def _build_view(search: StoredSearch, new_count: int | None) -> SavedSearch:
    return SavedSearch(
        id=search.id,
        name=search.name,
        query=search.query,
        norm_labels=build_norm_labels(key for key in search.query.narrow.norm if key.startswith("urn:")),
        created_at=search.created_at,
        new_count=new_count,
        new_matches=[],
        warnings=[],
    )
