"""Submission of documents: accepts them, enqueues them and optionally waits until they are indexed."""

import logging
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice

from pydantic import Field, SerializeAsAny

from indexer import queue
from indexer.intake.access_evidence import EvidenceLoader
from indexer.intake.failures import Failure, RestrictedRowFailure
from indexer.intake.models import Submission
from indexer.intake.submissions import Receipt, accept_submissions
from indexer.intake.updates import delete_truncated_archives, revise_sources
from indexer.intake.withdrawal import restrict_copies, withhold_rows
from indexer.liveness import StallDetector
from precedentes_core.domain.scope import Scope
from precedentes_core.errors import PrecedentesError, Unavailable, Unreadable
from precedentes_core.message_fields import WithWarnings
from precedentes_core.messages import Message, ensure_message
from precedentes_core.stores.repository import Repository
from precedentes_core.stores.source_registry import Source, get_source_registry

INITIAL_BATCH_SIZE = 32
MAX_BATCH_SIZE = 512
MAX_BATCH_BYTES = 32 << 20
MAX_URGENT_SOURCES = 4
POLL_SECONDS = 2

logger = logging.getLogger(__name__)

ProgressCallback = Callable[[int, int], None]  # sources done, and sources accepted so far
SubmissionResult = tuple[str, Receipt | PrecedentesError]  # a document's id, and its receipt or error


class IngestReport(WithWarnings):
    indexed: int = 0
    unchanged: int = 0
    # Pydantic's schema of a dataclass omits `reason_details`, which is not an argument of `__init__`.
    failed: list[SerializeAsAny[Failure]] = Field(default_factory=list)
    still_deleted: list[str] = Field(default_factory=list)
    still_restricted: list[str] = Field(default_factory=list)
    warnings: list[Message] = Field(default_factory=list)

    def add_source(self, row: Source) -> None:
        """Add `row` to the report according to its status."""
        if row.status == "failed":
            self.failed.append(Failure(row.document_id, ensure_message(row.reason or "")))
        elif row.status == "deleted":
            self.still_deleted.append(row.document_id)
        else:
            self.indexed += 1


def submit_batch(
    scope: Scope, submissions: Sequence[Submission], loader: EvidenceLoader | None = None
) -> list[Receipt | PrecedentesError]:
    """Accept `submissions`, restrict their stored copies and enqueue them; return a result for each."""
    results = accept_submissions(scope, submissions, loader)
    rows = {result.source.key: result.source for result in results if isinstance(result, Receipt)}
    copies = {row.key: row for row in restrict_copies(scope, rows.values())}
    stored = (
        submission
        for submission, result in zip(submissions, results, strict=True)
        if isinstance(result, Receipt)
    )
    parent_ids = {
        parent_id
        for submission in stored
        for parent_id in submission.parent_ids
        if parent_id != submission.document_id
    }
    dispatch_sources(
        scope.collection, [*(rows | copies).values(), *delete_truncated_archives(scope, parent_ids)]
    )
    return [
        replace(result, source=copies[result.source.key], kept_restricted=True)
        if isinstance(result, Receipt) and result.source.key in copies
        else result
        for result in results
    ]


def submit_in_batches(scope: Scope, items: Iterable[Submission | Failure]) -> Iterator[SubmissionResult]:
    """Submit `items` and yield a result for each, in order, holding one batch in memory at a time."""
    loader = EvidenceLoader(scope.collection)
    for batch in _split_into_batches(items):
        submissions = [item for item in batch if isinstance(item, Submission)]
        results = iter(submit_batch(scope, submissions, loader) if submissions else ())
        if refused_rows := [item for item in batch if isinstance(item, RestrictedRowFailure)]:
            dispatch_sources(scope.collection, withhold_rows(scope, refused_rows))
        for item in batch:
            if isinstance(item, Failure):
                yield item.file, Unreadable(item.reason)
            else:
                yield item.document_id, next(results)


def dispatch_sources(collection: str, rows: Sequence[Source]) -> None:
    """Enqueue the `rows` that are not up to date.

    The rows are already durable in the source registry, so a broker outage only delays them.
    """
    try:
        outdated_rows = [row for row in rows if not row.settled]
        queue.enqueue_sources(
            collection, outdated_rows, "urgent" if len(rows) <= MAX_URGENT_SOURCES else "bulk"
        )
    except Unavailable as error:
        logger.warning("%d sources wait for the next requeue: %s", len(rows), error)


