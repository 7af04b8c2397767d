"""Formats validation errors as messages that name the field and never quote its value."""

from collections.abc import Iterable, Mapping
from typing import Any

from pydantic import BaseModel, ValidationError, model_validator

from precedentes_core.errors import InvalidInput
from precedentes_core.messages import Message, get_message, join_messages

MAX_DESCRIBED_ERRORS = 10

# By Pydantic's error type: the code, and the context key of each parameter. Other types are `value_invalid`.
VALIDATION_CODES: dict[str, tuple[str, dict[str, str]]] = {
    "missing": ("value_required", {}),
    "extra_forbidden": ("field_unknown", {}),
    "json_invalid": ("json_invalid", {}),
    "greater_than": ("value_not_above", {"limit": "gt"}),
    "greater_than_equal": ("value_below_minimum", {"limit": "ge"}),
    "less_than": ("value_not_below", {"limit": "lt"}),
    "less_than_equal": ("value_above_maximum", {"limit": "le"}),
    "string_too_short": ("text_too_short", {"limit": "min_length"}),
    "string_too_long": ("text_too_long", {"limit": "max_length"}),
    "string_pattern_mismatch": ("text_pattern_mismatch", {"pattern": "pattern"}),
    "too_short": ("list_too_short", {"limit": "min_length"}),
    "too_long": ("list_too_long", {"limit": "max_length"}),
    "literal_error": ("value_not_in_choices", {"choices": "expected"}),
    "string_type": ("text_expected", {}),
    **dict.fromkeys(("int_type", "int_parsing", "int_from_float"), ("integer_expected", {})),
    **dict.fromkeys(("float_type", "float_parsing", "finite_number"), ("number_expected", {})),
    **dict.fromkeys(("date_type", "date_parsing", "date_from_datetime_parsing"), ("date_expected", {})),
}


def validate_model[M: BaseModel](model: type[M], data: Mapping[str, Any] | str) -> M:
    """Return `data`, a mapping or a JSON string, validated as `model`, or raise `InvalidInput`."""
    try:
        return model.model_validate_json(data) if isinstance(data, str) else model.model_validate(data)
    except ValidationError as error:
        raise InvalidInput(format_validation_errors(error.errors())) from None


def require_exactly_one(*names: str) -> Any:
    """Return a model validator that requires exactly one of the fields `names` to be set."""

    def check_fields[M: BaseModel](model: M) -> M:
        check_exactly_one(model, *names)
        return model

    return model_validator(mode="after")(check_fields)


def check_exactly_one(model: BaseModel, *names: str) -> None:
    """Raise `ValueError` unless exactly one of the fields `names` of `model` is set."""
    if sum(getattr(model, name) is not None for name in names) != 1:
        listed = ", ".join(f"`{name}`" for name in names[:-1])
        text = f"give exactly one of {listed} and `{names[-1]}`"
        raise ValueError(Message.from_text("exactly_one_required", text, {"fields": ", ".join(names)}))


def format_validation_errors(errors: Iterable[Mapping[str, Any]]) -> Message:
    """Return one sentence for each of the first 10 pydantic `errors`."""
    return join_messages(map(_describe_error, list(errors)[:MAX_DESCRIBED_ERRORS]))


def _describe_error(error: Mapping[str, Any]) -> Message:
    field = ".".join(map(str, error["loc"]))[:100]
    text = str(error["msg"]).removeprefix("Value error, ")
    if not field:
        return _attach_code(error, f"{text[:1].upper()}{text[1:]}.")
    return Message("field_invalid", "`{field}`: {cause}", field=field, cause=_attach_code(error, f"{text}."))


def _attach_code(error: Mapping[str, Any], text: str) -> Message:
    context = error.get("ctx", {})
    if isinstance(raised := context.get("error"), ValueError):  # by one of our validators
        message = get_message(raised)
        return Message.from_text(message.code, text, message.parameters)
    if error["type"] not in VALIDATION_CODES:
        return Message.from_text("value_invalid", text, {})
    code, context_keys = VALIDATION_CODES[error["type"]]
    parameters = {name: context[key] for name, key in context_keys.items()}
    if "choices" in parameters:  # Pydantic joins the last two with an English word
        parameters["choices"] = ", ".join(parameters["choices"].rsplit(" or ", 1))
    return Message.from_text(code, text, parameters)
