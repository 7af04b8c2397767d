"""A cache, for one process, of values that are parsed from the doc values of cases."""

import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import batched

from cachetools import LRUCache

from precedentes_core.stores import opensearch
from precedentes_core.stores.generations import Generation
from precedentes_core.stores.opensearch import Json
from precedentes_core.stores.queries import match_ids

type RecordVersion = tuple[int, int]  # the primary term and the sequence number, which every write changes


def get_record_version(hit: Json) -> RecordVersion:
    """Return the version of `hit`, whose search must have set `seq_no_primary_term`."""
    return hit["_primary_term"], hit["_seq_no"]


class DocValueCache[T]:
    """A thread-safe LRU cache of what `parse_fields` makes of the doc values `fields` of a case.

    A value is used only for the version that it was read at, so nothing needs to invalidate it. The cache
    checks no access: the caller gets ids and versions from a search under the reader's scope.
    """

    def __init__(
        self,
        fields: Sequence[str | Json],
        parse_fields: Callable[[Json], T],
        max_size: int,
        get_size: Callable[[T], int] = lambda value: 1,
    ) -> None:
        self._fields, self._parse_fields, self._get_size = fields, parse_fields, get_size
        self._entries: LRUCache[tuple[str, str], tuple[RecordVersion, T]] = LRUCache(
            max_size, lambda entry: get_size(entry[1])
        )
        self._lock = threading.Lock()

    def load_values(self, generation: Generation, versions: Mapping[str, RecordVersion]) -> dict[str, T]:
        """Return a value for each case id in `versions`, fetching those that are not cached at that version.

        A fetched value may be of a later version, and a case that was just deleted may be omitted.
        """
        values: dict[str, T] = {}
        with self._lock:
            for case_id, version in versions.items():
                if (entry := self._entries.get((generation.uid, case_id))) and entry[0] == version:
                    values[case_id] = entry[1]
        for hit in self._fetch_hits(generation, [case_id for case_id in versions if case_id not in values]):
            case_id = hit["fields"]["id"][0]
            values[case_id] = value = self._parse_fields(hit["fields"])
            if self._get_size(value) <= self._entries.maxsize:
                with self._lock:
                    self._entries[generation.uid, case_id] = get_record_version(hit), value
        return values

    def _fetch_hits(self, generation: Generation, ids: Sequence[str]) -> Iterator[Json]:
        options = {
            "track_total_hits": False,
            "stored_fields": "_none_",
            "docvalue_fields": ["id", *self._fields],
            "seq_no_primary_term": True,
        }
        requests = [
            (generation.index, {"query": match_ids(batch), "size": len(batch), **options})
            for batch in batched(ids, opensearch.MAX_HITS, strict=False)
        ]
        for response in opensearch.search_indexes(requests, preference=opensearch.FIXED_REPLICA_PREFERENCE):
            yield from response["hits"]["hits"]
