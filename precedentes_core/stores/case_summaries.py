"""Summaries of cases: the fields that identify a case and state its results, without its text.

OpenSearch parses a record's whole `_source` to return some of its fields, which is slow for a full-length
ruling. So a ruling also stores its summary as compressed JSON in the doc value `summary`.
"""

import zlib
from base64 import b64encode
from collections.abc import Iterator, Sequence

import orjson

from precedentes_core.stores import opensearch
from precedentes_core.stores.generations import Generation
from precedentes_core.stores.opensearch import Json
from precedentes_core.stores.queries import match_all_of
from precedentes_core.stores.vector_codec import decode_binary_value

SUMMARY_FIELDS = (
    "id", "document_id", "part", "ordinal", "revision", "title", "document_title", "family", "twin", "court",
    "origin_court", "type", "number", "process_number", "related_process_numbers", "date", "rapporteur",
    "parties", "citations", "citation_keys", "needs_review", "outcome", "penalty_kind", "amount", "currency",
    "amount_shared", "decided_in", "outcome_ambiguous", "outcome_stated", "sanctions", "own_sanctions",
    "standing_sanctions", "sections",
)  # fmt: skip
SUMMARY_SEARCH_OPTIONS: Json = {"stored_fields": "_none_", "docvalue_fields": ["id", "summary"]}


def pack_summary(record_fields: Json) -> str:
    """Return the `summary` of a record. It keeps one citation of each norm and role."""
    citations: dict[tuple[str, str | None], Json] = {}
    for citation in record_fields["citations"]:
        citations.setdefault((citation["id"], citation["role"]), citation)
    summary = {name: record_fields[name] for name in SUMMARY_FIELDS} | {"citations": list(citations.values())}
    return b64encode(zlib.compress(orjson.dumps(summary), 1)).decode()


def iter_summaries(
    generation: Generation, query: Json, fields: Sequence[str], page_size: int = 1000
) -> Iterator[Json]:
    """Yield the summary `fields` of each case that matches `query`, which must include the access filter."""
    body = {"query": query, **SUMMARY_SEARCH_OPTIONS}
    for hits in opensearch.iter_hit_pages(generation.index, body, sort_field="id", size=page_size):
        yield from read_summaries(generation, query, hits, fields)


def read_summaries(
    generation: Generation, query: Json, hits: Sequence[Json], fields: Sequence[str]
) -> list[Json]:
    """Return the summary `fields` of `hits`, which a search for `query` with `SUMMARY_SEARCH_OPTIONS` found.

    Cases that store no summary take one more request, which leaves out any that no longer match.
    """
    summaries = {hit["fields"]["id"][0]: _unpack_summary(hit["fields"], fields) for hit in hits}
    if missing_ids := [case_id for case_id, summary in summaries.items() if summary is None]:
        body = {
            "query": match_all_of(query, {"terms": {"id": missing_ids}}),
            "size": len(missing_ids),
            "_source": list(fields),
        }
        response = opensearch.search_index(generation.index, body)
        summaries |= {hit["_id"]: hit["_source"] for hit in response["hits"]["hits"]}
    return [summary for summary in summaries.values() if summary is not None]


def _unpack_summary(doc_values: Json, fields: Sequence[str]) -> Json | None:
    if not (packed := doc_values.get("summary")):
        return None
    summary = orjson.loads(zlib.decompress(decode_binary_value(packed[0])))
    return {name: summary[name] for name in fields}
