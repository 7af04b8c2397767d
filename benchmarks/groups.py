"""Benchmark of the groups' agreement with topic labels, and of the map's trustworthiness."""

import argparse
import gzip
import json
import zlib
from collections.abc import Mapping
from pathlib import Path

import numpy as np
from sklearn.cluster import AgglomerativeClustering
from sklearn.manifold import trustworthiness
from sklearn.metrics import adjusted_mutual_info_score
from sklearn.metrics.cluster import contingency_matrix

from benchmarks.stack import SHARED, start_stack
from precedentes.cli.ingest import SAMPLE_COLLECTION, ingest_sample
from precedentes.experiments.temporary_collection import open_temporary_collection
from precedentes.sample import generate_sample_documents
from precedentes_core.domain.cases import Case
from precedentes_core.domain.scope import Scope
from precedentes_core.fitted.arrays import Integers
from precedentes_core.groups.vectors import read_points, to_id_array
from precedentes_core.progress import ignore_progress
from precedentes_core.stores import cases, catalog
from search.analytics.groups.builder import build_grouping
from search.analytics.groups.clustering import cluster_vectors
from search.analytics.groups.request import Recipe, build_case_filter
from search.analytics.groups.ruling_charges import read_charge_vectors

# By name: the corpus, the file that has the labels if it is another one, and their metadata field.
DATASETS = {
    "tjrj-temas": ("tjrj-temas/corpus.jsonl", None, "temas"),
    "juristcu-subtema": ("juristcu-pool/corpus.jsonl", "juristcu-subtema/queries.jsonl", "path"),
    "cvm-precedents": ("cvm-precedents/corpus.jsonl.gz", None, "theme"),
    "crsfn-appeals": ("crsfn-appeals/decisions.jsonl.gz", None, "theme"),
    "cvm-settlements": ("cvm-settlements/decisions.jsonl.gz", None, "theme"),
}
SAMPLE = "sample"

Labels = Mapping[str, tuple[str, str]]  # the document id and the topic, by case id


def read_topics(path: Path, field: str) -> dict[str, str]:
    """Return each document's topic by id, taking the first of a headnote that has several."""
    content = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
    rows = map(json.loads, content.splitlines())
    return {row["_id"]: str(np.atleast_1d(row["metadata"][field])[0]) for row in rows}


def list_cases(scope: Scope) -> list[Case]:
    generation = catalog.load_collection(scope.collection).current
    return [record.case for record in cases.iter_cases(generation, build_case_filter(scope))]


def label_longest_cases(scope: Scope, topics: Mapping[str, str]) -> Labels:
    """Label the longest case of each document, because a topic describes only a ruling's main charge."""
    longest = {case.document_id: case.id for case in sorted(list_cases(scope), key=lambda c: len(c.text))}
    return {case_id: (key, topics[key]) for key, case_id in longest.items() if key in topics}


def label_sample_cases(scope: Scope) -> Labels:
    infractions = {document.file: document.infractions for document in generate_sample_documents()}
    return {
        case.id: (case.document_id, infractions[case.document_id][case.ordinal].conduct)
        for case in list_cases(scope)
        if case.ordinal < len(infractions.get(case.document_id, ()))
    }


def format_agreement(labels: Labels, groups: Integers) -> str:
    """Return the purity and the adjusted mutual information of `groups`, which is parallel to `labels`.

    A document is in the test half if the CRC-32 of its id is odd.
    """
    topics = np.array([topic for _, topic in labels.values()])
    is_test = np.array([zlib.crc32(key.encode()) % 2 == 1 for key, _ in labels.values()])
    parts = []
    for name, mask in (("all", np.ones_like(is_test)), ("development", ~is_test), ("test", is_test)):
        purity = contingency_matrix(topics[mask], groups[mask]).max(axis=0).sum() / mask.sum()
        parts.append(f"{name} {purity:.3f} / {adjusted_mutual_info_score(topics[mask], groups[mask]):.3f}")
    return "; ".join(parts)


def measure_grouping(name: str, scope: Scope, labels: Labels) -> None:
    """Print the agreement of the default groups with `labels`, and that of two baselines at the same K."""
    generation, query = catalog.load_collection(scope.collection).current, build_case_filter(scope)
    grouping = build_grouping(generation, query, Recipe(), ignore_progress)
    points, group_count = read_points(generation, query), len(grouping.outline.names)
    average_linkage = AgglomerativeClustering(group_count, metric="cosine", linkage="average")
    groups_by_method = {
        "default": grouping.groups,
        "average linkage, plain vectors": average_linkage.fit_predict(points.vectors),
        "k-means, plain vectors": cluster_vectors(points.vectors, "kmeans", group_count).groups,
    }
    topic_count = len({topic for _, topic in labels.values()})
    print(f"{name}: {len(labels)} labelled cases, {topic_count} topics, K = {group_count}; purity / AMI")
    rows = grouping.find_rows(to_id_array(list(labels)))
    for method, groups in groups_by_method.items():
        print(f"  {method}: {format_agreement(labels, groups[rows])}")
    vectors = read_charge_vectors(generation, query, points)[0]
    map_score = trustworthiness(vectors, grouping.positions, n_neighbors=10, metric="cosine")
    print(f"  map: trustworthiness@10 {map_score:.3f}", flush=True)


def measure_dataset(name: str, datasets_directory: Path) -> None:
    if name == SAMPLE:
        ingest_sample()
        scope = Scope(SAMPLE_COLLECTION, unrestricted=True)
        measure_grouping(name, scope, label_sample_cases(scope))
        return
    corpus, labels_file, field = DATASETS[name]
    topics = read_topics(datasets_directory / (labels_file or corpus), field)
    with open_temporary_collection(datasets_directory / corpus, False, ignore_progress) as (scope, _):
        measure_grouping(name, scope, label_longest_cases(scope, topics))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", choices=[*DATASETS, SAMPLE], help="Default: all.")
    parser.add_argument("--shared", type=Path, default=SHARED)
    arguments = parser.parse_args()
    with start_stack():
        for name in arguments.names or [*DATASETS, SAMPLE]:
            measure_dataset(name, arguments.shared / "data")


if __name__ == "__main__":
    main()
