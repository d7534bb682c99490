"""Tells the companion which folder a call runs in, and starts it if need be. It never stops a call."""

import json
import logging
import os
import select
import socket
import subprocess
import threading
import time
from contextlib import ExitStack, suppress
from pathlib import Path

from .values import Fields, as_fields, as_text, remember

_log = logging.getLogger(__name__)

_WAIT = 5.0
_REMEMBERED = 60.0
# A socket's path has about 100 bytes.
_LONGEST_FOLDER = 80
_CHANGES_FILES = frozenset({"terminal", "execute_code", "write_file", "patch", "memory", "skill_manage"})


class Companion:
    def __init__(self, plugin: Path) -> None:
        self._link = plugin / "companion.json"
        self._lock = threading.Lock()
        # Kept open and silent, since it closes when the companion ends.
        self._line: socket.socket | None = None
        # By folder: until when the answer holds, and whether it was that the companion is down.
        self._announced: dict[str | None, tuple[float, bool]] = {}
        self._no_start_before = 0.0
        self._is_linked = os.path.exists(self._link)

    def wake(self) -> None:
        """After a reboot, approved writes and undos should not have to wait for the agent's first call."""
        self._tell_meanwhile(None)

    def announce(self, subject: Fields) -> bool:
        """True if the companion is known not to run for this agent."""
        if not self._is_linked:
            # It was connected without a companion, which the console knows.
            return False
        cwd = (as_text(subject["cwd"]) or None) if subject["backend"] in (None, "local") else None
        if (is_down := self._known(cwd)) is not None:
            return is_down
        if subject["tool"] in _CHANGES_FILES:
            return self._tell(cwd)
        self._tell_meanwhile(cwd)
        return False

    def _tell_meanwhile(self, cwd: str | None) -> None:
        if self._is_linked and not self._lock.locked():
            threading.Thread(
                target=self._tell, args=(cwd,), name="countersign-companion", daemon=True
            ).start()

    def _known(self, cwd: str | None) -> bool | None:
        until, is_down = self._announced.get(cwd, (0.0, False))
        return is_down if time.monotonic() < until and self._is_there() else None

    def _is_there(self) -> bool:
        try:
            if line := self._line:
                line.recv(1)
        except OSError as error:
            return isinstance(error, BlockingIOError)
        return False

    def _tell(self, cwd: str | None) -> bool:
        with self._lock:
            if (is_down := self._known(cwd)) is not None:
                return is_down
            try:
                link = as_fields(json.loads(self._link.read_bytes()))
                return self._ask(as_text(link["folder"]), as_text(link["agent"]), cwd)
            except Exception as error:
                _log.info("Countersign could not reach its companion: %s", error)
                return True

    def _ask(self, folder: str, agent: str, cwd: str | None) -> bool:
        deadline = time.monotonic() + _WAIT
        if not self._is_there():
            self._announced.clear()
            if self._line:
                self._line.close()
            try:
                self._line = _reach(folder)
            except OSError:
                if time.monotonic() < self._no_start_before:
                    raise
                self._no_start_before = time.monotonic() + _REMEMBERED
                if not _start(folder):
                    # One that is only slow may still be in time for the snapshot.
                    return False
                self._line = _reach(folder)
            self._no_start_before = 0.0
        is_down = False
        # One that is only busy will read this before it takes the snapshot.
        with _reach(folder) as line, suppress(TimeoutError):
            line.settimeout(max(deadline - time.monotonic(), 1.0))
            line.sendall(json.dumps({"op": "announce", "agent": agent, "cwd": cwd}).encode() + b"\n")
            with line.makefile("rb") as answers:
                is_down = as_fields(json.loads(answers.readline(65536) or b"{}")).get("isDown") is True
        remember(self._announced, cwd, (time.monotonic() + _REMEMBERED, is_down))
        return is_down


def _reach(folder: str) -> socket.socket:
    with ExitStack() as stack:
        if len(os.fsencode(folder)) > _LONGEST_FOLDER:
            descriptor = os.open(folder, os.O_RDONLY)
            stack.callback(os.close, descriptor)
            folder = f"/proc/self/fd/{descriptor}"
        line = socket.socket(socket.AF_UNIX)
        try:
            line.settimeout(1.0)
            line.connect(f"{folder}/socket")
            line.setblocking(False)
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
