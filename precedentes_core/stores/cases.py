"""Reading and writing the cases of one generation."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import batched

import numpy as np

from precedentes_core.domain.cases import Case
from precedentes_core.domain.ids import get_source_key
from precedentes_core.domain.overlap import Successors
from precedentes_core.domain.scope import Scope
from precedentes_core.domain.sections import get_section_text
from precedentes_core.errors import NotFound
from precedentes_core.fitted import Floats
from precedentes_core.legal.tokens import pack_terms, unpack_terms
from precedentes_core.stores import opensearch
from precedentes_core.stores.case_history import load_history_summaries
from precedentes_core.stores.case_summaries import pack_summary
from precedentes_core.stores.doc_value_cache import RecordVersion
from precedentes_core.stores.generations import Generation
from precedentes_core.stores.mapping_migration import ensure_current_mapping
from precedentes_core.stores.model_bundle import ModelBundle
from precedentes_core.stores.opensearch import Json
from precedentes_core.stores.packed_cases import (
    MIN_PACKED_CHARACTERS,
    CaseWithTerms,
    load_packed_cases,
    pack_case,
)
from precedentes_core.stores.passages import build_passage_records
from precedentes_core.stores.queries import match_all_of, match_any_of
from precedentes_core.stores.source_registry import Source, get_source_registry
from precedentes_core.stores.vector_codec import (
    pack_embedding,
    pack_features,
    quantize_rows,
    unpack_embedding,
)

# A record's version is its revision shifted by this, which leaves room to amend it within one revision.
AMENDMENT_BITS = 24
_FETCH_BATCH_SIZE = 500


@dataclass(frozen=True, slots=True)
class EncodedCase:
    """A case with the terms and the embedding from which its vectors are computed."""

    case: Case
    terms: list[str]
    embedding: Floats
    version_condition: Json | None = None  # the sequence number and primary term at which it was read


def write_cases(generation: Generation, records: Sequence[EncodedCase], *, refresh: bool) -> None:
    """Index `records` and their passages in `generation`, except those stored at a later revision."""
    version_conditions = [
        {"version": r.case.revision << AMENDMENT_BITS, "version_type": "external_gte"} for r in records
    ]
    passage_actions = [
        ({"index": {"_index": generation.passage_write_alias, "_id": record_id, **condition}}, fields)
        for record, condition in zip(records, version_conditions, strict=True)
        for record_id, fields in build_passage_records(generation, record.case, record.terms).items()
    ]
    case_actions = _build_case_actions(generation, records, version_conditions)
    _write_actions(generation, passage_actions + case_actions, refresh)


def update_cases(
    generation: Generation, changes: Sequence[tuple[EncodedCase, Case]], *, refresh: bool = True
) -> bool:
    """Apply `changes` to records unmodified since they were read, and return whether all applied.

    Passages are not rewritten, so the text, date and access of a case must not change.
    """
    records = [replace(record, case=case) for record, case in changes]
    actions = _build_case_actions(generation, records, [record.version_condition or {} for record in records])
    return all(_write_actions(generation, actions, refresh))


def delete_cases(generations: Iterable[Generation], query: Json) -> None:
    """Delete the cases and passages that match `query` from all `generations`, unrefreshed ones included.

    `query` may use only `source` and `revision`, which both indexes have.
    """
    indexes = ",".join(index for generation in generations for index in generation.indexes)
    opensearch.refresh_index(indexes)
    opensearch.delete_by_query(indexes, query)


def build_older_revisions_query(revisions: dict[str, int]) -> Json:
    """Return a query for each source key's cases that precede its revision in `revisions`."""
    by_revision: dict[int, list[str]] = {}
    for key, revision in revisions.items():
        by_revision.setdefault(revision, []).append(key)
    clauses = [
        match_all_of(build_sources_query(keys), {"range": {"revision": {"lt": revision}}})
        for revision, keys in by_revision.items()
    ]
    return match_any_of(*clauses)


def fetch_cases(scope: Scope, generation: Generation, ids: Sequence[str]) -> dict[str, Case]:
    """Return the cases with `ids` that are current in the source registry and readable by `scope`."""
    hits = _fetch_current(scope, generation, ids)
    return {hit["_id"]: Case.model_validate(hit["_source"]) for hit in hits}


