"""The source registry: one row for each source, with its submission and its indexing state."""

from datetime import datetime
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, computed_field

from precedentes_core.domain.metadata import Access, Metadata
from precedentes_core.domain.scope import compute_audience
from precedentes_core.message_fields import WithReason
from precedentes_core.messages import Message
from precedentes_core.stores.repository import Repository, StoredRow, get_utc_now
from precedentes_core.stores.schemas import build_index_name

Status = Literal["pending", "indexed", "failed", "deleted"]
# Who chose a row's access: a caller, the table row itself, or nobody (the default, or an inherited level).
AccessBasis = Literal["caller", "record", "implicit"]


class Original(BaseModel):
    """A reference to the bytes of one submission in the directory of originals."""

    model_config = ConfigDict(frozen=True)

    file: str
    name: str
    kind: Literal["file", "text"]
    size: int


class ContentState(BaseModel):
    """The access and deletion state of the bytes that a source holds, or held before it was replaced."""

    model_config = ConfigDict(frozen=True)

    sha256: str
    access: Access
    units: tuple[str, ...]
    access_basis: AccessBasis
    deleted: bool

    @property
    def audience(self) -> frozenset[str]:
        return compute_audience(self.access, self.units)

    @property
    def is_protected(self) -> bool:
        return self.deleted or self.access == "restrito"


class Source(StoredRow, WithReason):
    """A source registry row: the content, metadata, revision and indexing state of one source."""

    document_id: str
    origin: str | None = None  # the directory or table it was ingested from
    container: str | None = None  # the id of its archive, or of the table that was put under an id
    version: int | None = None  # the caller's, which only orders submissions
    sha256: str
    attachment_hashes: tuple[str, ...] = ()  # of the files inside an e-mail message
    original: Original | None
    previous: Original | None = None  # the last readable original; searched until `original` is parsed
    metadata: Metadata = Metadata()
    embedded_metadata: dict[str, Any] | None = None  # the fields that its table row or archive last stated
    # In a row stored without this field, `version` implies a document management system, which states access
    # explicitly.
    access_basis: AccessBasis = Field(
        default_factory=lambda fields: "implicit" if fields.get("version") is None else "caller"
    )
    former_contents: tuple[ContentState, ...] = ()  # replaced bytes that were restricted or deleted
    obsolete: bool = False  # deleted only because a later version of its container lacks it

    revision: int = 1
    valid_from: int = 0  # records of earlier revisions must not be shown, even for a moment
    status: Status = "pending"
    reason: Message | None = None
    changed_at: datetime

    indexed_revision: int = 0
    indexed_at: datetime | None = None  # when a worker first finished that revision
    generation: int = 0  # the latest that holds `indexed_revision`
    parser: int = 0
    cases: int = 0
    families: tuple[str, ...] = ()
    unmatched_corrections: tuple[str, ...] = ()

    lease: str | None = None
    lease_until: datetime | None = None
    attempts: int = 0

    announce_at: datetime | None = None  # when the next webhook notification is due
    announcements: int = 0

    @computed_field  # type: ignore[prop-decorator]
    @property
    def settled(self) -> bool:
        """Whether the index is up to date with this row's revision."""
        return self.indexed_revision == self.revision

    @computed_field  # type: ignore[prop-decorator]
    @property
    def audience(self) -> frozenset[str]:
        return compute_audience(self.access, self.units)

    # The Dashboards security roles filter on these two fields.
    @computed_field  # type: ignore[prop-decorator]
    @property
    def access(self) -> str:
        return self.metadata.access

    @computed_field  # type: ignore[prop-decorator]
    @property
    def units(self) -> tuple[str, ...]:
        return self.metadata.units

    @property
    def content_state(self) -> ContentState:
        return ContentState(
            sha256=self.sha256,
            access=self.metadata.access,
            units=self.units,
            access_basis=self.access_basis,
            deleted=self.status == "deleted" and not self.obsolete,
        )

    @property
    def originals(self) -> set[Original]:
        return {original for original in (self.original, self.previous) if original}

    @property
    def searched_original(self) -> Original | None:
        return self.previous or self.original

    def is_leased(self) -> bool:
        return self.lease_until is not None and self.lease_until > get_utc_now()

    def is_revision_visible(self, revision: int) -> bool:
        """Return whether cases indexed at `revision` may still be shown."""
        return self.status != "deleted" and revision >= max(self.valid_from, self.indexed_revision)

    def to_tombstone(self, *, obsolete: bool = False) -> Source:
        """Return the revision that deletes this row, which keeps the hash and the access but no text."""
        erased = dict.fromkeys(("original", "previous", "embedded_metadata"))
        access_only = Metadata(access=self.metadata.access, units=self.units)
        return self.create_next_revision(
            **erased, status="deleted", metadata=access_only, cases=0, attachment_hashes=(), obsolete=obsolete
        )

    def create_next_revision(self, **changes: object) -> Source:
        """Return the next revision of this row with `changes` applied, for a worker to index."""
        reset_fields = {"status": "pending", "reason": None, "attempts": 0, "changed_at": get_utc_now()}
        row = self.copy_with_changes(**(reset_fields | changes), revision=self.revision + 1)
        withdrawn = row.status == "deleted" or row.audience != self.audience
        return row.copy_with_changes(valid_from=row.revision) if withdrawn else row


def get_source_registry(collection: str) -> Repository[Source]:
    """Return the source registry of `collection`."""
    return Repository(build_index_name(collection, "ledger"), "ledger", Source)
