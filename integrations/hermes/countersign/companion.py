"""Hands each call to the companion, which looks at the disk for it, and starts the companion if need be."""

import json
import logging
import os
import select
import socket
import subprocess
import threading
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path

from .client import TooLargeError, encode
from .values import Fields, as_fields, as_text

_log = logging.getLogger(__name__)

_WAIT = 5.0
# For a companion that has just been too slow.
_SHORT_WAIT = 0.25
_PAUSE_BETWEEN_STARTS = 60.0
# A socket's path has about 100 bytes.
_LONGEST_FOLDER = 80
_WAITS_FOR_START = frozenset(
    {"terminal", "execute_code", "process", "write_file", "patch", "memory", "skill_manage"}
)

_DOWN: Fields = {"evidenceFailed": "down", "companionDown": True}
# One that is only slow may still be in time for the snapshot.
_LATE: Fields = {"evidenceFailed": "late"}


class Companion:
    def __init__(self, plugin: Path) -> None:
        self._link = plugin / "companion.json"
        self._is_linked = os.path.exists(self._link)
        self._agent = ""
        # Kept open between calls. Each serves one call at a time.
        self._idle: list[socket.socket] = []
        self._starting = threading.Lock()
        self._no_start_before = 0.0
        self._wait = _WAIT

    def moved_folder(self) -> str | None:
        """The rules know the usual place by themselves."""
        try:
            folder = as_text(as_fields(json.loads(self._link.read_bytes())).get("folder"))
        except (OSError, ValueError):
            return None
        return folder if folder and folder != os.path.expanduser("~/.countersign-companion") else None

    def wake(self) -> None:
        """After a reboot, approved writes and undos should not have to wait for the agent's first call."""

        def start() -> None:
            with suppress(Exception):
                self._idle.append(self._open(may_start=True))

        if self._is_linked and not self._starting.locked():
            threading.Thread(target=start, name="countersign-companion", daemon=True).start()

    def gather(self, call: Fields, meanwhile: Callable[[], None] = lambda: None) -> Fields:
        """The fields to send with the call. Without a companion there are none, and its disk is not seen.

        `meanwhile` runs while the companion looks, which may be never or more than once.
        """
        if not self._is_linked:
            return {}
        try:
            return self._ask(call, meanwhile)
        except TooLargeError:
            return {"evidenceFailed": "too_large"}
        except TimeoutError:
            return _LATE
        except Exception as error:
            _log.info("Countersign could not reach its companion: %s", error)
            return _DOWN

    def _ask(self, call: Fields, meanwhile: Callable[[], None]) -> Fields:
        # A line that was kept has closed if the companion has ended since.
        with suppress(IndexError):
            while True:
                with suppress(ConnectionError):
                    return self._exchange(self._idle.pop(), call, meanwhile)
        return self._exchange(self._open(may_start=call["tool"] in _WAITS_FOR_START), call, meanwhile)

    def _exchange(self, line: socket.socket, call: Fields, meanwhile: Callable[[], None]) -> Fields:
        try:
            if line.gettimeout() != self._wait:
                line.settimeout(self._wait)
            line.sendall(encode({"agent": self._agent, "call": call}) + b"\n")
            meanwhile()
            received = bytearray()
            while not received.endswith(b"\n"):
                if not (more := line.recv(65536)):
                    raise ConnectionResetError("it hung up")
                received += more
        except BaseException as error:
            line.close()
            if isinstance(error, TimeoutError):
                self._wait = _SHORT_WAIT
            raise
        self._wait = _WAIT
        self._idle.append(line)
        answer = as_fields(json.loads(received))
        return {"evidenceFailed": "down"} if "error" in answer else answer

    def _open(self, *, may_start: bool) -> socket.socket:
        link = as_fields(json.loads(self._link.read_bytes()))
        folder, self._agent = as_text(link["folder"]), as_text(link["agent"])
        with suppress(OSError):
            return _reach(folder)
        if not may_start:
            if time.monotonic() >= self._no_start_before:
                self.wake()
            raise TimeoutError
        with self._starting:
            with suppress(OSError):
                return _reach(folder)
            if time.monotonic() < self._no_start_before:
                raise ConnectionRefusedError("it did not start a moment ago")
            self._no_start_before = time.monotonic() + _PAUSE_BETWEEN_STARTS
            if not _start(folder):
                raise TimeoutError
            line = _reach(folder)
            self._no_start_before = 0.0
            return line


def _reach(folder: str) -> socket.socket:
    with ExitStack() as stack:
        if len(os.fsencode(folder)) > _LONGEST_FOLDER:
            descriptor = os.open(folder, os.O_RDONLY)
            stack.callback(os.close, descriptor)
            folder = f"/proc/self/fd/{descriptor}"
        line = socket.socket(socket.AF_UNIX)
        try:
            line.settimeout(1.0)
            line.connect(f"{folder}/calls")
        except OSError:
            line.close()
            raise
        return line


def _start(folder: str) -> bool:
    """True once the companion listens or has ended. It is left behind, and so is no child of Hermes."""
    owner = os.stat(folder)
    # Root starts someone else's companion as them.
    as_owner = os.getuid() == 0 and owner.st_uid != 0
    with subprocess.Popen(
        ["/bin/sh", f"{folder}/start"],
        cwd="/",
        env={},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
        user=owner.st_uid if as_owner else None,
        group=owner.st_gid if as_owner else None,
        extra_groups=[] if as_owner else None,
    ) as script:
        # `select` fails on a high descriptor, which a gateway can have.
        ready = select.poll()
        if script.stdout:
            ready.register(script.stdout, select.POLLIN)
        is_over = bool(ready.poll(_WAIT * 1000))
        script.kill()
        return is_over
