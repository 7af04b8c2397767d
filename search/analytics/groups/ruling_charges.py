"""Reads the charges of the rulings to group, and applies them to the rulings' vectors."""

import numpy as np

from precedentes_core.domain.cases import Case
from precedentes_core.fitted.arrays import Floats, Integers
from precedentes_core.groups.charges import Charge, compute_charge_vectors
from precedentes_core.groups.vectors import Points, to_id_strings
from precedentes_core.stores import opensearch
from precedentes_core.stores.generations import Generation
from precedentes_core.stores.model_bundle import ModelBundle
from precedentes_core.stores.opensearch import Json
from precedentes_core.stores.queries import match_all_of

# The fields that `Charge.from_case` reads, and the others that `Case` requires.
_FIELDS = [
    *("title", "document_title", "headnote", "parties", "sections", "citations"),
    *("id", "document_id", "revision", "family", "twin"),
]


def read_charge_vectors(generation: Generation, query: Json, points: Points) -> tuple[Floats, Integers]:
    """Return the vectors of `points` with their charges applied, and a ruling index for each point.

    Only the charges of one ruling share an index. A point with no charge keeps its vector.
    """
    models = ModelBundle(generation).get_fitted_models()
    row_by_id = {case_id: row for row, case_id in enumerate(to_id_strings(points.ids))}
    vectors, ruling_indexes = points.vectors, np.arange(len(points.ids))
    index_by_ruling: dict[str, int] = {}
    body = {"query": match_all_of(query, {"term": {"is_ruling": True}}), "_source": _FIELDS}
    for hits in opensearch.iter_hit_pages(generation.index, body, sort_field="id"):
        charge_by_row = {}
        for case in (Case(**hit["_source"], text="") for hit in hits):
            if (row := row_by_id.get(case.id)) is not None and (charge := Charge.from_case(case)):
                charge_by_row[row] = charge
                ruling_indexes[row] = index_by_ruling.setdefault(case.twin, row)
        if rows := list(charge_by_row):
            if vectors is points.vectors:  # a collection with no charges needs no copy
                vectors = vectors.copy()
            vectors[rows] = compute_charge_vectors(vectors[rows], list(charge_by_row.values()), models)
    return vectors, ruling_indexes
