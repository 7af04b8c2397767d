"""Command-line helpers and output for groups, backlog shares and divergences."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from rich import box
from rich.table import Table

from precedentes.cli.output import err, out
from precedentes.cli.progress import open_progress_bar
from precedentes.cli.search_output import format_outcome, sanitize_text
from precedentes.cli.sentencing_output import format_party_result
from precedentes.jobs import store
from precedentes.services import groups
from precedentes_core.domain.scope import Scope
from precedentes_core.errors import InvalidInput
from precedentes_core.formats.xlsx_writer import write_xlsx
from precedentes_core.groups import store as groups_store
from precedentes_core.groups.store import Spread
from precedentes_core.legal.values import parse_digits
from precedentes_core.validation import validate_model
from search.analytics.groups import divergence, summaries
from search.analytics.groups.backlog import Shares
from search.analytics.groups.divergence import Divergences, Inquiry
from search.analytics.groups.map_view import Location, MapPoint
from search.analytics.groups.request import PartRecipe, Recipe
from search.analytics.groups.summaries import CaseLine
from search.analytics.groups.visible_members import open_grouping_view


def run_grouping(scope: Scope, recipe: dict[str, Any], filters: dict[str, Any]) -> str | None:
    """Run a grouping job, and return the subset's key, or None if `filters` is empty."""
    part = validate_model(PartRecipe, recipe | {"filters": filters}) if filters else None
    job = (
        groups.start_subset_grouping(scope, part)
        if part
        else groups.start_collection_grouping(scope.collection, validate_model(Recipe, recipe))
    )
    with open_progress_bar() as report_progress:
        store.wait_for_job(job, lambda job: report_progress(job.stage, job.done))
    return part.compute_key(scope) if part else None


def list_groups_with_members(scope: Scope, part: str | None) -> dict[str, Any]:
    """Return the groups as JSON data, each with the ids of its documents and cases."""
    view = open_grouping_view(scope, part)
    answer, members = summaries.list_groups(view).model_dump(mode="json"), summaries.get_member_ids(view)
    for group in answer["groups"]:
        documents = members[group["number"]]
        group |= {"document_ids": sorted(set(documents.values())), "case_ids": list(documents)}
    return answer | {"part": part}


def find_all_divergences(scope: Scope, inquiry: Inquiry) -> Divergences:
    """Find divergent rulings, group by group if there are too many cases to compare at once."""
    result, collection_groups = (
        divergence.find_divergences(scope, inquiry),
        groups_store.find_grouping(scope.collection),
    )
    if result.compared >= result.decided or collection_groups is None:
        return result
    names, parts = inquiry.filters.group or collection_groups.outline.names, []
    with open_progress_bar() as report_progress:
        for done, name in enumerate(names):
            report_progress("Comparing within each group", done / len(names))
            filters = inquiry.filters.model_copy(update={"group": (name,)})
            parts.append(divergence.find_divergences(scope, inquiry.model_copy(update={"filters": filters})))
    return Divergences(
        pairs=sorted((pair for part in parts for pair in part.pairs), key=lambda p: -p.score)[: inquiry.top],
        compared=sum(part.compared for part in parts),
        decided=result.decided,
        warnings=list({warning for part in parts for warning in part.warnings}),
    )


def parse_adviser(argument: str) -> dict[str, Any]:
    """Parse a NAME=CAPACITY `argument`."""
    name, _, capacity = argument.rpartition("=")
    number = parse_digits(capacity.strip(), ",") or parse_digits(capacity.strip(), ".")
    if not name.strip() or number is None:
        raise InvalidInput(
            "adviser_option_invalid",
            "The adviser {value!r} is invalid. Write each as NAME=CAPACITY, such as 'Ana Lima=40'.",
            value=argument,
        )
    return {"name": name, "capacity": number}


def save_workbook(workbook: bytes, file: Path) -> None:
    file.write_bytes(workbook)
    err.print(f"Saved {file}.")


def save_points(points: list[MapPoint], file: Path) -> None:
    save_workbook(
        write_xlsx({"Map": [list(MapPoint.model_fields), *(list(dict(p).values()) for p in points)]}), file
    )


def print_groups(scope: Scope, part: str | None) -> None:
    result = summaries.list_groups(open_grouping_view(scope, part))
    rows = (
        (g.number, g.size, g.name, next(iter(g.subjects), ""), g.typical[0].document_id if g.typical else "")
        for g in result.groups
    )
    _print_table(("No.", "Cases", "Name", "Main subject", "Most typical"), rows)
    if result.cohesion:
        spreads = (
            (name.replace("_", " "), *(f"{v:.3f}" for _, v in spread)) for name, spread in result.cohesion
        )
        _print_table(("Cosine", *(name.replace("_", " ") for name in Spread.model_fields)), spreads)
    criterion_note = f", with K chosen by {result.criterion}" if result.criterion else ""
    out.print(f"{result.cases:,} cases in {len(result.groups):,} groups by {result.method}{criterion_note}.")
    if result.ungrouped:
        out.print(f"{result.ungrouped:,} of them came later and are far from every group.")
    _print_warnings(result.warnings)


def print_location(location: Location) -> None:
    out.print(sanitize_text(f"Group: {location.name or 'none is near'}", "bold"))
    out.print(f"Position: {_format_position(location.position)}")
    _print_table(
        ("Position", "Precedent"),
        ((_format_position(case.position), _format_case_line(case)) for case in location.precedents),
    )
    _print_warnings(location.warnings)


def print_shares(shares: Shares) -> None:
    rows = (
        (
            load.adviser,
            f"{load.capacity:g}",
            len(load.cases),
            load.processes,
            len(load.groups),
            next(iter(load.groups), ""),
        )
        for load in shares.loads
    )
    _print_table(("Adviser", "Capacity", "Cases", "Processes", "Groups", "Main group"), rows)
    if shares.left_over:
        out.print(f"{len(shares.left_over):,} cases are past the capacities, and wait.")


def print_divergences(result: Divergences) -> None:
    for number, pair in enumerate(result.pairs, 1):
        reason = f"fines {pair.ratio:,.1f} times apart" if pair.ratio else f"different {pair.reason}"
        out.print(f"{number}. Similarity {pair.similarity:.2f}, {reason}", style="bold")
        for case, party_result in zip(pair.cases, pair.results, strict=True):
            out.print(sanitize_text(f"   {_format_case_line(case)}"), soft_wrap=True)
            if party_result.party or party_result.adjustment:
                out.print(sanitize_text(f"     {format_party_result(party_result)}"), soft_wrap=True)
    out.print(f"{len(result.pairs):,} pairs are listed, from {result.compared:,} decided cases.")
    _print_warnings(result.warnings)


def _format_case_line(case: CaseLine) -> str:
    return " · ".join(
        map(str, filter(None, (format_outcome(dict(case)), case.date, case.title, case.document_id)))
    )


def _format_position(position: tuple[float, float] | None) -> str:
    return "{:.3f}, {:.3f}".format(*position) if position else "none"


def _print_table(headings: Iterable[str], rows: Iterable[Iterable[object]]) -> None:
    table = Table(*headings, box=box.SIMPLE_HEAD)
    for row in rows:
        table.add_row(*(sanitize_text(str(cell)) for cell in row))
    out.print(table)


def _print_warnings(warnings: Iterable[str]) -> None:
    for warning in warnings:
        err.print(warning, style="yellow")
