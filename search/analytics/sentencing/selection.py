"""Selection of the standing results for a provision, a charge or a party."""

import re
from collections.abc import Iterable, Iterator

from precedentes_core.domain.cases import Case
from precedentes_core.errors import InvalidInput
from precedentes_core.formats.folding import fold_text
from precedentes_core.groups.vectors import scan_doc_values
from precedentes_core.legal.norms import build_filter_pattern, get_key_depth, list_level_keys
from precedentes_core.legal.tokens import extract_terms
from precedentes_core.stores import opensearch
from precedentes_core.stores.generations import Generation
from precedentes_core.stores.opensearch import Json
from precedentes_core.stores.queries import match_all_of, match_any_of, match_none_of
from search.analytics.outcomes.matter_records import MatterRecords, fetch_matter_records
from search.analytics.outcomes.party_results import PartyResult
from search.analytics.sentencing.fines import CaseResult
from search.analytics.sentencing.models import SentencingRequest
from search.context import SearchContext
from search.filters import build_citation_clause, build_filter_clauses

MAX_READ_CASES = 10_000
MAX_DISTINCT_NORMS = 30_000

_NAME_WORD = re.compile(r"[a-z0-9]+")


class ResultMatcher:
    """The provision, charge and party of a request, as clauses on cases and as a test of their results."""

    def __init__(self, request: SentencingRequest) -> None:
        self._request = request
        self._key_pattern = re.compile(build_filter_pattern(request.provision)) if request.provision else None
        self._charge_terms = set(extract_terms(request.charge or ""))
        self._party_words = _join_name_words(request.party or "")
        if (request.charge and not self._charge_terms) or (request.party and self._party_words.isspace()):
            raise InvalidInput("sentencing_words_missing", "The charge or the party has no searchable word.")

    def iter_clauses(self) -> Iterator[Json]:
        """Yield clauses that every case with a matching result passes."""
        yield from ({"term": {"terms": term}} for term in sorted(self._charge_terms))
        if self._request.provision:
            yield build_citation_clause(self._request.provision)
        if party := self._request.party:
            row_clause = {"match_phrase": {"standing_sanctions.party.words": party}}
            yield match_any_of({"match_phrase": {"parties.words": party}}, _match_standing_row(row_clause))

    def matches_result(self, case: Case, result: PartyResult) -> bool:
        if self._request.party and self._party_words not in _join_name_words(result.party or ""):
            return False
        if self._charge_terms and not self._charge_terms.issubset(
            extract_terms(f"{result.charge or ''} {case.title}")
        ):
            return False
        return self.matches_norms(result.norms)

    def matches_norms(self, norm_ids: Iterable[str]) -> bool:
        keys = (key for norm_id in norm_ids for key in list_level_keys(norm_id))
        return self._key_pattern is None or any(map(self._key_pattern.fullmatch, keys))


def select_results(
    context: SearchContext, request: SentencingRequest
) -> tuple[list[CaseResult], MatterRecords]:
    """Return the judged results that match `request`, each once, and the records of their matters."""
    matcher = ResultMatcher(request)
    query = match_all_of(
        context.scope.build_search_filter(),
        match_none_of({"term": {"outcome": "pending"}}),
        *build_filter_clauses(request.filters, context.config.revoked_norms),
        *matcher.iter_clauses(),
    )
    if request.provision:
        query = _restrict_to_decided_provision(context.generation, query, request.provision, matcher)
    if (case_count := opensearch.count_documents(context.generation.index, query)) > MAX_READ_CASES:
        raise InvalidInput(
            "sentencing_too_broad",
            "{count:,} cases would be read, and the limit is {max_count:,}. Name an article or a period.",
            count=case_count,
            max_count=MAX_READ_CASES,
        )
    pages = scan_doc_values(context.generation, query, ["family"])
    matter_keys = {values["id"][0]: values["family"][0] for page in pages for values in page}
    records = fetch_matter_records(
        context.scope, context.generation, set(matter_keys.values()), with_citations=True
    )
    counted_cases = [case for case in records.list_counted_cases() if case.id in matter_keys]
    results = [
        (case, complete_result(case, result))
        for case, result in records.iter_distinct_results(counted_cases)
        if not result.is_settlement
    ]
    return [(case, result) for case, result in results if matcher.matches_result(case, result)], records


def _restrict_to_decided_provision(
    generation: Generation, query: Json, provision: str, matcher: ResultMatcher
) -> Json:
    """Return `query` without the rulings that only mention `provision`, so that they are not read.

    A ruling's results take their provisions from its rows or, if those name none, from its broken norms.
    """
    field = "standing_sanctions.norms"
    norm_counts = {"norms": {"terms": {"field": field, "size": MAX_DISTINCT_NORMS}}}
    aggregations = {"rows": {"nested": {"path": "standing_sanctions"}, "aggs": norm_counts}}
    response = opensearch.search_index(generation.index, {"query": query, "size": 0, "aggs": aggregations})
    norms = response["aggregations"]["rows"].get("norms")
    if norms is None or norms["sum_other_doc_count"]:
        return query
    norm_ids = [bucket["key"] for bucket in norms["buckets"] if matcher.matches_norms([bucket["key"]])]
    may_infer_provision = match_all_of(
        match_none_of(_match_standing_row({"exists": {"field": field}})),
        {"regexp": {"broken_norms": build_filter_pattern(provision)}},
    )
    return match_all_of(
        query,
        match_any_of(
            _match_standing_row({"terms": {field: norm_ids}}),
            may_infer_provision,
            match_none_of({"term": {"is_ruling": True}}),
        ),
    )


def _match_standing_row(clause: Json) -> Json:
    return {"nested": {"path": "standing_sanctions", "query": clause, "ignore_unmapped": True}}


def complete_result(case: Case, result: PartyResult) -> PartyResult:
    """Return `result` with the party and the provisions that it omits, where `case` leaves no doubt."""
    party = result.party or (case.parties[0] if len(case.parties) == 1 else None)
    return result.model_copy(update={"party": party, "norms": result.norms or _infer_norms(case)})


def _infer_norms(case: Case) -> tuple[str, ...]:
    """Return the provisions that all the rows of `case` share, or else those that it cites as broken.

    A ruling may cite the provisions of several charges, so its citations count only if they name one article.
    """
    if named := [row.norms for row in case.standing_sanctions if row.norms]:
        return tuple(norm for norm in named[0] if all(norm in norms for norms in named))
    broken = tuple(dict.fromkeys(citation.id for citation in case.citations if citation.role == "broken"))
    if not case.is_ruling:
        return broken or tuple(dict.fromkeys(c.id for c in case.citations if c.role != "penalty"))
    articles = {key for key in case.broken_norms if get_key_depth(key) == 1}
    return broken if len(articles) == 1 else ()


def _join_name_words(name: str) -> str:
    return f" {' '.join(_NAME_WORD.findall(fold_text(name)))} "
