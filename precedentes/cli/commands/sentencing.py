"""The `sentencing` command."""

from typing import Annotated

import typer

from precedentes.cli import audit
from precedentes.cli.filters import CaseFilters, add_filter_options
from precedentes.cli.options import CollectionOption, JsonOption, drop_unset_options, resolve_operator_scope
from precedentes.cli.output import print_json

app = typer.Typer()


@app.command()
@add_filter_options("court", "rapporteur", "date_from", "date_to")
def sentencing(
    provision: Annotated[str | None, typer.Argument(help='As in "Lei 6.404/76, art. 153".')] = None,
    charge: Annotated[str | None, typer.Option(help="Words that the charge must have.")] = None,
    party: Annotated[str | None, typer.Option(metavar="NAME", help="Only this party's results.")] = None,
    convictions_only: Annotated[bool, typer.Option("--convictions", help="List only convictions.")] = False,
    top: Annotated[int, typer.Option(help="How many results to list. The statistics cover all.")] = 20,
    offset: Annotated[int, typer.Option(help="How many results to skip.")] = 0,
    factor_matters: Annotated[
        int | None, typer.Option(help="How many to read for factors. Default: 100.")
    ] = None,
    *,
    case_filters: CaseFilters,
    collection: CollectionOption = None,
    as_json: JsonOption = False,
) -> None:
    """Show the standing penalties for a provision or a charge, or a party's earlier convictions."""
    from precedentes.cli.sentencing_output import print_sentencing
    from precedentes_core.validation import validate_model
    from search.analytics.sentencing.models import SentencingRequest
    from search.analytics.sentencing.summary import summarize_sentencing

    options = drop_unset_options(
        provision=provision,
        charge=charge,
        party=party,
        convictions_only=convictions_only,
        top=top,
        offset=offset,
        factor_matters=factor_matters,
        filters=case_filters,
    )
    summary = summarize_sentencing(
        resolve_operator_scope(collection), validate_model(SentencingRequest, options)
    )
    quotations = [quotation for factor in summary.factors for quotation in factor.quotations]
    case_ids = [*(row.case.id for row in summary.rows), *(quotation.case.id for quotation in quotations)]
    audit.add_audit_details(ids=dict.fromkeys(case_ids))
    print_json(summary) if as_json else print_sentencing(summary)
