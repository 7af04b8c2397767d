"""The patterns of `sanctions.toml`."""

import re

from indexer.structure.patterns import expand_parts
from precedentes_core.errors import Unavailable
from precedentes_core.legal.rule_files import cache_per_rules, load_rules

SENTENCE_END = "¶"
ITEM_START = "¤"
_LOOKBEHIND_LENGTH = 80

# Not inside a word. Testing this first also avoids trying every alternative at every letter.
_WORD_BOUNDARY = r"(?:(?<![a-z])|(?![a-z]))"


@cache_per_rules()
def get_pattern(table: str, name: str) -> re.Pattern[str]:
    """Return the compiled regex of the rule `name` in `table`."""
    return _compile_pattern(f"{_WORD_BOUNDARY}(?:{_join_alternatives(table, name)})", table)


@cache_per_rules()
def get_combined_pattern(*tables: str) -> re.Pattern[str]:
    """Return one regex that matches every rule of `tables`, with a named group for each rule."""
    rules = load_rules("sanctions")
    groups = (
        f"(?P<{table}__{name}>{_join_alternatives(table, name)})" for table in tables for name in rules[table]
    )
    return _compile_pattern(rf"(?<![a-z])(?=[a-z])(?:{'|'.join(groups)})", ", ".join(tables))


@cache_per_rules()
def get_word_set(table: str, name: str) -> frozenset[str]:
    """Return the words listed under `name` in `table`."""
    return frozenset(load_rules("sanctions")[table][name])


def get_matched_rule(match: re.Match[str]) -> tuple[str, str]:
    """Return the table and the rule name that produced `match`, a match of `get_combined_pattern`."""
    table, _, name = (match.lastgroup or "").partition("__")
    return table, name


def matches_rule(table: str, name: str, view: str) -> bool:
    """Return whether the rule `name` in `table` matches anywhere in `view`."""
    return get_pattern(table, name).search(view) is not None


def matches_before(name: str, view: str, offset: int) -> bool:
    """Return whether the rule `name` in `[before]` matches the text of `view` that ends at `offset`."""
    return matches_rule("before", name, view[max(0, offset - _LOOKBEHIND_LENGTH) : offset])


def _join_alternatives(table: str, name: str) -> str:
    return expand_parts("|".join(load_rules("sanctions")[table][name]), "sanctions")


def _compile_pattern(source: str, table_names: str) -> re.Pattern[str]:
    try:
        return re.compile(source)
    except re.error as error:
        raise Unavailable(
            "sanction_pattern_invalid",
            "A pattern under [{section}] in sanctions.toml is not valid: {cause}.",
            section=table_names,
            cause=error.msg,
        ) from None
