"""Turns away web pages, rebound host names, and HTTP requests that lack the token."""

from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from reviewbot_server import pairing


class Gate:
    def __init__(self, app: ASGIApp, token: str, port: int) -> None:
        self.app, self.token = app, token
        self.hosts = {f"127.0.0.1:{port}", f"localhost:{port}"}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan" or self._admits(scope):
            await self.app(scope, receive, send)
        elif scope["type"] == "websocket":
            await send({"type": "websocket.close"})
        else:
            await PlainTextResponse("Forbidden", 403)(scope, receive, send)

    def _admits(self, scope: Scope) -> bool:
        headers = Headers(scope=scope)
        from_a_page = headers.get("origin", "").lower().startswith(("http:", "https:"))
        if from_a_page or headers.get("host") not in self.hosts:
            return False
        # A browser cannot set a socket's headers, so there the first message has the token.
        return scope["type"] == "websocket" or pairing.matches(
            headers.get("authorization", ""), f"Bearer {self.token}"
        )
