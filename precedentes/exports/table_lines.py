"""The precedent table as styled lines of text, which the DOCX and the terminal both show.

Each line is a quotation or a labelled field: no sentence is composed.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from precedentes.drafting.entries import PrecedentEntry
from precedentes.drafting.holdings import Holding
from precedentes.drafting.table import ChargeTable, PrecedentTable
from precedentes.exports.formatter import CaseFormatter
from precedentes_core.domain.documents import StandingSanction
from search.analytics.sentencing.fines import FineRange

MAX_NAMED_PARTIES = 3  # with one result; the others are counted
MAX_RESULT_LINES = 6


class Line(NamedTuple):
    style: Literal["charge", "group", "reference", "quotation", "field"]
    text: str
    label: str = ""


def iter_table_lines(table: PrecedentTable, formatter: CaseFormatter) -> Iterator[Line]:
    for number, charge in enumerate(table.charges, 1):
        yield Line("charge", formatter("table.charge", number=number, title=charge.title))
        yield from _iter_charge_lines(charge, formatter)


def iter_entry_lines(entry: PrecedentEntry, formatter: CaseFormatter) -> Iterator[Line]:
    yield Line("reference", entry.ruling.reference)
    if entry.quotation:
        yield Line("quotation", _format_quotation(entry.quotation, formatter))
    if entry.sanctions:
        yield Line("field", _format_results(entry.sanctions, formatter), formatter("sanctions.outcome"))
    for ruling in entry.decided_in:
        yield Line("field", ruling.reference, formatter("table.decided_in"))
    if entry.needs_review:
        yield Line("field", formatter("table.needs_review"), formatter("rulings.needs_review"))
    if entry.is_restricted:
        yield Line("field", formatter("access.restrito"), formatter("heading.access"))


def format_position(page: int | None, paragraph: int | None) -> str:
    """Return the known parts of a position in a document, such as "p. 3, § 12"."""
    return ", ".join(filter(None, (f"p. {page}" if page else "", f"§ {paragraph}" if paragraph else "")))


def _iter_charge_lines(charge: ChargeTable, formatter: CaseFormatter) -> Iterator[Line]:
    if charge.statement:
        position = f" (p. {charge.page})" if charge.page else ""
        yield Line("field", f"“{charge.statement}”{position}", formatter("table.statement"))
    if not charge.is_by_provision:
        yield Line("field", formatter("table.by_similarity"), formatter("table.criterion"))
    for fines in charge.fines:
        yield Line("field", _format_fines(fines, formatter), formatter("table.fines"))
    groups = {"supporting": charge.supporting, "contrary": charge.contrary, "others": charge.others}
    for name, entries in groups.items():
        if entries or name != "others":
            yield Line("group", formatter(f"table.{name}"))
        if not entries and name != "others":
            yield Line("field", formatter("table.none"))
        for entry in entries:
            yield from iter_entry_lines(entry, formatter)


def _format_quotation(quotation: Holding, formatter: CaseFormatter) -> str:
    source = (
        formatter(f"section.{quotation.section}"),
        format_position(quotation.page, quotation.paragraph),
    )
    return f"“{quotation.text}{' [...]' * quotation.is_truncated}” ({', '.join(filter(None, source))})"


def _format_results(rows: Sequence[StandingSanction], formatter: CaseFormatter) -> str:
    """Return each distinct result of `rows` with its parties. What does not fit is counted."""
    parties_by_result: dict[str, list[str]] = defaultdict(list)
    for row in rows:
        result = formatter.format_standing_result(row)
        if (earlier := formatter.format_first_instance_penalty(row)) and f"({earlier})" not in result:
            result = formatter("table.before_appeal", result=result, penalty=earlier)
        parties_by_result[result] += filter(None, [row.party])
    parts = []
    for result, parties in list(parties_by_result.items())[:MAX_RESULT_LINES]:
        parties = list(dict.fromkeys(parties))
        names = ", ".join(parties[:MAX_NAMED_PARTIES])
        if len(parties) > MAX_NAMED_PARTIES:
            names = formatter("table.more_parties", names=names, n=len(parties) - MAX_NAMED_PARTIES)
        parts.append(f"{names} — {result}" if names else result)
    if len(parties_by_result) > MAX_RESULT_LINES:
        parts.append(formatter("table.more_results", n=len(parties_by_result) - MAX_RESULT_LINES))
    return "\n" * (len(parts) > 1) + "\n".join(parts)


def _format_fines(fines: FineRange, formatter: CaseFormatter) -> str:
    amounts = {
        name: formatter.format_amount(getattr(fines, name), fines.currency)
        for name in ("minimum", "median", "maximum")
    }
    parts = (
        formatter("fines.range", n=fines.fine_count, **amounts),
        formatter("fines.count", n=fines.fine_count) + " " + formatter("fines.matters", n=fines.matter_count),
        formatter("fines.valued_at", date=formatter.format_date(fines.valued_at))
        if fines.valued_at
        else formatter("fines.nominal"),
        formatter("fines.unadjusted", n=fines.unadjusted_count) if fines.unadjusted_count else "",
        formatter("fines.to_review", n=fines.review_count) if fines.review_count else "",
    )
    return "; ".join(filter(None, parts))
