"""Consistency check of a collection's originals, source registry and index, while it is in use."""

import hashlib
import heapq
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import groupby, islice
from operator import itemgetter
from typing import Literal, NamedTuple

from opensearchpy import NotFoundError

from indexer.leases import needs_indexing
from indexer.maintenance.passage_summaries import PassageSummary, iter_passage_summaries
from indexer.parser.documents import PARSER_VERSION
from precedentes_core.domain.ids import get_source_key
from precedentes_core.errors import Conflict, Unavailable
from precedentes_core.stores import cases, catalog, opensearch, originals
from precedentes_core.stores.catalog import Collection
from precedentes_core.stores.generations import PASSAGE_INDEX_SUFFIX, Generation
from precedentes_core.stores.mapping_migration import ensure_current_mapping
from precedentes_core.stores.model_bundle import ModelBundle
from precedentes_core.stores.opensearch import Json
from precedentes_core.stores.queries import MATCH_ALL
from precedentes_core.stores.schemas import build_index_name
from precedentes_core.stores.source_registry import Source, get_source_registry

IN_FLIGHT_SECONDS = 3600  # a newer file may belong to a submission that has not written its row yet
BATCH_SIZE = 500

InconsistencyKind = Literal[
    "missing_index",
    "stray_index",
    "damaged_models",
    "wrong_records",
    "stray_records",
    "stray_original",
    "missing_original",
    "damaged_original",
    "missing_row",
]


@dataclass(frozen=True, slots=True)
class Inconsistency:
    fault: InconsistencyKind
    subject: str  # a source key, an original's file name or an index name
    document_id: str | None = None


class IndexedRecord(NamedTuple):
    revision: int
    audience: frozenset[str]


@dataclass(slots=True)
class SourceSnapshot:
    """The source row, indexed records and original files of one source."""

    key: str
    row: Source | None = None
    records: list[IndexedRecord] = field(default_factory=list)
    passages: list[PassageSummary] = field(default_factory=list)
    files: list[str] = field(default_factory=list)


@dataclass(slots=True)
class ConsistencyReport:
    sources: int = 0
    pending: int = 0  # sources that await a worker; their records are not compared
    findings: list[Inconsistency] = field(default_factory=list)


def check_consistency(collection_name: str) -> ConsistencyReport:
    """Compare the originals, source registry and index of a collection, and report the differences."""
    collection, registry = catalog.load_collection(collection_name), get_source_registry(collection_name)
    generation = collection.current
    if not opensearch.has_alias(registry.name):
        raise Unavailable(
            "ledger_missing",
            "The source registry of {collection!r} (its `-ledger` index) is missing. Restore a "
            "backup, or drop it and ingest again.",
            collection=collection_name,
        )
    ensure_current_mapping(generation)
    result = ConsistencyReport(findings=list(_find_collection_inconsistencies(collection)))

    def iter_suspect_keys() -> Iterator[str]:
        for snapshot in _join_by_source_key(
            registry.iter_rows(),
            _iter_indexed_records(generation, MATCH_ALL),
            iter_passage_summaries(generation, MATCH_ALL),
            originals.iter_originals(collection_name),
        ):
            result.sources += bool(snapshot.row and snapshot.row.status != "deleted")
            result.pending += bool(snapshot.row and needs_indexing(snapshot.row, generation.number))
            if any(_find_source_inconsistencies(generation, snapshot)):
                yield snapshot.key

    registry.refresh_index()
    opensearch.refresh_index(",".join(generation.indexes))
    suspect_keys = iter_suspect_keys()
    while keys := set(islice(suspect_keys, BATCH_SIZE)):
        result.findings += (
            fault
            for stable_snapshot in load_stable_snapshots(generation, keys)
            for fault in _find_source_inconsistencies(generation, stable_snapshot)
        )
    if catalog.load_collection(collection_name).current != generation:
        raise Conflict(
            "check_interrupted_by_refit",
            "Collection {collection!r} was refitted meanwhile. Check it again.",
            collection=collection_name,
        )
    return result


def load_stable_snapshots(generation: Generation, keys: set[str]) -> list[SourceSnapshot]:
    """Return a snapshot of each source in `keys` whose row did not change while it was read.

    The snapshot of a source that changed may show a partial update.
    """
    registry = get_source_registry(generation.collection)
    before = registry.get_rows(sorted(keys))
    opensearch.refresh_index(",".join(generation.indexes))
    query = cases.build_sources_query(keys)
    snapshots = list(
        _join_by_source_key(
            before.values(),
            _iter_indexed_records(generation, query),
            iter_passage_summaries(generation, query),
            sorted(originals.find_originals(generation.collection, keys)),
        )
    )
    after = registry.get_rows(keys)
    return [snapshot for snapshot in snapshots if snapshot.row == after.get(snapshot.key)]


