"""A loopback model server for all clients. It records every request and plays scripts that a prompt names."""

import json
import re
import threading
import time
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import wire
from waiting import wait_until

REPLY = "MOCK-REPLY"


@dataclass
class Say:
    """Ends the turn with this text."""

    text: str


@dataclass
class Call:
    """Calls one of the client's tools. The script goes on when the result comes back."""

    tool: str
    input: dict


@dataclass
class Fail:
    """Ends the turn with an API error."""


@dataclass
class Hold:
    """A slow model: keeps the next step back until `release()`, or for `seconds`. `reached` is set meanwhile."""

    seconds: float | None = None
    reached: threading.Event = field(default_factory=threading.Event)
    released: threading.Event = field(default_factory=threading.Event)

    def wait(self):
        """Waits until the model is holding a request here."""
        wait_until(self.reached.is_set, "the request that the model holds")

    def release(self):
        self.released.set()


@dataclass
class Request:
    path: str
    body: dict
    at: float = field(default_factory=time.time)

    @property
    def is_turn(self):
        """Titles, token counts and other side requests offer the model no tools."""
        return bool(self.body.get("tools")) and wire.dialect(self.path) is not None

    def __contains__(self, text):
        return json.dumps(text, ensure_ascii=False)[1:-1] in json.dumps(self.body, ensure_ascii=False)


class MockModel:
    def __init__(self):
        self.requests = []
        self._scripts = {}
        self._unnamed = []
        self._holds = []
        self._failed = None
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.model = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, daemon=True).start()

    def script(self, *steps):
        """Returns a word that plays `steps`, once, when a prompt holds it. Any other turn is answered with REPLY."""
        name = f"script-{len(self._scripts):03}"
        self._scripts[name] = list(steps)
        self._holds += [step for step in steps if isinstance(step, Hold)]
        return name

    def play(self, *steps):
        """Plays `steps` in the next turn, for a prompt that has no room for a script's name."""
        self._unnamed = self._scripts[self.script(*steps)]

    def start_run(self, terminal, *steps):
        """Submits a prompt, and returns the `Hold` that keeps its run going after `steps`. It ends with "all done"."""
        run = Hold()
        terminal.submit(self.script(*steps, run, Say("all done")))
        run.wait()
        return run

    def turns(self, containing=""):
        """The turn requests so far. Each repeats the conversation before it."""
        return [request for request in self.requests if request.is_turn and containing in request]

    def close(self):
        for hold in self._holds:
            hold.release()
        self._server.shutdown()
        self._server.server_close()

    def _next_step(self, request):
        if not request.is_turn:
            return Say("mock")
        texts = wire.dialect(request.path).user_texts(request.body)
        names = re.findall(r"script-\d{3}", " ".join(texts))
        steps = self._unnamed or (self._scripts.get(names[-1], []) if names else [])
        # Claude Code retries a refused request, so the failure lasts until there is a new prompt.
        if texts[-1:] == self._failed:
            return Fail()
        while steps:
            step = steps.pop(0)
            if isinstance(step, Fail):
                self._failed = texts[-1:]
            if not isinstance(step, Hold):
                return step
            step.reached.set()
            step.released.wait(step.seconds)
        return Say(REPLY)


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = Request(self.path, json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        self.server.model.requests.append(request)
        dialect = wire.dialect(self.path)
        if dialect is None:
            return self.send_error(404)
        match self.server.model._next_step(request):
            case Say(text):
                self._stream(dialect.say(text))
            case Call(tool, arguments):
                self._stream(dialect.call(tool, arguments))
            case Fail():
                error = {"type": "error", "error": {"type": "invalid_request_error", "message": "mock failure"}}
                self._send(400, "application/json", json.dumps(error))

    def _stream(self, events):
        self._send(200, "text/event-stream", "".join(map(wire.frame, events)))

    def _send(self, status, content_type, text):
        body = text.encode()
        try:
            self.send_response(status)
            self.send_header("Content-Type", content_type)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)
        except ConnectionError:
            pass  # The turn was interrupted while it was held.

    def log_message(self, *_):
        pass
