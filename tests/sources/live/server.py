"""A real HTTP server on 127.0.0.1, and a guard that keeps a test from reaching any other host."""

import json
import socket
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, unquote, urlsplit


@dataclass
class Call:
    path: str
    query: dict
    headers: dict


@dataclass
class Answer:
    """A status of 0 drops the connection. A body that is neither text nor bytes is sent as JSON."""

    status: int
    body: object = ""
    headers: dict = field(default_factory=dict)

    def encoded(self):
        if isinstance(self.body, bytes):
            return self.body
        return (self.body if isinstance(self.body, str) else json.dumps(self.body)).encode()


class StandIn:
    """A context manager that records every call in `calls` and replies with `answer`."""

    def __init__(self):
        self.calls = []

    def answer(self, call):
        return Answer(403, "tests must stay on this machine")

    def __enter__(self):
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.stand_in = self
        self.port = self._server.server_port
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *error):
        self._server.shutdown()
        self._server.server_close()


class _Handler(BaseHTTPRequestHandler):
    def reply(self):
        url = urlsplit(self.path)
        call = Call(unquote(url.path), dict(parse_qsl(url.query)), {k.lower(): v for k, v in self.headers.items()})
        self.server.stand_in.calls.append(call)
        answer = self.server.stand_in.answer(call)
        if not answer.status:
            return
        body = answer.encoded()
        with suppress(ConnectionError):  # the client may have been killed
            self.send_response(answer.status)
            for name, value in {"Content-Length": len(body), **answer.headers}.items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(body)

    do_GET = do_POST = do_CONNECT = reply  # noqa: N815

    def log_message(self, *args):
        pass


def stay_on_loopback(monkeypatch, proxy):
    """Refuse other hosts here, and send what subprocesses ask of them to `proxy`, a plain `StandIn` that refuses."""
    from curl_cffi.requests import Session

    resolve = socket.getaddrinfo

    def resolve_loopback(host, *args, **kwargs):
        return resolve(host, *args, **kwargs) if host == "127.0.0.1" else refuse(host)

    def refuse(*target, **_):
        proxy.calls.append(target)
        raise ConnectionError("tests must stay on this machine")

    monkeypatch.setattr(socket, "getaddrinfo", resolve_loopback)
    monkeypatch.setattr(Session, "request", refuse)  # curl_cffi does its I/O in C
    for name in ("http_proxy", "https_proxy", "all_proxy", "no_proxy"):
        value = "127.0.0.1" if name == "no_proxy" else f"http://127.0.0.1:{proxy.port}"
        monkeypatch.setenv(name, value)
        monkeypatch.setenv(name.upper(), value)