def ingest_submissions(
    scope: Scope, items: Iterable[Submission | Failure], progress: ProgressCallback = lambda done, total: None
) -> IngestReport:
    """Submit `items`, wait until the workers have indexed them, and return a report."""
    queue.get_queue_length("bulk")  # fails fast, with a remedy, if Redis is unavailable
    report = IngestReport()
    pending_keys: dict[str, None] = {}
    for document_id, result in submit_in_batches(scope, items):
        if isinstance(result, Receipt) and result.kept_restricted and result.verdict != "deleted":
            report.still_restricted.append(document_id)
        if isinstance(result, PrecedentesError):
            report.failed.append(Failure(document_id, result.message))
        elif result.source.status == "pending":
            pending_keys[result.source.key] = None
            progress(0, len(pending_keys))
        elif result.source.status == "indexed":
            report.unchanged += 1
        else:
            report.add_source(result.source)
    return _wait_and_report(scope.collection, list(pending_keys), report, progress)


def reindex_sources(
    collection: str, keys: Sequence[str], progress: ProgressCallback = lambda done, total: None
) -> IngestReport:
    """Parse and index the stored originals of `keys` again, and wait for the result."""
    for start in range(0, len(keys), MAX_BATCH_SIZE):
        dispatch_sources(collection, revise_sources(collection, keys[start : start + MAX_BATCH_SIZE]))
    return _wait_and_report(collection, keys, IngestReport(), progress)


def _wait_and_report(
    collection: str, keys: Sequence[str], report: IngestReport, progress: ProgressCallback
) -> IngestReport:
    done_count = 0
    for rows in _poll_up_to_date_rows(collection, keys):
        for row in rows:
            report.add_source(row)
        done_count += len(rows)
        progress(done_count, len(keys))
    return report


def wait_for_sources(collection: str, keys: Sequence[str]) -> Iterator[Source]:
    """Yield the row of each of `keys` once it is up to date.

    Raise `Unavailable` if no worker is running.
    """
    return chain.from_iterable(_poll_up_to_date_rows(collection, keys))


def _poll_up_to_date_rows(collection: str, keys: Sequence[str]) -> Iterator[list[Source]]:
    """Yield the rows that have become up to date, possibly none, at least every `POLL_SECONDS`."""
    registry, stall_detector = get_source_registry(collection), StallDetector()
    later_keys = iter(keys)
    pending_keys: list[str] = []
    while pending_keys := [*pending_keys, *islice(later_keys, queue.MAX_BATCH_SIZE - len(pending_keys))]:
        # Rows are indexed in order, so waiting for the last one covers the earlier ones.
        _wait_until_up_to_date(registry, pending_keys[-1])
        rows = registry.get_rows(pending_keys).values()
        yield [row for row in rows if row.settled]
        pending_keys = [row.key for row in rows if not row.settled]
        stall_detector.check_activity(
            has_activity=not rows or any(row.settled or row.is_leased() for row in rows)
        )


def _wait_until_up_to_date(registry: Repository[Source], key: str) -> None:
    deadline = time.monotonic() + POLL_SECONDS
    while (row := registry.get_row(key)) and not row.settled and time.monotonic() < deadline:
        time.sleep(0.1)


def _split_into_batches(items: Iterable[Submission | Failure]) -> Iterator[list[Submission | Failure]]:
    """Split `items` into batches of increasing size.

    The first batches are small, so that idle workers start immediately. Large batches are more efficient for
    busy workers.
    """
    batch: list[Submission | Failure] = []
    byte_count, max_count = 0, INITIAL_BATCH_SIZE
    for item in items:
        batch.append(item)
        byte_count += len(item.content) if isinstance(item, Submission) else 0
        if len(batch) == max_count == INITIAL_BATCH_SIZE and queue.has_backlog():
            max_count = MAX_BATCH_SIZE
        if len(batch) == max_count or byte_count >= MAX_BATCH_BYTES:
            yield batch
            batch, byte_count, max_count = [], 0, min(max_count * 2, MAX_BATCH_SIZE)
    if batch:
        yield batch
