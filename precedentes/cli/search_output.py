"""Terminal output for search results."""

import re
from textwrap import shorten
from typing import Any

from rich.padding import Padding
from rich.text import Text

from precedentes.cli.output import err, out

Json = dict[str, Any]

MAX_HEADNOTE_LENGTH = 240
MAX_SANCTION_LINES = 5

_CONTROL_CHARACTERS = re.compile(r"[\x00-\x1f\x7f-\x9f]")  # the terminal would interpret them


def print_search_answer(answer: Json) -> None:
    for number, infraction in enumerate(answer.get("infractions", ()), 1):
        out.print(sanitize_text(f"Infraction {number}: {infraction['title']}\n", "bold reverse"))
        _print_results(infraction)
    if "hits" in answer:
        _print_results(answer)


def _print_results(results: Json) -> None:
    for warning in results["warnings"]:
        err.print(warning, style="yellow")
    if not results["hits"]:
        out.print("No case was found.")
    for hit in results["hits"]:
        out.print(sanitize_text(f"{hit['rank']}. {hit['title']}", "bold"))
        fields = (
            hit["document_id"],
            hit["court"],
            hit["process_number"],
            hit["date"],
            hit["rapporteur"],
            format_outcome(hit),
            format_appeal_changes(hit),
            hit["cited_by_count"] and f"cited by {hit['cited_by_count']}",
            hit["needs_review"] and "needs checking",
            hit["weak"] and "weak match",
        )
        contributions = " ".join(
            f"{name} {contribution:+.2f}" for name, contribution in hit["signals"].items()
        )
        score = f"score {hit['score']:.2f} = {contributions} · " if contributions else ""
        lines = [
            sanitize_text(" · ".join(filter(None, fields)), "cyan"),
            *([sanitize_text(shorten(hit["headnote"], MAX_HEADNOTE_LENGTH))] if hit["headnote"] else []),
            *(sanitize_text(line, "magenta") for line in _list_sanction_lines(hit["sanctions"])),
            *(sanitize_text(f"Same matter: {format_ruling(ruling)}", "cyan") for ruling in hit["history"]),
            *map(highlight_passage, hit["passages"][:1]),
            sanitize_text(f"{score}id {hit['id']}", "dim"),
        ]
        out.print(Padding(Text("\n").join(lines), (0, 0, 1, 3), expand=False))


def print_citations(citations: Json) -> None:
    for name, heading in (("history", "Same matter"), ("cites", "Cites"), ("cited_by", "Cited by")):
        out.print(f"{heading}: {len(citations[name]):,}", style="bold")
        for ruling in citations[name]:
            out.print(sanitize_text(f"  {format_ruling(ruling)}"), soft_wrap=True)
            for passage in ruling.get("passages", ()):
                out.print(Padding(highlight_passage(passage), (0, 0, 0, 4), expand=False))
    if citations["unresolved_keys"]:
        keys = ", ".join(citations["unresolved_keys"])
        out.print(sanitize_text(f"Cited, and not in the collection: {keys}", "dim"), soft_wrap=True)


def format_ruling(ruling: Json) -> str:
    fields = (ruling[name] for name in ("document_id", "court", "process_number", "date"))
    return " · ".join(filter(None, (*fields, ", ".join(ruling["outcomes"]))))


def format_outcome(hit: Json) -> str:
    penalty = _format_penalty(hit["penalty_kind"], hit["amount"], hit["currency"])
    return " ".join(filter(None, (hit["outcome"], penalty)))


def format_appeal_changes(case: Json) -> str:
    return f"ON APPEAL: {', '.join(case['appeal_changes'])}" if case["appeal_changes"] else ""


def format_sanction(row: Json) -> str:
    """Format a standing result, such as "Abel: reduced fine BRL 30,000.00 (was fine BRL 80,000.00)"."""
    currency = row["currency"]
    penalty = _format_penalty(row["penalty_kind"], row["amount_final"], currency, row["term_months"])
    previous = _format_penalty(
        row["penalty_kind_first_instance"],
        row["amount_first_instance"],
        currency,
        row["term_months_first_instance"],
    )
    is_only_offer = row["amount_final"] is None and row["amount_offered"] is not None
    fields = (
        row["party"] and f"{row['party']}:",
        row["outcome"],
        penalty,
        is_only_offer and f"(offered {_format_penalty(None, row['amount_offered'], currency)})",
        row["amount_shared"] and "(for several charges)",
        row["instance"] > 1 and previous and previous != penalty and f"(was {previous})",
    )
    return " ".join(field for field in fields if field)


def _format_penalty(
    kind: str | None, amount: float | None, currency: str | None, term_months: float | None = None
) -> str:
    fields = (
        None if kind == "none" else kind,
        None if amount is None else f"{currency or ''} {amount:,.2f}".strip(),
        f"for {term_months:g} months" if term_months else None,
    )
    return " ".join(filter(None, fields))


def _list_sanction_lines(rows: list[Json]) -> list[str]:
    """Return a line for each of the first named `rows`, penalties first, and one that counts the others."""
    named_rows = sorted(
        (row for row in rows if row["party"]),
        key=lambda row: (row["penalty_kind"] in (None, "none"), -(row["amount_final"] or 0)),
    )
    lines = list(map(format_sanction, named_rows[:MAX_SANCTION_LINES]))
    if hidden_count := len(named_rows) - len(lines):
        lines.append(f"and {hidden_count} more; `precedentes read ID` lists them")
    return lines


def format_location(span: Json) -> str:
    """Format the section and page of `span`, such as "[vote, p. 12] ", or return "" if it has neither."""
    location = ", ".join(filter(None, (span["section"], span["page"] and f"p. {span['page']}")))
    return f"[{location}] " if location else ""


def highlight_passage(passage: Json) -> Text:
    text = sanitize_text(passage["text"])
    for start, end in passage["highlights"]:
        text.stylize("bold yellow", start, end)
    return Text.assemble((format_location(passage), "bold"), text)


def sanitize_text(content: str, style: str = "") -> Text:
    """Return `content` as styled text, with its control characters replaced by spaces."""
    return Text(_CONTROL_CHARACTERS.sub(" ", content), style)
