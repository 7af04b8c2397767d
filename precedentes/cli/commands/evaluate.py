"""The `evaluate` command, which measures the ranking."""

from pathlib import Path
from typing import Annotated

import typer

from precedentes.cli import evaluation_options
from precedentes.cli.options import CollectionOption, JsonOption, parse_weights

app = typer.Typer()


@app.command()
def evaluate(
    paths: evaluation_options.LabelsArgument = None,
    corpus: evaluation_options.CorpusOption = None,
    split: evaluation_options.SplitOption = "test",
    queries: evaluation_options.QueriesOption = None,
    metric: evaluation_options.MetricOption = "ndcg@10",
    weight: evaluation_options.WeightOption = None,
    profile: Annotated[str | None, typer.Option(help="Default: the one that suits the query.")] = None,
    fusion: Annotated[str | None, typer.Option(help="zscore, minmax or rrf.")] = None,
    depth: Annotated[int | None, typer.Option(help="Candidates from each side.")] = None,
    rerank: Annotated[
        bool, typer.Option("--rerank", help="Have the cross-encoder read the top hits.")
    ] = False,
    against: Annotated[str | None, typer.Option(metavar="PROFILE", help="The baseline.")] = None,
    scores: Annotated[
        list[Path] | None,
        typer.Option(
            exists=True, help="Evaluate score matrices, or a directory of them, instead of the search."
        ),
    ] = None,
    own_row: Annotated[bool, typer.Option("--own-row", help="Do not mirror the matrices.")] = False,
    judged_only: evaluation_options.JudgedOnlyOption = None,
    max_queries: evaluation_options.MaxQueriesOption = None,
    keep: evaluation_options.KeepOption = False,
    report: evaluation_options.ReportOption = None,
    collection: CollectionOption = None,
    as_json: JsonOption = False,
) -> None:
    """Measure the ranking against labels. Exits with 1 if any query failed."""
    from precedentes.cli import evaluation as evaluation_steps
    from precedentes.cli.label_source import LabelSource
    from precedentes_core.validation import validate_model
    from search.evaluation.metrics import normalize_metric_name
    from search.request import Options

    labels = LabelSource(paths or [], split, corpus, queries, collection, keep, judged_only, max_queries)
    option_values = {"profile": profile, "fusion": fusion, "depth": depth, "rerank": rerank}
    options = validate_model(Options, option_values | {"weights": parse_weights(weight)})
    evaluation_steps.check_report_directory(report)
    texts: dict[str, str] = {}
    if scores:
        evaluation = evaluation_steps.evaluate_matrices(
            labels, scores, options, normalize_metric_name(metric), own_row
        )
    else:
        evaluation, texts = evaluation_steps.evaluate_collection(
            labels, options, normalize_metric_name(metric), against
        )
    evaluation_steps.output_evaluation(evaluation, texts, report, as_json)
    if evaluation.failed:
        raise typer.Exit(1)
