"""Restore of a backup into an empty data directory. All its collections become visible at the end."""

import os
import re
import shutil
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from indexer.cases.reconciliation import reconcile_processes
from indexer.intake import dispatch
from indexer.intake.updates import delete_user_data
from indexer.intake.withdrawal import withdraw_records
from indexer.maintenance.requeue import build_outdated_query
from precedentes.auth import audit, tokens
from precedentes.backup import archive
from precedentes.backup.records import CollectionSummary, RestoreReport, SavedCase, parse_rows
from precedentes.backup.replay import LaterChanges, find_later_changes
from precedentes_core.errors import Conflict, Unavailable
from precedentes_core.messages import Message
from precedentes_core.progress import Progress
from precedentes_core.stores import cases, catalog, index_admin, opensearch, originals
from precedentes_core.stores.catalog import Collection, get_catalog
from precedentes_core.stores.generations import PASSAGE_INDEX_SUFFIX
from precedentes_core.stores.schemas import build_index_name, drop_index
from precedentes_core.stores.source_registry import Source, get_source_registry
from precedentes_core.stores.user_data import UserDataRecord, get_user_data

RESTORE_MARKER_FILE = "restoring"  # marks a collection's directory as safe to delete after an interruption


def verify_backup(path: Path) -> list[Collection]:
    """Validate the whole backup at `path` and return its collections.

    It writes nothing and needs no service.
    """
    verified_collections = []
    for parts, content in archive.read_members(path):
        match parts:
            case ["collections", name, "catalog"]:
                verified_collections += [
                    _validate_catalog_row(name, row) for row in parse_rows(Collection, content)
                ]
    return verified_collections


def restore_backup(path: Path, verified: list[Collection], progress: Progress) -> RestoreReport:
    """Restore the backup at `path`, then apply the deletions and restrictions made after it.

    `verified` is the result of `verify_backup`.
    """
    _require_empty_target(verified)
    header = archive.read_header(path)
    later_changes = find_later_changes(path, header)
    report = RestoreReport(header.created_at, later_changes.known_until)
    restorers = {collection.key: _CollectionRestorer(collection, later_changes) for collection in verified}
    try:
        for restorer in restorers.values():
            restorer.prepare_stores()
        _restore_tokens(_load_members(path, restorers, progress), later_changes, report)
        for restorer in restorers.values():
            restorer.finalize_collection()
    except BaseException:
        with suppress(Unavailable):
            for name in restorers:
                _delete_collection_data(name)
        raise
    os.sync()
    get_catalog().create_index()
    get_catalog().put_rows(verified)
    for collection in verified:
        _get_marker_path(collection.key).unlink()
        revised_rows = restorers[collection.key].revised_rows.values()
        withdraw_records(collection.key, revised_rows)
        for row in revised_rows:
            documents_by_collection = (
                report.deleted_documents if row.status == "deleted" else report.restricted_documents
            )
            documents_by_collection.setdefault(collection.key, []).append(row.document_id)
        for page in get_source_registry(collection.key).iter_pages(build_outdated_query(collection)):
            dispatch.dispatch_sources(collection.key, page)
    report.collections = [restorer.contents for restorer in restorers.values()]
    return report


def _restore_tokens(saved: list[tokens.Token], later_changes: LaterChanges, report: RestoreReport) -> None:
    """Restore the `saved` tokens as disabled, except revoked ones, and update `report`.

    They are disabled because no log proves that a token was not revoked. An existing token is not changed.
    """
    report.revoked_tokens = sorted({token.name for token in saved if later_changes.is_revoked(token)})
    disabled = {
        token.key: token.copy_with_changes(disabled=True)
        for token in saved
        if not later_changes.is_revoked(token)
    }
    tokens.get_token_table().create_index()
    tokens.get_token_table().upsert_rows(
        disabled, lambda key, existing: None if existing else disabled[key], refresh=True
    )
    report.disabled_tokens = [token.name for token in tokens.list_tokens() if token.disabled]


def _load_members(
    path: Path, restorers: dict[str, _CollectionRestorer], progress: Progress
) -> list[tokens.Token]:
    """Load everything but the tokens, which are returned."""
    saved_tokens = []
    audit.get_audit_table().create_index()
    for number, (parts, content) in enumerate(archive.read_members(path)):
        match parts:
            case ["tokens", _]:
                saved_tokens += parse_rows(tokens.Token, content)
            case ["audit", _]:
                audit.get_audit_table().put_rows(parse_rows(audit.Entry, content), refresh=False)
            case ["collections", name, *rest] if name in restorers:
                restorers[name].restore_member(rest, content)
                progress(f"Restoring {name}: {number:,} parts", 0)
            case _:
                raise archive.build_corrupt_backup_error(
                    Message("backup_member_unknown", "it contains an unexpected member")
                )
    return saved_tokens


