"""The stored form of a saved search. It is user data, so it survives refits and is backed up."""

from collections.abc import Iterable
from datetime import datetime
from itertools import batched
from typing import Annotated, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, StringConstraints, model_validator

from precedentes_core.domain.ids import get_source_key
from precedentes_core.errors import NotFound
from precedentes_core.stores.queries import match_all_of
from precedentes_core.stores.user_data import UserDataRecord, build_kind_query, get_user_data
from search.request import CaseId, ExpressionText, Filters, SearchRequest, Sort, check_query_fields

KIND = "saved_search"
MAX_SAVED_CHARACTERS = 20_000
SOURCE_PREFIX_LENGTH = 12  # 48 bits identify a source, in a list that may have 50,000


class SavedQuery(BaseModel):
    """The fields of a search request that decide which cases match, and their order."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    text: Annotated[str, StringConstraints(min_length=1, max_length=MAX_SAVED_CHARACTERS)] | None = None
    like: CaseId | None = None
    expression: ExpressionText | None = None
    filters: Filters = Filters()
    narrow: Filters = Filters()
    sort: Sort | None = None

    @model_validator(mode="after")
    def _check_query(self) -> Self:
        check_query_fields(self, self.sort)
        return self

    def to_request(self) -> SearchRequest:
        return SearchRequest(**dict(self))


class StoredSearch(BaseModel):
    model_config = ConfigDict(frozen=True)

    format: Literal[1] = 1
    id: str
    owner: str
    name: str
    query: SavedQuery
    created_at: datetime
    known_sources: str = Field("", description="The concatenated prefixes of the keys that are not new.")

    def filter_unknown_sources(self, source_keys: Iterable[str]) -> list[str]:
        known_prefixes = self._get_known_prefixes()
        return [key for key in source_keys if key[:SOURCE_PREFIX_LENGTH] not in known_prefixes]

    def add_known_sources(self, source_keys: Iterable[str]) -> Self:
        prefixes = self._get_known_prefixes() | {key[:SOURCE_PREFIX_LENGTH] for key in source_keys}
        return self.model_copy(update={"known_sources": "".join(sorted(prefixes))})

    def _get_known_prefixes(self) -> set[str]:
        return set(map("".join, batched(self.known_sources, SOURCE_PREFIX_LENGTH, strict=True)))


def load_searches(collection: str, owner: str) -> list[StoredSearch]:
    """Return the saved searches of `owner`, oldest first."""
    query = match_all_of(build_kind_query(KIND), {"term": {"author": owner}})
    searches = [StoredSearch.model_validate(row.data) for row in get_user_data(collection).iter_rows(query)]
    return sorted(searches, key=lambda search: search.created_at)


def load_search(collection: str, owner: str, search_id: str) -> StoredSearch:
    """Return the search `search_id` of `owner`. Another owner's search raises `NotFound` too."""
    record = get_user_data(collection).get_row(_get_record_key(search_id))
    if record is None or record.author != owner:
        raise NotFound("saved_search_not_found", "You have no saved search with that id.")
    return StoredSearch.model_validate(record.data)


def write_search(collection: str, search: StoredSearch) -> None:
    """Store `search`. One that searches by a case is deleted with that case's document."""
    get_user_data(collection).put_rows([_build_record(search)])


def write_known_sources(collection: str, search_id: str, source_keys: list[str]) -> None:
    """Add `source_keys` to the known sources of the search `search_id`, unless it was deleted meanwhile."""

    def add_sources(record: UserDataRecord) -> UserDataRecord:
        return _build_record(StoredSearch.model_validate(record.data).add_known_sources(source_keys))

    get_user_data(collection).update_rows([_get_record_key(search_id)], add_sources, refresh=True)


def delete_search(collection: str, owner: str, search_id: str) -> None:
    key = _get_record_key(load_search(collection, owner, search_id).id)
    get_user_data(collection).delete_rows({"term": {"key": key}})


def _build_record(search: StoredSearch) -> UserDataRecord:
    return UserDataRecord(
        key=_get_record_key(search.id),
        kind=KIND,
        anchors=(get_source_key(search.query.like),) if search.query.like else (),
        data=search.model_dump(mode="json"),
        author=search.owner,
        created_at=search.created_at,
    )


def _get_record_key(search_id: str) -> str:
    return f"{KIND}:{search_id}"
