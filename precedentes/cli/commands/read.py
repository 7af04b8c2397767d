"""The `read` and `authorities` commands."""

from typing import TYPE_CHECKING, Annotated

import typer

from precedentes.cli import audit
from precedentes.cli.options import CollectionOption, JsonOption, resolve_operator_scope
from precedentes.cli.output import print_json

if TYPE_CHECKING:
    from search.context import SearchContext

app = typer.Typer()

IdArgument = Annotated[str, typer.Argument(metavar="ID", help="A case, or a document for its first case.")]


@app.command()
def read(
    identifier: IdArgument,
    find: Annotated[str | None, typer.Option(metavar="TEXT", help="List the matches of these words.")] = None,
    expression: Annotated[str | None, typer.Option(help="List the matches of this expression.")] = None,
    text: Annotated[bool, typer.Option("--text", help="Print only the whole text.")] = False,
    collection: CollectionOption = None,
    as_json: JsonOption = False,
) -> None:
    """Show a ruling's headnote, results with their proofs, timeline and outline."""
    from precedentes.cli.reader_output import print_document_text, print_reader_document
    from precedentes_core.validation import validate_model
    from search.reader.document import read_document
    from search.reader.models import ReaderRequest

    request = validate_model(ReaderRequest, {"text": find, "expression": expression})
    document = read_document(*_resolve_case(collection, identifier), request)
    audit.add_audit_details(ids=[*(c.id for c in document.charges), *document.list_linked_case_ids()])
    if as_json:
        print_json(document)
    elif text:
        print_document_text(document.text)
    else:
        print_reader_document(document.model_dump(mode="json"))


@app.command()
def authorities(
    identifier: IdArgument,
    paragraph: Annotated[str, typer.Argument(help="A paragraph of that document.")],
    top: Annotated[int, typer.Option(help="How many hits.")] = 10,
    collection: CollectionOption = None,
    as_json: JsonOption = False,
) -> None:
    """Find precedents for a paragraph of a ruling, in other matters."""
    from precedentes.cli.search_output import print_search_answer
    from precedentes_core.validation import validate_model
    from search.reader.document import search_authorities
    from search.reader.models import AuthoritiesRequest

    request = validate_model(AuthoritiesRequest, {"text": paragraph, "top": top})
    context, case_id = _resolve_case(collection, identifier)
    results = search_authorities(context, case_id, request)
    audit.add_audit_details(ids=[case_id, *(hit.id for hit in results.hits)])
    print_json(results) if as_json else print_search_answer(results.model_dump(mode="json"))


def _resolve_case(collection: str | None, identifier: str) -> tuple[SearchContext, str]:
    """Return the operator's context, and `identifier` or the id of the first case of that document."""
    from indexer.intake.updates import get_source
    from precedentes_core.domain.ids import is_case_id
    from search.citations import fetch_first_cases
    from search.context import load_search_context

    context = load_search_context(resolve_operator_scope(collection))
    if is_case_id(identifier):
        return context, identifier
    source_key = get_source(context.scope, identifier).key
    return context, fetch_first_cases(context.scope, context.generation, source_key)[0].id
