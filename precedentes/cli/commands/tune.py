"""Commands that tune ranking profiles, list their versions and roll them back."""

from typing import Annotated

import typer

from precedentes.cli import evaluation_options
from precedentes.cli.options import CollectionOption, JsonOption, resolve_operator_scope
from precedentes.cli.output import err, out, print_json

app = typer.Typer()


@app.command()
def tune(
    paths: evaluation_options.LabelsArgument = None,
    corpus: evaluation_options.CorpusOption = None,
    split: evaluation_options.SplitOption = "train",
    queries: evaluation_options.QueriesOption = None,
    metric: evaluation_options.MetricOption = "ndcg@10",
    profile: Annotated[
        str | None, typer.Option(help="Default: the one that most queries get; for citation labels, each.")
    ] = None,
    signal: Annotated[list[str] | None, typer.Option(help="Use just these signals.")] = None,
    fusion: Annotated[str | None, typer.Option(help="zscore, minmax or rrf.")] = None,
    name: Annotated[str | None, typer.Option(help="Save it as another profile.")] = None,
    save_to: Annotated[
        str | None, typer.Option(metavar="COLLECTION", help="Default: the collection it was tuned on.")
    ] = None,
    save: Annotated[
        bool | None,
        typer.Option("--force/--dry-run", help="Always save, or never. Default: for a real gain."),
    ] = None,
    judged_only: evaluation_options.JudgedOnlyOption = None,
    max_queries: evaluation_options.MaxQueriesOption = 1000,
    keep: evaluation_options.KeepOption = False,
    collection: CollectionOption = None,
    as_json: JsonOption = False,
) -> None:
    """Find better weights, and save them as the profile's next version if the gain is not noise."""
    from precedentes.cli.evaluation import validate_signals_and_fusion
    from precedentes.cli.evaluation_output import print_tuning
    from precedentes.cli.label_source import LabelSource
    from precedentes.cli.progress import open_progress_bar
    from precedentes.experiments.profile_export import save_tuned_profile
    from search.evaluation import profile_versions, tuning
    from search.evaluation.metrics import normalize_metric_name

    labels = LabelSource(paths or [], split, corpus, queries, collection, keep, judged_only, max_queries)
    metric, target = (
        normalize_metric_name(metric),
        resolve_operator_scope(save_to).collection if save_to else None,
    )
    validate_signals_and_fusion(signal or (), fusion)
    if name:
        profile_versions.validate_profile_name(name)
    with (
        open_progress_bar() as progress,
        labels.open_benchmark_context(progress, dict.fromkeys(signal or (), 1)) as benchmark_context,
    ):
        if labels.read_manifest() and not (profile or name):
            results = tuning.tune_profiles(benchmark_context, metric, signal or (), fusion, progress)
        else:
            results = [
                tuning.tune_profile(benchmark_context, metric, profile, signal or (), fusion, progress)
            ]
        if keep or not labels.get_corpus_path():
            target = target or benchmark_context.scope.collection
        decisions = [
            (tuned, *save_tuned_profile(benchmark_context, tuned, name or tuned.name, target, save))
            for tuned in results
        ]
    if as_json:
        first, *others = (
            tuned.model_dump() | {"weights": tuned.profile.weights, "version": version, "verdict": verdict}
            for tuned, version, verdict in decisions
        )
        print_json(first | {"others": others})
        return
    for index, (tuned, _, verdict) in enumerate(decisions):
        if index:
            out.print()
        print_tuning(tuned)
        out.print(verdict, soft_wrap=True)


@app.command()
def profiles(
    delete: Annotated[
        str | None, typer.Option(metavar="PROFILE", help="First delete this named profile and its versions.")
    ] = None,
    collection: CollectionOption = None,
    as_json: JsonOption = False,
) -> None:
    """List the ranking profiles, their versions, and any drop since a refit."""
    from precedentes.cli.audit import add_audit_details
    from precedentes.cli.evaluation_output import print_histories
    from precedentes_core.stores.catalog import load_collection
    from search.evaluation.profile_versions import delete_profile, list_histories
    from search.evaluation.trials import list_default_profiles

    collection = resolve_operator_scope(collection).collection
    if delete is not None:
        delete_profile(collection, delete)
        add_audit_details(target=f"delete {delete}")
        err.print(f"Deleted `{delete}`.")
    profile_histories = list_histories(collection)
    defaults = list_default_profiles(load_collection(collection).current)
    if as_json:
        print_json({"profiles": profile_histories, "defaults": defaults})
    else:
        print_histories(profile_histories)
        out.print(f"A search of {collection} gets `{'` or `'.join(defaults)}`, unless it names a profile.")


@app.command()
def rollback(
    profile: str,
    to: Annotated[int | None, typer.Option(min=0, help="Any version; 0 is the built-in profile.")] = None,
    collection: CollectionOption = None,
    as_json: JsonOption = False,
) -> None:
    """Return a profile to the version before. The running service follows within a second."""
    from precedentes.cli.evaluation_output import print_histories
    from search.evaluation.profile_versions import roll_back_profile

    history = roll_back_profile(resolve_operator_scope(collection).collection, profile, to)
    print_json(history) if as_json else print_histories([history])
