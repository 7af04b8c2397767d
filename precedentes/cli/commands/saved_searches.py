"""The `saved-searches` command. `search --save` creates one."""

from typing import Annotated

import typer

from precedentes.cli import audit
from precedentes.cli.options import CollectionOption, JsonOption, resolve_operator_scope
from precedentes.cli.output import print_json

app = typer.Typer()


@app.command()
def saved_searches(
    seen: Annotated[bool, typer.Option("--seen", help="Mark what is listed as seen.")] = False,
    remove: Annotated[str | None, typer.Option(metavar="ID", help="First delete this search.")] = None,
    collection: CollectionOption = None,
    as_json: JsonOption = False,
) -> None:
    """List your saved searches with their new matches, and your marked precedents that an appeal changed."""
    from precedentes.cli.saved_search_output import print_saved_searches
    from search.saved import reversals, searches, store

    scope, owner = resolve_operator_scope(collection), audit.get_operator_name()
    if remove is not None:
        store.delete_search(scope.collection, owner, remove)
    result = searches.check_searches(scope, owner)
    audit.add_audit_details(ids=result.list_case_ids())
    print_json(result) if as_json else print_saved_searches(result)
    if seen:
        for search in result.searches:
            if case_ids := [match.case_id for match in search.new_matches]:
                searches.mark_matches_seen(scope, owner, search.id, case_ids)
        for reversal in result.reversals:
            reversals.mark_reversals_seen(scope, owner, reversal.precedent.case_id)