class _CollectionRestorer:
    def __init__(self, collection: Collection, later_changes: LaterChanges) -> None:
        self._collection, self._name, self._generation = collection, collection.key, collection.current
        self._later_changes = later_changes
        self.contents = CollectionSummary(collection.key)
        self.revised_rows: dict[str, Source] = {}  # deleted or restricted after the backup, by key

    def prepare_stores(self) -> None:
        _delete_collection_data(self._name)
        _get_marker_path(self._name).parent.mkdir(parents=True)
        _get_marker_path(self._name).touch()
        get_source_registry(self._name).create_index()
        get_user_data(self._name).create_index()
        index_admin.create_generation_index(self._generation)

    def restore_member(self, parts: list[str], content: Iterator[bytes]) -> None:
        match parts:
            case ["catalog"]:
                pass
            case ["files", *path] if path:
                target = originals.get_collection_directory(self._name).joinpath(*path)
                target.parent.mkdir(parents=True, exist_ok=True)
                with target.open("wb") as file:
                    file.writelines(content)
            case ["entries", _]:
                get_user_data(self._name).put_rows(parse_rows(UserDataRecord, content), refresh=False)
            case ["ledger", _]:
                self._restore_rows(parse_rows(Source, content))
            case ["cases", _]:
                records = list(self._revise_cases(parse_rows(SavedCase, content)))
                for start in range(0, len(records), 500):
                    cases.write_cases(self._generation, records[start : start + 500], refresh=False)
                self.contents.cases += len(records)
            case _:
                raise archive.build_corrupt_backup_error(
                    Message("backup_member_unknown", "it contains an unexpected member")
                )

    def _revise_cases(self, saved_cases: list[SavedCase]) -> Iterator[cases.EncodedCase]:
        """Yield the records of `saved_cases` with later deletions and restrictions applied.

        A page of cases follows the page of its source rows, so `revised_rows` already covers it.
        """
        for saved in saved_cases:
            if (row := self.revised_rows.get(saved.case.source)) is None:
                yield saved.to_encoded()
            elif row.status != "deleted":
                case = saved.case.copy_with_changes(revision=row.revision, access=row.access, units=row.units)
                yield replace(saved.to_encoded(), case=case)

    def _restore_rows(self, saved_rows: list[Source]) -> None:
        rows = []
        for row in saved_rows:
            files = [original.file for original in row.originals]
            if not all(re.fullmatch(r"\w+\.\w+", file) for file in files):
                raise archive.build_corrupt_backup_error(
                    Message(
                        "backup_original_path_unsafe", "it names a file outside the directory of originals"
                    )
                )
            if revised := self._later_changes.revise_row(self._name, row):
                row = self.revised_rows[row.key] = revised
            rows.append(row)
            if row.status == "deleted":
                originals.delete_originals(self._name, files)
            elif not all(originals.get_original_path(self._name, file).exists() for file in files):
                self.contents.missing_originals.append(row.document_id)
            self.contents.sources += row.status != "deleted"
            self.contents.pending += row.generation < self._generation.number or not row.settled
        get_source_registry(self._name).put_rows(rows, refresh=False)

    def finalize_collection(self) -> None:
        """Delete the user data of deleted sources, reconcile every process, and set the Dashboards alias.

        Reconciliation is needed because the sources were saved at different times.
        """
        for index in (
            get_source_registry(self._name).name,
            get_user_data(self._name).name,
            *self._generation.indexes,
        ):
            opensearch.refresh_index(index)
        for page in get_source_registry(self._name).iter_pages():
            if deleted := [row.key for row in page if row.status == "deleted"]:
                delete_user_data(self._name, deleted)
            reconcile_processes(
                self._generation, {process_key for row in page for process_key in row.families}
            )
        catalog.update_dashboards_alias(self._collection)


def _require_empty_target(backup_collections: list[Collection]) -> None:
    """Raise `Conflict` if any collection exists, or if data of `backup_collections` remains.

    Any collection counts: a restore into a data directory in use would bring back old tokens.
    """
    get_catalog().refresh_index()
    existing_names = catalog.list_collection_names() or [
        name
        for name in (collection.key for collection in backup_collections)
        if not _get_marker_path(name).exists()
        and (_list_indexes(name) or any(_get_marker_path(name).parent.glob("*")))
    ]
    if existing_names:
        raise Conflict(
            "restore_target_not_empty",
            "This home already holds data of {names}, and a restore overwrites nothing. Set "
            "PRECEDENTES_HOME to a new directory (on a shared cluster, PRECEDENTES_PREFIX too).",
            names=", ".join(existing_names),
        )


def _delete_collection_data(name: str) -> None:
    for index in _list_indexes(name):
        drop_index(index)
    shutil.rmtree(originals.get_collection_directory(name), ignore_errors=True)


def _list_indexes(name: str) -> list[str]:
    index_prefix = build_index_name(name, "")
    existing = opensearch.get_client().indices.get_alias(index=f"{index_prefix}*")
    own_name = re.compile(rf"g\d+({re.escape(PASSAGE_INDEX_SUFFIX)})?|[a-z]+-v\d+")
    return [index for index in existing if own_name.fullmatch(index[len(index_prefix) :])]


def _get_marker_path(name: str) -> Path:
    return originals.get_collection_directory(name) / RESTORE_MARKER_FILE


def _validate_catalog_row(name: str, row: Collection) -> Collection:
    """Return `row` if its names are safe as path components, otherwise raise `InvalidInput`.

    These names become paths that are later written to and deleted.
    """
    generation = row.current
    directory_names = filter(None, (generation.uid, generation.adapted))
    is_valid_name = re.fullmatch(catalog.NAME_PATTERN, name) and name == row.key == generation.collection
    if not (
        is_valid_name and all(map(archive.is_plain_name, directory_names)) and row.generations == [generation]
    ):
        raise archive.build_corrupt_backup_error(
            Message("backup_directory_unsafe", "it names a directory outside its collection")
        )
    return row
