"""The precedent table: for each charge of a file, the rulings that upheld and rejected such a charge."""

import datetime
from collections.abc import Iterator, Sequence
from dataclasses import replace

from pydantic import BaseModel, Field

from precedentes.drafting.charges import Charge, list_charges
from precedentes.drafting.entries import OUTCOMES_BY_SIDE, PrecedentEntry, build_entry, classify_rows
from precedentes.drafting.holdings import Side, Topic, score_terms
from precedentes.drafting.inputs import (
    FileOptions,
    build_document_query,
    compute_term_weights,
    fetch_closest_cases,
    read_document,
)
from precedentes.drafting.provisions import select_charge_rows
from precedentes.services.chosen_cases import fetch_chosen_cases
from precedentes.services.concurrency import map_concurrently
from precedentes_core.domain.cases import Case
from precedentes_core.domain.documents import Document, StandingSanction
from precedentes_core.domain.scope import Scope
from precedentes_core.legal.norms import format_norm_label
from precedentes_core.stores import cases
from precedentes_core.stores.queries import match_none_of, match_processes
from search.analytics.outcomes.party_results import list_standing_rows
from search.analytics.sentencing.fines import FineRange, fetch_fine_ranges
from search.context import SearchContext, load_search_context
from search.request import CaseId, Filters
from search.results import NormLabel

MAX_CHOSEN_CASES = 100
_CANDIDATE_COUNTS: dict[Side, int] = {"supporting": 30, "contrary": 20}
_DOCUMENT_TERM_SHARE = 0.5  # relative to the terms of the charge's own clauses

_Selection = list[tuple[Case, list[StandingSanction]]]


class TableOptions(FileOptions):
    top: int = Field(4, ge=0, le=10, description="Supporting rulings for each charge; half as many contrary.")
    chosen: tuple[CaseId, ...] = Field(
        (), max_length=MAX_CHOSEN_CASES, description="Cases that are always listed, before those found."
    )
    excluded: tuple[CaseId, ...] = Field(
        (), max_length=MAX_CHOSEN_CASES, description="Cases whose matters the search leaves out."
    )


class ChargeTable(BaseModel):
    title: str
    provisions: list[NormLabel]
    statement: str | None = Field(description="The file's words for the charge.")
    page: int | None
    is_by_provision: bool = Field(description="If false, precedents were found by similarity of text alone.")
    supporting: list[PrecedentEntry] = Field(description="The charge was upheld against some party.")
    contrary: list[PrecedentEntry] = Field(description="It was rejected, or its penalty was overturned.")
    others: list[PrecedentEntry] = Field(description="Chosen cases with neither result, such as settlements.")
    fines: list[FineRange] = Field(description="Of the closest matters that upheld the charge, by currency.")


class PrecedentTable(BaseModel):
    process_number: str | None
    charges: list[ChargeTable]

    def list_entries(self) -> list[PrecedentEntry]:
        return [entry for c in self.charges for entry in (*c.supporting, *c.contrary, *c.others)]

    def list_case_ids(self) -> list[str]:
        return [key for entry in self.list_entries() for key in entry.list_case_ids()]


def build_precedent_table(scope: Scope, content: bytes, name: str, options: TableOptions) -> PrecedentTable:
    """Build the table for the file `content`, which is not stored."""
    document = read_document(content, name, options)
    charges = list_charges(document)
    context = load_search_context(scope)
    document_weights = compute_term_weights(context, document.text, document.parties)
    weights = [_weigh_charge_terms(context, document, charge, document_weights) for charge in charges]
    chosen = _assign_cases(fetch_chosen_cases(scope, context.generation, options.chosen), charges, weights)
    excluded = cases.fetch_successors(scope, context.generation, options.excluded)
    excluded_matters = {record.case.family for record in excluded}
    return PrecedentTable(
        process_number=document.process_number,
        charges=map_concurrently(
            lambda arguments: _build_charge_table(context, document, *arguments, excluded_matters, options),
            list(zip(charges, weights, chosen, strict=True)),
        ),
    )


def _weigh_charge_terms(
    context: SearchContext, document: Document, charge: Charge, document_weights: dict[str, float]
) -> dict[str, float]:
    weights = compute_term_weights(context, charge.description, document.parties)
    for term, weight in document_weights.items():
        weights[term] = weights.get(term, 0) + _DOCUMENT_TERM_SHARE * weight
    return weights


