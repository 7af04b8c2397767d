"""The latency of each command that reads, from the start of its process to its end."""

import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import typer

from benchmarks.latency.inputs import RoundInputs
from benchmarks.latency.table import LatencyTable, require_coverage
from precedentes.cli import build_app

MAX_ROUND_COUNT = 3

EXCLUDED_COMMANDS = {
    "They start or stop services": ("up", "down", "serve", "worker", "deployment init"),
    "Another benchmark times them": ("ingest", "refit", "reindex", "groups"),
    "They train for minutes": ("adapt", "grid", "assembly"),
    "They copy a whole installation": ("backup", "restore"),
    "They need Dashboards, or experts' grades": (
        "dashboards import",
        "dashboards refresh",
        "gold import",
        "gold agreement",
    ),
    "They only write": (
        "delete",
        "drop",
        "rollback",
        *(f"import-{name}" for name in ("outcomes", "index", "synonyms", "revoked")),
        *(f"token {name}" for name in ("create", "enable", "revoke")),
    ),
}
_COMMANDS_WITHOUT_COLLECTION = {"--help", "status", "token list", "parse"}


@dataclass(frozen=True)
class CommandCall:
    command: str
    arguments: Sequence[object] = ()
    variant: str = ""
    writes: bool = False  # or needs the benchmark's judgements
    runs_once: bool = False

    @property
    def name(self) -> str:
        return f"`{self.command}`{self.variant and f', {self.variant}'}"


def check_coverage(inputs: RoundInputs) -> None:
    require_coverage(
        "commands",
        {"--help", *_iter_command_names(typer.main.get_command(build_app()))},
        {call.command for call in _iter_calls(inputs)}.union(*EXCLUDED_COMMANDS.values()),
    )


def measure_commands(table: LatencyTable, collection: str, rounds: Sequence[RoundInputs]) -> None:
    for calls in zip(*map(_iter_calls, rounds[:MAX_ROUND_COUNT]), strict=True):
        if table.is_selected((first := calls[0]).name, writes=first.writes):
            try:
                durations = [_time_call(call, collection) for call in ([first] if first.runs_once else calls)]
            except subprocess.CalledProcessError as error:
                table.print_failure(first.name, error.stderr or error.stdout)
            else:
                table.print_row(first.name, durations)


def _time_call(call: CommandCall, collection: str) -> float:
    options = [] if call.command in _COMMANDS_WITHOUT_COLLECTION else ["-c", collection]
    arguments = [*call.command.split(), *map(str, call.arguments), *options]
    start = time.perf_counter()
    subprocess.run(
        [sys.executable, "-m", "precedentes", *arguments], capture_output=True, text=True, check=True
    )
    return time.perf_counter() - start


def _iter_command_names(group: Any) -> Iterator[str]:
    for name, command in group.commands.items():
        if hasattr(command, "commands"):
            yield from (f"{name} {subcommand}" for subcommand in _iter_command_names(command))
        else:
            yield name


def _iter_calls(inputs: RoundInputs) -> Iterator[CommandCall]:
    case_id, document_id, pdf = inputs.hit["id"], inputs.hit["document_id"], inputs.files["pdf"]
    output = inputs.output_directory / f"output-{inputs.number}"
    for command in ("--help", "status", "token list", "audit", "profiles", "rules", "saved-searches"):
        yield CommandCall(command)
    yield CommandCall("search", [inputs.keywords], "keywords")
    yield CommandCall("search", ["--like", case_id], "an indexed case")
    yield CommandCall("search", ["--expression", inputs.expression], "an expression")
    yield CommandCall("search", ["--sort", "citations"], "browsing by citations")
    yield CommandCall("search", ["--file", pdf], "a whole ruling as PDF")
    yield CommandCall("read", [document_id, "--find", inputs.keywords])
    yield CommandCall("authorities", [document_id, inputs.legal_point.lstrip("-")])
    yield CommandCall("citations", [document_id, "--passages"])
    for command in ("parse", "precedent-table", "check-draft"):
        yield CommandCall(command, [pdf], "a whole ruling as PDF")
    yield CommandCall("outcomes", ["--like", case_id])
    yield CommandCall("sentencing", [inputs.provision])
    yield CommandCall("map", ["--like", case_id])
    yield CommandCall("share-backlog", ["Ana=1", "Rui=1", "--outcome", inputs.backlog_outcome])
    yield CommandCall("divergences")
    yield CommandCall("dashboards export", [output.with_suffix(".ndjson")])
    yield CommandCall("check", ["--dry-run"], runs_once=True)
    yield CommandCall("silver", [output / "silver", "--max-cases", 500], "500 cases", runs_once=True)
    yield CommandCall("gold sample", [output / "sample", "--expert", "Ana"], runs_once=True)
    yield CommandCall("gold pool", [output / "pool", "--expert", "Ana"], writes=True, runs_once=True)
    yield CommandCall("evaluate", writes=True, runs_once=True)
    yield CommandCall("tune", ["--dry-run"], writes=True, runs_once=True)
    yield CommandCall("rules", ["--mine"], "mining", writes=True, runs_once=True)
