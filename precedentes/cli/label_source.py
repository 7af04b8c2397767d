"""The relevance labels that an evaluation command uses, and the collection that they refer to."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from precedentes.cli.word2vec import ensure_word2vec
from precedentes.experiments.temporary_collection import open_temporary_collection
from precedentes_core.domain.scope import Scope
from precedentes_core.errors import InvalidInput
from precedentes_core.messages import Message
from precedentes_core.progress import Progress
from precedentes_core.stores import catalog
from search.evaluation import judgements
from search.evaluation.benchmark import Benchmark
from search.evaluation.pairs import read_pairs
from search.evaluation.qrels import find_beir_file, read_beir, read_trec
from search.evaluation.runs import BenchmarkContext, prepare_benchmark
from search.evaluation.silver.directory import Manifest, read_manifest

_SPREADSHEET_SUFFIXES = (".csv", ".xlsx", ".xls")


@dataclass(frozen=True, slots=True)
class LabelSource:
    """The command-line options that locate relevance labels and their corpus."""

    paths: Sequence[Path]  # empty for the court's own judgements
    split: str = "test"
    corpus: Path | None = None
    queries: Path | None = None
    collection: str | None = None
    keep: bool = False
    judged_only: bool | None = None  # by default, only for spreadsheets of pairs
    max_queries: int | None = None

    def read_benchmark(self) -> Benchmark:
        benchmark = self._read_files() if self.paths else self._read_judgements()
        if self.judged_only is not None:
            benchmark = replace(benchmark, judged_only=self.judged_only)
        return benchmark.sample_queries(self.max_queries)

    @contextmanager
    def open_benchmark_context(
        self, progress: Progress, weights: Mapping[str, float] | None = None
    ) -> Iterator[BenchmarkContext]:
        """Yield the benchmark context, first ingesting the corpus if the labels have their own.

        The labels are read first, so that an error in them costs no ingestion. `weights` are those that will
        be tried: Word2Vec is trained if they use it.
        """
        benchmark = self.read_benchmark()
        if not (corpus := self.get_corpus_path()):
            ensure_word2vec((scope := self._resolve_scope()).collection, weights or {})
            yield prepare_benchmark(scope, benchmark, progress)
            return
        with open_temporary_collection(corpus, self.keep, progress) as (scope, failed):
            ensure_word2vec(scope.collection, weights or {})
            if failed:
                benchmark = benchmark.add_warning(
                    Message(
                        "corpus_documents_failed",
                        "{count:,} documents were not indexed, such as {file_name}: {cause}",
                        count=len(failed),
                        file_name=failed[0].file,
                        cause=failed[0].reason,
                    )
                )
            if self.keep:
                benchmark = benchmark.add_warning(
                    Message(
                        "corpus_kept",
                        "The corpus is kept in the collection {collection}.",
                        collection=scope.collection,
                    )
                )
            yield prepare_benchmark(scope, benchmark, progress)

    def get_corpus_path(self) -> Path | None:
        """Return the corpus file to ingest, or None if an existing collection is searched."""
        if self.corpus and (self.collection or not self.paths):
            raise InvalidInput(
                "corpus_options_conflict", "--corpus goes with files of labels, and without --collection."
            )
        if self.corpus:
            return find_beir_file(self.corpus, "corpus") if self.corpus.is_dir() else self.corpus
        has_corpus = self.paths and self.paths[0].is_dir() and not self.read_manifest()
        return find_beir_file(self.paths[0], "corpus") if has_corpus and not self.collection else None

    def read_manifest(self) -> Manifest | None:
        """Return the manifest of the labels if they are citation labels, which refer to a collection."""
        return read_manifest(self.paths[0]) if self.paths else None

    def _resolve_scope(self) -> Scope:
        name = self.collection or (manifest.collection if (manifest := self.read_manifest()) else None)
        return Scope(catalog.load_collection(catalog.resolve_collection_name(name)).key, unrestricted=True)

    def _read_files(self) -> Benchmark:
        if all(path.suffix.lower() in _SPREADSHEET_SUFFIXES for path in self.paths):
            return read_pairs(self.paths)
        if len(self.paths) > 1:
            raise InvalidInput(
                "label_files_invalid",
                "Give one BEIR directory, one qrels file, or any number of spreadsheets.",
            )
        (path,) = self.paths
        return read_beir(path, self.split) if path.is_dir() else read_trec(path, self.queries)

    def _read_judgements(self) -> Benchmark:
        benchmark = judgements.load_benchmark(self._resolve_scope())
        answerable = judgements.filter_answerable_queries(benchmark)
        if not answerable.questions:
            raise InvalidInput(
                "no_relevant_judgements",
                "No hit of this collection is judged relevant yet. Mark some on the search page, make "
                "labels with `gold` or `silver`, or name a BEIR directory.",
            )
        return benchmark if self.judged_only else answerable
