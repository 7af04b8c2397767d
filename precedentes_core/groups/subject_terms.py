"""The word lists of the `groups` rules, which separate a case's subject from its procedure."""

from collections.abc import Iterable

from precedentes_core.legal.rule_files import cache_per_rules, load_rules
from precedentes_core.legal.tokens import extract_terms


def is_subject_term(term: str) -> bool:
    return bool(select_subject_terms([term]))


def select_subject_terms(terms: Iterable[str]) -> list[str]:
    banned, procedural = load_rule_terms("never"), load_rule_terms("procedural")
    return [term for term in terms if not (term.isdigit() or term in banned or term in procedural)]


@cache_per_rules()
def load_rule_terms(rule: str) -> frozenset[str]:
    return frozenset(extract_terms(" ".join(load_rules("groups")["phrases"][rule])))
