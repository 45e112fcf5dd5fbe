"""One client's WebSocket: pairing, then requests, each of which ends exactly once."""

import asyncio
import logging
from collections.abc import Callable
from concurrent.futures import Executor, Future
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import chain
from pathlib import Path

from pydantic import ValidationError
from pydantic_core import from_json
from starlette.websockets import WebSocket, WebSocketDisconnect

from reviewbot.database import Database
from reviewbot.drafting import chat, translation
from reviewbot.drafting.draft import MAX_DRAFTS
from reviewbot.errors import ReviewbotError
from reviewbot.settings import Settings
from reviewbot.text.language import language_of
from reviewbot_server import (
    auth,
    browsing,
    edits,
    importing,
    jobs,
    protocol,
    publishing,
    reports,
    teaching,
)
from reviewbot_server.api import (
    Describe,
    FinishTailoring,
    Gist,
    Prepare,
    Prepared,
    Read,
    Reload,
    StoreAnalyses,
)
from reviewbot_server.openings import Openings
from reviewbot_server.port import VERSION
from reviewbot_server.protocol import Done, DraftReady, Failure, Hello, Job, Response, Translation
from reviewbot_server.reading import Reading
from reviewbot_server.scheduler import Scheduler
from reviewbot_server.status import status

MAX_UNREAD = 2_000_000  # characters; a client that reads none is dropped
# A client may send this many messages at once, and so many a second. It is read no faster.
BURST, RATE = 500, 500


@dataclass(frozen=True)
class Services:
    """What all connections share."""

    home: Path
    token: str
    scheduler: Scheduler
    openings: Openings
    writer: Executor  # changes to the database take turns, in their order
    reader: Executor  # the browser's thread
    browser: browsing.Browser
    reading: Reading
    jobs: jobs.Jobs
    stop: Callable[[], None]


