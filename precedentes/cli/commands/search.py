"""Commands that search, and that import the court's synonyms and revoked norms."""

from contextlib import nullcontext
from typing import Annotated

import typer

from precedentes.cli import audit
from precedentes.cli.filters import ALL_FILTERS, CaseFilters, add_filter_options
from precedentes.cli.options import (
    CollectionOption,
    FileOption,
    JsonOption,
    LikeOption,
    RepeatedValues,
    TableArgument,
    check_table_or_remove,
    has_exactly_one,
    parse_weights,
    resolve_operator_scope,
)
from precedentes.cli.output import out, print_json
from precedentes_core.errors import InvalidInput

app = typer.Typer()

RemoveOption = Annotated[bool, typer.Option("--remove", help="Delete the stored list.")]


@app.command()
@add_filter_options(*ALL_FILTERS)
def search(
    words: Annotated[
        RepeatedValues, typer.Argument(metavar="[TEXT]", help="Keywords, or a whole case.")
    ] = None,
    like: LikeOption = None,
    file: FileOption = None,
    expression: Annotated[str | None, typer.Option(help='With e, ou, não, "…", (…), adj, prox, $.')] = None,
    sort: Annotated[
        str | None, typer.Option(help="relevance, date (latest first), date_asc or citations.")
    ] = None,
    top: Annotated[int, typer.Option(help="How many hits.")] = 10,
    offset: Annotated[int, typer.Option(help="Hits to skip.")] = 0,
    weight: Annotated[RepeatedValues, typer.Option(metavar="SIGNAL=W", help="Override one weight.")] = None,
    fusion: Annotated[str | None, typer.Option(help="zscore, minmax or rrf.")] = None,
    profile: Annotated[str | None, typer.Option(help="Default: the one that suits the query.")] = None,
    depth: Annotated[
        int | None, typer.Option(help="Candidates from each side; raise it to miss less.")
    ] = None,
    rerank: Annotated[
        bool, typer.Option("--rerank", help="Have the cross-encoder read the top hits.")
    ] = False,
    save: Annotated[
        str | None, typer.Option(metavar="NAME", help="Also save it; `saved-searches` lists new matches.")
    ] = None,
    *,
    case_filters: CaseFilters,
    collection: CollectionOption = None,
    as_json: JsonOption = False,
) -> None:
    """Find precedents. With no query, --sort or any filter lists every case that passes."""
    from precedentes.cli.preload import preload_encoder

    is_browsing = all(query is None for query in (words or None, like, file, expression)) and bool(
        sort or case_filters
    )
    if not (is_browsing or has_exactly_one(words, like, file, expression)):
        raise InvalidInput(
            "search_input_required",
            "Give one thing to search by: TEXT, --like, --file or --expression. To browse, give --sort date.",
        )
    with nullcontext() if like or is_browsing else preload_encoder():
        from precedentes.cli.search_output import print_search_answer
        from precedentes.cli.search_request import run_search, save_search
    options = {
        "sort": sort or ("date" if is_browsing else None),
        "top": top,
        "offset": offset,
        "weights": parse_weights(weight),
        "fusion": fusion,
        "profile": profile,
        "depth": depth,
        "rerank": rerank,
        "filters": case_filters,
    }
    text = " ".join(words) if words else None
    if save is not None:
        query = {"text": text, "like": like, "expression": expression, "sort": options["sort"]}
        save_search(collection, save, query | {"filters": case_filters}, has_file=file is not None)
    answer = run_search(collection, text, like, file, expression, options)
    audit.add_audit_details(
        ids=[hit["id"] for results in answer.get("infractions", [answer]) for hit in results["hits"]]
    )
    print_json(answer) if as_json else print_search_answer(answer)


@app.command()
def import_synonyms(
    table: TableArgument = None, remove: RemoveOption = False, collection: CollectionOption = None
) -> None:
    """Set the collection's synonyms from a text file: one group a line, separated by commas."""
    from search.collection_config import update_collection_config
    from search.synonyms import read_synonyms

    check_table_or_remove(table, remove)
    groups = read_synonyms(table.read_bytes(), table.name) if table else ()
    update_collection_config(resolve_operator_scope(collection).collection, lambda _: {"synonyms": groups})
    out.print(f"{len(groups):,} groups of synonyms are in use.")


@app.command()
def import_revoked(
    table: TableArgument = None, remove: RemoveOption = False, collection: CollectionOption = None
) -> None:
    """Set the collection's revoked norms from a CSV or XLSX table with a column `norma`."""
    from search.collection_config import import_revoked_norms, update_collection_config

    check_table_or_remove(table, remove)
    name = resolve_operator_scope(collection).collection
    if remove:
        update_collection_config(name, lambda _: {"revocations": {}})
    count = import_revoked_norms(name, table.read_bytes(), table.name) if table else 0
    out.print(f"{count:,} norms are flagged as revoked.")
