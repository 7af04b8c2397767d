"""The baseline: Haystack's stock hybrid retriever, in process, on the same OpenSearch and encoder.

Its defaults are kept, except for the encoder's dtype, a Lucene cosine HNSW field and 100 candidates per
retriever. It runs in its own virtual environment, reads one JSON call per line and writes one JSON response
per line.
"""

import json
import os
import sys
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np
from haystack import Document
from haystack.components.converters import HTMLToDocument, PyPDFToDocument
from haystack.components.preprocessors import DocumentSplitter
from haystack.document_stores.types import DuplicatePolicy
from haystack_integrations.components.embedders.sentence_transformers import (
    SentenceTransformersDocumentEmbedder,
    SentenceTransformersTextEmbedder,
)
from haystack_integrations.components.retrievers.opensearch import OpenSearchHybridRetriever
from haystack_integrations.document_stores.opensearch import OpenSearchDocumentStore
from sentence_transformers import CrossEncoder

from benchmarks import timing

CANDIDATE_DEPTH = 100
ENCODED_PASSAGE_COUNT = 4  # of each text, in `fill_passage_index`
ENCODED_WORD_COUNT = 10


class HaystackBaseline:
    """Haystack's indexing and search, whose public methods the comparison calls by name."""

    def __init__(self, url: str, encoder: str, dtype: str) -> None:
        model, _, revision = encoder.partition("@")
        embedder_options = {
            "model": model,
            "revision": revision or None,
            "progress_bar": False,
            "model_kwargs": {"dtype": dtype},
        }
        self.url = url
        self.embedder = SentenceTransformersDocumentEmbedder(**embedder_options)
        self.query_embedder = SentenceTransformersTextEmbedder(**embedder_options)
        self.query_embedder.warm_up()
        self.embedder.warm_up()
        self.dimension = len(self.query_embedder.run("pronto")["embedding"])
        self._search_functions: dict[tuple[str, int], Callable[[str], list[str]]] = {}

    def ingest_records(self, index: str, texts: dict[str, str]) -> float:
        """Index `texts` and return the elapsed seconds."""
        store = self._open_store(index)
        return timing.measure_seconds(
            lambda: self._embed_and_write(store, [Document(id=i, content=t) for i, t in texts.items()])
        )

    def ingest_long_texts(self, index: str, texts: dict[str, str]) -> float:
        """Split `texts` into passages, index those and return the elapsed seconds."""
        store, splitter = self._open_store(index), DocumentSplitter()
        documents = [Document(id=key, content=text) for key, text in texts.items()]
        return timing.measure_seconds(
            lambda: self._embed_and_write(store, splitter.run(documents)["documents"])
        )

    def fill_passage_index(self, index: str, texts: dict[str, str]) -> int:
        """Index every passage of `texts` with an approximate vector, and return the passage count.

        The index is valid for timing only. The opening words of a few passages of each text are encoded, and
        each passage gets a seeded random mix of its text's vectors.
        """
        splitter, rng, passages = DocumentSplitter(), np.random.default_rng(0), []
        for key, text in texts.items():
            passages.append(splitter.run([Document(id=key, content=text)])["documents"])
        openings = [
            Document(content=" ".join(own[position].content.split()[:ENCODED_WORD_COUNT]))
            for own in passages
            for position in np.linspace(0, len(own) - 1, ENCODED_PASSAGE_COUNT, dtype=int)
        ]
        vectors = np.array([opening.embedding for opening in self.embedder.run(openings)["documents"]])
        documents = [
            replace(passage, embedding=(rng.dirichlet(np.ones(len(basis))) @ basis).tolist())
            for own, basis in zip(passages, np.split(vectors, len(passages)), strict=True)
            for passage in own
        ]
        return self._open_store(index).write_documents(documents, policy=DuplicatePolicy.OVERWRITE)

    def ingest_files(self, index: str, directory: str) -> float:
        """Index the PDF and HTML files under `directory` and return the elapsed seconds."""
        store, splitter = self._open_store(index), DocumentSplitter()

        def convert_and_index() -> None:
            documents = PyPDFToDocument().run(sorted(Path(directory).rglob("*.pdf")))["documents"]
            documents += HTMLToDocument().run(sorted(Path(directory).rglob("*.html")))["documents"]
            self._embed_and_write(store, splitter.run([d for d in documents if d.content])["documents"])

        return timing.measure_seconds(convert_and_index)

    def rankings(self, index: str, queries: dict[str, str]) -> dict[str, list[str]]:
        """Return the ranked document ids for each query id."""
        search_ids = self._get_search_function(index, top=CANDIDATE_DEPTH + 1)
        return {query_id: search_ids(text) for query_id, text in queries.items()}

    def measure_search_durations(self, index: str, texts: list[str]) -> list[float]:
        """Return the seconds that the search for each of `texts` takes."""
        return timing.measure_durations(self._get_search_function(index), texts)

    def throughput(self, index: str, texts: list[str], clients: int) -> float:
        """Return the searches per second with `clients` concurrent threads."""
        return timing.measure_throughput(self._get_search_function(index), texts, clients)

    def rerank(self, model: str, batches: list[tuple[str, list[str]]]) -> dict[str, float]:
        """Return the p50 and p95 milliseconds that the cross-encoder `model` takes per batch."""
        name, _, revision = model.partition("@")
        reranker = CrossEncoder(name, revision=revision or None)
        return timing.measure_latencies(
            lambda batch: reranker.predict([(batch[0], text) for text in batch[1]]), batches
        )

    def _open_store(self, index: str) -> OpenSearchDocumentStore:
        method = {"name": "hnsw", "engine": "lucene", "space_type": "cosinesimil"}
        store = OpenSearchDocumentStore(
            hosts=self.url, index=index, embedding_dim=self.dimension, method=method
        )
        store.count_documents()
        return store

    def _embed_and_write(self, store: OpenSearchDocumentStore, documents: list[Document]) -> None:
        store.write_documents(self.embedder.run(documents)["documents"], policy=DuplicatePolicy.OVERWRITE)

    def _get_search_function(self, index: str, top: int = 10) -> Callable[[str], list[str]]:
        if (index, top) not in self._search_functions:
            self._search_functions[index, top] = self._build_search_function(index, top)
        return self._search_functions[index, top]

    def _build_search_function(self, index: str, top: int) -> Callable[[str], list[str]]:
        embedder = SentenceTransformersTextEmbedder.from_dict(self.query_embedder.to_dict())
        retriever = OpenSearchHybridRetriever(
            self._open_store(index),
            embedder=embedder,
            top_k_bm25=CANDIDATE_DEPTH,
            top_k_embedding=CANDIDATE_DEPTH,
            top_k=top,
        )
        retriever.warm_up()

        def search_ids(text: str) -> list[str]:
            if not (documents := retriever.run(query=text)["documents"]):
                raise LookupError(f"A search of {index} returned no document.")
            return [document.id for document in documents]

        return search_ids


def main() -> None:
    response_stream, sys.stdout = sys.stdout, sys.stderr
    baseline = HaystackBaseline(os.environ["PEER_OPENSEARCH_URL"], *sys.argv[1:])
    for line in sys.stdin:
        method_name, *arguments = json.loads(line)
        print(json.dumps(getattr(baseline, method_name)(*arguments)), file=response_stream, flush=True)


if __name__ == "__main__":
    main()
