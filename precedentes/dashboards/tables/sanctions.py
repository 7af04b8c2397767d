"""The table of standing results: a row for each party and charge, as the sentencing view counts them."""

from collections.abc import Iterator, Mapping, Sequence
from operator import attrgetter

from precedentes.dashboards.tables.columns import format_date, format_rapporteur, format_year, get_label
from precedentes.dashboards.tables.partitions import (
    CaseVersion,
    Partition,
    RowContent,
    build_partition,
    build_public_filter,
    group_by_key,
)
from precedentes_core.domain.appeals import APPEAL_CHANGES
from precedentes_core.domain.cases import Case
from precedentes_core.domain.documents import Outcome, StandingSanction
from precedentes_core.domain.ids import get_source_key
from precedentes_core.formats.folding import to_comparison_key
from precedentes_core.legal.norms import format_norm_label, list_level_keys
from precedentes_core.stores.generations import Generation
from precedentes_core.stores.opensearch import Json
from precedentes_core.stores.queries import match_all_of, match_processes
from search.analytics.outcomes.matter_records import MatterRecords, iter_case_records, iter_distinct_rows
from search.analytics.outcomes.party_results import PartyResult
from search.analytics.sentencing.selection import complete_result

_CONFIRMATIONS: tuple[Outcome, ...] = ("upheld", "acquittal_upheld", "not_heard")


def list_partitions(generation: Generation, versions: Sequence[CaseVersion]) -> list[Partition]:
    """Return a partition for each matter. A new outcome changes a case's sequence number only."""
    return [
        build_partition("sanctions", key, cases, generation.uid, *(str(c.sequence_number) for c in cases))
        for key, cases in group_by_key(versions, attrgetter("matter_key")).items()
    ]


def build_rows(generation: Generation, partitions: Sequence[Partition]) -> list[list[RowContent]]:
    """Return the rows of each of `partitions`."""
    matter_keys = [partition.cases[0].matter_key for partition in partitions]
    query = match_all_of(build_public_filter(generation), match_processes(matter_keys))
    cases = group_by_key(iter_case_records(generation, query, with_citations=True), attrgetter("family"))
    return [list(iter_matter_rows(cases.get(key, ()))) for key in matter_keys]


def iter_matter_rows(cases: Sequence[Case]) -> Iterator[RowContent]:
    """Yield the rows of the matter that consists of `cases`. Settlements are left out."""
    records, cases_by_id = MatterRecords(cases), {case.id: case for case in cases}
    ruling_sources = {case.source for case in cases if case.is_ruling}
    counted_fines: set[tuple[object, ...]] = set()
    distinct_rows = iter_distinct_rows(records.list_counted_cases())
    for case, rows in sorted(distinct_rows, key=lambda pair: pair[1][0].amount_shared):
        result = complete_result(case, records.build_result(case, rows))
        if result.is_settlement:
            continue
        columns = _build_result_columns(case, result) | _build_ruling_columns(case, rows[0], cases_by_id)
        fine_key = (to_comparison_key(result.party or ""), result.amount, result.currency_code)
        if result.is_fine and not (result.amount_shared and fine_key in counted_fines):
            counted_fines.add(fine_key)
            columns["multa_reais"] = result.amount if result.currency_code == "BRL" else None
        deciding_sources = {get_source_key(row.decided_in) for row in rows if row.decided_in}
        yield RowContent({case.source, *ruling_sources, *deciding_sources}, columns)


def _build_result_columns(case: Case, result: PartyResult) -> Json:
    article_keys = dict.fromkeys(list_level_keys(norm)[:2][-1] for norm in result.norms)
    terms = [penalty.term_months for penalty in (result, *result.additional_penalties) if penalty.term_months]
    return {
        "processo": case.process_number,
        "ano": format_year(result.date),
        "data": format_date(result.date),
        "parte": result.party,
        "conduta": result.charge,
        "dispositivo": list(map(format_norm_label, article_keys)),
        "desfecho": get_label("outcome", result.outcome),
        "penalidade": sorted(get_label("penalty", kind) for kind in result.penalty_kinds),
        "condenacao": None if result.penalized is None else int(result.penalized),
        "prazo_meses": max(terms, default=None),
        "conferir": "Sim" if result.needs_review else "Não",
        "link": case.id,
    }


def _build_ruling_columns(case: Case, row: StandingSanction, cases_by_id: Mapping[str, Case]) -> Json:
    """Return the columns that name who decided `row` of `case`, and what an appeal did to it.

    In a dispute, `granted` and `denied` do not tell whether the appeal changed the result, so it has no rate.
    """
    deciding_ruling = cases_by_id.get(row.decided_in or "")
    counted_ruling = case if case.is_ruling else deciding_ruling or case
    columns: Json = {"orgao": counted_ruling.court, "relator": format_rapporteur(counted_ruling)}
    if row.instance > 1 and row.outcome in (*APPEAL_CHANGES, *_CONFIRMATIONS):
        own_rows = case.own_sanctions or case.sanctions
        is_first_instance = bool(own_rows) and all(own_row.instance == 1 for own_row in own_rows)
        columns |= {
            "reforma": int(row.outcome in APPEAL_CHANGES),
            "ano_recurso": deciding_ruling and format_year(deciding_ruling.date),
            "relator_recurso": deciding_ruling and format_rapporteur(deciding_ruling),
            "relator_recorrido": format_rapporteur(case) if is_first_instance else None,
        }
    return columns
