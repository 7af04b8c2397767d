"""The vector space in which cases are grouped, mapped and paired, and bulk reads of doc values."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from precedentes_core.fitted import Floats, normalize_rows
from precedentes_core.stores import opensearch
from precedentes_core.stores.generations import Generation
from precedentes_core.stores.opensearch import Json
from precedentes_core.stores.queries import match_all_of
from precedentes_core.stores.vector_codec import unpack_features

Ids = NDArray[np.bytes_]
ID_DTYPE = "S30"

SPACE_WEIGHTS = {"whitened": 0.75, "lsa": 2.0}  # each space's relative weight in the cosine
PAGE_SIZE = 4000


@dataclass(frozen=True, slots=True)
class Points:
    """Case ids with their vectors in the grouping space."""

    ids: Ids  # ascending
    vectors: Floats


def concatenate_spaces(spaces: Mapping[str, Floats]) -> Floats:
    """Return the weighted concatenation of the fitted `spaces`, as unit vectors.

    A collection that was never fitted has only the encoder's space, which is then used instead.
    """
    fitted = [weight**0.5 * spaces[name] for name, weight in SPACE_WEIGHTS.items() if name in spaces]
    return normalize_rows(np.hstack(fitted or [spaces["encoder"]]))


def scan_doc_values(
    generation: Generation, query: Json, fields: Sequence[str | Json] = ()
) -> Iterator[list[Json]]:
    """Yield pages of doc values sorted by `id`, with each value wrapped in a list.

    `query` must include the access filter.
    """
    body = {"query": query, "stored_fields": "_none_", "docvalue_fields": ["id", *fields]}
    for hits in opensearch.iter_hit_pages(generation.index, body, sort_field="id", size=PAGE_SIZE):
        yield [hit["fields"] for hit in hits]


def extract_ids(page: Sequence[Json]) -> Ids:
    return to_id_array([values["id"][0] for values in page])


def to_id_array(ids: Sequence[str]) -> Ids:
    return np.array(ids, dtype=ID_DTYPE)


def to_id_strings(ids: Ids) -> list[str]:
    return [case_id.decode() for case_id in ids.tolist()]


def extract_vectors(generation: Generation, page: Sequence[Json]) -> Floats:
    return concatenate_spaces(
        unpack_features([values["features"][0] for values in page], generation.dimensions)
    )


def read_points(generation: Generation, query: Json) -> Points:
    ids, vectors = [to_id_array([])], [extract_vectors(generation, [])]
    for page in scan_doc_values(generation, query, ["features"]):
        ids.append(extract_ids(page))
        vectors.append(extract_vectors(generation, page))
    return Points(np.concatenate(ids), np.concatenate(vectors))


def build_ids_query(ids: Sequence[str], *filters: Json) -> Json:
    """Return a query for the cases that have one of `ids` and match all `filters`."""
    return match_all_of({"terms": {"id": list(ids)}}, *filters)