def fetch_encoded_cases(scope: Scope, generation: Generation, ids: Sequence[str]) -> list[EncodedCase]:
    """Return the current, readable cases with `ids`, including their terms and embeddings."""
    return [_parse_encoded_case(hit) for hit in _fetch_current(scope, generation, ids)]


def fetch_listed_cases(
    scope: Scope, generation: Generation, versions: Mapping[str, RecordVersion], *, has_long_texts: bool
) -> list[CaseWithTerms]:
    """Return the current, readable cases that a search has just found at `versions`, in that order.

    With `has_long_texts`, their packed form is tried first, which can take one more request.
    """
    ids = list(versions)
    records = load_packed_cases(generation, versions) if has_long_texts else {}
    hits, rows = _fetch_with_rows(scope, generation, [key for key in ids if key not in records], ids)
    for hit in hits:
        records[hit["_id"]] = CaseWithTerms(Case.model_validate(hit["_source"]), hit["_source"]["terms"])
    return [
        record
        for case_id in ids
        if (record := records.get(case_id)) and _is_current(scope, rows, case_id, record.case.revision)
    ]


def resolve_ids(scope: Scope, generation: Generation, ids: Iterable[str]) -> dict[str, Successors]:
    """Map current and former ids to the current cases that `scope` may see. Ids with none are omitted."""
    ids = list(dict.fromkeys(ids))
    current = _filter_current(scope, generation, ids)
    resolved = {key: Successors((key,), is_equivalent=True) for key in current}
    missing = [key for key in ids if key not in current]
    histories = load_history_summaries(scope.collection, set(map(get_source_key, missing)))
    stored = {
        key: successors for history in histories.values() for key, successors in history.successors.items()
    }
    former = {key: stored[key] for key in missing if key in stored}
    readable = _filter_current(
        scope, generation, {key for successors in former.values() for key in successors.ids}
    )
    return resolved | {
        key: successors
        for key, successors in former.items()
        if successors.ids and readable >= {*successors.ids}
    }


def fetch_successors(scope: Scope, generation: Generation, ids: Sequence[str]) -> list[EncodedCase]:
    """Return the encoded cases with `ids`, replacing each former id with its successors."""
    records = fetch_encoded_cases(scope, generation, ids)
    current = {record.case.id for record in records}
    resolved = resolve_ids(scope, generation, (key for key in ids if key not in current))
    successors = dict.fromkeys(
        key for resolution in resolved.values() for key in resolution.ids if key not in current
    )
    return records + fetch_encoded_cases(scope, generation, list(successors))


def fetch_case(scope: Scope, generation: Generation, case_id: str) -> EncodedCase:
    """Return the case or, for a former id, the successor that overlaps it most."""
    records = fetch_successors(scope, generation, [case_id])
    if not records:
        raise NotFound(
            "case_not_found", "No case has that id. It may have been deleted, or its text replaced."
        )
    return records[0]


def fetch_document_cases(scope: Scope, generation: Generation, key: str) -> list[Case]:
    """Return the cases of the source `key` in document order, including those of a replaced draft."""
    query = match_all_of({"term": {"source": key}}, scope.build_read_filter())
    hit_pages = opensearch.iter_hit_pages(
        generation.index, {"query": query, "_source": False}, sort_field="id"
    )
    cases = [
        case
        for hits in hit_pages
        for case in fetch_cases(scope, generation, [h["_id"] for h in hits]).values()
    ]
    return sorted(cases, key=lambda case: case.ordinal)


def iter_case_pages(
    generation: Generation, query: Json, page_size: int = _FETCH_BATCH_SIZE
) -> Iterator[list[EncodedCase]]:
    """Yield pages of all the cases that match `query`, for background work.

    No access filter is applied, so `query` must include any that is needed.
    """
    body = {"query": query, "seq_no_primary_term": True}
    for hits in opensearch.iter_hit_pages(generation.index, body, sort_field="id", size=page_size):
        yield [_parse_encoded_case(hit) for hit in hits]


def iter_cases(
    generation: Generation, query: Json, page_size: int = _FETCH_BATCH_SIZE
) -> Iterator[EncodedCase]:
    return (record for page in iter_case_pages(generation, query, page_size) for record in page)


