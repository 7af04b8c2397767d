"""Citation labels: the rulings that a vote cites are relevant to the text that led it to cite them."""

import datetime
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Self

from precedentes_core.domain.holdout import is_held_out
from precedentes_core.domain.ids import compute_digest
from precedentes_core.domain.scope import Scope
from precedentes_core.stores import cases, catalog
from precedentes_core.stores.generations import Generation
from precedentes_core.stores.queries import match_all_of
from search.evaluation.benchmark import Benchmark, QueryConstraints, QuerySpec
from search.evaluation.case_keys import CaseKeys, iter_case_keys
from search.evaluation.silver.query_texts import QueryKind, iter_query_texts
from search.reader.assembly import assemble_document

TEST_SHARE = 0.25  # of the citing rulings


@dataclass(frozen=True, slots=True)
class CitationQuery:
    """One query, and the id of one document of each matter that is relevant to it."""

    id: str
    kind: QueryKind
    text: str
    citing_document_id: str
    date: datetime.date  # of the citing ruling
    relevant_ids: tuple[str, ...]

    @property
    def constraints(self) -> QueryConstraints:
        return QueryConstraints(
            date_to=self.date - datetime.timedelta(days=1), citing_document_id=self.citing_document_id
        )


@dataclass(frozen=True, slots=True)
class CitationGraph:
    """The dated rulings that one reader may search, and the keys by which they cite each other."""

    scope: Scope
    generation: Generation
    rulings_by_key: Mapping[str, Sequence[CaseKeys]]  # oldest first
    voted_rulings: Sequence[CaseKeys]  # those that have a vote

    @classmethod
    def from_collection(cls, scope: Scope) -> Self:
        generation = catalog.load_collection(scope.collection).current

        def list_rulings(*clauses: dict[str, object]) -> list[CaseKeys]:
            query = match_all_of(scope.build_search_filter(), {"exists": {"field": "date"}}, *clauses)
            by_document = {(case.source, case.part): case for case in iter_case_keys(generation, query)}
            return sorted(by_document.values(), key=lambda ruling: (ruling.date, ruling.id))

        rulings_by_key = defaultdict(list)
        for ruling in list_rulings({"exists": {"field": "citation_keys"}}):
            for key in ruling.citation_keys:
                rulings_by_key[key].append(ruling)
        voted_rulings = list_rulings(
            {"exists": {"field": "cited_keys"}}, {"terms": {"sections.role": ["vote", "dissent"]}}
        )
        return cls(scope, generation, dict(rulings_by_key), voted_rulings)

    def list_citing_rulings(self) -> list[CaseKeys]:
        """Return the held-out rulings with a vote that cite an earlier matter, in a fixed pseudorandom order.

        A refit trains on the citations of the others, so its models would already know their labels.
        """
        held_out = (ruling for ruling in self.voted_rulings if is_held_out(ruling.source))
        citing = (ruling for ruling in held_out if self._resolve_keys(ruling, ruling.cited_keys))
        return sorted(citing, key=lambda ruling: compute_digest(ruling.source, ruling.part))

    def iter_queries(self, ruling: CaseKeys) -> Iterator[CitationQuery]:
        """Yield the queries of `ruling`: at most one for its report, and one for each matter it cites."""
        assert ruling.date
        document_cases = cases.fetch_document_cases(self.scope, self.generation, ruling.source)
        if not (own_cases := [case for case in document_cases if case.part == ruling.part]):
            return
        answered_matters: set[str] = set()
        for index, query in enumerate(iter_query_texts(assemble_document(own_cases))):
            relevant = self._resolve_keys(ruling, query.cited_keys)
            for matter in self._resolve_keys(ruling, query.known_keys):
                relevant.pop(matter, None)
            if relevant.keys() <= answered_matters:
                continue
            if query.kind == "point":
                answered_matters |= relevant.keys()
            yield CitationQuery(
                id=f"{query.kind}:{ruling.document_id}:{own_cases[0].ordinal}:{index}",
                kind=query.kind,
                text=query.text,
                citing_document_id=ruling.document_id,
                date=ruling.date,
                relevant_ids=tuple(sorted(set(relevant.values()))),
            )

    def _resolve_keys(self, citing: CaseKeys, keys: Iterable[str]) -> dict[str, str]:
        """Return the id of the earliest document that `keys` cite in each other matter, by matter key.

        Only rulings before `citing` count, and a key that fits several matters cites none.
        """
        document_ids: dict[str, str] = {}
        for key in sorted(keys):
            earlier = [
                ruling
                for ruling in self.rulings_by_key.get(key, ())
                if ruling.date and citing.date and ruling.date < citing.date
            ]
            if len({ruling.family for ruling in earlier}) == 1 and not _is_own_matter(citing, earlier[0]):
                document_ids.setdefault(earlier[0].family, earlier[0].document_id)
        return document_ids


def split_by_date(queries: Sequence[CitationQuery]) -> dict[str, list[CitationQuery]]:
    """Return the `train` and `test` splits of `queries`. Every test query is later than every train query."""
    dates = sorted(date for _, date in {(query.citing_document_id, query.date) for query in queries})
    last_train_date = dates[max(round(len(dates) * (1 - TEST_SHARE)) - 1, 0)]
    return {
        "train": [query for query in queries if query.date <= last_train_date],
        "test": [query for query in queries if query.date > last_train_date],
    }


def build_citation_benchmark(name: str, queries: Sequence[CitationQuery]) -> Benchmark:
    return Benchmark(
        name=name,
        questions={query.id: QuerySpec(text=query.text) for query in queries},
        qrels={query.id: dict.fromkeys(query.relevant_ids, 1.0) for query in queries},
        experts={},
        by_document=True,
        constraints={query.id: query.constraints for query in queries},
    )


def _is_own_matter(citing: CaseKeys, cited: CaseKeys) -> bool:
    return cited.source == citing.source or not citing.own_matter_keys.isdisjoint(
        {cited.family, *cited.process_keys}
    )
