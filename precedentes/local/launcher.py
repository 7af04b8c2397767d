"""The command line's client of the supervisor: starts and stops a data directory's services."""

import json
import signal
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from queue import SimpleQueue
from threading import Thread
from typing import IO, NoReturn, cast

from filelock import FileLock

from precedentes.local.health import get_web_url
from precedentes.local.service import (
    STOP_TIMEOUT_SECONDS,
    SUPERVISOR_NAME,
    Service,
    StatusCallback,
    list_recorded_services,
)
from precedentes.local.supervisor import DETACH, ENCODER_READY
from precedentes_core.errors import Unavailable
from precedentes_core.messages import Message
from precedentes_core.settings import Settings
from precedentes_core.subprocesses import PYTHON_MODULE_COMMAND

STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


class SupervisorClient:
    """A handle on a supervisor that this process started, and that exits with it unless detached."""

    def __init__(self, settings: Settings, progress: StatusCallback):
        self._service = Service(
            SUPERVISOR_NAME, settings.home, [*PYTHON_MODULE_COMMAND, "precedentes.local.supervisor"]
        )
        self._settings, self._progress = settings, progress
        self._events: SimpleQueue[dict[str, Message]] = SimpleQueue()
        self._detached = False
        self._child = self._service.launch_process(pipes=True)
        Thread(target=self._read_events, daemon=True).start()

    def complete_startup(self, while_starting: Callable[[], object]) -> None:
        self._send_command(ENCODER_READY)
        while_starting()
        if "ready" not in (event := self._events.get()):
            raise Unavailable(
                event.get(
                    "error", Message("startup_interrupted", "Precedentes was stopped before it was ready.")
                )
            )

    def detach_process(self) -> None:
        self._send_command(DETACH)
        self._detached = True

    def wait_until_stopped(self) -> None:
        """Block until `down` stops the supervisor, or raise `Unavailable` if it fails."""
        if error := self._events.get().get("error"):
            raise Unavailable(error)

    def stop_unless_detached(self) -> None:
        current = self._service.process
        is_replaced = current is not None and current.pid != self._child.pid  # after a `down` and a new `up`
        if not (self._detached or is_replaced):
            _set_stop_signal_handler(signal.SIG_IGN)
            self._progress("Stopping")
            stop_services(self._settings)

    def _send_command(self, command: bytes) -> None:
        command_pipe = cast(IO[bytes], self._child.stdin)
        with suppress(BrokenPipeError):  # the supervisor has exited; its last event gives the cause
            command_pipe.write(command)

    def _read_events(self) -> None:
        for line in cast(IO[bytes], self._child.stdout):
            event = json.loads(line)
            if "progress" in event:
                self._progress(event["progress"])
            elif "error" in event:
                self._events.put({"error": Message.from_json(event["error"])})
            else:
                self._events.put(event)
        failure = Message(
            "supervisor_exited",
            "The supervisor ended unexpectedly. See {path}, and run `precedentes up` again.",
            path=self._service.log_path,
        )
        self._events.put({"error": failure} if self._child.wait() else {})


@contextmanager
def start_services(
    settings: Settings, progress: StatusCallback, while_starting: Callable[[], object]
) -> Iterator[SupervisorClient | None]:
    """Start the supervisor and yield its client, or yield None if it was already running.

    A supervisor started here is stopped when the block exits, unless it was detached. `while_starting` is
    called while the services start.
    """
    from precedentes_core.encoding import ensure_exported

    settings.home.mkdir(mode=0o700, parents=True, exist_ok=True)
    supervisor = None
    _set_stop_signal_handler(_raise_keyboard_interrupt)
    with ExitStack() as stack:
        with FileLock(settings.home / "up.lock"):
            if get_web_url(settings) is None:
                stop_services(settings)  # stops any processes that a killed supervisor left
                supervisor = SupervisorClient(settings, progress)
                stack.callback(supervisor.stop_unless_detached)
                progress("Preparing the encoder")
                ensure_exported(settings.encoder)
                supervisor.complete_startup(partial(_call_uninterrupted, while_starting))
        yield supervisor


def stop_services(settings: Settings) -> list[str]:
    """Stop all the data directory's services, and return the names of those that were running."""
    services = list_recorded_services(settings.home)
    running = [service.name for service in services if service.process]
    Service(SUPERVISOR_NAME, settings.home).stop_processes(
        timeout_seconds=STOP_TIMEOUT_SECONDS * (len(services) + 1)
    )
    for service in list_recorded_services(settings.home):
        service.stop_processes()
    settings.local_endpoints_file.unlink(missing_ok=True)
    return running


def _call_uninterrupted(function: Callable[[], object]) -> None:
    """Call `function`, and only then act on a stop signal. An interrupted import leaves broken modules."""
    received: list[int] = []
    _set_stop_signal_handler(lambda signal_number, _: received.append(signal_number))
    try:
        function()
    finally:
        _set_stop_signal_handler(_raise_keyboard_interrupt)
    if received:
        raise KeyboardInterrupt


def _set_stop_signal_handler(handler: signal._HANDLER) -> None:
    for signal_number in STOP_SIGNALS:
        # respects `nohup`
        if signal_number != signal.SIGHUP or signal.getsignal(signal_number) != signal.SIG_IGN:
            signal.signal(signal_number, handler)


def _raise_keyboard_interrupt(*_: object) -> NoReturn:
    raise KeyboardInterrupt
