"""One client's WebSocket: pairing, then requests, each of which ends exactly once."""

import asyncio
import logging
from concurrent.futures import Executor, Future
from contextlib import suppress
from pathlib import Path

from pydantic import ValidationError
from pydantic_core import from_json
from starlette.websockets import WebSocket, WebSocketDisconnect

from reviewbot.database import DEFAULT_APP, AppCounts, Database, DatabaseError
from reviewbot.database.syncs import play_deadline
from reviewbot.drafting import chat
from reviewbot.errors import ReviewbotError
from reviewbot.inbox import Inbox
from reviewbot.models import versions
from reviewbot.settings import Settings
from reviewbot_server import auth, protocol, reports, teaching
from reviewbot_server.api import FinishTailoring, Read, StoreAnalyses
from reviewbot_server.protocol import (
    AddApp,
    Done,
    DraftReady,
    Edit,
    Failure,
    Hello,
    Job,
    Response,
    Write,
)
from reviewbot_server.scheduler import Scheduler

MAX_UNREAD = 2_000_000  # characters; a client that reads none is dropped
# A client may send this many messages at once, and so many a second. It is read no faster.
BURST, RATE = 500, 500

Written = tuple[str | None, teaching.Problems | None]
"""The app whose drafts may now differ, and what could not be read."""


class Connection:
    def __init__(
        self, socket: WebSocket, scheduler: Scheduler, writer: Executor, home: Path, token: str
    ) -> None:
        self.socket, self.scheduler, self.writer = socket, scheduler, writer
        self.home, self.token = home, token
        self.open: dict[str, asyncio.Task[None]] = {}
        self.edits: dict[str, Future[Written]] = {}  # of the open requests that write
        # Requests write here, never to the socket, so a slow reader cannot hold up the worker.
        self.outbox: asyncio.Queue[str] = asyncio.Queue()
        self.unread = 0
        self.deadline = asyncio.timeout(None)

    async def run(self) -> None:
        await self.socket.accept()
        with suppress(WebSocketDisconnect):
            if not await self._pair():
                return
            sender = asyncio.create_task(self._write())
            try:
                with suppress(TimeoutError):
                    async with self.deadline:
                        await self._read()
            finally:
                for task in (sender, *self.open.values()):
                    task.cancel()

    async def _responses(self, request: Job) -> list[Response]:
        match request:
            case protocol.DraftRequest():
                found: protocol.DraftOutput = await self.scheduler.do(self, request)
                drafts = (DraftReady(id=request.id, draft=draft) for draft in found.drafts)
                return [*drafts, Done(id=request.id, triage=found.triage, limit=found.limit)]
            case protocol.TailorRequest():  # in two steps, so that the worker does not wait
                prompt = await self.scheduler.do(self, request)
                answer = await chat.ask(Settings.of(self.home), prompt)
                draft = await self.scheduler.do(self, FinishTailoring(request, answer))
                return [DraftReady(id=request.id, draft=draft), Done(id=request.id)]
            case teaching.SurveyRequest():
                return [await self.scheduler.do_in_steps(self, request, Read)]
            case protocol.QueueRequest() | reports.ReportRequest() | reports.ExamplesRequest():
                return [await self.scheduler.do_in_steps(self, request, StoreAnalyses)]
            case _ if isinstance(request, Write):
                # Shielded, since closing the page must not take back what was already sent.
                app, problems = await asyncio.shield(asyncio.wrap_future(self.edits[request.id]))
                if app:
                    self.scheduler.reload_soon(app)
                return [Done(id=request.id, result=problems)]
            case _:
                return [await self.scheduler.do(self, request)]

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
            self._send(await asyncio.to_thread(_status, self.home))
        elif isinstance(request, protocol.Cancel):
            self._cancel(request.id)
        else:
            self._start(request)

    def _start(self, request: Job) -> None:
        if request.id in self.open:
            self._send(Failure(id=None, message=f"Request {request.id} is still open."))
        elif len(self.open) >= protocol.MAX_OPEN_REQUESTS:
            self._send(Failure(id=request.id, message="Too many requests are open. Try again."))
        else:
            if isinstance(request, Write):
                self.edits[request.id] = self.writer.submit(_edit, self.home, request)
            self.open[request.id] = asyncio.create_task(self._answer(request))

    def _cancel(self, request_id: str) -> None:
        """Cancel a request, unless it has begun to write. That one ends as it really did."""
        edit = self.edits.get(request_id)
        if request_id in self.open and (edit is None or edit.cancel()):
            self._close(request_id).cancel()
            self._send(Done(id=request_id, cancelled=True))

    async def _answer(self, request: Job) -> None:
        try:
            responses = await self._responses(request)
        except ReviewbotError as error:
            responses = [Failure(id=request.id, message=str(error))]
        except Exception:  # every request must end
            logging.getLogger(__name__).exception("A request failed")
            responses = [Failure(id=request.id, message="It failed. The server's output says why.")]
        self._close(request.id)
        for response in responses:
            self._send(response)

    def _close(self, request_id: str) -> asyncio.Task[None]:
        self.edits.pop(request_id, None)
        return self.open.pop(request_id)

    async def _pair(self) -> bool:
        hello = None
        with suppress(TimeoutError, ValidationError):
            async with asyncio.timeout(protocol.HELLO_SECONDS):
                hello = Hello.model_validate_json(await self._receive())
        if hello and hello.code and auth.redeem(self.home, hello.code):
            self._send(protocol.Paired(token=self.token))
        elif not (hello and auth.matches(hello.token, self.token)):
            await self.socket.close(protocol.UNPAIRED, "Not paired")
            return False
        if hello.protocol != protocol.VERSION:
            await self.socket.close(protocol.OTHER_VERSION, f"Protocol {protocol.VERSION}")
        return hello.protocol == protocol.VERSION

    async def _read(self) -> None:
        clock = asyncio.get_running_loop().time
        due = 0.0
        self._send(await asyncio.to_thread(_status, self.home))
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
        elif not self.deadline.expired():
            self.deadline.reschedule(0)


