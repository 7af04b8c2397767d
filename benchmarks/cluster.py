"""Benchmark of one OpenSearch node against two, followed by the loss of a node.

The two-node run has shards, replicas and two workers in separate data directories. The benchmark starts its
own services. It exits with 1 if a search fails, if nDCG@10 on short texts differs between runs, or if the
top ten hits on full-length rulings do.
"""

import argparse
import sys
import time
from pathlib import Path
from statistics import mean

from benchmarks.processes import Deployment, create_deployment, create_isolated_settings, wait_until
from benchmarks.ruling_samples import sample_queries, sample_rulings
from benchmarks.searchers import SearchStats, run_search_load
from benchmarks.stack import SHARED, read_texts, write_records, write_truncated_corpus
from precedentes.local import run_backends
from precedentes.local.opensearch import OpenSearchNode

COLLECTION = "pool"
RULING_COLLECTION = "rulings"
SEARCH_THREAD_COUNT = 4
NDCG_TOLERANCE = 0.01  # each shard has its own term statistics and nearest neighbours
MIN_TOP_TEN_AGREEMENT = 0.9

Rankings = dict[str, list[list[str]]]  # by kind of query: the case ids of each query's top ten


def start_processes(deployment: Deployment, worker_count: int) -> str:
    """Start the workers and the API, and return its URL."""
    for number in range(worker_count):
        deployment.create_worker(f"worker-{number}").launch_process()
    api, url = deployment.create_api()
    api.start_and_wait()
    return url


def ingest_corpus(deployment: Deployment, corpus: Path, collection: str) -> None:
    if failed := deployment.run_command("ingest", corpus, "-c", collection)["failed"]:
        raise SystemExit(f"{len(failed)} documents failed: {failed[0]}")


def fetch_rankings(deployment: Deployment, url: str, queries: dict[str, list[str]]) -> Rankings:
    http = deployment.create_client(url, RULING_COLLECTION)

    def fetch_top_ten(text: str) -> list[str]:
        response = http.post("/search", json={"text": text, "include_text": False})
        return [hit["id"] for hit in response.raise_for_status().json()["hits"]]

    return {kind: list(map(fetch_top_ten, texts)) for kind, texts in queries.items()}


def compare_rankings(description: str, expected: Rankings, actual: Rankings) -> float:
    """Print how `actual` agrees with `expected`, and return the lowest mean share of common hits."""
    shares = []
    for kind in expected:
        pairs = list(zip(expected[kind], actual[kind], strict=True))
        shares.append(mean(len(set(a) & set(b)) / max(len(a), len(b), 1) for a, b in pairs))
        print(
            f"Top ten on rulings, {description}, {len(pairs)} {kind}: {shares[-1]:.1%} in common, "
            f"the same first hit in {sum(a[:1] == b[:1] for a, b in pairs)}, "
            f"the same order in {sum(a == b for a, b in pairs)}",
            flush=True,
        )
    return min(shares)


def evaluate_ndcg(deployment: Deployment, description: str, dataset_directory: Path) -> float:
    evaluation = deployment.run_command("evaluate", dataset_directory, "-c", COLLECTION)
    if evaluation["failed"]:
        raise SystemExit(f"{description}: {len(evaluation['failed'])} queries failed.")
    print(f"nDCG@10, {description}: {evaluation['metrics']['ndcg@10']:.4f}", flush=True)
    return float(evaluation["metrics"]["ndcg@10"])


def wait_for_replicas(deployment: Deployment) -> None:
    wait_until(
        lambda: deployment.cluster.get("/_cluster/health").json()["status"] == "green",
        "every replica",
        poll_seconds=1,
    )
    shards = deployment.cluster.get(
        f"/_cat/shards/{deployment.prefix}-{COLLECTION}-infractions?format=json"
    ).json()
    copies = sorted(f"{shard['node']}:{shard['shard']}{shard['prirep']}" for shard in shards)
    print(f"Primaries and replicas: {' '.join(copies)}")


