"""Rebuildable rows for Dashboards, and the flat tables of sanctions, citations and excerpts."""

from collections.abc import Mapping
from typing import Literal, get_args

from pydantic import ConfigDict

from precedentes_core.stores.repository import Repository, StoredRow
from precedentes_core.stores.schemas import build_index_name

TableName = Literal["sanctions", "citations", "excerpts"]
TABLE_NAMES: tuple[TableName, ...] = get_args(TableName)


class DerivedRow(StoredRow):
    """A row computed from sources, which is deleted when any of them is withdrawn."""

    sources: tuple[str, ...] = ()  # keys of the sources that it was computed from


class TableRow(DerivedRow):
    """A row of a flat table. Its other fields are the columns in the table's mapping."""

    model_config = ConfigDict(extra="allow")

    partition: str = ""


class PartitionState(DerivedRow):
    """The inputs of the rows of one matter or source in one table."""

    stamp: str = ""  # empty while the rows need recomputing
    partition_count: int = 0  # only in the row that records a complete refresh


def get_table_rows(collection: str, table: TableName) -> Repository[TableRow]:
    return Repository(build_index_name(collection, table), table, TableRow)


def get_partition_states(collection: str) -> Repository[PartitionState]:
    return Repository(build_index_name(collection, "partitions"), "partitions", PartitionState)


def reserve_rows[R: DerivedRow](repository: Repository[R], rows: Mapping[str, R], *kept_fields: str) -> None:
    """Store a placeholder for each of `rows` that names its sources, so that a withdrawal finds it.

    The caller then reads the source registry, and fills in only the rows that still exist. A withdrawal that
    precedes the read is visible in the registry, and a later one deletes the placeholders. A placeholder also
    has the `kept_fields`. An existing row keeps its content, so that it is never temporarily empty.
    """

    def reserve_row(key: str, old_row: R | None) -> R | None:
        new_row = rows[key]
        if old_row is None:
            return repository.row(**new_row.model_dump(include={"key", "sources", *kept_fields}))
        if set(old_row.sources).issuperset(new_row.sources):
            return None
        return old_row.copy_with_changes(sources=tuple({*old_row.sources, *new_row.sources}))

    repository.upsert_rows(rows, reserve_row, refresh=True)
