"""Copies a collection's records into the generation that a refit is building."""

from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import batched

from indexer.cases.reconciliation import reconcile_processes
from indexer.maintenance.generation_switch import convert_records
from precedentes_core.encoding import Encoder
from precedentes_core.messages import Message
from precedentes_core.progress import Progress
from precedentes_core.settings import get_settings
from precedentes_core.stores import cases, opensearch
from precedentes_core.stores.generations import Generation
from precedentes_core.stores.source_registry import Source, get_source_registry

# A chunk of sources is reconciled only after all of it is written. Reconciling a matter that is partly copied
# would rewrite its cases, and rewrite them again when the rest arrives.
CHUNK_SOURCE_COUNT = 20_000
MAX_BATCH_SOURCE_COUNT = 500
MAX_BATCH_ORIGINAL_BYTES = 2 << 20
WRITE_PROGRESS_SHARE = 0.9  # of a chunk's progress; reconciliation has the rest


@dataclass(frozen=True, slots=True)
class GenerationCopier:
    """Copies records from `old_generation` to `new_generation`, whose vectors come from `encoder`."""

    old_generation: Generation
    new_generation: Generation
    encoder: Encoder

    def copy_remaining_sources(self, progress: Progress) -> int:
        """Copy each source that is not yet recorded in `new_generation`, and return the count.

        The requeue task handles any source that is indexed later.
        """
        registry = get_source_registry(self.new_generation.collection)
        registry.refresh_index()
        # A source that is not yet in `old_generation` has no records to copy; the requeue task handles it.
        numbers = {"gte": self.old_generation.number, "lt": self.new_generation.number}
        uncopied_query = {"range": {"generation": numbers}}
        total, copied_count = registry.count_rows(uncopied_query), 0
        for chunk in batched(registry.iter_rows(uncopied_query), CHUNK_SOURCE_COUNT, strict=False):
            for chunk_share in self._copy_chunk(chunk):
                done_count = copied_count + chunk_share * len(chunk)
                progress(Message("stage_indexing", "Indexing"), min(done_count / max(total, 1), 1))
            copied_count += len(chunk)
        self._refresh_indexes()
        return copied_count

    def _copy_chunk(self, rows: Sequence[Source]) -> Iterator[float]:
        """Write and then reconcile the sources `rows`, yielding the share that is done after each batch."""
        batches = list(_split_into_batches(rows))
        thread_count = get_settings().workers + 1  # one builds records while OpenSearch indexes the others'
        with ThreadPoolExecutor(thread_count) as pool:
            for count, _ in enumerate(pool.map(self._write_batch, batches, buffersize=2 * thread_count), 1):
                yield WRITE_PROGRESS_SHARE * count / len(batches)
            self._refresh_indexes()
            # Before any matter is reconciled, because its documents may be in any batch.
            for batch in batched(rows, MAX_BATCH_SOURCE_COUNT, strict=False):
                self._delete_older_revisions(self._reload_rows(batch))
            completions = pool.map(
                self._complete_batch, batches, _iter_new_process_keys(batches), buffersize=2 * thread_count
            )
            for count, _ in enumerate(completions, 1):
                yield 1 - (1 - WRITE_PROGRESS_SHARE) * (1 - count / len(batches))

    def _write_batch(self, rows: Sequence[Source]) -> None:
        rows_by_key = {row.key: row for row in rows}
        for page in cases.iter_case_pages(self.old_generation, cases.build_sources_query(rows_by_key)):
            current = [r for r in page if rows_by_key[r.case.source].is_revision_visible(r.case.revision)]
            records = convert_records(current, self.old_generation, self.encoder)
            cases.write_cases(self.new_generation, records, refresh=False)
        # Read after writing: a concurrent deletion could not yet see these records to remove them.
        latest = self._reload_rows(rows)
        self._delete_older_revisions(r for r in latest if r.valid_from > rows_by_key[r.key].valid_from)

    def _complete_batch(self, rows: Sequence[Source], process_keys: set[str]) -> None:
        """Reconcile `process_keys`, and record the sources `rows` as copied."""
        registry, number = get_source_registry(self.new_generation.collection), self.new_generation.number
        copied_revisions = {row.key: row.indexed_revision for row in rows}

        def mark_copied(row: Source) -> Source | None:
            is_unchanged = row.indexed_revision == copied_revisions[row.key]
            return (
                row.copy_with_changes(generation=number) if is_unchanged and row.generation < number else None
            )

        reconcile_processes(self.new_generation, process_keys)
        registry.update_rows(copied_revisions, mark_copied)

    def _reload_rows(self, rows: Sequence[Source]) -> Iterable[Source]:
        return get_source_registry(self.new_generation.collection).get_rows(r.key for r in rows).values()

    def _delete_older_revisions(self, rows: Iterable[Source]) -> None:
        if min_revisions := {r.key: max(r.indexed_revision, r.valid_from) for r in rows if r.revision > 1}:
            cases.delete_cases([self.new_generation], cases.build_older_revisions_query(min_revisions))

    def _refresh_indexes(self) -> None:
        opensearch.refresh_index(",".join(self.new_generation.indexes))


def _split_into_batches(rows: Sequence[Source]) -> Iterator[list[Source]]:
    """Split `rows` into batches limited by count and by the size of their originals, which bounds memory."""
    batch: list[Source] = []
    byte_count = 0
    for row in rows:
        batch.append(row)
        byte_count += row.searched_original.size if row.searched_original else 0
        if len(batch) == MAX_BATCH_SOURCE_COUNT or byte_count >= MAX_BATCH_ORIGINAL_BYTES:
            yield batch
            batch, byte_count = [], 0
    if batch:
        yield batch


def _iter_new_process_keys(batches: Sequence[Sequence[Source]]) -> Iterator[set[str]]:
    """Yield the process keys of each of `batches` that no earlier batch has."""
    seen_keys: set[str] = set()
    for batch in batches:
        yield (new_keys := {key for row in batch for key in row.families} - seen_keys)
        seen_keys |= new_keys
