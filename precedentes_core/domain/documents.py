"""The records that parsing extracts from a file."""

import datetime
from dataclasses import dataclass
from typing import Literal

from precedentes_core.legal.cited_norm import CitedNorm

Outcome = Literal[
    "pending",
    # First instance
    "imposed",
    "acquitted",
    # Appeal
    "upheld",
    "reduced",
    "increased",
    "overturned",
    "acquittal_upheld",
    "imposed_on_appeal",
    "not_heard",
    "remanded",
    # Either
    "time_barred",
    "mixed",  # a ruling, indexed as one case, whose counts have different outcomes
    # Disputes between parties
    "granted",
    "partly_granted",
    "denied",
    "moot",
    "other",
    # An offer to settle; `amount_final` is the agreed amount, which is not a penalty
    "settlement_accepted",
    "settlement_rejected",
    # Courts of accounts; a row also holds the fine or debt imposed with that judgment
    "accounts_regular",
    "accounts_regular_with_reservations",
    "accounts_irregular",
]
INDETERMINATE_OUTCOMES: tuple[Outcome, ...] = ("pending", "mixed")  # unusable for estimates
NO_PENALTY: tuple[Outcome, ...] = (
    "acquitted", "overturned", "acquittal_upheld", "time_barred", "accounts_regular",
)  # fmt: skip
SETTLEMENT_OUTCOMES: tuple[Outcome, ...] = ("settlement_accepted", "settlement_rejected")
ACCOUNTS_OUTCOMES: tuple[Outcome, ...] = (
    "accounts_regular", "accounts_regular_with_reservations", "accounts_irregular",
)  # fmt: skip
PenaltyKind = Literal["fine", "warning", "ban", "suspension", "restitution", "other", "none"]
SectionRole = Literal[
    "heading", "headnote", "report", "defence", "vote", "dissent", "operative", "footnote", "other"
]
PartyRole = Literal["accused", "appellant", "appellee", "claimant", "defendant", "proponent", "other"]


@dataclass(frozen=True, slots=True)
class Section:
    """A span of a ruling's text, and its role. The sections of a ruling are sorted and do not overlap."""

    role: SectionRole
    start: int
    end: int


@dataclass(frozen=True, slots=True)
class PageStart:
    """The offset in a text from which it is on `page` of the original file."""

    page: int
    start: int


@dataclass(frozen=True, slots=True)
class Fragment:
    """A span of a case's text that is a copy of its document's text from `document_start`."""

    start: int
    end: int
    document_start: int

    @property
    def shift(self) -> int:
        """What turns an offset into the document's text into an offset into the case's."""
        return self.start - self.document_start

    @property
    def document_end(self) -> int:
        return self.end - self.shift


@dataclass(frozen=True, slots=True)
class Party:
    """A person or company in a process, and its role there."""

    name: str
    role: PartyRole


@dataclass(frozen=True, slots=True)
class RulingCitation:
    """A span that cites a process, a ruling or a theme, and the normalized key of what it cites."""

    key: str
    start: int
    end: int


@dataclass(frozen=True, slots=True)
class Sanction:
    """The outcome of a ruling for one party on one count. A field that it does not state is None."""

    party: str | None
    outcome: Outcome | None
    penalty_kind: PenaltyKind | None = None
    amount_final: float | None = None
    currency: str | None = None
    penalty_kind_first_instance: PenaltyKind | None = None
    amount_first_instance: float | None = None
    instance: int = 1  # 2 on appeal
    infraction: str | None = None  # the ruling's words for the conduct
    norms: tuple[str, ...] = ()  # ids of the provisions it names for this count
    term_months: float | None = None  # of a ban or suspension
    term_months_first_instance: float | None = None
    amount_offered: float | None = None  # in a settlement; `amount_final` is the agreed amount
    claim_outcome: Outcome | None = None  # of an appeal in a dispute: the claim's new result, if it changed
    appellant_role: PartyRole | None = None  # of an appeal in a dispute: "claimant" or "defendant"
    start: int | None = None  # the span of the document's text that states this sanction
    end: int | None = None


@dataclass(frozen=True, slots=True)
class StandingSanction(Sanction):
    """The result for one party on one charge after all the rulings of a matter.

    `start` and `end` are offsets into the text of the ruling `decided_in`.
    """

    decided_in: str | None = None  # the id of the ruling's first case; None if staff entered the result
    amount_shared: bool = False  # `amount_final` is also the amount of another charge's row


@dataclass(frozen=True, slots=True)
class Infraction:
    """One alleged violation in a document, with its text and cited norms."""

    title: str
    text: str
    norms: tuple[CitedNorm, ...] = ()
    pages: tuple[int, ...] = ()  # of the original file, from 1; empty where it has no pages
    spans: tuple[tuple[int, int], ...] = ()  # of the document's text
    subjects: tuple[str, ...] = ()  # TPU subjects, where the split itself determines them
    sanctions: tuple[Sanction, ...] = ()  # the document's rows about it, where the split determines them


@dataclass(frozen=True, slots=True)
class Document:
    """One act of a process. A file usually holds one; a whole-process PDF holds many."""

    title: str
    text: str
    part: str = ""  # distinguishes the documents of one file; empty when there is only one
    process_number: str | None = None
    sei_number: str | None = None
    number: str | None = None  # its own, such as "2/14"
    type: str | None = None
    date: datetime.date | None = None
    parties: tuple[str, ...] = ()
    pages: tuple[int, ...] = ()
    page_starts: tuple[PageStart, ...] = ()
    series: str | None = None  # shared by the drafts and rectifications of one notice in one process
    edition: str = ""  # sorts the documents of a series, latest last
    norms: tuple[CitedNorm, ...] = ()
    sanctions: tuple[Sanction, ...] = ()
    infractions: tuple[Infraction, ...] = ()

    court: str | None = None
    chamber: str | None = None
    rapporteur: str | None = None
    headnote: str | None = None
    unanimous: bool | None = None  # False: by majority
    party_roles: tuple[Party, ...] = ()
    related_process_numbers: tuple[str, ...] = ()  # of the same matter, such as the first instance's
    origin_court: str | None = None  # the body that issued `related_process_numbers`, spelled as `court` is
    sections: tuple[Section, ...] = ()  # empty unless the document is a ruling
    cited_rulings: tuple[RulingCitation, ...] = ()
    needs_review: bool = False  # the headnote and the operative part disagree
