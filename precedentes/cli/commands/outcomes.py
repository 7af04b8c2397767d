"""Commands for outcome estimates, the price index and association rules."""

from pathlib import Path
from typing import Annotated, Any

import typer

from precedentes.cli import audit
from precedentes.cli.filters import CaseFilters, add_filter_options
from precedentes.cli.options import (
    CollectionOption,
    FileOption,
    JsonOption,
    LikeOption,
    RepeatedValues,
    TableArgument,
    check_table_or_remove,
    drop_unset_options,
    has_exactly_one,
    parse_weights,
    resolve_operator_scope,
)
from precedentes.cli.output import out, print_json
from precedentes_core.domain.ids import is_case_id
from precedentes_core.errors import InvalidInput

app = typer.Typer()

AmountText = str | None


@app.command()
@add_filter_options("norm", "date_from", "date_to", "in_force")
def outcomes(
    words: Annotated[RepeatedValues, typer.Argument(metavar="[TEXT]", help="A new case.")] = None,
    like: LikeOption = None,
    file: FileOption = None,
    side: Annotated[str, typer.Option(help="For whom a result is best: payer or claimant.")] = "payer",
    pays_at_most: Annotated[AmountText, typer.Option(metavar="AMOUNT", help="The payer's limit.")] = None,
    accepts_at_least: Annotated[AmountText, typer.Option(metavar="AMOUNT", help="The claimant's.")] = None,
    currency: Annotated[str | None, typer.Option(help="Of those limits. Default: BRL.")] = None,
    target_count: Annotated[
        int | None, typer.Option("--wanted", help="How many precedents to aim for. Default: 20.")
    ] = None,
    method: Annotated[str, typer.Option(help="text, or features: norms, objectives and date.")] = "text",
    weight: Annotated[
        RepeatedValues, typer.Option(metavar="FEATURE=W", help="norms, objectives or date.")
    ] = None,
    threshold: Annotated[float | None, typer.Option(help="The least similarity of features.")] = None,
    level: Annotated[str | None, typer.Option(help="First try norm, article, paragraph or item.")] = None,
    objective: Annotated[RepeatedValues, typer.Option(help="What is claimed; may be repeated.")] = None,
    date: Annotated[str | None, typer.Option(metavar="YYYY-MM-DD", help="The case's date.")] = None,
    as_of: Annotated[str | None, typer.Option(metavar="YYYY-MM-DD", help="Ignore later rulings.")] = None,
    categories: Annotated[bool, typer.Option(help="Look first among cases with the same kept rules.")] = True,
    *,
    case_filters: CaseFilters,
    collection: CollectionOption = None,
    as_json: JsonOption = False,
) -> None:
    """Say how a case's precedents ended, and what it may be worth settling for."""
    from precedentes.cli.outcomes import list_case_ids, print_outcome_estimates

    if not has_exactly_one(words, like, file):
        raise InvalidInput("case_input_required", "Give one case: TEXT, --like or --file.")
    matching = parse_weights(weight) | drop_unset_options(threshold=threshold, level=level)
    if matching and method != "features":
        raise InvalidInput(
            "method_options_conflict", "--weight, --threshold and --level go with --method features."
        )
    options = drop_unset_options(
        side=side,
        limits=_parse_limits(currency, pays_at_most=pays_at_most, accepts_at_least=accepts_at_least),
        wanted=target_count,
        method=method,
        matching=matching,
        objectives=objective,
        date=date,
        as_of=as_of,
        categories=categories,
        filters=case_filters,
    )
    answer = _run_outcome_request(collection, " ".join(words) if words else None, like, file, options)
    audit.add_audit_details(ids=list_case_ids(answer))
    print_json(answer) if as_json else print_outcome_estimates(answer)


