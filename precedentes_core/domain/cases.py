"""The case, which is the unit of search: one infraction, or a whole document that has none."""

import datetime
from collections.abc import Iterable, Sequence
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, computed_field

from precedentes_core.domain import scope
from precedentes_core.domain.custom_fields import list_custom_terms
from precedentes_core.domain.documents import (
    Fragment,
    Outcome,
    PageStart,
    Party,
    PenaltyKind,
    RulingCitation,
    Sanction,
    Section,
    StandingSanction,
)
from precedentes_core.domain.excerpts import select_excerpt
from precedentes_core.domain.ids import get_source_key
from precedentes_core.domain.matters import list_process_keys
from precedentes_core.legal.cited_norm import CitedNorm
from precedentes_core.legal.names import anonymize_text
from precedentes_core.legal.norms import format_norm_label, get_key_depth, list_level_keys
from precedentes_core.legal.process_numbers import normalize_process_number


class Case(BaseModel):
    """One infraction, or a whole document that has none, as stored in the index."""

    model_config = ConfigDict(frozen=True)

    id: str
    document_id: str
    part: str = ""
    ordinal: int = 0  # its index among the cases of its source
    revision: int

    title: str
    document_title: str
    text: str
    pages: tuple[int, ...] = ()
    page_starts: tuple[PageStart, ...] = ()  # with offsets into `text`
    fragments: tuple[Fragment, ...] = ()  # where `text` is in its document's text
    process_number: str | None = None
    sei_number: str | None = None
    number: str | None = None
    type: str | None = None
    date: datetime.date | None = None
    parties: tuple[str, ...] = ()
    subjects: tuple[str, ...] = ()
    objectives: tuple[str, ...] = ()
    citations: tuple[CitedNorm, ...] = ()
    norms: tuple[str, ...] = ()  # every level of every citation

    court: str | None = None
    origin_court: str | None = None
    chamber: str | None = None
    rapporteur: str | None = None
    headnote: str | None = None
    unanimous: bool | None = None
    party_roles: tuple[Party, ...] = ()
    related_process_numbers: tuple[str, ...] = ()
    needs_review: bool = False
    sections: tuple[Section, ...] = ()  # with offsets into `text`
    cited_rulings: tuple[RulingCitation, ...] = ()  # of its document; stored on the first case only
    ruling_mentions: tuple[RulingCitation, ...] = ()  # those in `text`, with offsets into it
    cited_keys: tuple[str, ...] = ()  # the distinct keys of its document's `cited_rulings`
    citation_keys: tuple[str, ...] = ()  # the keys by which other rulings cite its document
    source_url: str | None = None
    custom_fields: dict[str, tuple[str, ...]] = {}

    outcome: Outcome = "pending"
    penalty_kind: PenaltyKind | None = None
    amount: float | None = None
    currency: str | None = None
    amount_shared: bool = False  # one fine for several infractions
    decided_in: str | None = None  # the ruling's document id
    outcome_ambiguous: bool = False  # a ruling may apply to this case, and staff must confirm it
    outcome_stated: bool = False  # by a person or by metadata, so no ruling changes it
    sanctions: tuple[Sanction, ...] = ()  # the sanctions of its document; stored on the first case only
    own_sanctions: tuple[Sanction, ...] = ()  # what its document decided for this case
    standing_sanctions: tuple[StandingSanction, ...] = ()  # after every ruling of its matter
    redundant: bool = False  # a ruling whose matter is counted through another document

    family: str  # matter key, shared by the documents that its readers can see joined by process numbers
    twin: str  # content hash: equal for duplicate documents
    series: str | None = None
    edition: str = ""
    replaced_for: tuple[str, ...] = ()  # the audiences that can read a later draft or a duplicate instead
    group: str | None = None

    access: str = "publico"
    units: tuple[str, ...] = ()

    @computed_field  # type: ignore[prop-decorator]
    @property
    def source(self) -> str:
        return get_source_key(self.id)

    @computed_field  # type: ignore[prop-decorator]
    @property
    def audience(self) -> frozenset[str]:
        return scope.compute_audience(self.access, self.units)

    @computed_field  # type: ignore[prop-decorator]
    @property
    def process_key(self) -> str | None:
        return normalize_process_number(self.process_number) if self.process_number else None

    @computed_field  # type: ignore[prop-decorator]
    @property
    def process_keys(self) -> tuple[str, ...]:
        return list_process_keys(self.process_number, self.related_process_numbers) or (self.family,)

    @computed_field  # type: ignore[prop-decorator]
    @property
    def is_ruling(self) -> bool:
        return bool(self.sanctions or self.own_sanctions or self.sections)

    @computed_field  # type: ignore[prop-decorator]
    @property
    def broken_norms(self) -> tuple[str, ...]:
        return collect_norm_keys(citation for citation in self.citations if citation.role == "broken")

    @computed_field  # type: ignore[prop-decorator]
    @property
    def norm_labels(self) -> list[str]:
        """The labels of the cited norms and articles, for Dashboards, which cannot format keys."""
        return list(dict.fromkeys(format_norm_label(key) for key in self.norms if get_key_depth(key) <= 1))

    @computed_field  # type: ignore[prop-decorator]
    @property
    def custom_terms(self) -> list[str]:
        return list_custom_terms(self.custom_fields)

    @property
    def normalized_text(self) -> str:
        """The anonymized title and text, on which similarity is computed."""
        return build_normalized_text(self.title, self.text, self.parties)

    @property
    def encoder_text(self) -> str:
        """The part of `normalized_text` that the encoder reads."""
        return build_normalized_text(self.title, select_excerpt(self.text, self.sections), self.parties)

    def copy_with_changes(self, **changes: Any) -> Self:
        return self.model_copy(update=changes)


def build_normalized_text(title: str, text: str, parties: Sequence[str]) -> str:
    """Return the anonymized `title` and `text`, so that similarity depends on conduct, not names."""
    text_contains_title = title.rstrip("….")[:40] in " ".join(text[:2000].split())
    return anonymize_text(text if text_contains_title else f"{title}\n{text}", parties)


def collect_norm_keys(citations: Iterable[CitedNorm]) -> tuple[str, ...]:
    """Return the distinct keys of `citations` and of all their ancestors."""
    return tuple(dict.fromkeys(key for citation in citations for key in list_level_keys(citation.id)))
