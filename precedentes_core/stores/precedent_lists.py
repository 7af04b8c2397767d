"""Precedent lists: each infraction's top precedents, as rebuildable rows for Dashboards."""

from collections.abc import Iterable
from typing import Any

from precedentes_core.stores.derived_rows import TABLE_NAMES, DerivedRow, get_partition_states, get_table_rows
from precedentes_core.stores.opensearch import delete_by_query, has_alias, refresh_index
from precedentes_core.stores.repository import Repository
from precedentes_core.stores.schemas import build_index_name, drop_index
from precedentes_core.stores.source_registry import Source
from precedentes_core.stores.withdrawals import record_withdrawals


class PrecedentRow(DerivedRow):
    """One precedent of one infraction. Until it is populated, it is blank and has no audience."""

    # The infraction. The Dashboards security roles filter on the first two fields.
    access: str | None = None
    units: tuple[str, ...] = ()
    case_id: str | None = None
    document_id: str | None = None
    ordinal: int | None = None
    process_number: str | None = None
    sei_number: str | None = None
    infraction: str | None = None

    # The precedent, which all staff may see.
    rank: int | None = None
    score: float | None = None
    precedent_id: str | None = None
    precedent: str | None = None
    precedent_process: str | None = None
    date: str | None = None  # text, which Dashboards does not shift to the browser's time zone
    excerpt: str | None = None
    shared_norms: tuple[str, ...] = ()
    group: str | None = None
    outcome: str | None = None
    penalty_kind: str | None = None
    amount: float | None = None
    currency: str | None = None


class PrecedentListState(DerivedRow):
    """The inputs of one infraction's precedent rows, which determine when to recompute them."""

    stamp: str = ""  # empty while the rows need recomputing
    precedents: tuple[str, ...] = ()
    write: int = -1  # of the infraction's own record
    state: str = ""  # of the whole index
    cases: int = 0


def get_precedent_rows(collection: str) -> Repository[PrecedentRow]:
    """Return the repository of the precedent rows of `collection`."""
    return Repository(build_index_name(collection, "related"), "related", PrecedentRow)


def get_precedent_list_states(collection: str) -> Repository[PrecedentListState]:
    """Return the repository of the precedent list states of `collection`."""
    return Repository(build_index_name(collection, "listings"), "listings", PrecedentListState)


def create_precedent_lists(collection: str) -> None:
    """Create every index that only Dashboards needs: the precedent lists and the flat tables."""
    for repository in (*_list_state_repositories(collection), *_list_row_repositories(collection)):
        repository.create_index()


def has_precedent_lists(collection: str) -> bool:
    return has_alias(get_precedent_rows(collection).name)


def drop_precedent_lists(collection: str) -> None:
    repositories = (*_list_state_repositories(collection), *_list_row_repositories(collection))
    drop_index(",".join(repository.index for repository in repositories))


def withdraw_sources(collection: str, rows: Iterable[Source]) -> None:
    """Delete the lists and table rows derived from `rows` that were just deleted or changed audience.

    Every such change calls this function, so it also records the withdrawal for a later restore.
    """
    withdrawn = [row for row in rows if row.valid_from > row.indexed_revision]
    record_withdrawals(collection, withdrawn)
    if keys := [row.key for row in withdrawn]:
        # so no state outlives its rows
        for repositories in (_list_row_repositories(collection), _list_state_repositories(collection)):
            aliases = ",".join(repository.name for repository in repositories)
            refresh_index(aliases)
            delete_by_query(aliases, {"terms": {"sources": keys}})


def _list_row_repositories(collection: str) -> list[Repository[Any]]:
    return [*(get_table_rows(collection, table) for table in TABLE_NAMES), get_precedent_rows(collection)]


def _list_state_repositories(collection: str) -> list[Repository[Any]]:
    return [get_partition_states(collection), get_precedent_list_states(collection)]
