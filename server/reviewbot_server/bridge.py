"""One client's WebSocket: pairing, then requests that stream and can be cancelled."""

import asyncio
from contextlib import suppress
from pathlib import Path

from pydantic import ValidationError
from pydantic_core import from_json
from starlette.websockets import WebSocket, WebSocketDisconnect

from reviewbot.errors import ReviewbotError
from reviewbot.preferences import Preferences
from reviewbot.tailoring.brief import Brief
from reviewbot.tailoring.vetting import tailor
from reviewbot_server import pairing, protocol
from reviewbot_server.protocol import (
    Cancel,
    Done,
    DraftReady,
    Failure,
    Hello,
    Response,
    StatusRequest,
)
from reviewbot_server.scheduler import Scheduler
from reviewbot_server.status import status
from reviewbot_server.work import Job

MAX_UNREAD = 2000  # messages; a client that reads none is dropped


class Connection:
    def __init__(self, socket: WebSocket, scheduler: Scheduler, home: Path, token: str) -> None:
        self.socket, self.scheduler, self.home, self.token = socket, scheduler, home, token
        self.open: dict[str, asyncio.Task[None]] = {}
        # Requests write here, never to the socket, so a slow reader cannot hold up the worker.
        self.outbox: asyncio.Queue[str] = asyncio.Queue()

    async def run(self) -> None:
        await self.socket.accept()
        with suppress(WebSocketDisconnect):
            if not await self._pair():
                return
            writer = asyncio.create_task(self._write())
            try:
                self._send(status(self.home))
                while self.outbox.qsize() < MAX_UNREAD:
                    self._handle(await self._receive())
                    await asyncio.sleep(0)
            finally:
                for task in (writer, *self.open.values()):
                    task.cancel()

    async def _receive(self) -> str:
        message = await self.socket.receive()
        if message["type"] == "websocket.disconnect":
            raise WebSocketDisconnect
        return message.get("text") or ""

    async def _write(self) -> None:
        with suppress(WebSocketDisconnect, RuntimeError):
            while True:
                await self.socket.send_text(await self.outbox.get())

    def _send(self, response: Response) -> None:
        self.outbox.put_nowait(response.model_dump_json())

    async def _pair(self) -> bool:
        hello = None
        with suppress(TimeoutError, ValidationError):
            async with asyncio.timeout(protocol.HELLO_SECONDS):
                hello = Hello.model_validate_json(await self._receive())
        if hello is None or not pairing.matches(hello.token, self.token):
            await self.socket.close(protocol.UNPAIRED, "Not paired")
        elif hello.protocol != protocol.VERSION:
            await self.socket.close(protocol.OTHER_VERSION, f"Protocol {protocol.VERSION}")
        else:
            return True
        return False

    def _handle(self, text: str) -> None:
        try:
            request = protocol.REQUEST.validate_json(text)
        except ValidationError as error:
            problem = error.errors()[0]
            where = ".".join(map(str, problem["loc"][1:])) or "message"
            self._send(Failure(id=_id_in(text), message=f"Bad {where}: {problem['msg']}."))
            return
        if isinstance(request, StatusRequest):
            self._send(status(self.home))
        elif not isinstance(request, Cancel):
            self._start(request)
        elif task := self.open.pop(request.id, None):
            task.cancel()
            self._send(Done(id=request.id, cancelled=True))

    def _start(self, request: Job) -> None:
        if request.id in self.open:
            self._send(Failure(id=None, message=f"Request {request.id} is still open."))
        elif len(self.open) >= protocol.MAX_OPEN_REQUESTS:
            self._send(Failure(id=request.id, message="Too many requests are open. Try again."))
        else:
            self.open[request.id] = asyncio.create_task(self._answer(request))

    async def _answer(self, request: Job) -> None:
        try:
            responses = await self.scheduler.do(self, request)
            if isinstance(responses, Brief):  # here, so that the worker never waits for it
                draft = await tailor(Preferences.of(self.home), responses)
                responses = [DraftReady(id=request.id, draft=draft), Done(id=request.id)]
        except ReviewbotError as error:
            responses = [Failure(id=request.id, message=str(error))]
        del self.open[request.id]
        for response in responses:
            self._send(response)


def _id_in(text: str) -> str | None:
    """A faulty request's id, so that its sender does not wait for ever."""
    with suppress(ValueError, KeyError, TypeError):
        return str(from_json(text)["id"])[:64]
    return None