def kill_node_during_searches(
    deployment: Deployment, url: str, node: OpenSearchNode, queries: list[str], duration_seconds: float
) -> SearchStats:
    """Kill `node` under search load, then verify that indexing, deletion and `check` still work."""
    http = deployment.create_client(url, COLLECTION)
    wait_for_replicas(deployment)

    def send_search(text: str) -> dict[str, object]:
        return dict(http.post("/search", json={"text": text}).raise_for_status().json())

    with run_search_load(send_search, queries, SEARCH_THREAD_COUNT) as traffic:
        wait_until(lambda: len(traffic.seconds) > 20 or traffic.errors, "the first searches")
        count_before_kill = len(traffic.seconds)
        node.kill_processes()
        time.sleep(duration_seconds)
    print(f"Searches, {count_before_kill} of them before the kill: {traffic}")
    http.post("/batches", json={"documents": [{"id": "after", "text": queries[0]}]}).raise_for_status()
    wait_until(
        lambda: http.get("/documents/after").json().get("status") == "indexed", "a document after the kill"
    )
    http.delete("/documents/after").raise_for_status()
    if not deployment.run_command("check", "--dry-run")["ok"]:
        raise SystemExit("`check` found problems after the kill.")
    print("A document was indexed and deleted on the node that was left, and `check` passes.")
    return traffic


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shared", type=Path, default=SHARED)
    parser.add_argument("--records", type=int, help="default: all")
    parser.add_argument("--seconds", type=float, default=30, help="of searching after the kill")
    parser.add_argument("--shards", type=int, default=3, help="of each index on two nodes")
    parser.add_argument("--rulings", type=int, default=100, help="the size of the sample of rulings")
    parser.add_argument("--queries", type=int, default=50, help="of each kind, on the rulings")
    options = parser.parse_args()
    dataset_directory = options.shared / "data" / "juristcu-pool"
    queries = list(read_texts(dataset_directory / "queries.jsonl").values())
    ruling_queries = {
        kind: texts[: options.queries] for kind, texts in sample_queries(options.shared).items()
    }
    with create_isolated_settings() as config, run_backends(config) as services:
        assert services.opensearch and services.redis
        first_node, redis_url = services.opensearch, services.redis.url
        corpus = write_truncated_corpus(dataset_directory / "corpus.jsonl", options.records, config.home)
        rulings = write_records(
            sample_rulings(options.shared, options.rulings), config.home / "rulings.jsonl"
        )
        with create_deployment(config.home / "one", [first_node], redis_url=redis_url) as deployment:
            url = start_processes(deployment, worker_count=1)
            ingest_corpus(deployment, corpus, COLLECTION)
            scores = [evaluate_ndcg(deployment, "one node", dataset_directory)]
            ingest_corpus(deployment, rulings, RULING_COLLECTION)
            expected = fetch_rankings(deployment, url, ruling_queries)
        second_node = services.add_node()
        cluster_settings = {"shards": options.shards, "replicas": 1, "workers": 1}
        with create_deployment(
            config.home / "two", [first_node, second_node], redis_url=redis_url, **cluster_settings
        ) as deployment:
            url, description = (
                start_processes(deployment, worker_count=2),
                f"two nodes, {options.shards} shards",
            )
            ingest_corpus(deployment, corpus, COLLECTION)
            scores.append(evaluate_ndcg(deployment, description, dataset_directory))
            ingest_corpus(deployment, rulings, RULING_COLLECTION)
            agreements = [
                compare_rankings(description, expected, fetch_rankings(deployment, url, ruling_queries))
            ]
            traffic = kill_node_during_searches(deployment, url, second_node, queries, options.seconds)
            scores.append(evaluate_ndcg(deployment, "after the kill", dataset_directory))
            agreements.append(
                compare_rankings("after the kill", expected, fetch_rankings(deployment, url, ruling_queries))
            )
    sys.exit(
        bool(traffic.errors)
        or max(scores) - min(scores) > NDCG_TOLERANCE
        or min(agreements) < MIN_TOP_TEN_AGREEMENT
    )


if __name__ == "__main__":
    main()
