"""Regular expressions built from `sections.toml`."""

import re

from indexer.structure.patterns import compile_rule, expand_parts, join_alternatives
from precedentes_core.legal.rule_files import cache_per_rules, load_rules

# The keys of `[operative]` in `sanctions.toml` that add to these lists.
_SANCTIONS_KEYS = {
    "phrases.panel": "by_a_panel",
    "phrases.report_end": "report",
    "phrases.block_start": "end",
    "openers.attendance": "end",
    "openers.conclusion": "conclusion",
    "headings.title": "end_headings",
    "decisions.judge": "by_one_judge",
    "context.quoting": "quoting",
    "context.not_a_ruling": "not_a_ruling",
    "context.request": "proposal",
}


@cache_per_rules()
def get_pattern(table: str, key: str, template: str = r"\b{}") -> re.Pattern[str]:
    """Return a regex for the list `key` of `table`. Its alternation replaces the `{}` in `template`."""
    alternation = _join_list(table, key)
    return compile_rule(template.replace("{}", alternation), f"sections.{table}.{key}")


@cache_per_rules()
def get_table_pattern(table: str, template: str) -> re.Pattern[str]:
    """Return a regex for all the lists of `table`. A match's `lastgroup` is the key of its list."""
    keys = load_rules("sections")[table]
    groups = "|".join(f"(?P<{key}>{_join_list(table, key)})" for key in keys)
    return compile_rule(
        expand_parts(template, "sections").replace("{}", f"(?:{groups})"), f"sections.{table}"
    )


def find_phrases(key: str, view: str) -> list[re.Match[str]]:
    """Return the matches in `view` of the list `key` of `[phrases]` that start a word, sorted."""
    matches = [match for pattern in _compile_phrases(key) for match in pattern.finditer(view)]
    return sorted(
        (match for match in matches if not view[match.start() - 1 : match.start()].isalpha()),
        key=re.Match.start,
    )


@cache_per_rules()
def _compile_phrases(key: str) -> list[re.Pattern[str]]:
    """Compile each alternative separately, since `re` finds a literal prefix faster than an alternation."""
    alternatives = _list_alternatives("phrases", key)
    return [
        compile_rule(expand_parts(pattern, "sections"), f"sections.phrases.{key}") for pattern in alternatives
    ]


def _list_alternatives(table: str, key: str) -> list[str]:
    """Return the list `key` of `table`, extended by its equivalent in a court's `sanctions.toml`."""
    rules = load_rules("sanctions")
    extra_patterns = rules["operative"].get(_SANCTIONS_KEYS.get(f"{table}.{key}"), [])
    return [
        *load_rules("sections")[table][key],
        *(expand_parts(pattern, "sanctions").replace("¶", r"\.") for pattern in extra_patterns),
    ]


def _join_list(table: str, key: str) -> str:
    return join_alternatives(_list_alternatives(table, key), "sections")
