"""One client's WebSocket: pairing, then requests that stream and can be cancelled."""

import asyncio
import logging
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
from reviewbot_server.chores import do_chore
from reviewbot_server.protocol import AddApp, Chore, Done, Failure, Hello, Job, Response
from reviewbot_server.scheduler import Scheduler
from reviewbot_server.status import status

MAX_UNREAD = 2_000_000  # characters; a client that reads none is dropped
# A client may send this many messages at once, and so many a second. It is read no faster.
BURST, RATE = 500, 500


class Connection:
    def __init__(self, socket: WebSocket, scheduler: Scheduler, home: Path, token: str) -> None:
        self.socket, self.scheduler, self.home, self.token = socket, scheduler, home, token
        self.open: dict[str, asyncio.Task[None]] = {}
        # Requests write here, never to the socket, so a slow reader cannot hold up the worker.
        self.outbox: asyncio.Queue[str] = asyncio.Queue()
        self.unread = 0
        self.patience = asyncio.timeout(None)

    async def run(self) -> None:
        await self.socket.accept()
        with suppress(WebSocketDisconnect):
            if not await self._pair():
                return
            writer = asyncio.create_task(self._write())
            try:
                with suppress(TimeoutError):
                    async with self.patience:
                        await self._read()
            finally:
                for task in (writer, *self.open.values()):
                    task.cancel()

    async def _read(self) -> None:
        clock = asyncio.get_running_loop().time
        due = 0.0
        self._send(await asyncio.to_thread(status, self.home))
        while True:
            await self._handle(await self._receive())
            due = max(due, clock() - BURST / RATE) + 1 / RATE
            await asyncio.sleep(max(0, due - clock()))

    async def _receive(self) -> str:
        message = await self.socket.receive()
        if message["type"] == "websocket.disconnect":
            raise WebSocketDisconnect
        return message.get("text") or ""

    async def _write(self) -> None:
        with suppress(WebSocketDisconnect, RuntimeError):
            while True:
                await self.socket.send_text(text := await self.outbox.get())
                self.unread -= len(text)

    def _send(self, response: Response) -> None:
        if self.unread <= MAX_UNREAD:
            self.outbox.put_nowait(text := response.model_dump_json())
            self.unread += len(text)
        elif not self.patience.expired():
            self.patience.reschedule(0)

    async def _pair(self) -> bool:
        hello = None
        with suppress(TimeoutError, ValidationError):
            async with asyncio.timeout(protocol.HELLO_SECONDS):
                hello = Hello.model_validate_json(await self._receive())
        if hello and hello.code and pairing.redeem(self.home, hello.code):
            self._send(protocol.Paired(token=self.token))
        elif not (hello and pairing.matches(hello.token, self.token)):
            await self.socket.close(protocol.UNPAIRED, "Not paired")
            return False
        if hello.protocol != protocol.VERSION:
            await self.socket.close(protocol.OTHER_VERSION, f"Protocol {protocol.VERSION}")
        return hello.protocol == protocol.VERSION

    async def _handle(self, text: str) -> None:
        try:
            request = protocol.REQUEST.validate_json(text)
        except ValidationError as error:
            problem = error.errors()[0]
            where = ".".join(map(str, problem["loc"][1:])) or "message"
            known = _id_in(text)
            message = f"Bad {where}: {problem['msg'][:200]}."
            self._send(Failure(id=None if known in self.open else known, message=message))
            return
        if isinstance(request, protocol.StatusRequest):
            self._send(await asyncio.to_thread(status, self.home))
        elif not isinstance(request, protocol.Cancel):
            self._start(request)
        elif task := self.open.pop(request.id, None):
            task.cancel()
            self._send(Done(id=request.id, cancelled=True))

    def _start(self, request: Job | Chore | AddApp) -> None:
        if request.id in self.open:
            self._send(Failure(id=None, message=f"Request {request.id} is still open."))
        elif len(self.open) >= protocol.MAX_OPEN_REQUESTS:
            self._send(Failure(id=request.id, message="Too many requests are open. Try again."))
        else:
            self.open[request.id] = asyncio.create_task(self._answer(request))

    async def _answer(self, request: Job | Chore | AddApp) -> None:
        try:
            responses = await self._responses(request)
        except ReviewbotError as error:
            responses = [Failure(id=request.id, message=str(error))]
        except Exception:  # every request must end
            logging.getLogger(__name__).exception("A request failed")
            responses = [Failure(id=request.id, message="It failed. The server's output says why.")]
        del self.open[request.id]
        for response in responses:
            self._send(response)

    async def _responses(self, request: Job | Chore | AddApp) -> list[Response]:
        if isinstance(request, Chore | AddApp):
            async with self.scheduler.chores:
                if app := await asyncio.to_thread(do_chore, self.home, request):
                    self.scheduler.changed(app)
            return [Done(id=request.id)]
        result = await self.scheduler.do(self, request)
        if not isinstance(result, Brief):
            return result
        draft = await tailor(Preferences.of(self.home), result)  # the worker does not wait for it
        return [protocol.DraftReady(id=request.id, draft=draft), Done(id=request.id)]


def _id_in(text: str) -> str | None:
    """A faulty request's id, so that its sender does not wait for ever."""
    with suppress(ValueError, KeyError, TypeError):
        return str(from_json(text)["id"])[:64]
    return None
