"""The doc values that signals need of each candidate, with a cache for the process.

Reading them costs OpenSearch more than the search that finds the candidates. So a search returns only ids and
versions, and the doc values are fetched for those versions that are not cached.
"""

import math
import sys
from collections.abc import Iterable
from dataclasses import dataclass

from precedentes_core.stores.doc_value_cache import DocValueCache, get_record_version
from precedentes_core.stores.generations import Generation
from precedentes_core.stores.opensearch import Json
from precedentes_core.stores.vector_codec import Spaces, decode_binary_value, unpack_feature_bytes

MAX_CACHED_RECORDS = 50_000  # about 2 kB each
_DAY_MILLISECONDS = 86_400_000
_RECORD_FIELDS: list[str | Json] = [
    "family", "features", "is_ruling", "decided_in", "norms", "citation_keys", "cited_keys",
    {"field": "date", "format": "epoch_millis"},
]  # fmt: skip


@dataclass(frozen=True, slots=True)
class CandidateRecord:
    """The doc values of one case."""

    matter_key: str
    features: bytes
    is_ruling: bool
    is_decided: bool  # by a ruling
    day: float  # since 1970, or NaN
    norms: tuple[str, ...]
    citation_keys: tuple[str, ...]
    cited_keys: tuple[str, ...]


def build_record_options(generation: Generation) -> Json:
    """Return the options of a search whose hits are passed to `load_records`.

    A collection that exceeds the cache would need the second request every time, so its hits have all fields.
    """
    fields = _RECORD_FIELDS if generation.fitted_on > MAX_CACHED_RECORDS else []
    return {"docvalue_fields": ["id", *fields], "seq_no_primary_term": True}


def load_records(generation: Generation, hits: Iterable[Json]) -> dict[str, CandidateRecord]:
    """Return the record of each of `hits` by case id, except that of a case that was just deleted."""
    hits_by_id = {hit["fields"]["id"][0]: hit for hit in hits}
    if generation.fitted_on > MAX_CACHED_RECORDS:
        return {case_id: _parse_record(hit["fields"]) for case_id, hit in hits_by_id.items()}
    return _cache.load_values(generation, {key: get_record_version(hit) for key, hit in hits_by_id.items()})


def unpack_record_vectors(generation: Generation, records: Iterable[CandidateRecord]) -> Spaces:
    return unpack_feature_bytes(b"".join(record.features for record in records), generation.dimensions)


def _parse_record(fields: Json) -> CandidateRecord:
    def read_keys(name: str) -> tuple[str, ...]:
        return tuple(map(sys.intern, fields.get(name, ())))

    return CandidateRecord(
        matter_key=fields["family"][0],
        features=decode_binary_value(fields["features"][0]),
        is_ruling=fields.get("is_ruling", [False])[0],
        is_decided="decided_in" in fields,
        day=float(fields.get("date", [math.nan])[0]) / _DAY_MILLISECONDS,
        norms=read_keys("norms"),
        citation_keys=read_keys("citation_keys"),
        cited_keys=read_keys("cited_keys"),
    )


_cache = DocValueCache(_RECORD_FIELDS, _parse_record, MAX_CACHED_RECORDS)