class Connection:
    def __init__(self, socket: WebSocket, services: Services) -> None:
        self.socket, self.services = socket, services
        self.scheduler, self.home, self.token = services.scheduler, services.home, services.token
        self.open: dict[str, asyncio.Task[None]] = {}
        self.edits: dict[str, Future[edits.Written]] = {}  # of the open requests that write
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
                return await self._draft(request)
            case protocol.ProposeRequest(text=None):
                await self._open(await self.scheduler.do(self, Prepare(request)))
                return [await self.scheduler.do(self, request)]
            case protocol.TailorRequest():  # in two steps, so that the worker does not wait
                prompt = await self.scheduler.do(self, request)
                answer = await chat.ask(Settings.of(self.home), prompt)
                draft = await self.scheduler.do(self, FinishTailoring(request, answer))
                return [DraftReady(id=request.id, draft=draft), Done(id=request.id)]
            case teaching.SurveyRequest():
                return [await self.scheduler.do_in_steps(self, request, Read)]
            case protocol.QueueRequest():
                ranked = await self.scheduler.do_in_steps(self, request, StoreAnalyses)
                parts = await self.scheduler.do_for(self, ranked.most_urgent, Describe)
                return [Done(id=request.id, queue=[*chain(*parts)], waiting=ranked.waiting)]
            case reports.ReportRequest() | reports.ExamplesRequest():
                return [await self.scheduler.do_in_steps(self, request, StoreAnalyses)]
            case _ if isinstance(request, edits.Write):
                # Shielded, since closing the page must not take back what was already sent.
                app, result = await asyncio.shield(asyncio.wrap_future(self.edits[request.id]))
                if app:
                    self.scheduler.reload_soon(app)
                return [Done(id=request.id, result=result)]
            case jobs.AddUploads():
                read = self.services.writer.submit(
                    importing.add_articles, self.services.jobs, request
                )
                return [Done(id=request.id, result=await asyncio.wrap_future(read))]
            case protocol.TranslateRequest():
                return [Done(id=request.id, result=await self._translate(request))]
            case protocol.ServerRequest(type="code"):
                return [Done(id=request.id, result=protocol.Code(code=auth.new_code(self.home)))]
            case protocol.ServerRequest():
                self.services.stop()
                return [Done(id=request.id)]
            case _ if isinstance(request, browsing.Question):
                return [Done(id=request.id, result=await self._browse(request))]
            case _ if isinstance(request, jobs.Request):
                _steer(self.services.jobs, request)
                return [Done(id=request.id, result=self.services.jobs.job)]
            case _:
                return [await self.scheduler.do(self, request)]

    async def _draft(self, request: protocol.DraftRequest) -> list[Response]:
        prepared: Prepared = await self.scheduler.do(self, Prepare(request))
        if request.stream:
            self._send(
                protocol.TriageReady(
                    id=request.id, triage=prepared.triage, limit=request.review.store.limit
                )
            )
        for draft in prepared.leading:
            self._send(DraftReady(id=request.id, draft=draft))
        await self._open(prepared)
        found: protocol.DraftOutput = await self.scheduler.do(self, request)
        sent = {draft.text for draft in prepared.leading}
        rest = [draft for draft in found.drafts if draft.text not in sent][: MAX_DRAFTS - len(sent)]
        drafts = (DraftReady(id=request.id, draft=draft) for draft in rest)
        return [*drafts, Done(id=request.id, triage=found.triage, limit=found.limit)]

    async def _open(self, prepared: Prepared) -> None:
        """Have the opening written, while the worker loads any change to the app."""
        if opening := prepared.opening:
            with self.scheduler.expecting_work(self):
                loading = self.scheduler.do(self, Reload(opening[0].app))
                await asyncio.gather(self.services.openings.do(self, opening), loading)

    async def _browse(self, request: browsing.Question) -> browsing.Result:
        services, gist = self.services, None
        if isinstance(request, browsing.ReviewsRequest) and request.search.strip():
            (gist,) = await self.scheduler.do(self, Gist(request.search))
        reading = isinstance(request, browsing.ReviewsRequest) and services.reading.start()
        answer = services.reader.submit(services.browser.answer, request, gist)
        found = await asyncio.wrap_future(answer)
        return found.model_copy(update={"reading": True}) if reading else found

    async def _translate(self, request: protocol.TranslateRequest) -> Translation:
        language, text = await asyncio.to_thread(language_of, request.text), None
        if request.model:
            prompt = translation.prompt(request.text, request.language)
            text = (await chat.ask(Settings.of(self.home), prompt)).strip('"“”')
        elif request.language == "en":
            with Database(self.home) as database:
                profile = database.profiles.get(database.known_app(request.app, exact=True))
            text = await asyncio.to_thread(translation.starter_in_english, request.text, profile)
        return Translation(text=text, language=language)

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
            if isinstance(request, edits.Write):
                self.edits[request.id] = self.services.writer.submit(
                    edits.write, self.home, request
                )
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
        if hello.protocol != VERSION:
            await self.socket.close(protocol.OTHER_VERSION, f"Protocol {VERSION}")
        return hello.protocol == VERSION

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
        elif not self.deadline.expired():
            self.deadline.reschedule(0)


def _id_in(text: str) -> str | None:
    """Find a faulty request's id, so that its sender does not wait for ever."""
    with suppress(ValueError, KeyError, TypeError):
        return str(from_json(text)["id"])[:64]
    return None


def _steer(running: jobs.Jobs, request: jobs.Request) -> None:
    match request:
        case jobs.Upload():
            running.upload(request)
        case jobs.Confirm():
            running.confirm(request)
        case jobs.Start(type="finetune"):
            running.start("Fine-tuning", partial(importing.finetune, running, request.app or ""))
        case jobs.Start(type="import"):
            running.start("Importing", partial(importing.import_uploads, running, request))
        case jobs.Start(type="sync"):
            running.start("Syncing", partial(publishing.sync_stores, running, request))
        case jobs.Start():
            running.start("Publishing", partial(publishing.publish, running, request))
