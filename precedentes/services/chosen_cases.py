"""Retrieval of the cases that a user chose earlier."""

from collections.abc import Sequence

from precedentes_core.domain.cases import Case
from precedentes_core.domain.overlap import Successors
from precedentes_core.domain.scope import Scope
from precedentes_core.errors import NotFound
from precedentes_core.stores import cases
from precedentes_core.stores.generations import Generation


def fetch_chosen_cases(scope: Scope, generation: Generation, case_ids: Sequence[str]) -> list[Case]:
    """Return the cases `case_ids` in order, or raise `NotFound`, so that none is silently left out.

    A case that was divided since it was chosen is replaced by all of its successors.
    """
    resolved = cases.resolve_ids(scope, generation, case_ids)
    ids = list(dict.fromkeys(key for old in case_ids for key in resolved.get(old, Successors((old,))).ids))
    cases_by_id = cases.fetch_cases(scope, generation, ids)
    if missing_count := len(ids) - len(cases_by_id):
        raise NotFound(
            "export_cases_not_found",
            "{count} of the chosen cases can no longer be found. Choose them again.",
            count=missing_count,
        )
    return [cases_by_id[key] for key in ids]