def build_sources_query(keys: Collection[str]) -> Json:
    return {"terms": {"source": list(keys)}}


def _filter_current(scope: Scope, generation: Generation, ids: Iterable[str]) -> set[str]:
    batches = batched(ids, _FETCH_BATCH_SIZE, strict=False)
    return {hit["_id"] for batch in batches for hit in _fetch_current(scope, generation, batch, ["revision"])}


def _fetch_current(
    scope: Scope, generation: Generation, ids: Sequence[str], fields: list[str] | bool = True
) -> list[Json]:
    """Return the hits for those `ids` that are current and readable.

    By default they have all `fields`: selecting some takes OpenSearch longer than sending a long case whole.
    """
    ids = [case_id for case_id in ids if case_id]
    hits, rows = _fetch_with_rows(scope, generation, ids, ids, fields)
    return [hit for hit in hits if _is_current(scope, rows, hit["_id"], hit["_source"]["revision"])]


def _fetch_with_rows(
    scope: Scope,
    generation: Generation,
    ids: Sequence[str],
    checked_ids: Sequence[str],
    fields: list[str] | bool = True,
) -> tuple[list[Json], dict[str, Source]]:
    """Return the hits for `ids` and the source registry rows of `checked_ids`, from one real-time request."""
    registry_name, keys = get_source_registry(scope.collection).name, set(map(get_source_key, checked_ids))
    documents = opensearch.get_documents(
        [{"_index": generation.index, "_id": case_id, "_source": fields} for case_id in ids]
        + [{"_index": registry_name, "_id": key} for key in keys]
    )
    rows = {hit["_id"]: Source.model_validate(hit["_source"]) for hit in documents[len(ids) :] if hit}
    return list(filter(None, documents[: len(ids)])), rows


def _is_current(scope: Scope, rows: dict[str, Source], case_id: str, revision: int) -> bool:
    row = rows.get(get_source_key(case_id))
    return row is not None and row.is_revision_visible(revision) and scope.can_read(row.audience)


def _parse_encoded_case(hit: Json) -> EncodedCase:
    source = hit["_source"]
    version_condition = {"if_seq_no": hit["_seq_no"], "if_primary_term": hit["_primary_term"]}
    return EncodedCase(
        Case.model_validate(source),
        unpack_terms(source["terms"]),
        unpack_embedding(source["embedding"]),
        version_condition,
    )


def _write_actions(generation: Generation, actions: Sequence[tuple[Json, Json]], refresh: bool) -> list[bool]:
    if actions:
        ensure_current_mapping(generation)
    return opensearch.write_bulk(actions, refresh=refresh)


def _build_case_actions(
    generation: Generation, records: Sequence[EncodedCase], version_conditions: Sequence[Json]
) -> list[tuple[Json, Json]]:
    if not records:
        return []
    # Rounded first, so that a record's vectors are the same whether it was just encoded or read back.
    embeddings = np.stack([record.embedding for record in records]).astype(np.float16).astype(np.float32)
    vectors = ModelBundle(generation).compute_spaces([record.terms for record in records], embeddings)
    features = pack_features(vectors, generation.dimensions)
    knn_vectors = {"vector_encoder": quantize_rows(embeddings)}
    if generation.fitted_spaces:
        knn_vectors["vector_joined"] = quantize_rows(
            np.hstack([vectors[s] for s in generation.fitted_spaces])
        )
    actions = []
    for position, (record, version_condition) in enumerate(zip(records, version_conditions, strict=True)):
        fields = record.case.model_dump(mode="json") | {
            "terms": pack_terms(record.terms),
            "embedding": pack_embedding(record.embedding),
            "features": features[position],
            "section_text": {
                role: get_section_text(record.case.text, record.case.sections, role)
                for role in {section.role for section in record.case.sections}
            },
        }
        if record.case.is_ruling:
            fields["summary"] = pack_summary(fields)
        if len(record.case.text) >= MIN_PACKED_CHARACTERS:
            fields["packed_case"] = pack_case(fields, record.terms)
        # A cosine index refuses an all-zero vector.
        fields |= {name: rows[position] for name, rows in knn_vectors.items() if rows[position].any()}
        actions.append(
            (
                {"index": {"_index": generation.write_alias, "_id": record.case.id, **version_condition}},
                fields,
            )
        )
    return actions
