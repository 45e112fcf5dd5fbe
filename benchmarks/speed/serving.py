"""The server, over its socket."""

import json
import os
import socket
import subprocess
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from statistics import median

import psutil
import torch
from reviewbot.drafting.drafters import Drafters
from websockets.sync.client import ClientConnection, connect

from reviewbot.reviews import Review
from reviewbot_server import auth
from speed.timing import REVIEWBOT, Row, p95, timed

CHAT_MODEL = "HuggingFaceTB/SmolLM2-360M-Instruct"


@contextmanager
def served(home: Path) -> Iterator[tuple[psutil.Process, ClientConnection]]:
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    with subprocess.Popen(
        [*REVIEWBOT, "serve", "--port", str(port)],
        env=os.environ | {"REVIEWBOT_HOME": str(home)},
        stderr=subprocess.PIPE,
        text=True,
    ) as process:
        try:
            next(line for line in process.stderr or () if "Ready" in line)
            with connect(f"ws://127.0.0.1:{port}/socket", proxy=None, max_queue=None) as line:
                line.send(json.dumps({"type": "hello", "protocol": 1, "token": auth.token(home)}))
                line.recv()
                yield psutil.Process(process.pid), line
        finally:
            process.terminate()


def send(line: ClientConnection, key: str, review: Review, **more: str) -> None:
    about = {"text": review.text, "rating": review.rating, "author": review.author}
    line.send(json.dumps({"type": "draft", "id": key, "app": review.app, "review": about} | more))


def ask(line: ClientConnection, review: Review, **more: str) -> int:
    """Returns how many other requests ended meanwhile."""
    send(line, "asked", review, **more)
    others = 0
    while True:
        message = json.loads(line.recv())
        if message["type"] == "error":
            raise SystemExit(message["message"])
        if message["type"] == "done" and message["id"] == "asked":
            return others
        others += message["type"] == "done"


def completions(
    line: ClientConnection, page: Sequence[Review], review: Review, reply: str
) -> list[float]:
    """Types at ten keys a second for as long as the page is being drafted."""
    ask(line, review)
    for key, each in enumerate(page):
        send(line, str(key), each)
    times: list[float] = []
    ended = 0
    while ended < len(page):
        start = time.perf_counter()
        ended += ask(line, review, type="complete", text=reply[: 1 + len(times) % len(reply)])
        times.append(time.perf_counter() - start)
        time.sleep(0.1)
    return times


def chat_model(reviews: Sequence[Review], device: torch.device) -> list[float]:
    from transformers import pipeline

    chat = pipeline("text-generation", CHAT_MODEL, device=device, dtype=torch.float32)
    prompts = (f"Write the developer's reply to this app review.\n\n{r.text}" for r in reviews)
    asked = ([{"role": "user", "content": prompt}] for prompt in prompts)
    return [timed(partial(chat, each, max_new_tokens=100, do_sample=False)) for each in asked]


def rows(drafters: Drafters, reviews: Sequence[Review]) -> Iterator[Row]:
    some, loaded = reviews[:150], min(3, len(drafters.database.apps()))
    drafters.warm_up()

    def drafted(review: Review) -> str:
        return drafters.draft(drafters.assess([review]))[0][0].text

    direct: list[float] = []
    over: list[float] = []
    with served(drafters.database.home) as (server, line):
        # In turns, since a shared machine's speed drifts.
        for turn in (some[n : n + 15] for n in range(0, len(some), 15)):
            direct += [timed(partial(drafted, review)) for review in turn]
            over += [timed(partial(ask, line, review)) for review in turn]
        reply = drafted(some[0])
        typed = [
            t
            for n in (150, 200, 250)
            for t in completions(line, reviews[n : n + 50], some[0], reply)
        ]
        processes = [server, *server.children(recursive=True)]
        before = sum(sum(process.cpu_times()[:2]) for process in processes)
        time.sleep(10)
        busy = (sum(sum(process.cpu_times()[:2]) for process in processes) - before) / 10
        memory = sum(process.memory_info().rss for process in processes) // 10**6
    rival = p95(chat_model(some[:6], drafters.device))
    yield Row(
        "Three drafts and a score over the socket, p95, against one reply of SmolLM2",
        p95(over),
        rival,
        0.01,
    )
    idle = f"idle with {loaded} apps: {memory:,} MB, {busy:.1%} of a core"
    yield Row(
        "The same, median, against the pipeline in process",
        median(over),
        median(direct),
        1.25,
        idle,
    )
    yield Row(
        "A completion while a page is drafted, p95, against one review's median",
        p95(typed),
        median(over),
        1.5,
    )
