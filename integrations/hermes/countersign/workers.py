"""Threads that are kept between requests, so that a call does not wait for one to start."""

import os
import queue
import threading
from collections.abc import Callable

_Inbox = queue.SimpleQueue[Callable[[], None]]
_idle: list[_Inbox] = []
# A child process has none of its parent's threads.
os.register_at_fork(after_in_child=_idle.clear)


def run_on_thread(work: Callable[[], None]) -> None:
    """Starts `work` at once. Not `ThreadPoolExecutor`, whose threads would keep Hermes from exiting."""
    try:
        inbox = _idle.pop()
    except IndexError:
        inbox = _Inbox()
        threading.Thread(target=_serve, args=(inbox,), name="countersign-request", daemon=True).start()
    inbox.put(work)


def _serve(inbox: _Inbox) -> None:
    while True:
        inbox.get()()
        _idle.append(inbox)
