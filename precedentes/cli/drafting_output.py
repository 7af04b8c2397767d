"""Terminal output of the precedent table and of the draft check."""

from collections.abc import Iterable, Iterator, Sequence

from rich.padding import Padding
from rich.text import Text

from precedentes.cli.output import out
from precedentes.drafting.cited_rulings import CitationFinding
from precedentes.drafting.draft_check import DraftCheck
from precedentes.drafting.locations import DraftLocation
from precedentes.drafting.table import PrecedentTable
from precedentes.exports.formatter import CaseFormatter
from precedentes.exports.table_lines import Line, format_position, iter_entry_lines, iter_table_lines

# By line style: the Rich style, the blank lines before it, and its indent.
_LAYOUTS = {
    "charge": ("bold underline", 1, 0),
    "group": ("bold", 1, 0),
    "reference": ("cyan", 0, 2),
    "quotation": ("italic", 0, 4),
    "field": ("", 0, 4),
}


def print_precedent_table(table: PrecedentTable) -> None:
    _print_lines(iter_table_lines(table, CaseFormatter("en")))


def print_draft_check(check: DraftCheck) -> None:
    _print_lines(_iter_check_lines(check, CaseFormatter("en")))


def _print_lines(lines: Iterable[Line]) -> None:
    for line in lines:
        style, blank_count, indent = _LAYOUTS[line.style]
        text = Text(f"{line.label}: {line.text}" if line.label else line.text, style=style)
        out.print(Padding(text, (blank_count, 0, 0, indent), expand=False))


def _iter_check_lines(check: DraftCheck, formatter: CaseFormatter) -> Iterator[Line]:
    def format_locations(locations: Sequence[DraftLocation]) -> str:
        return "; ".join(
            format_position(location.page, location.paragraph)
            or f"line {check.text.count('\n', 0, location.start) + 1}"
            for location in locations
        )

    for status in ("changed", "unknown", "found"):
        findings = [finding for finding in check.citations if finding.status == status]
        yield Line("group", formatter(f"check.{status}", n=len(findings)))
        for finding in findings:
            yield Line("reference", f"{finding.label} ({format_locations(finding.locations)})")
            yield from _iter_ruling_lines(finding, formatter)
    yield Line("group", formatter("check.revoked", n=len(check.revoked_norms)))
    if not check.has_revocation_table:
        yield Line("field", formatter("check.no_revocation_table"))
    for norm in check.revoked_norms:
        yield Line("reference", f"{norm.label} ({format_locations(norm.locations)})")
        if norm.revoked_on:
            yield Line("field", formatter("check.revoked_on", date=formatter.format_date(norm.revoked_on)))
    yield Line("group", formatter("check.omitted", n=len(check.omitted)))
    if not check.process_number:
        yield Line("field", "The draft's own process is unknown, so it may be listed. Give --own-process.")
    for precedent in check.omitted:
        yield from iter_entry_lines(precedent, formatter)
        if precedent.location:
            yield Line("field", format_locations([precedent.location]), formatter("check.closest"))


def _iter_ruling_lines(finding: CitationFinding, formatter: CaseFormatter) -> Iterator[Line]:
    for ruling in (*finding.rulings, *finding.suggestions):
        yield Line("field", ruling.reference, formatter("check.suggestion") if finding.suggestions else "")
        if ruling.changes:
            changes = "; ".join(formatter(f"outcome.{outcome}") for outcome in ruling.changes)
            yield Line("field", changes, formatter("check.changes"))
        for later in ruling.changed_in:
            yield Line("field", later.reference, formatter("table.decided_in"))
