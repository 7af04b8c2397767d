"""Resolution of the rulings that a draft cites, and of what became of each on appeal."""

import datetime
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Literal

from pydantic import BaseModel, Field

from precedentes.drafting.entries import OUTCOMES_BY_SIDE, CitedDocument, classify_rows
from precedentes.drafting.locations import DraftLocation, locate_span
from precedentes_core.domain.appeals import list_appeal_changes
from precedentes_core.domain.cases import Case
from precedentes_core.domain.citations import find_cited_rulings
from precedentes_core.domain.documents import SETTLEMENT_OUTCOMES, Document, Outcome, Sanction
from precedentes_core.errors import TooLarge
from precedentes_core.formats.folding import fold_text
from precedentes_core.legal.rulings import format_citation_key
from precedentes_core.stores import cases
from precedentes_core.stores.queries import match_all_of
from search.analytics.outcomes.matter_records import iter_case_records
from search.analytics.outcomes.party_results import list_standing_rows
from search.citations import fetch_link_fields, resolve_citation_keys
from search.context import SearchContext
from search.results import LinkedRuling

MAX_CITED_NUMBERS = 300
_CLAIM_OUTCOMES: tuple[Outcome, ...] = ("granted", "partly_granted", "denied")
_OFFICE_KEY = re.compile(r"processo:[a-z]{2}\d{4}(?P<serial>\d{4,})")
_MAX_MARK_LENGTH = 2


class CitedRuling(CitedDocument):
    changes: list[Outcome] = Field(description="What later rulings changed, for at least one party.")
    changed_in: list[CitedDocument]


class CitationFinding(BaseModel):
    key: str
    label: str
    status: Literal["found", "changed", "unknown"] = Field(
        description="`unknown` if it matches no ruling that you may read."
    )
    rulings: list[CitedRuling] = Field(description="A process number cites each ruling of that process.")
    suggestions: list[CitedRuling] = Field(description="Its matches if its last digits are a footnote mark.")
    locations: list[DraftLocation]

    def list_case_ids(self) -> list[str]:
        rulings = (*self.rulings, *self.suggestions)
        return [document.id for ruling in rulings for document in (ruling, *ruling.changed_in)]


def check_citations(context: SearchContext, document: Document) -> tuple[list[CitationFinding], set[str]]:
    """Return a finding for each number that `document` cites, and the keys of the cited matters."""
    locations: dict[str, list[DraftLocation]] = defaultdict(list)
    for citation in find_cited_rulings(document, fold_text(document.text)):
        locations[citation.key].append(locate_span(document, citation.start, citation.end))
    if len(locations) > MAX_CITED_NUMBERS:
        raise TooLarge(
            "draft_too_many_citations",
            "A draft cites at most {max_count} rulings, and this one cites {count}. Send it in parts.",
            max_count=MAX_CITED_NUMBERS,
            count=len(locations),
        )
    shorter_keys = {key: _list_unmarked_keys(key) for key in locations}
    all_keys = [*locations, *(key for keys in shorter_keys.values() for key in keys)]
    resolved = resolve_citation_keys(context.scope, context.generation, all_keys)
    matches = {key: resolved.get(key, []) for key in locations}
    suggestions = {
        key: [] if matches[key] else next((resolved[other] for other in keys if other in resolved), [])
        for key, keys in shorter_keys.items()
    }
    cited = {case.id: case for found in (*matches.values(), *suggestions.values()) for case in found}
    rulings = _review_rulings(context, list(cited))
    findings = [
        CitationFinding(
            key=key,
            label=format_citation_key(key),
            status=_get_status([rulings[case.id] for case in matches[key]]),
            rulings=[rulings[case.id] for case in matches[key]],
            suggestions=[rulings[case.id] for case in suggestions[key]],
            locations=key_locations,
        )
        for key, key_locations in locations.items()
    ]
    return findings, {case.family for case in cited.values()}


def _list_unmarked_keys(key: str) -> list[str]:
    """Return the keys that `key` would be without a footnote mark: "RJ2015/136513" may be "RJ2015/13651"."""
    return [key[:-length] for length in range(1, _MAX_MARK_LENGTH + 1)] if _OFFICE_KEY.fullmatch(key) else []


def _get_status(rulings: Sequence[CitedRuling]) -> Literal["found", "changed", "unknown"]:
    return "changed" if any(ruling.changes for ruling in rulings) else "found" if rulings else "unknown"


def _review_rulings(context: SearchContext, ids: Sequence[str]) -> dict[str, CitedRuling]:
    """Return what became of the document of each of the first cases `ids`."""
    scope, generation = context.scope, context.generation
    cited = list(cases.fetch_cases(scope, generation, ids).values())
    members: dict[tuple[str, str], list[Case]] = defaultdict(list)
    sources_query = cases.build_sources_query({case.source for case in cited})
    for member in iter_case_records(generation, match_all_of(sources_query, scope.build_read_filter())):
        members[member.source, member.part].append(member)
    changes = {
        case.id: _list_changes(case, members[case.source, case.part], links["history"])
        for case, links in zip(cited, fetch_link_fields(scope, generation, cited), strict=True)
    }
    later_ids = {key for case_changes in changes.values() for _, key in case_changes if key}
    later = cases.fetch_cases(scope, generation, sorted(later_ids))
    return {
        case.id: CitedRuling(
            **dict(CitedDocument.from_case(case)),
            changes=_select_changes(outcome for outcome, _ in changes[case.id]),
            changed_in=[
                CitedDocument.from_case(other)
                for key, other in later.items()
                if any(key == ruling_id for _, ruling_id in changes[case.id])
            ],
        )
        for case in cited
    }


def _select_changes(later_outcomes: Iterable[Outcome | None]) -> list[Outcome]:
    """Return the distinct `later_outcomes` that alter an earlier ruling, the most consequential first."""
    return list_appeal_changes("pending", [Sanction(None, outcome, instance=2) for outcome in later_outcomes])


def _list_changes(
    first_case: Case, members: Sequence[Case], history: Sequence[LinkedRuling]
) -> set[tuple[Outcome, str | None]]:
    """Return each change to the ruling with the cases `members`, and the id of the ruling that made it.

    The history shows an appeal whose rows match no earlier row. The standing rows show a result that staff
    entered, and a claim that was reversed.
    """
    if all(row.outcome in SETTLEMENT_OUTCOMES for row in first_case.sanctions) and first_case.sanctions:
        return set()  # an appeal reviews the judgment that followed a rejected offer
    changes: set[tuple[Outcome, str | None]] = {
        (outcome, ruling.case_id)
        for ruling in history
        if (ruling.date or datetime.date.max) >= (first_case.date or datetime.date.min)
        for outcome in _select_changes(ruling.outcomes)
    }
    for member in members:
        own_outcomes = {row.outcome for row in member.own_sanctions}
        for row in list_standing_rows(member):
            if row.decided_in == first_case.id or row.outcome in own_outcomes:
                continue
            if outcomes := _select_changes([row.outcome]):
                changes.add((outcomes[0], row.decided_in))
            elif {classify_rows([row]), classify_rows(member.own_sanctions)} == set(OUTCOMES_BY_SIDE) and (
                row.outcome in _CLAIM_OUTCOMES
            ):
                changes.add(("overturned", row.decided_in))
    return changes
