"""Commands that create relevance labels, for a court that has none."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from precedentes.cli.options import CollectionOption, JsonOption, resolve_operator_scope
from precedentes.cli.output import out, print_json
from precedentes_core.errors import InvalidInput

app = typer.Typer()
gold = typer.Typer(help="Have experts grade pairs of cases.", no_args_is_help=True)
app.add_typer(gold, name="gold")

OutputDirectoryArgument = Annotated[
    Path, typer.Argument(file_okay=False, help="Where to write. It will hold case text.")
]
ExpertsOption = Annotated[
    list[str], typer.Option("--expert", metavar="NAME", help="One for each spreadsheet.")
]


@app.command()
def silver(
    folder: OutputDirectoryArgument,
    labels: Annotated[
        Literal["citations", "provisions"] | None,
        typer.Option(help="Default: citations, if about 90 rulings cite an earlier one."),
    ] = None,
    max_cases: Annotated[
        int, typer.Option("--max-cases", min=2, help="Use a sample of the cases, or of the citing rulings.")
    ] = 5000,
    any_citation: Annotated[
        bool, typer.Option("--any-citation", help="Label by every cited provision, not just those broken.")
    ] = False,
    collection: CollectionOption = None,
    as_json: JsonOption = False,
) -> None:
    """Write labels for `evaluate` and `tune`, from the rulings that votes cite or from broken provisions."""
    from precedentes.cli.progress import open_progress_bar
    from search.evaluation.silver.writer import write_silver_labels

    scope = resolve_operator_scope(collection)
    with open_progress_bar() as progress:
        summary = write_silver_labels(scope, folder, labels, max_cases, any_citation, progress)
    if as_json:
        print_json(summary)
    elif summary.labels == "citations":
        splits = ", ".join(f"{split} {count:,}" for split, count in summary.splits.items())
        out.print(
            f"{summary.queries:,} queries from the citations of {summary.cases:,} rulings. "
            f"`evaluate` and `tune` will search {scope.collection}.\nSplits: {splits}.",
            soft_wrap=True,
        )
    else:
        out.print(f"{summary.cases:,} cases and {summary.queries:,} queries, for `evaluate` and `tune`.")


@gold.command()
def sample(
    folder: OutputDirectoryArgument,
    experts: ExpertsOption,
    confidence: Annotated[float, typer.Option(min=0.5, max=0.999)] = 0.95,
    margin: Annotated[float, typer.Option(min=0.005, max=0.5)] = 0.03,
    cases: Annotated[int | None, typer.Option(min=2, help="Default: by Cochran's formula.")] = None,
    seed: Annotated[int, typer.Option(help="Another number draws another sample.")] = 0,
    collection: CollectionOption = None,
    as_json: JsonOption = False,
) -> None:
    """Write a spreadsheet for each expert, with every pair of a random sample of cases."""
    from precedentes.cli.annotation_export import write_annotation_sheets
    from search.evaluation.gold import sample_pairs

    rows = sample_pairs(resolve_operator_scope(collection), confidence, margin, cases, seed)
    write_annotation_sheets(rows, experts, folder, "pairs", as_json)


@gold.command()
def pool(
    folder: OutputDirectoryArgument,
    experts: ExpertsOption,
    profile: Annotated[list[str] | None, typer.Option(help="Repeat it. Default: each query's own.")] = None,
    top: Annotated[int, typer.Option(min=1, max=100, help="Hits from each profile.")] = 10,
    collection: CollectionOption = None,
    as_json: JsonOption = False,
) -> None:
    """Write a spreadsheet for each expert, with the top hits of the judged queries that nobody judged."""
    from precedentes.cli.annotation_export import write_annotation_sheets
    from precedentes.cli.progress import open_progress_bar
    from search.evaluation import gold, judgements, runs

    scope = resolve_operator_scope(collection)
    benchmark = judgements.load_benchmark(scope)
    if not benchmark.questions:
        raise InvalidInput(
            "no_judged_queries", "No query has a judgement yet. Mark some hits, or start with `gold sample`."
        )
    with open_progress_bar() as progress:
        rows = gold.pool_unjudged_hits(
            runs.prepare_benchmark(scope, benchmark, progress), profile or (), top, progress
        )
    write_annotation_sheets(rows, experts, folder, "pool", as_json)


@gold.command("import")
def import_(
    sheets: Annotated[list[Path], typer.Argument(exists=True, dir_okay=False)],
    collection: CollectionOption = None,
    as_json: JsonOption = False,
) -> None:
    """Store the experts' grades as the court's judgements. Exits with 1 if any line's case is gone."""
    from precedentes.cli.evaluation_output import MAX_LISTED_FAILURES, print_warnings
    from search.evaluation.gold import import_grades

    stored_count, unmatched = import_grades(resolve_operator_scope(collection), sheets)
    print_warnings(
        f"{location} names a case that is not in the collection."
        for location in unmatched[:MAX_LISTED_FAILURES]
    )
    if as_json:
        print_json({"stored": stored_count, "unmatched": unmatched})
    else:
        out.print(f"{stored_count:,} grades stored, {len(unmatched):,} left out.")
    if unmatched:
        raise typer.Exit(1)


@gold.command()
def agreement(
    sheets: Annotated[
        list[Path] | None, typer.Argument(exists=True, dir_okay=False, help="Default: the stored judgements.")
    ] = None,
    collection: CollectionOption = None,
    as_json: JsonOption = False,
) -> None:
    """Measure how far the experts agree."""
    from precedentes.cli.evaluation_output import print_agreement
    from search.evaluation import agreement, judgements, pairs

    benchmark = (
        pairs.read_pairs(sheets) if sheets else judgements.load_benchmark(resolve_operator_scope(collection))
    )
    measured = agreement.compute_agreement(benchmark.experts)
    print_json(measured) if as_json else print_agreement(measured)
