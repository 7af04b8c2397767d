"""Finds every provision that a text cites, completing partial citations from the whole text."""

import re
from collections import defaultdict
from typing import Literal

from precedentes_core.legal.cited_norm import CitedNorm
from precedentes_core.legal.norms.catalogue import load_norm_catalog
from precedentes_core.legal.norms.citations import CitationParser, ParsedCitation
from precedentes_core.legal.norms.issuers import infer_state
from precedentes_core.legal.norms.keys import get_issuer_label
from precedentes_core.legal.norms.mentions import MONTH
from precedentes_core.legal.norms.norm import (
    FEDERAL,
    LOCAL,
    STATE,
    UNKNOWN,
    Level,
    Norm,
    ProvisionPath,
    to_urn,
)
from precedentes_core.legal.phrases import build_phrase_pattern, canonicalize_text
from precedentes_core.legal.rule_files import cache_per_rules, load_rules

Role = Literal["broken", "penalty"]

_MAX_CUE_DISTANCE = 160  # characters
_MAX_VARIANTS = 20  # of one kind and number, that are compared to complete each other
_SENTENCE_END = re.compile(
    r"(?<=[a-zà-ÿ)]{4})\.\s+(?=[A-ZÀ-Ý])|;\s|(?<=[A-ZÀ-Ý]{4})\.\s|(?<=\d)\.\s+[A-Z]"
    r"|(?<=[\da-zà-ÿ)])\s{1,4}BASE (?:LEGAL|NORMATIVA) ?:"  # the next field of a heading
)
_ENUMERATION = re.compile(
    r"(?:[ ,;()]|\b(?:e|ou|c/c|c\.c|combinad[oa]s?|com|bem como|[adn]?[oa]s?)\b\.?){0,12}"
)
_DATELINE = re.compile(rf", (?:em )?\d\d?º? de {MONTH} de \d{{4}}")
_ANY_YEAR = re.compile(r"(?:19|20)(?<!\w..)\d\d\b")


def find_norms(text: str) -> tuple[CitedNorm, ...]:
    """Return one record for each provision cited in `text`, in text order.

    Provisions that are cited together share the offsets of their citation.
    """
    folded = canonicalize_text(text)
    citations = [
        citation for citation in CitationParser(text, folded).parse_citations() if not citation.only_amends
    ]
    if not citations:
        return ()
    _choose_editions(citations, folded)
    complete = _complete_norms({citation.norm for citation in citations}, folded)
    return tuple(
        CitedNorm(*_build_citation_fields(complete[citation.norm], path), citation.start, citation.end, role)
        for citation, role in zip(citations, _classify_roles(citations, text, folded), strict=True)
        for path in citation.paths or [()]
    )


@cache_per_rules(max_size=4096)
def _build_citation_fields(
    norm: Norm, path: ProvisionPath
) -> tuple[str, str, str | None, str | None, int | None, str | None]:
    article = next((value.upper() for level, value in path if level == Level.art), None)
    return (
        to_urn(norm, path),
        load_norm_catalog().kinds[norm.kind].name,
        get_issuer_label(norm),
        norm.number,
        norm.year,
        article,
    )


def _choose_editions(citations: list[ParsedCitation], folded: str) -> None:
    """Resolve an undated name, such as "CPC", to its earlier edition if the text is old enough.

    The text must have a dateline, and mention no year after that of the later edition.
    """
    undecided = [citation for citation in citations if citation.older]
    if undecided and _DATELINE.search(folded):
        latest_year = max(map(int, _ANY_YEAR.findall(folded)), default=9999)
        for citation in undecided:
            if citation.older and latest_year <= (citation.norm.year or 0):
                citation.norm = citation.older


def _complete_norms(norms: set[Norm], folded: str) -> dict[Norm, Norm]:
    variants = defaultdict(list)
    for norm in norms:
        variants[norm.kind, norm.number].append(norm)
    complete = {
        norm: _apply_default_issuer(_merge_variants(norm, variants[norm.kind, norm.number])) for norm in norms
    }
    stateless = [norm for norm, full in complete.items() if full.authority == STATE and not full.state]
    if stateless and (state := infer_state(folded)):
        complete |= {norm: complete[norm]._replace(state=state) for norm in stateless}
    return complete


def _merge_variants(norm: Norm, variants: list[Norm]) -> Norm:
    """Fill in the issuer, year and state of `norm` from its `variants`, unless they conflict.

    For example, "Lei 7.444" takes the year and the sphere of "Lei Estadual 7.444/2012".
    """
    if not 1 < len(variants) <= _MAX_VARIANTS:
        return norm
    compatible = [other for other in variants if _are_compatible(norm, other)]
    if not all(_are_compatible(one, other) for one in compatible for other in compatible):
        return norm
    return norm._replace(
        authority=max(
            (other.authority for other in compatible), key=lambda name: (name != UNKNOWN, len(name))
        ),
        year=next((other.year for other in compatible if other.year), None),
        state=next((other.state for other in compatible if other.state), None),
    )


def _are_compatible(one: Norm, other: Norm) -> bool:
    shorter, longer = sorted((one.authority, other.authority), key=len)
    same_issuer = UNKNOWN in (shorter, longer) or f"{longer}.".startswith(f"{shorter}.")  # "TCE" and "TCE/AC"
    pairs = ((one.year, other.year), (one.state, other.state))
    return same_issuer and all(
        value == other_value or not value or not other_value for value, other_value in pairs
    )


@cache_per_rules(max_size=4096)
def _apply_default_issuer(norm: Norm) -> Norm:
    rules = load_norm_catalog()
    if norm.authority == UNKNOWN:
        if rules.kinds[norm.kind].category == "statute":
            norm = norm._replace(authority=LOCAL if rules.find_federal_series(norm) is None else FEDERAL)
        else:
            norm = norm._replace(authority=rules.default_issuers.get(norm.kind, UNKNOWN))
    return norm


@cache_per_rules()
def _compile_cue_pattern() -> re.Pattern[str]:
    roles = load_rules("norms")["roles"]
    return re.compile(
        rf"\b(?:(?P<broken>{build_phrase_pattern(roles['broken'])})|(?P<penalty>{build_phrase_pattern(roles['penalty'])}))\b"
    )


def _classify_roles(citations: list[ParsedCitation], text: str, folded: str) -> list[Role | None]:
    roles: list[Role | None] = []
    previous_end = 0
    for citation in citations:
        if roles and _ENUMERATION.fullmatch(folded, previous_end, citation.start):
            roles.append(roles[-1])
        else:
            roles.append(
                _find_preceding_cue(
                    text, folded, max(previous_end, citation.start - _MAX_CUE_DISTANCE), citation.start
                )
            )
        previous_end = citation.end
    return roles


def _find_preceding_cue(text: str, folded: str, start: int, end: int) -> Role | None:
    cues = list(_compile_cue_pattern().finditer(folded, start, end))
    if not cues or _SENTENCE_END.search(text, cues[-1].end(), end + 1):
        return None
    return "broken" if cues[-1]["broken"] else "penalty"
