"""The base of the tests' HTTP servers, which listen on loopback."""

import json
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace
from urllib.parse import parse_qsl, unquote, urlsplit


class Handler(BaseHTTPRequestHandler):
    def respond(self):
        body = self.rfile.read(int(self.headers.get("content-length", 0)))
        url, is_json = urlsplit(self.path), "json" in self.headers.get("content-type", "")
        request = SimpleNamespace(
            method=self.command,
            path=unquote(url.path),
            query=dict(parse_qsl(url.query)),
            headers=self.headers,
            body=body,
            json=json.loads(body) if is_json else None,
        )
        try:
            status, content, *headers = self.server.answer(request)
        except Exception as error:
            self.server.violations.append(error)
            status, content, headers = 400, {}, []
        if status is None:  # the connection drops
            return
        content = content if isinstance(content, bytes) else json.dumps(content).encode()
        with suppress(ConnectionError):
            self.send_response(status)
            for header in ({"Content-Length": len(content)} | dict(headers)).items():
                self.send_header(*header)
            self.end_headers()
            self.wfile.write(content)

    do_GET = do_POST = do_HEAD = respond

    def log_message(self, *_):
        pass


class Fake(ThreadingHTTPServer):
    """A subclass's `answer` asserts what a request must be like. A miss fails the test."""

    block_on_close = False

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.violations = []
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()
        assert self.violations == []