def _assign_cases(
    chosen: Sequence[Case], charges: Sequence[Charge], weights: Sequence[dict[str, float]]
) -> list[_Selection]:
    """Assign each of `chosen` to the charges whose provisions it decided, or else to the most similar one."""
    selections: list[_Selection] = [[] for _ in charges]
    for case in chosen:
        rows_by_index = {
            index: rows
            for index, charge in enumerate(charges)
            if charge.provisions and (rows := select_charge_rows(case, charge.provisions))
        }
        if not rows_by_index:
            scores = [score_terms(case.text, charge_weights) for charge_weights in weights]
            rows_by_index = {scores.index(max(scores)): list_standing_rows(case)}
        for index, rows in rows_by_index.items():
            selections[index].append((case, rows))
    return selections


def _build_charge_table(
    context: SearchContext,
    document: Document,
    charge: Charge,
    term_weights: dict[str, float],
    chosen: _Selection,
    excluded_matters: set[str],
    options: TableOptions,
) -> ChargeTable:
    topic = Topic(term_weights, charge.provisions)
    entries: dict[Side | None, list[PrecedentEntry]] = {"supporting": [], "contrary": [], None: []}
    for case, rows in chosen:
        entry = build_entry(context, case, rows, topic)
        entries[classify_rows(rows)].append(entry.model_copy(update={"is_chosen": True}))
    listed_matters = {case.family for case, _ in chosen}
    found = _search_precedents(context, document, charge, excluded_matters, options.filters)
    is_by_provision = bool(charge.provisions) and any(found.values())
    if charge.provisions and not is_by_provision:  # a recent norm, or one that replaced another
        unrestricted = replace(charge, provisions=[])
        found = _search_precedents(context, document, unrestricted, excluded_matters, options.filters)
        topic = Topic(term_weights)
    counts = {"supporting": options.top, "contrary": (options.top + 1) // 2}
    for side, selection in found.items():
        for case, rows in _drop_repetitions(selection):
            if len(entries[side]) < counts[side] and case.family not in listed_matters:
                entries[side].append(build_entry(context, case, rows, topic))
                listed_matters.add(case.family)
    fined = [case.copy_with_changes(standing_sanctions=tuple(rows)) for case, rows in found["supporting"]]
    return ChargeTable(
        title=charge.title,
        provisions=[NormLabel(id=key, label=format_norm_label(key)) for key in charge.provisions],
        statement=charge.statement,
        page=charge.page,
        is_by_provision=is_by_provision,
        supporting=entries["supporting"],
        contrary=entries["contrary"],
        others=entries[None],
        fines=fetch_fine_ranges(context.scope, context.generation, fined),
    )


def _drop_repetitions(selection: _Selection) -> Iterator[tuple[Case, list[StandingSanction]]]:
    """Yield `selection` without the rulings that judged a party on the same day as an earlier one.

    Such rulings usually share their reasoning word for word.
    """
    seen: set[tuple[datetime.date, str]] = set()
    for case, rows in selection:
        sessions = {(case.date, party) for party in case.parties if case.date}
        if seen.isdisjoint(sessions):
            yield case, rows
        seen |= sessions


def _search_precedents(
    context: SearchContext, document: Document, charge: Charge, excluded_matters: set[str], filters: Filters
) -> dict[Side, _Selection]:
    """Return the closest cases that decided `charge` for each side, one for each matter."""
    query = build_document_query(context, document, charge.segment, charge.provisions)
    found: dict[Side, _Selection] = {}
    for side, outcomes in OUTCOMES_BY_SIDE.items():
        required = (
            *query.required,
            {"terms": {"outcome": [*outcomes, "mixed"] if side == "supporting" else list(outcomes)}},
            match_none_of(match_processes(excluded_matters)),
        )
        by_matter: dict[str, tuple[Case, list[StandingSanction]]] = {}
        side_query = replace(query, required=required)
        for case in fetch_closest_cases(context, side_query, filters, _CANDIDATE_COUNTS[side]):
            if classify_rows(rows := select_charge_rows(case, charge.provisions)) == side:
                by_matter.setdefault(case.family, (case, rows))
        found[side] = list(by_matter.values())
    return found