def _id_in(text: str) -> str | None:
    """Find a faulty request's id, so that its sender does not wait for ever."""
    with suppress(ValueError, KeyError, TypeError):
        return str(from_json(text)["id"])[:64]
    return None


def _edit(home: Path, request: Write) -> Written:
    """Change the database. This needs no model."""
    try:
        with Database(home) as database:
            inbox = Inbox(database, origin="editor")
            if isinstance(request, AddApp):
                database.add_app(request.app)
                return None, None
            if not isinstance(request, Edit):
                app = request.app_in(inbox)
                return app, teaching.teach(inbox, app, request)
            review, text = request.review_in(inbox), request.text.strip()
            match request.type:
                case "approve":
                    inbox.approve(review, text, request.offered or ())
                    return None, None
                case "learn":
                    inbox.record_reply(review, text, request.offered)
                case "save":
                    inbox.answers.save_reply(review, text)
                case "retire":
                    inbox.sentences.retire(review.app, text, request.reach)
            return review.app, None
    except (DatabaseError, OSError) as error:
        raise ReviewbotError(f"The database cannot be written: {error}.") from error


def _status(home: Path) -> protocol.Status:
    """List the apps. A mistake in a hand-edited file waits for a request, which can report it."""
    tailoring = True
    with suppress(ReviewbotError):
        tailoring = bool(Settings.of(home).llm_url)
    with Database(home) as database:
        apps = [
            _app(database, each) for each in database.counts() or [AppCounts(DEFAULT_APP, 0, 0)]
        ]
    return protocol.Status(apps=apps, tailoring=tailoring)


def _app(database: Database, counts: AppCounts) -> protocol.App:
    name = ""
    with suppress(ReviewbotError):
        name = database.profiles.get(counts.app).name
    model = versions.latest(database.home, counts.app)
    return protocol.App(
        app=counts.app,
        name=name or counts.app,
        replies=counts.replies,
        model=int(model.name) if model else None,
        alerts=database.topics.alerts(counts.app),
        sync_by=play_deadline(database.connection, counts.app),
        to_review=[each.name for each in database.issues.of(counts.app) if each.needs_review],
        trained=versions.Record.of(model).at if model else None,
    )
