"""The catalog of collections, which records the current generation of each."""

import re
import secrets
import shutil
import threading
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime

from cachetools import TTLCache

from precedentes_core.encoding import load_encoder
from precedentes_core.errors import InvalidInput, NotFound, Unavailable
from precedentes_core.settings import get_settings
from precedentes_core.stores import index_admin, opensearch, precedent_lists
from precedentes_core.stores.generations import Generation
from precedentes_core.stores.originals import get_collection_directory
from precedentes_core.stores.queries import MATCH_ALL
from precedentes_core.stores.repository import Repository, StoredRow
from precedentes_core.stores.schemas import FORMAT, build_index_name
from precedentes_core.stores.source_registry import get_source_registry
from precedentes_core.stores.user_data import get_user_data

DEFAULT_COLLECTION = "default"
NAME_PATTERN = r"^[a-z0-9][a-z0-9_-]{0,62}$"
TEMPORARY_PREFIX = "scratch-"  # for evaluations; never picked by default
CACHE_SECONDS = 1.0  # a replaced generation is retained longer, so a search may use a row this old
MAX_CACHED_COLLECTIONS = 1000

_collection_cache: TTLCache[str, Collection] = TTLCache(MAX_CACHED_COLLECTIONS, CACHE_SECONDS)
_cache_lock = threading.Lock()


class Collection(StoredRow):
    """A catalog row: a collection's current, building and retired generations."""

    format: int = FORMAT
    current: Generation
    building: Generation | None = None
    retired: tuple[Generation, ...] = ()  # waiting to be dropped
    retired_at: datetime | None = None
    last_number: int = 1
    word2vec_requested: bool = False
    migrated_generation: int = 0  # the number of the generation that was current at the last migration

    @property
    def generations(self) -> list[Generation]:
        return [self.current, *([self.building] if self.building else []), *self.retired]

    @property
    def needs_word2vec(self) -> bool:
        return self.word2vec_requested or self.current.with_word2vec

    @property
    def dashboards_alias(self) -> str:
        return build_index_name(self.key, "infractions")


@dataclass(frozen=True, slots=True)
class Summary:
    name: str
    generation: int
    cases: int
    indexed: int
    pending: int
    failed: int


def get_catalog() -> Repository[Collection]:
    return Repository(build_index_name("catalog"), "catalog", Collection)


def load_collection(name: str) -> Collection:
    """Return the catalog row of the collection `name`, or raise `NotFound`."""
    collection = get_catalog().get_row(name)
    if collection is None:
        raise NotFound(
            "collection_not_found",
            "There is no collection {collection!r}. `precedentes status` lists them; `ingest` makes one.",
            collection=name,
        )
    if collection.format > FORMAT:
        raise Unavailable(
            "collection_format_unsupported",
            "Collection {collection!r} was written by a newer Precedentes. Upgrade this one.",
            collection=name,
        )
    with _cache_lock:
        _collection_cache[name] = collection
    return collection


def get_cached_collection(name: str) -> Collection:
    """Return the collection `name`, cached for `CACHE_SECONDS` to save a request on each search."""
    with _cache_lock, suppress(KeyError):
        return _collection_cache[name]
    return load_collection(name)


def list_collection_names() -> list[str]:
    """Return the names of all collections except temporary ones."""
    return [row.key for row in get_catalog().iter_rows() if not row.key.startswith(TEMPORARY_PREFIX)]


def resolve_collection_name(name: str | None, candidates: list[str] | None = None) -> str:
    """Return `name` if given, else `default` if it exists, else the only existing collection."""
    if name:
        return name
    existing = list_collection_names() if candidates is None else candidates
    if not existing:
        raise NotFound(
            "no_collections", "Nothing has been ingested yet. Run `precedentes ingest DIRECTORY` first."
        )
    if DEFAULT_COLLECTION in existing or len(existing) == 1:
        return DEFAULT_COLLECTION if DEFAULT_COLLECTION in existing else existing[0]
    raise InvalidInput("collection_required", "Name a collection: {choices}.", choices=", ".join(existing))


def check_name(name: str) -> None:
    if not re.fullmatch(NAME_PATTERN, name):
        raise InvalidInput(
            "collection_name_invalid",
            "The collection name {value!r} is invalid. Use up to 63 lower-case letters, digits, `-` and `_`.",
            value=name[:200],
        )


def ensure_collection(name: str) -> Collection:
    """Return the collection `name`, creating it if it does not exist."""
    check_name(name)
    if get_catalog().get_row(name) is None:
        _create_collection(name)
    return load_collection(name)


def _create_collection(name: str) -> None:
    """Create the indexes of the collection `name`, then its catalog row.

    The row is written last, so that an interrupted attempt is retried.
    """
    encoder = load_encoder(get_settings().encoder)
    first_generation = Generation(
        collection=name,
        number=1,
        uid=secrets.token_hex(4),
        encoder_name=get_settings().encoder,
        encoder_identity=encoder.identity,
        dimensions={"encoder": encoder.dimension},
    )
    collection = Collection(key=name, current=first_generation)
    for table in (get_catalog(), get_source_registry(name), get_user_data(name)):
        table.create_index()
    index_admin.create_generation_index(first_generation)
    update_dashboards_alias(collection)
    get_catalog().upsert_rows([name], lambda _, existing: None if existing else collection, refresh=True)


def update_dashboards_alias(collection: Collection) -> None:
    """Point the Dashboards alias of `collection` at its current generation, and at no other.

    `collection` may predate a refit's switch, so the catalog is checked afterwards.
    """
    alias, index = collection.dashboards_alias, collection.current.index
    client = opensearch.get_client()
    other_indexes = [
        g.index
        for g in collection.generations
        if g.index != index and client.indices.exists_alias(name=alias, index=g.index)
    ]
    actions = [{"remove": {"index": other, "alias": alias, "must_exist": False}} for other in other_indexes]
    client.indices.update_aliases(body={"actions": [*actions, {"add": {"index": index, "alias": alias}}]})
    if (latest := get_catalog().get_row(collection.key)) and latest.current != collection.current:
        update_dashboards_alias(latest)


def drop_collection(name: str) -> None:
    """Delete the indexes, jobs, files and catalog row of the collection `name`."""
    for generation in load_collection(name).generations:
        index_admin.drop_generation(generation)
    get_source_registry(name).drop_index()
    get_user_data(name).drop_index()
    precedent_lists.drop_precedent_lists(name)
    opensearch.delete_by_query(build_index_name("jobs"), {"term": {"collection": name}})
    shutil.rmtree(get_collection_directory(name), ignore_errors=True)
    get_catalog().delete_rows({"term": {"key": name}})
    with _cache_lock:
        _collection_cache.pop(name, None)


def summarize_collections() -> list[Summary]:
    return [summarize_collection(load_collection(name)) for name in list_collection_names()]


def summarize_collection(collection: Collection, access_filter: opensearch.Json | None = None) -> Summary:
    """Count the cases of `collection`, and its sources by status, that match `access_filter`."""
    rows, query = get_source_registry(collection.key), access_filter or MATCH_ALL
    rows.refresh_index()
    body = {"query": query, "size": 0, "aggs": {"status": {"terms": {"field": "status"}}}}
    buckets = opensearch.search_index(rows.name, body)["aggregations"]["status"]["buckets"]
    counts = {bucket["key"]: bucket["doc_count"] for bucket in buckets}
    return Summary(
        collection.key,
        collection.current.number,
        opensearch.count_documents(collection.current.index, query),
        *(counts.get(status, 0) for status in ("indexed", "pending", "failed")),
    )
