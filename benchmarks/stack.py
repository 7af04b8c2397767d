"""The product started as its users start it, with defaults, in a temporary data directory."""

import gzip
import http.client
import json
import os
import secrets
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import orjson
import psutil

from precedentes_core.settings import get_settings
from precedentes_core.stores.opensearch import get_client

ROOT = Path(__file__).resolve().parents[1]
SHARED = ROOT.parent / "shared"
MAX_BATCH_SIZE = 500  # the API's limit


def run_command(*arguments: object, environment: dict[str, str] | None = None) -> dict[str, Any]:
    """Run the CLI with `--json` and return its parsed output; exit if it fails."""
    command_line = [sys.executable, "-m", "precedentes", *map(str, arguments), "--json"]
    result = subprocess.run(command_line, capture_output=True, text=True, env=environment)
    output: dict[str, Any] = json.loads(result.stdout or "{}")
    if not output or "error" in output:
        raise SystemExit(f"{' '.join(command_line[2:5])} failed:\n{result.stderr}")
    return output


class Stack:
    """An HTTP client of a running installation."""

    def __init__(self, startup_info: dict[str, Any]) -> None:
        self.url, self.token = startup_info["url"], startup_info["token"]
        self._connections = threading.local()

    def send_request(self, method: str, path: str, body: object = None) -> Any:
        """Send a request and return its parsed JSON response.

        It uses `http.client` for low overhead, because it shares the cores with the system under test.
        """
        headers = {"Authorization": f"Bearer {self.token}", "Content-Type": "application/json"}
        try:
            self._connections.own.request(method, path, body and orjson.dumps(body), headers)
            response = self._connections.own.getresponse()
        except AttributeError, ConnectionError:  # not yet opened, or closed while idle
            self._connections.own = http.client.HTTPConnection(urlsplit(self.url).netloc)
            self._connections.own.request(method, path, body and orjson.dumps(body), headers)
            response = self._connections.own.getresponse()
        content = response.read()
        if response.status >= 400:
            raise RuntimeError(f"{path}: {response.status} {content[:300]!r}")
        return orjson.loads(content)

    def ingest_texts(self, collection: str, texts: dict[str, str]) -> None:
        """Submit `texts` in batches, as a DMS would, and wait until all are searchable."""
        documents = [{"id": key, "text": text} for key, text in texts.items()]
        for start in range(0, len(documents), MAX_BATCH_SIZE):
            batch = documents[start : start + MAX_BATCH_SIZE]
            self.send_request("POST", f"/v1/batches?collection={collection}", {"documents": batch})
        last_document_path = f"/v1/documents/{documents[-1]['id']}?collection={collection}"
        while (
            self.send_request("GET", last_document_path)["status"] == "pending"
            or self._get_collection_summary(collection)["pending"]
        ):
            time.sleep(0.1)
        assert self._get_collection_summary(collection)["indexed"] == len(texts)

    def _get_collection_summary(self, collection: str) -> Any:
        return next(
            summary
            for summary in self.send_request("GET", "/v1/collections")
            if summary["name"] == collection
        )

    def search_collection(self, collection: str, **request: object) -> dict[str, Any]:
        results: dict[str, Any] = self.send_request("POST", f"/v1/search?collection={collection}", request)
        return results


def get_largest_process_mb(subcommand: str) -> float:
    """Return the resident memory of this installation's largest `worker` or `serve` process."""
    sizes = [0]
    for process in psutil.process_iter(["cmdline", "environ", "memory_info"]):
        is_own_process = (process.info["environ"] or {}).get("PRECEDENTES_HOME") == str(get_settings().home)
        if is_own_process and subcommand in process.info["cmdline"]:
            sizes += [member.memory_info().rss for member in (process, *process.children(recursive=True))]
    return max(sizes) / 2**20


def wait_for_idle_cpu() -> None:
    """Wait for background work to finish, so that it does not slow the next measurement."""
    deadline = time.monotonic() + 600
    while psutil.cpu_percent(1) > 15 and time.monotonic() < deadline:
        pass


@contextmanager
def start_stack() -> Iterator[Stack]:
    with tempfile.TemporaryDirectory(prefix="precedentes-benchmark-") as data_directory:
        os.environ |= {
            "PRECEDENTES_HOME": data_directory,
            "PRECEDENTES_PREFIX": f"benchmark_{secrets.token_hex(3)}",
        }
        get_settings.cache_clear()
        try:
            yield Stack(run_command("up", "--detach"))
        finally:
            run_command("down")
            if get_settings().opensearch_url:  # an external cluster is not deleted with the data directory
                for index in get_client().indices.get(index=f"{get_settings().prefix}-*"):
                    get_client().indices.delete(index=index)


def read_texts(path: Path, key: str = "_id") -> dict[str, str]:
    content = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
    rows = map(json.loads, content.splitlines())
    return {row[key]: row["text"] for row in rows}


def read_queries(dataset_directory: Path) -> dict[str, str]:
    """Return the query texts of a BEIR directory, whose file may be compressed."""
    return read_texts(next(dataset_directory.glob("queries.jsonl*")))


def write_records(texts: dict[str, str], output_path: Path) -> Path:
    """Write `texts` as JSONL records without metadata, and return `output_path`."""
    output_path.write_text("\n".join(json.dumps({"id": key, "text": text}) for key, text in texts.items()))
    return output_path


def write_truncated_corpus(corpus: Path, record_count: int | None, output_directory: Path) -> Path:
    """Copy the first `record_count` lines of `corpus` into `output_directory`, for a quick run."""
    (output_path := output_directory / corpus.name).write_bytes(
        b"\n".join(corpus.read_bytes().splitlines()[:record_count])
    )
    return output_path
