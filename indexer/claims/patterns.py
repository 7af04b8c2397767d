"""Regular expressions built from `claims.toml`."""

import re
from collections.abc import Iterator

from indexer.structure.patterns import compile_rule, join_alternatives
from precedentes_core.legal.rule_files import cache_per_rules, load_rules

_WORD_START = r"(?<![a-z0-9])"


@cache_per_rules()
def get_pattern(table: str, key: str) -> re.Pattern[str]:
    """Return a regex for the list `key` of `table`."""
    alternation = join_alternatives(load_rules("claims")[table][key], "claims")
    return compile_rule(_WORD_START + alternation, f"claims.{table}")


def find_keys(table: str, view: str) -> Iterator[tuple[str, re.Match[str]]]:
    """Yield each match in `view` of a list of `table`, after the key of that list."""
    keys, pattern = _compile_table(table)
    for match in pattern.finditer(view):
        yield keys[match.lastgroup or ""], match


def find_first_key(table: str, view: str) -> str | None:
    """Return the key of the list of `table` that matches first in `view`, or None."""
    return next((key for key, _ in find_keys(table, view)), None)


@cache_per_rules()
def _compile_table(table: str) -> tuple[dict[str, str], re.Pattern[str]]:
    """Return the keys of `table` by group name, and a regex with a named group for each."""
    rules = load_rules("claims")[table]
    keys = {f"key{index}": key for index, key in enumerate(rules)}
    groups = "|".join(f"(?P<{name}>{join_alternatives(rules[key], 'claims')})" for name, key in keys.items())
    return keys, compile_rule(rf"{_WORD_START}(?=\w)(?:{groups})", f"claims.{table}")
