"""Benchmark queries and their relevance labels, independent of the source format."""

import datetime
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from statistics import fmean
from typing import Self

from pydantic import BaseModel, ConfigDict, Field

from precedentes_core.domain.ids import compute_digest, compute_source_key, get_source_key
from precedentes_core.messages import Message
from search.request import CaseId, QueryText

Qrels = dict[str, dict[str, float]]  # grades by query id, then by judged id


class QuerySpec(BaseModel):
    """The input of a search: one of `text`, `like` and `expression`."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    text: QueryText | None = None
    like: CaseId | None = None
    expression: str | None = Field(None, min_length=1, max_length=2000)

    @property
    def key(self) -> str:
        """An identifier of the query that ignores whitespace and letter case."""
        words = (" ".join((value or "").lower().split()) for value in (self.text, self.expression))
        return self.like or compute_digest(*words)


class QueryConstraints(BaseModel):
    """What the search for one query must not use, either as a hit or in the citation graph."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    date_to: datetime.date | None = None  # later documents are ignored, and so are undated ones
    citing_document_id: str | None = None  # the query was taken from it, so its matter is ignored


@dataclass(frozen=True, slots=True)
class Benchmark:
    """A set of queries with their relevance grades."""

    name: str
    questions: Mapping[str, QuerySpec]  # an empty value refers to the document with the query's id
    qrels: Qrels  # the experts' mean, where there are several
    experts: Mapping[str, Qrels]
    by_document: bool  # the labels name documents, not cases
    judged_only: bool = False  # each query ranks just what was judged for it
    warnings: tuple[Message, ...] = ()
    constraints: Mapping[str, QueryConstraints] = field(default_factory=dict)  # of the queries that have any
    matter_keys: Mapping[str, str] = field(default_factory=dict)  # by source key, where labels name matters

    def get_constraints(self, query: str) -> QueryConstraints:
        return self.constraints.get(query) or QueryConstraints()

    def get_label_key(self, judged_id: str) -> str:
        """Return the source key or the case id that `judged_id` names."""
        return compute_source_key(judged_id) if self.by_document else judged_id

    def get_hit_key(self, case_id: str) -> str:
        """Return the key of the case `case_id`, or of its document or matter if labels name those."""
        return self._get_matter_key(get_source_key(case_id) if self.by_document else case_id)

    def is_own_document(self, query: str) -> bool:
        """Return whether the document whose id is `query` is the query itself.

        If that document is graded as relevant, it is a different document with the same id.
        """
        return self.by_document and self.qrels[query].get(query, 0) <= 0

    def get_labels(self, qrels: Qrels | None = None) -> Qrels:
        """Return the grades of `qrels`, by default the benchmark's own, indexed by hit key."""
        return {
            query: {
                self._get_matter_key(self.get_label_key(judged_id)): grade
                for judged_id, grade in grades.items()
            }
            for query, grades in (self.qrels if qrels is None else qrels).items()
        }

    def select_queries(self, queries: Iterable[str]) -> Self:
        """Return a copy that contains only `queries`."""
        selected = {query: self.questions[query] for query in queries}
        return replace(
            self,
            questions=selected,
            qrels=_filter_by_query(self.qrels, selected),
            experts={name: _filter_by_query(qrels, selected) for name, qrels in self.experts.items()},
            constraints=_filter_by_query(self.constraints, selected),
        )

    def sample_queries(self, max_count: int | None) -> Self:
        """Return a copy with a deterministic, unbiased sample of at most `max_count` queries."""
        if max_count is None or len(self.questions) <= max_count:
            return self
        warning = Message(
            "queries_sampled",
            "{count:,} of the {total_count:,} queries were used.",
            count=max_count,
            total_count=len(self.questions),
        )
        return self.select_queries(
            sorted(sorted(self.questions, key=compute_digest)[:max_count])
        ).add_warning(warning)

    def add_warning(self, message: Message) -> Self:
        """Return a copy with `message` appended to its warnings."""
        return replace(self, warnings=(*self.warnings, message))

    def _get_matter_key(self, key: str) -> str:
        return self.matter_keys.get(key, key)


def average_qrels(experts: Iterable[Qrels]) -> Qrels:
    """Return the mean of each grade over the `experts` who graded that pair."""
    grade_lists: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for qrels in experts:
        for query, grades in qrels.items():
            for judged_id, grade in grades.items():
                grade_lists[query][judged_id].append(grade)
    return {
        query: {judged_id: fmean(g) for judged_id, g in grades.items()}
        for query, grades in grade_lists.items()
    }


def _filter_by_query[T](values: Mapping[str, T], queries: Collection[str]) -> dict[str, T]:
    return {query: values[query] for query in queries if query in values}
