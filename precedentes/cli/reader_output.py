"""Terminal output for the `read` command."""

from collections.abc import Iterable

from rich.padding import Padding
from rich.text import Text

from precedentes.cli.output import out
from precedentes.cli.search_output import (
    Json,
    format_appeal_changes,
    format_outcome,
    format_ruling,
    format_sanction,
    highlight_passage,
    sanitize_text,
)

MATCH_CONTEXT_LENGTH = 80  # on each side


def print_reader_document(document: Json) -> None:
    """Print the record, headnote, results, timeline, outline and matches of `document`, but not its text."""
    case, cited_by_count = document["case"], document["cited_by_count"]
    fields = (
        *(case[name] for name in ("document_id", "court", "process_number", "date", "rapporteur")),
        format_outcome(case),
        format_appeal_changes(case),
        cited_by_count and f"cited by {cited_by_count}",
        case["needs_review"] and "needs checking",
    )
    out.print(sanitize_text(case["title"], "bold"))
    out.print(sanitize_text(" · ".join(filter(None, fields)), "cyan"))
    _print_block("Headnote", map(sanitize_text, filter(None, [case["headnote"]])))
    for charge in document["charges"]:
        _print_block(f"{charge['title']} · id {charge['id']}", map(_format_proven_row, charge["sanctions"]))
    if len(document["timeline"]) > 1:
        _print_block("Timeline", (sanitize_text(format_ruling(ruling)) for ruling in document["timeline"]))
    _print_block("Cites", (sanitize_text(format_ruling(ruling)) for ruling in document["cites"]))
    _print_block("Outline", map(_format_part, document["outline"]))
    matches = document["matches"]
    _print_block(f"Matches: {len(matches):,}", (_format_match(document["text"], match) for match in matches))


def print_document_text(text: str) -> None:
    for line in text.split("\n"):
        out.print(sanitize_text(line), soft_wrap=True)


def _print_block(heading: str, items: Iterable[Text]) -> None:
    if lines := list(items):
        out.print(Text("\n"), sanitize_text(heading, "bold"), sep="")
        out.print(Padding(Text("\n").join(lines), (0, 0, 0, 2), expand=False))


def _format_proven_row(row: Json) -> Text:
    proofs = [highlight_passage(row["proof"])] if row["proof"] else []
    return Text("\n").join([sanitize_text(format_sanction(row), "magenta"), *proofs])


def _format_part(part: Json) -> Text:
    titles = "; ".join(heading["title"] or heading["section"] for heading in part["headings"])
    return sanitize_text(f"{part['role']} ({part['start']}-{part['end']}) {titles}".strip())


def _format_match(text: str, match: Json) -> Text:
    start = text.rfind(" ", 0, max(match["start"] - MATCH_CONTEXT_LENGTH, 0)) + 1
    end = text.find(" ", match["end"] + MATCH_CONTEXT_LENGTH)
    highlights = [(left - start, right - start) for left, right in match["highlights"]]
    return highlight_passage(
        match | {"text": text[start : end if end >= 0 else None], "highlights": highlights}
    )
