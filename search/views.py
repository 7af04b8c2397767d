"""Retrieval of single cases and their conversion to response models."""

from collections.abc import Collection, Iterable, Sequence
from typing import Any

from precedentes_core.domain.appeals import list_appeal_changes
from precedentes_core.domain.cases import Case
from precedentes_core.domain.scope import Scope
from precedentes_core.errors import Conflict
from precedentes_core.legal.norms import format_norm_label, get_parent_key
from precedentes_core.stores import cases, catalog
from search.citations import fetch_link_fields
from search.collection_config import get_collection_config
from search.results import CaseView, CaseWithLinks, NormLabel


def fetch_case(scope: Scope, case_id: str) -> Case:
    """Fetch the case `case_id`, or its successor, from the current generation."""
    return cases.fetch_case(scope, catalog.get_cached_collection(scope.collection).current, case_id).case


def fetch_equivalent_case(scope: Scope, case_id: str) -> Case:
    """Fetch the case `case_id` for a write, or raise `Conflict` if it has no equivalent successor.

    Unlike `fetch_case`, it must not guess the successor of a split or merged case.
    """
    case = fetch_case(scope, case_id)
    if case.id != case_id:
        successors = cases.resolve_ids(
            scope, catalog.get_cached_collection(scope.collection).current, [case_id]
        ).get(case_id)
        if not (successors and successors.is_equivalent):
            raise Conflict(
                "case_superseded",
                "That case was divided, merged or rewritten. Open it again and use its current id.",
            )
    return case


def build_case_view(scope: Scope, case: Case) -> CaseView:
    return CaseView(**get_view_fields(case, get_collection_config(scope.collection).revoked_norms))


def build_linked_views(scope: Scope, page: Sequence[Case]) -> list[CaseWithLinks]:
    """Return a view of each case in `page`, with its matter's history and its citation count."""
    link_fields = fetch_link_fields(scope, catalog.get_cached_collection(scope.collection).current, page)
    revoked = get_collection_config(scope.collection).revoked_norms
    return [
        CaseWithLinks(**get_view_fields(case, revoked), **links)
        for case, links in zip(page, link_fields, strict=True)
    ]


def get_view_fields(case: Case, revoked: Collection[str]) -> dict[str, Any]:
    """Return the `CaseView` fields of `case`, given the keys of the `revoked` norms."""
    fields = {name: getattr(case, name) for name in CaseView.model_fields if name in Case.model_fields}
    revoked_labels = build_norm_labels(key for key in case.norms if key in revoked)
    return fields | {
        "norms": case.citations,
        "sanctions": case.standing_sanctions,
        "appeal_changes": list_appeal_changes(case.outcome, case.standing_sanctions),
        "revoked_norms": revoked_labels,
    }


def build_norm_labels(keys: Iterable[str]) -> list[NormLabel]:
    """Return labels for the most specific of `keys`; an article implies its law."""
    keys = list(keys)
    parent_keys = {get_parent_key(key) for key in keys}
    return [NormLabel(id=key, label=format_norm_label(key)) for key in keys if key not in parent_keys]
