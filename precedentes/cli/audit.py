"""Audit logging of every command that reads or changes data, under the operator's login name."""

import getpass
import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

from precedentes_core.errors import Unavailable

UNAUDITED_COMMANDS = {"deployment", "down", "parse", "serve", "status", "worker"}
USAGE_ERROR_EXIT_CODE = 2


@dataclass
class _AuditDetails:
    collection: str | None = None
    target: str | None = None
    ids: list[str] = field(default_factory=list)


_audit_details = _AuditDetails()


def add_audit_details(
    *, collection: str | None = None, ids: Iterable[str] = (), target: str | None = None
) -> None:
    """Add `collection`, `ids` and `target` to the running command's audit entry.

    `ids` are case ids and document keys.
    """
    _audit_details.collection = collection or _audit_details.collection
    _audit_details.target = target or _audit_details.target
    _audit_details.ids += ids


@contextmanager
def audit_command(arguments: Sequence[str]) -> Iterator[None]:
    """Record the command that runs in the block, with its exit code, in the audit log.

    Only the command's name is taken from `arguments`: the rest may be a query.
    """
    status = 1
    try:
        yield
        status = 0
    except SystemExit as system_exit:
        status = system_exit.code if isinstance(system_exit.code, int) else int(bool(system_exit.code))
        raise
    finally:
        has_run = (
            arguments
            and status != USAGE_ERROR_EXIT_CODE
            and "--help" not in _strip_literal_arguments(arguments)
        )
        if has_run and arguments[0] not in UNAUDITED_COMMANDS:
            _record_command(" ".join(arguments[: 2 if arguments[0] == "token" else 1]), status)


def _strip_literal_arguments(arguments: Sequence[str]) -> Sequence[str]:
    """Return the `arguments` that precede `--`."""
    return arguments[: arguments.index("--")] if "--" in arguments else arguments


def _record_command(command: str, status: int) -> None:
    from precedentes.auth import audit
    from precedentes_core.stores.endpoints import get_opensearch_url

    try:
        get_opensearch_url()
    except Unavailable:
        return  # nothing is running, so nothing was read or changed
    audit.record_entry(
        audit.Entry(
            user=get_operator_name(), via="cli", action=command, status=status, **vars(_audit_details)
        )
    )
    if status == 0:  # a failure may be an outage, which is not worth waiting for twice
        audit.flush_spool()


def get_operator_name() -> str:
    try:
        return os.environ.get("SUDO_USER") or getpass.getuser()
    except KeyError, OSError:  # a container's user may have no name
        return f"uid {os.getuid()}"
