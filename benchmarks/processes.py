"""Unsupervised workers and API processes, which a benchmark can kill and restart."""

import os
import secrets
import signal
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import httpx

from benchmarks.stack import ROOT, run_command
from precedentes.local.opensearch import OpenSearchNode
from precedentes.local.service import LOOPBACK, Service, find_free_port
from precedentes_core.settings import Settings


@contextmanager
def create_isolated_settings() -> Iterator[Settings]:
    """Yield settings with a temporary data directory and no external services.

    With them `backends` starts its own services, whatever the environment specifies.
    """
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that `kill` stops them too
    with tempfile.TemporaryDirectory(prefix="precedentes-benchmark-") as data_directory:
        yield Settings(home=Path(data_directory), opensearch_url=None, redis_url=None, storage=None)


@dataclass(frozen=True)
class Deployment:
    """A set of processes that share OpenSearch, Redis and the storage directory.

    Each process has its own data directory.
    """

    directory: Path
    variables: dict[str, str]
    cluster: httpx.Client  # connects directly to OpenSearch
    stack: ExitStack

    @property
    def prefix(self) -> str:
        return self.variables["PRECEDENTES_PREFIX"]

    @property
    def storage(self) -> Path:
        return Path(self.variables["PRECEDENTES_STORAGE"])

    def run_command(self, *arguments: object) -> dict[str, Any]:
        return run_command(*arguments, environment=self._build_environment("operator"))

    def create_worker(self, name: str, module: str = "precedentes") -> Service:
        return self._create_service(name, [module, "worker"])

    def create_api(self) -> tuple[Service, str]:
        port = find_free_port()
        service = self._create_service("api", ["precedentes", "serve", "--port", str(port)])
        service.port, service.readiness_probe = port, service.is_listening
        return service, f"http://{LOOPBACK}:{port}"

    def create_client(self, url: str, collection: str) -> httpx.Client:
        token = self.run_command(
            "token", "create", f"benchmark-{secrets.token_hex(3)}", "--role", "admin", "--all-units"
        )["token"]
        return self.stack.enter_context(
            httpx.Client(
                base_url=f"{url}/v1",
                headers={"Authorization": f"Bearer {token}"},
                params={"collection": collection},
                timeout=300,
                trust_env=False,
            )
        )

    def _create_service(self, name: str, arguments: list[str]) -> Service:
        command_line = [sys.executable, "-m", *arguments]
        service = Service(name, self.directory, command_line, environment=self._build_environment(name))
        self.stack.callback(service.kill_processes)
        return service

    def _build_environment(self, name: str) -> dict[str, str]:
        process_variables = {
            "PRECEDENTES_HOME": str(self.directory / "homes" / name),
            "PYTHONPATH": os.pathsep.join(filter(None, [str(ROOT), os.environ.get("PYTHONPATH")])),
        }
        return os.environ | self.variables | process_variables


@contextmanager
def create_deployment(
    directory: Path, nodes: Sequence[OpenSearchNode], **settings: object
) -> Iterator[Deployment]:
    """Yield a `Deployment` on `nodes` with a unique index prefix, and drop its indexes on exit."""
    isolation_settings = {"prefix": f"site_{secrets.token_hex(3)}", "storage": directory / "storage"}
    settings |= isolation_settings | {"opensearch_url": ",".join(node.url for node in nodes)}
    variables = {f"PRECEDENTES_{name.upper()}": str(value) for name, value in settings.items()}
    with httpx.Client(base_url=nodes[0].url, timeout=120, trust_env=False) as cluster, ExitStack() as stack:
        stack.callback(_drop_indexes, cluster, variables["PRECEDENTES_PREFIX"])
        yield Deployment(directory, variables, cluster, stack)


def _drop_indexes(cluster: httpx.Client, prefix: str) -> None:
    for index in cluster.get(f"/{prefix}-*/_alias").json():
        cluster.delete(f"/{index}")


def wait_until[T](
    condition: Callable[[], T], description: str, timeout_seconds: float = 600, poll_seconds: float = 0.1
) -> T:
    """Poll `condition` and return its first truthy result; raise after `timeout_seconds`."""
    deadline = time.monotonic() + timeout_seconds
    while not (result := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"Waited {timeout_seconds:g} s for {description}.")
        time.sleep(poll_seconds)
    return result
