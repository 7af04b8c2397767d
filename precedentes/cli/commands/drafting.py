"""Commands that help to write a vote from a file, which is not stored."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from precedentes.cli import audit
from precedentes.cli.filters import CaseFilters, add_filter_options
from precedentes.cli.options import CollectionOption, JsonOption, RepeatedValues, resolve_operator_scope
from precedentes.cli.output import err, print_json
from precedentes_core.errors import InvalidInput

app = typer.Typer()

_FILTERS = ("court", "rapporteur", "date_from", "date_to", "in_force")

FileArgument = Annotated[Path, typer.Argument(exists=True, dir_okay=False, help="It is not stored.")]
OwnProcessOption = Annotated[
    str | None, typer.Option(metavar="NUMBER", help="The file's own process, if its heading lacks it.")
]


@app.command()
@add_filter_options(*_FILTERS)
def precedent_table(
    file: FileArgument,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", dir_okay=False, help="A .docx file.")
    ] = None,
    top: Annotated[int, typer.Option(help="Supporting rulings for each charge; half as many contrary.")] = 4,
    choose: Annotated[RepeatedValues, typer.Option(metavar="ID", help="Always list this case.")] = None,
    exclude: Annotated[
        RepeatedValues, typer.Option(metavar="ID", help="Leave out this case's matter.")
    ] = None,
    own_process: OwnProcessOption = None,
    language: Annotated[Literal["pt-BR", "en"], typer.Option(help="Of the labels in the DOCX.")] = "pt-BR",
    *,
    case_filters: CaseFilters,
    collection: CollectionOption = None,
    as_json: JsonOption = False,
) -> None:
    """For each charge of a file, quote the rulings for and against it, with the range of fines."""
    from precedentes.cli.drafting_output import print_precedent_table
    from precedentes.drafting.table import TableOptions, build_precedent_table
    from precedentes.exports.formatter import CaseFormatter
    from precedentes.exports.table_docx import write_precedent_table
    from precedentes_core.validation import validate_model

    if output and (output.suffix.lower() != ".docx" or output.resolve() == file.resolve()):
        raise InvalidInput(
            "precedent_table_output_invalid",
            "--output is {path}. Use a name that ends in .docx and is not the input file.",
            path=output,
        )
    values = {"top": top, "chosen": choose or (), "excluded": exclude or (), "process_number": own_process}
    options = validate_model(TableOptions, values | {"filters": case_filters})
    table = build_precedent_table(resolve_operator_scope(collection), _read_file(file), file.name, options)
    audit.add_audit_details(ids=table.list_case_ids())
    if output:
        output.write_bytes(write_precedent_table(table, CaseFormatter(language)))
        err.print(f"Wrote {output}.")
    if as_json:
        print_json(table)
    elif not output:
        print_precedent_table(table)


@app.command()
@add_filter_options(*_FILTERS)
def check_draft(
    file: FileArgument,
    top: Annotated[int, typer.Option(help="How many omitted precedents to list.")] = 5,
    own_process: OwnProcessOption = None,
    *,
    case_filters: CaseFilters,
    collection: CollectionOption = None,
    as_json: JsonOption = False,
) -> None:
    """Check the rulings and norms that a draft vote cites, and list close precedents that it omits."""
    from precedentes.cli.drafting_output import print_draft_check
    from precedentes.drafting import draft_check
    from precedentes_core.validation import validate_model

    values = {"top": top, "process_number": own_process, "filters": case_filters}
    options = validate_model(draft_check.CheckOptions, values)
    check = draft_check.check_draft(resolve_operator_scope(collection), _read_file(file), file.name, options)
    audit.add_audit_details(ids=check.list_case_ids())
    print_json(check) if as_json else print_draft_check(check)


def _read_file(file: Path) -> bytes:
    from precedentes_core.formats.file_limits import check_size

    check_size(file.stat().st_size, file.name)
    return file.read_bytes()
