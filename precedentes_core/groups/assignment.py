"""Assigns a group name to each case during indexing."""

import logging
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from precedentes_core.domain.cases import Case
from precedentes_core.domain.scope import Scope
from precedentes_core.errors import Unavailable
from precedentes_core.fitted import Floats, normalize_rows
from precedentes_core.groups import store
from precedentes_core.groups.charges import Charge, add_charge_texts
from precedentes_core.groups.landmarks import load_landmarks
from precedentes_core.groups.store import NOT_FOUND, Grouping
from precedentes_core.groups.vectors import concatenate_spaces, to_id_array
from precedentes_core.stores.cases import EncodedCase
from precedentes_core.stores.generations import Generation
from precedentes_core.stores.model_bundle import ModelBundle

logger = logging.getLogger(__name__)


def assign_groups(generation: Generation, records: list[EncodedCase]) -> list[EncodedCase]:
    """Return `records` with `group` set, or unchanged if the grouping is missing or corrupt.

    A corrupt group file must never block indexing.
    """
    try:
        grouping = store.find_grouping(generation.collection)
    except Unavailable as error:
        logger.warning("cases are indexed without groups: %s", error)
        return records
    if grouping is None:
        return records
    names = resolve_group_names(generation, grouping, records)
    return [
        replace(r, case=r.case.copy_with_changes(group=name)) for r, name in zip(records, names, strict=True)
    ]


def resolve_group_names(
    generation: Generation, grouping: Grouping, records: Sequence[EncodedCase]
) -> list[str | None]:
    """Return each record's group name: its stored group, else the nearest group, else None."""
    rows = grouping.find_rows(to_id_array([record.case.id for record in records]))
    groups = grouping.groups[rows]
    if new_records := [record for record, row in zip(records, rows, strict=True) if row == NOT_FOUND]:
        scopes = [_build_reader_scope(generation.collection, record.case) for record in new_records]
        groups[rows == NOT_FOUND] = load_landmarks(generation, grouping).find_nearest_groups(
            _compute_vectors(ModelBundle(generation), new_records), scopes
        )
    return [None if group == NOT_FOUND else grouping.outline.names[group] for group in groups]


def _compute_vectors(models: ModelBundle, records: Sequence[EncodedCase]) -> Floats:
    """Return the unit vectors of `records` in the grouping space, with the text of each one's charge.

    Provisions are omitted, because the centroids of the landmarks have none.
    """
    vectors = concatenate_spaces(
        models.compute_spaces([r.terms for r in records], np.stack([r.embedding for r in records]))
    )
    charge_by_row = {row: charge for row, r in enumerate(records) if (charge := Charge.from_case(r.case))}
    rows = list(charge_by_row)
    vectors[rows] = add_charge_texts(vectors[rows], list(charge_by_row.values()), models.get_fitted_models())
    return normalize_rows(vectors)


def _build_reader_scope(collection: str, case: Case) -> Scope:
    return Scope(collection, () if case.access == "publico" else case.units)
