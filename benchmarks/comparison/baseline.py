"""The baseline's virtual environment and process."""

import json
import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from benchmarks.stack import (
    ROOT,
)
from precedentes_core.settings import get_settings


class BaselineClient:
    """A client that calls the baseline subprocess's methods by name, over JSON lines."""

    def __init__(self, process: subprocess.Popen[str]) -> None:
        self.process = process

    def __call__(self, name: str, *arguments: object) -> Any:
        assert self.process.stdin and self.process.stdout
        if self.process.poll() is None:
            print(json.dumps([name, *arguments]), file=self.process.stdin, flush=True)
        if not (response := self.process.stdout.readline()):
            raise SystemExit(f"The baseline failed in `{name}`:\n{_get_log_path().read_text()[-2000:]}")
        return json.loads(response)


@contextmanager
def start_baseline(opensearch: str) -> Iterator[BaselineClient]:
    """Install the baseline's virtual environment, start its process and yield a client."""
    environment = get_settings().cache / "benchmark-peer"
    python, uv = environment / "bin" / "python", [sys.executable, "-m", "uv", "-q"]
    subprocess.run([*uv, "venv", "--allow-existing", "-p", sys.executable, environment], check=True)
    subprocess.run(
        [*uv, "pip", "install", "-p", python, "-r", ROOT / "benchmarks/haystack-requirements.txt"], check=True
    )
    # An inherited thread limit would keep the baseline from using every core.
    variables = {name: value for name, value in os.environ.items() if not name.endswith("_NUM_THREADS")}
    encoder = get_settings().encoder
    dtype = select_dtype(python, encoder, variables)
    command_line = [str(python), "-m", "benchmarks.haystack_baseline", encoder, dtype]
    # The URL includes the password, and every local user can read a command line.
    variables |= {"HAYSTACK_TELEMETRY_ENABLED": "False", "PEER_OPENSEARCH_URL": opensearch}
    with (
        _get_log_path().open("w") as log,
        subprocess.Popen(
            command_line,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=log,
            text=True,
            cwd=ROOT,
            env=variables,
        ) as process,
    ):
        yield BaselineClient(process)


def select_dtype(python: Path, encoder: str, variables: dict[str, str]) -> str:
    """Return the dtype in which the baseline's `encoder` is fastest on this CPU.

    It is timed in a separate process, so that the baseline's memory holds only one copy of the model.
    """
    output = subprocess.check_output(
        [python, "-m", "benchmarks.haystack_dtype", encoder], cwd=ROOT, env=variables
    )
    rates: dict[str, float] = json.loads(output.splitlines()[-1])
    dtype = max(rates, key=rates.__getitem__)
    details = ", ".join(f"{name} {rate:.1f}" for name, rate in rates.items())
    print(f"The peer runs in {dtype}. Texts a second: {details}.\n", flush=True)
    return dtype


def get_baseline_index(name: str, round_name: str = "round-0") -> str:
    return f"{get_settings().prefix}-peer-{name}-{round_name}"


def _get_log_path() -> Path:
    return get_settings().home / "peer.log"
