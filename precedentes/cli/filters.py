"""The command-line options that filter cases."""

import functools
import inspect
from collections.abc import Callable
from typing import Annotated, Any

import typer

from precedentes.cli.options import RepeatedValues

CaseFilters = dict[str, Any]
Command = Callable[..., None]

# The keys are the fields of `search.request.Filters`, in the order in which `--help` lists them.
_OPTIONS: dict[str, tuple[object, Any]] = {
    "norm": (RepeatedValues, typer.Option(help='Only cases citing it, such as "Lei 8.666/93".')),
    "type": (RepeatedValues, typer.Option("--type", help="Only this document type.")),
    "outcome": (RepeatedValues, typer.Option(help="Only cases that ended so; `pending` is the backlog.")),
    "party": (RepeatedValues, typer.Option(help="Only this party's cases.")),
    "subject": (RepeatedValues, typer.Option(help="Only this subject.")),
    "group": (RepeatedValues, typer.Option(help="Only this group of the collection.")),
    "process_number": (RepeatedValues, typer.Option("--process", help="Only this process.")),
    "court": (RepeatedValues, typer.Option(help='Only this court or board, such as "CVM".')),
    "rapporteur": (RepeatedValues, typer.Option(metavar="NAME", help="Only this rapporteur's rulings.")),
    "custom_field": (
        RepeatedValues,
        typer.Option(metavar="NAME=VALUE", help="Only this custom field value."),
    ),
    "date_from": (str | None, typer.Option("--from", metavar="YYYY-MM-DD")),
    "date_to": (str | None, typer.Option("--to", metavar="YYYY-MM-DD")),
    "in_force": (bool, typer.Option("--in-force", help="Leave out cases under revoked norms.")),
    "section": (
        RepeatedValues,
        typer.Option(metavar="ROLE", help="Only text in this section, such as headnote, vote or operative."),
    ),
    "penalty": (
        RepeatedValues,
        typer.Option(metavar="KIND", help="Only this standing penalty, such as fine, warning or ban."),
    ),
    "min_amount": (float | None, typer.Option(help="Only a standing amount of at least this.")),
    "max_amount": (float | None, typer.Option(help="Only a standing amount of at most this.")),
    "currency": (str | None, typer.Option(help="Of the amounts. Default: BRL.")),
}
_SEARCH_ONLY = ("section", "penalty", "min_amount", "max_amount", "currency")
ALL_FILTERS = tuple(_OPTIONS)
GROUPING_FILTERS = tuple(
    name for name in _OPTIONS if name not in ("process_number", "in_force", *_SEARCH_ONLY)
)


def add_filter_options(*names: str) -> Callable[[Command], Command]:
    """Return a decorator that adds the filter options `names` to a command.

    They replace its keyword-only parameter `case_filters`, which receives the values that were given.
    """

    def decorate_command(command: Command) -> Command:
        @functools.wraps(command)
        def run_command(**arguments: Any) -> None:
            values = {name: arguments.pop(name) for name in names}
            # An amount of zero is a given value.
            case_filters = {name: v for name, v in values.items() if v or isinstance(v, float)}
            command(case_filters=case_filters, **arguments)

        parameters = dict(inspect.signature(command).parameters)
        expanded_parameters, index = list(parameters.values()), list(parameters).index("case_filters")
        expanded_parameters[index : index + 1] = map(_build_parameter, names)
        # Typer reads a command's options from its signature.
        run_command.__signature__ = inspect.Signature(expanded_parameters)  # type: ignore[attr-defined]
        return run_command

    return decorate_command


def _build_parameter(name: str) -> inspect.Parameter:
    value_type, option = _OPTIONS[name]
    return inspect.Parameter(
        name,
        inspect.Parameter.KEYWORD_ONLY,
        default=False if value_type is bool else None,
        annotation=Annotated[value_type, option],
    )
