"""Terminal output for saved searches."""

from precedentes.cli.output import err, out
from precedentes.cli.search_output import sanitize_text
from search.results import LinkedRuling
from search.saved.searches import SavedSearches


def print_saved_searches(result: SavedSearches) -> None:
    for reversal in result.reversals:
        verb = "Changed on appeal" if reversal.confirmed else "Its matter was changed on appeal"
        heading = f"{verb} ({', '.join(reversal.outcomes)}): {_format_document(reversal.precedent)}"
        out.print(sanitize_text(heading, "bold red"), soft_wrap=True)
        if reversal.ruling:
            out.print(sanitize_text(f"  by {_format_document(reversal.ruling)}"), soft_wrap=True)
    if not result.searches:
        out.print("You have no saved search. Create one with `precedentes search ... --save NAME`.")
    for search in result.searches:
        status = "not checked" if search.new_count is None else f"{search.new_count:,} new"
        out.print(sanitize_text(f"{search.name} · {status} · id {search.id}", "bold"), soft_wrap=True)
        for warning in search.warnings:
            err.print(warning, style="yellow")
        for match in search.new_matches:
            out.print(sanitize_text(f"  {_format_document(match)}"), soft_wrap=True)
        if (unlisted_count := (search.new_count or 0) - len(search.new_matches)) > 0:
            out.print(f"  {unlisted_count:,} more follow once these are marked with --seen.")


def _format_document(ruling: LinkedRuling) -> str:
    return " · ".join(str(field) for field in (ruling.document_id, ruling.date, ruling.title) if field)