def _find_collection_inconsistencies(collection: Collection) -> Iterator[Inconsistency]:
    index_prefix = build_index_name(collection.key, "g")
    existing = [
        i
        for i in opensearch.get_client().indices.get_alias(index=f"{index_prefix}*")
        if i[len(index_prefix) :].removesuffix(PASSAGE_INDEX_SUFFIX).isdigit()
    ]
    listed = {index for g in catalog.load_collection(collection.key).generations for index in g.indexes}
    yield from (Inconsistency("stray_index", index) for index in existing if index not in listed)
    yield from (Inconsistency("missing_index", i) for i in collection.current.indexes if i not in existing)
    try:
        ModelBundle(collection.current).get_fitted_models()
        ModelBundle(collection.current).get_distilled_model()
    except Unavailable:
        yield Inconsistency("damaged_models", collection.current.index)


def _iter_indexed_records(generation: Generation, query: Json) -> Iterator[tuple[str, IndexedRecord]]:
    body = {"query": query, "_source": False, "docvalue_fields": ["revision", "audience"]}
    with suppress(NotFoundError):
        for hits in opensearch.iter_hit_pages(generation.index, body, sort_field="id", size=5000):
            for hit in hits:
                fields = hit.get("fields", {})
                record = IndexedRecord(fields.get("revision", [0])[0], frozenset(fields.get("audience", ())))
                yield get_source_key(hit["_id"]), record


def _join_by_source_key(
    rows: Iterable[Source],
    records: Iterable[tuple[str, IndexedRecord]],
    passages: Iterable[tuple[str, PassageSummary]],
    files: Iterable[str],
) -> Iterator[SourceSnapshot]:
    """Merge `rows`, `records`, `passages` and `files` into one snapshot for each source.

    All are sorted by source key, so only one source is in memory at a time.
    """
    streams: list[Iterable[tuple[str, Source | IndexedRecord | PassageSummary | str]]] = [
        ((row.key, row) for row in rows),
        records,
        passages,
        ((originals.parse_source_key(file), file) for file in files),
    ]
    for key, group in groupby(heapq.merge(*streams, key=itemgetter(0)), itemgetter(0)):
        snapshot = SourceSnapshot(key)
        for _, item in group:
            if isinstance(item, Source):
                snapshot.row = item
            elif isinstance(item, IndexedRecord):
                snapshot.records.append(item)
            elif isinstance(item, PassageSummary):
                snapshot.passages.append(item)
            else:
                snapshot.files.append(item)
        yield snapshot


def _find_source_inconsistencies(generation: Generation, snapshot: SourceSnapshot) -> Iterator[Inconsistency]:
    collection_name, row = generation.collection, snapshot.row
    if row is None and (snapshot.records or snapshot.passages):
        # Records and a file together show that the source was accepted. They may be its only remaining data.
        yield Inconsistency("missing_row" if snapshot.files else "stray_records", snapshot.key)
        return
    referenced_files = {original.file for original in row.originals} if row else set()
    for file in snapshot.files:
        if file not in referenced_files and (row or _is_old_file(collection_name, file)):
            yield Inconsistency("stray_original", file, row.document_id if row else None)
    if row is None:
        return
    if fault := _check_original(collection_name, row, snapshot.files):
        yield Inconsistency(fault, row.key, row.document_id)
    if not needs_indexing(row, generation.number) and not _has_expected_records(row, snapshot):
        yield Inconsistency("wrong_records", row.key, row.document_id)


def _has_expected_records(row: Source, snapshot: SourceSnapshot) -> bool:
    # A source that an earlier release indexed has no passages until it is parsed again.
    awaits_passages = row.parser < PARSER_VERSION and not snapshot.passages
    return snapshot.records == [(row.revision, row.audience)] * row.cases and (
        awaits_passages or snapshot.passages == [(row.revision, row.audience, True)] * row.cases
    )


def _check_original(collection_name: str, row: Source, files: list[str]) -> InconsistencyKind | None:
    """Return the kind of inconsistency if the original of `row` is missing or has the wrong hash."""
    if row.original is None:
        return None
    if row.original.file not in files:
        return "missing_original"
    with (
        suppress(FileNotFoundError),
        originals.get_original_path(collection_name, row.original.file).open("rb") as file,
    ):
        if hashlib.file_digest(file, "sha256").hexdigest() != row.sha256:
            return "damaged_original"
    return None  # intact, or replaced concurrently


def _is_old_file(collection_name: str, file: str) -> bool:
    with suppress(FileNotFoundError):
        return (
            time.time() - originals.get_original_path(collection_name, file).stat().st_mtime
            > IN_FLIGHT_SECONDS
        )
    return False
