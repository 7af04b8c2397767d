"""The `citations` command."""

from typing import Annotated

import typer

from precedentes.cli import audit
from precedentes.cli.options import CollectionOption, JsonOption, resolve_operator_scope
from precedentes.cli.output import print_json

app = typer.Typer()


@app.command()
def citations(
    document_id: str,
    passages: Annotated[bool, typer.Option("--passages", help="Quote where each document cites it.")] = False,
    collection: CollectionOption = None,
    as_json: JsonOption = False,
) -> None:
    """List what a document cites, what cites it, and the other rulings of its matter."""
    from indexer.intake.updates import get_source
    from precedentes.cli.search_output import print_citations
    from search.citations import fetch_document_citations, fetch_first_cases
    from search.context import load_search_context

    context = load_search_context(scope := resolve_operator_scope(collection))
    source_key = get_source(scope, document_id).key
    result = fetch_document_citations(scope, context.generation, source_key)
    audit.add_audit_details(ids=[source_key, *result.list_case_ids()])
    output = result.model_dump(mode="json")
    if passages:
        from search.reader.document import list_citing_rulings

        citing = list_citing_rulings(context, fetch_first_cases(scope, context.generation, source_key))
        output["cited_by"] = citing.model_dump(mode="json")["rulings"]
    print_json(output) if as_json else print_citations(output)
