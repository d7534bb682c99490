"""A console on loopback that keeps the real one's rules for agents, and can be made to fail."""

import json
import threading
import time
import uuid
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

TOKEN = "agent-token"
# Far from this machine's clock, which the plugin must not compare it with.
EPOCH = datetime(2001, 1, 1, tzinfo=UTC)


def subject(body):
    return [body.get(name) for name in ("tool", "args", "cwd", "backend")]


class StandInConsole:
    """Holds a call with `hold` in its arguments, blocks one with `forbid`, and releases the rest."""

    def __init__(self):
        self.actions = []
        self.requests = []
        self.reports = []
        self.events = []
        self.run_ends = []
        self.wanted = None
        """Whether a live gate is on. None is a console from before there were any."""
        self.warning = None
        self.followed = []
        self.hold_seconds = 300
        self.basis = "judgement"
        """Of a call that is released at once."""
        self.data_folder = None
        self.fault = lambda _path: None
        """May give (status, body) to answer in place of the console, or "drop" to lose the answer."""
        self.port = 0
        self._changed = threading.Condition()
        self._server = None
        self.start()
        self.url = f"http://127.0.0.1:{self.port}"

    def start(self):
        self._server = ThreadingHTTPServer(("127.0.0.1", self.port), Handler)
        self._server.console = self
        self.port = self._server.server_port
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def stop(self):
        with self._changed:
            server, self._server = self._server, None
            self._changed.notify_all()
        if server:
            server.shutdown()
            server.server_close()

    def decide(self, action, state, **fields):
        with self._changed:
            if action["state"] != "held":
                return False
            action.update(state=state, **fields)
            self._changed.notify_all()
            return True

    def answer(self, method, target, key, body):
        address = urlsplit(target)
        parts = address.path.removeprefix("/api/v1/").split("/")
        with self._changed:
            if parts == ["agent"]:
                self.reports += [body] if method == "PATCH" else []
                return 200, {"name": "test", "dataFolder": self.data_folder}
            if parts == ["agent", "events"]:
                self.events.append(body)
                return 200, {"duplicate": False}
            if parts == ["agent", "run-ends"]:
                self.run_ends.append(body["session"])
                return 200, {"ended": True}
            if parts == ["agent", "conversation"]:
                self.followed += [body] if method == "POST" else []
                return (404, {}) if self.wanted is None else (200, self._conduct(body.get("conversation")))
            if parts == ["actions"]:
                status, action = self._propose(key, body)
                if "conversation" in body and self.wanted is not None:
                    action = {**action, "conduct": self._conduct(body["conversation"])}
                return status, action
            action = next(each for each in self.actions if each["id"] == parts[1])
            if method == "GET":
                return self._poll(action, wait=bool(address.query))
            reply = getattr(self, f"_{parts[2]}")(action, key, body)
            self._changed.notify_all()
            return reply or (200, action)

    def _conduct(self, conversation):
        """Its state is the number of messages that it has read."""
        if not (self.wanted and isinstance(conversation, dict)):
            return {"wanted": self.wanted}
        read = int(conversation["state"] or 0) + len(conversation["messages"])
        return {"wanted": True, "state": str(read), "warning": self.warning}

    def _propose(self, key, body):
        for action in self.actions:
            if key and action["key"] == key:
                return (200, action) if action["proposal"] == body else (422, {"detail": "Another body."})
        text = json.dumps(body["args"])
        verdict = "block" if "forbid" in text else "hold" if "hold" in text else "allow"
        seconds = min(self.hold_seconds, body["holdSeconds"])
        action = {
            "id": str(uuid.uuid4()),
            "verdict": verdict,
            "state": {"allow": "released", "hold": "held", "block": "blocked"}[verdict],
            "basis": self.basis if verdict == "allow" else None,
            "reason": "That is forbidden." if verdict == "block" else None,
            "createdAt": EPOCH.isoformat().replace("+00:00", ".000Z"),
            "expiresAt": (EPOCH + timedelta(seconds=seconds)).isoformat().replace("+00:00", "Z"),
            "deadline": time.monotonic() + seconds,
            "undo": {"extent": "full"} if "undoable" in text else None,
            "key": key,
            "proposal": body,
        }
        self.actions.append(action)
        return 200, action

    def _poll(self, action, wait):
        server = self._server
        if wait:
            left = min(25, action["deadline"] - time.monotonic())
            self._changed.wait_for(lambda: action["state"] != "held" or self._server is not server, left)
        if server is None or self._server is not server:
            return None
        if action["state"] == "held" and time.monotonic() >= action["deadline"]:
            action["state"] = "expired"
        return 200, action

    def _claim(self, action, key, body):
        if action["state"] == "approved" and subject(body) == subject(action["proposal"]):
            action.update(state="released", basis="consent", claimKey=key, claim=body)
        elif action["state"] == "approved":
            action["state"] = "cancelled"
            return 409, {"detail": "This is not the call that was approved.", "state": "cancelled"}
        return None if key and action.get("claimKey") == key else conflict(action)

    def _cancel(self, action, _key, _body):
        if action["state"] not in ("held", "approved", "cancelled"):
            return conflict(action)
        return action.update(state="cancelled")

    def _outcome(self, action, _key, body):
        if action["state"] == "released":
            action.update(state="settled" if body["status"] == "ok" else "failed", outcome=body)
        return None if "outcome" in action else conflict(action)


def conflict(action):
    return 409, {"detail": f"This action is {action['state']}.", "state": action["state"]}


class Handler(BaseHTTPRequestHandler):
    def read_body(self):
        """None if the request was abandoned after its head."""
        if not self.headers["Transfer-Encoding"]:
            return self.rfile.read(int(self.headers["Content-Length"] or 0))
        body = b""
        while line := self.rfile.readline():
            chunk = self.rfile.read(int(line, 16) + 2)[:-2]
            if not chunk:
                return body
            body += chunk
        return None

    def serve(self):
        console = self.server.console
        if (raw := self.read_body()) is None:
            return
        body = json.loads(raw or "{}")
        console.requests.append(self.path)
        fault = console.fault(self.path)
        if self.headers["Authorization"] != f"Bearer {TOKEN}":
            reply = 401, {"detail": "Unknown token."}
        elif isinstance(fault, tuple):
            reply = fault
        else:
            reply = console.answer(self.command, self.path, self.headers["Idempotency-Key"], body)
        if reply and fault != "drop":
            with suppress(OSError):
                self.send_response(reply[0])
                self.send_header("Location", "/redirected")
                self.end_headers()
                self.wfile.write(reply[1] if isinstance(reply[1], bytes) else json.dumps(reply[1]).encode())

    def __getattr__(self, name):
        if name.startswith("do_"):
            return self.serve
        raise AttributeError(name)

    def log_message(self, *_args):
        pass