@app.command()
def import_index(
    table: TableArgument = None,
    remove: Annotated[bool, typer.Option("--remove", help="Go back to amounts as decided.")] = False,
    collection: CollectionOption = None,
) -> None:
    """Bring old amounts to today's value, by a CSV or XLSX table with columns `data` and `índice`."""
    from search.analytics.outcomes import prices

    check_table_or_remove(table, remove)
    name = resolve_operator_scope(collection).collection
    if table is None:
        prices.remove_price_index(name)
        out.print("Amounts are given as they were decided.")
        return
    for currency, rows in prices.set_price_index(name, table.read_bytes(), table.name).series.items():
        out.print(f"Amounts in {currency} since {rows[0][0]} are brought to their value at {rows[-1][0]}.")


@app.command()
def rules(
    mine: Annotated[bool, typer.Option("--mine", help="Mine them again. Decisions are kept.")] = False,
    support: Annotated[float | None, typer.Option(help="The least, when mining. Default: 0.01.")] = None,
    confidence: Annotated[float | None, typer.Option(help="The least, when mining. Default: 0.6.")] = None,
    keep: Annotated[RepeatedValues, typer.Option(metavar="RULE", help="Use it to select precedents.")] = None,
    drop: Annotated[RepeatedValues, typer.Option(metavar="RULE", help="Set it aside.")] = None,
    top: Annotated[int, typer.Option(min=0, help="How many undecided ones to print.")] = 20,
    collection: CollectionOption = None,
    as_json: JsonOption = False,
) -> None:
    """List, mine, keep or drop association rules over norms, subjects, objectives and outcomes."""
    from precedentes.cli.outcomes import print_rules
    from precedentes.cli.progress import run_job
    from precedentes_core.validation import validate_model
    from search.analytics.association_rules import curation
    from search.analytics.association_rules.mining import Thresholds

    name = resolve_operator_scope(collection).collection
    if (thresholds := drop_unset_options(support=support, confidence=confidence)) or mine:
        run_job(name, "rules", **validate_model(Thresholds, thresholds).model_dump())
    for rule_id in keep or ():
        curation.save_rule_decision(name, rule_id, "kept")
    for rule_id in drop or ():
        curation.save_rule_decision(name, rule_id, "dropped")
    rule_list = curation.list_rules(name)
    print_json(rule_list) if as_json else print_rules(rule_list, top)


def _parse_limits(currency: str | None, **amount_texts: AmountText) -> dict[str, Any]:
    from precedentes_core.legal.values import parse_amount
    from search.analytics.outcomes.prices import normalize_currency

    parsed_amounts = {
        name: parse_amount(amount) for name, amount in drop_unset_options(**amount_texts).items()
    }
    currencies = {
        normalize_currency(unit)
        for unit in (currency, *(unit for _, unit in parsed_amounts.values()))
        if unit
    }
    if len(currencies) > 1:
        raise InvalidInput(
            "limit_currencies_differ", "The limits are in different currencies. Give both in one."
        )
    return drop_unset_options(currency=next(iter(currencies), None)) | {
        name: amount for name, (amount, _) in parsed_amounts.items()
    }


def _run_outcome_request(
    collection: str | None, text: str | None, like: str | None, file: Path | None, options: dict[str, Any]
) -> dict[str, Any]:
    from indexer.intake.updates import get_source
    from precedentes.services.outcomes import estimate_for_case, estimate_for_file, estimate_for_source
    from precedentes_core.formats.file_limits import check_size
    from precedentes_core.validation import validate_model
    from search.analytics.outcomes.request import OutcomeOptions, OutcomesRequest

    scope, validated_options = resolve_operator_scope(collection), validate_model(OutcomeOptions, options)
    if file:
        check_size(file.stat().st_size, file.name)
        return estimate_for_file(scope, file.read_bytes(), file.name, validated_options).model_dump(
            mode="json"
        )
    if like and not is_case_id(like):
        document_estimate = estimate_for_source(scope, get_source(scope, like).key, validated_options)
        return (
            document_estimate.infractions[0] if len(document_estimate.infractions) == 1 else document_estimate
        ).model_dump(mode="json")
    request = validate_model(OutcomesRequest, options | {"text": text, "like": like})
    return estimate_for_case(scope, request).model_dump(mode="json")
