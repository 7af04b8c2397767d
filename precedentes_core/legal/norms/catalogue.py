"""Lookup tables built from the rule files for norms and issuing bodies."""

from collections import defaultdict
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, NamedTuple

from precedentes_core.errors import Unavailable
from precedentes_core.legal.norms.norm import FEDERAL, MUNICIPAL, STATE, Norm, to_slug
from precedentes_core.legal.phrases import canonicalize_text, to_phrase_key
from precedentes_core.legal.rule_files import cache_per_rules, load_rules

_CATEGORIES = ("statute", "act", "digest", "charter", "bylaws")
_YEAR_TOLERANCE = 2
_FIRST_NUMBERING_YEAR = 1947  # earlier statutes that are still cited are assumed to be federal


class NormKind(NamedTuple):
    """A type of norm, such as "Lei" or "Súmula", with its category."""

    slug: str
    name: str
    category: str

    @property
    def is_numbered(self) -> bool:
        return self.category not in ("charter", "bylaws")

    @property
    def is_government_issued(self) -> bool:
        return self.category in ("statute", "charter")


@dataclass(frozen=True)
class NormCatalog:
    """Lookup tables for norms. Spellings are keyed by `to_phrase_key`, and the rest by slug."""

    kinds: dict[str, NormKind]
    kind_spellings: dict[str, tuple[NormKind, str | None]]  # with the issuer that the spelling implies
    named: dict[str, list[Norm]]  # editions, oldest first
    abbreviations: dict[str, str]
    common_words: frozenset[str]
    federal_years: dict[tuple[str, str | None], int | None]
    body_spellings: dict[str, str]
    body_names: dict[str, str]
    state_spellings: dict[str, str]
    default_issuers: dict[str, str]
    serial_since: dict[tuple[str, str], int]
    federal_numbering: dict[str, list[list[list[int]]]]

    def find_federal_series(self, norm: Norm) -> int | None:
        """Return the index of the federal numbering series that fits the year of `norm`, or None.

        Index 0 is the latest series that contains the number.
        """
        numbering_series = self.federal_numbering.get(norm.kind)
        if not numbering_series or not norm.year or not norm.number:
            return 0
        years = [year for series in numbering_series if (year := _interpolate_year(int(norm.number), series))]
        for age, year in enumerate(years):
            if abs(year - norm.year) <= _YEAR_TOLERANCE:
                return age
        if self.federal_years.get((norm.kind, norm.number)) == norm.year:
            return 0
        return len(numbering_series) if norm.year < _FIRST_NUMBERING_YEAR else None


def _interpolate_year(number: int, series: list[list[int]]) -> int | None:
    for (low, since), (high, until) in pairwise(series):
        if low <= number <= high:
            return round(since + (until - since) * (number - low) / (high - low))
    return None


def _to_spelling_key(spelling: str) -> str:
    return to_phrase_key(canonicalize_text(spelling))


@cache_per_rules()
def load_norm_catalog() -> NormCatalog:
    try:
        return _build_catalog(load_rules("norms"), load_rules("bodies"))
    except (KeyError, TypeError, ValueError, AttributeError) as error:
        raise Unavailable(
            "norm_catalog_invalid",
            "An entry in norms.toml or bodies.toml is malformed ({cause}). Write it like the built-in ones.",
            cause=error,
        ) from None


def _build_catalog(rules: dict[str, Any], body_rules: dict[str, Any]) -> NormCatalog:
    kinds = {to_slug(name): _parse_kind(name, row) for name, row in rules["kinds"].items()}
    known = [
        (_parse_federal_norm(kinds[to_slug(kind)], designation), names)
        for kind, rows in rules["named"].items()
        for designation, names in rows.items()
    ]
    named = defaultdict(list)
    for norm, names in sorted(known, key=lambda row: row[0].year or 0):
        for name in names:
            named[_to_spelling_key(name)].append(norm)
    bodies = body_rules["courts"] | body_rules["agencies"]
    return NormCatalog(
        kinds=kinds,
        kind_spellings={
            _to_spelling_key(spelling): (kinds[to_slug(name)], sphere)
            for name, row in rules["kinds"].items()
            for sphere, spellings in (
                (None, [name, *row.get("spellings", [])]),
                (STATE, row.get("state_spellings", [])),
                (MUNICIPAL, row.get("town_spellings", [])),
                *((to_slug(body), names) for body, names in row.get("issuer_spellings", {}).items()),
            )
            for spelling in spellings
        },
        named=dict(named),
        abbreviations={_to_spelling_key(short): full for short, full in rules["abbreviations"].items()},
        common_words=frozenset(map(_to_spelling_key, rules["everyday_words"])),
        federal_years={(norm.kind, norm.number): norm.year for norm, _ in known},
        body_spellings={
            _to_spelling_key(name): to_slug(body) for body, names in bodies.items() for name in [body, *names]
        },
        body_names={to_slug(body): body for body in bodies},
        state_spellings={
            _to_spelling_key(name): uf.lower()
            for uf, full in body_rules["states"].items()
            for name in (uf, full)
        },
        default_issuers={to_slug(kind): to_slug(body) for kind, body in rules["default_issuers"].items()},
        serial_since={
            (to_slug(kind), to_slug(body)): year
            for kind, bodies_since in rules["serial_since"].items()
            for body, year in bodies_since.items()
        },
        federal_numbering={to_slug(kind): runs for kind, runs in rules["federal_numbering"].items()},
    )


def _parse_kind(name: str, row: dict[str, Any]) -> NormKind:
    if row["family"] not in _CATEGORIES:
        raise ValueError(f"the family of {name} must be one of {', '.join(_CATEGORIES)}")
    return NormKind(to_slug(name), name, row["family"])


def _parse_federal_norm(kind: NormKind, designation: str) -> Norm:
    number, _, year = designation.replace(".", "").rpartition("/")
    return Norm(kind.slug, FEDERAL, str(int(number)) if number else None, int(year))
