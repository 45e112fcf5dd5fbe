"""Times the server, over its socket."""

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
from websockets.sync.client import ClientConnection, connect

from reviewbot import Assistant
from reviewbot.reviews import Review
from reviewbot_server import auth
from speed.timing import REVIEWBOT, Row, p95, timed

CHAT_MODEL = "HuggingFaceTB/SmolLM2-360M-Instruct"


@contextmanager
def running_server(home: Path) -> Iterator[tuple[psutil.Process, ClientConnection]]:
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    with subprocess.Popen(
        [*REVIEWBOT, "serve", "--port", str(port)],
        env=os.environ | {"REVIEWBOT_HOME": str(home)},
        stderr=subprocess.PIPE,
        text=True,
    ) as process:
        try:
            next(text for text in process.stderr or () if "Ready" in text)
            with connect(f"ws://127.0.0.1:{port}/socket", proxy=None, max_queue=None) as connection:
                connection.send(
                    json.dumps({"type": "hello", "protocol": 1, "token": auth.token(home)})
                )
                connection.recv()
                yield psutil.Process(process.pid), connection
        finally:
            process.terminate()


def send(connection: ClientConnection, key: str, review: Review, **more: str) -> None:
    about = {"text": review.text, "rating": review.rating, "author": review.author}
    connection.send(
        json.dumps({"type": "draft", "id": key, "app": review.app, "review": about} | more)
    )


def ask(connection: ClientConnection, review: Review, **more: str) -> int:
    """Send a request and wait for it. Return how many other requests ended meanwhile."""
    send(connection, "asked", review, **more)
    others = 0
    while True:
        message = json.loads(connection.recv())
        if message["type"] == "error":
            raise SystemExit(message["message"])
        if message["type"] == "done" and message["id"] == "asked":
            return others
        others += message["type"] == "done"


def time_completions(
    connection: ClientConnection, page: Sequence[Review], review: Review, reply: str
) -> list[float]:
    """Time completions, typing ten keys a second for as long as the page is being drafted."""
    ask(connection, review)
    for key, each in enumerate(page):
        send(connection, str(key), each)
    times: list[float] = []
    ended = 0
    while ended < len(page):
        start = time.perf_counter()
        ended += ask(connection, review, type="complete", text=reply[: 1 + len(times) % len(reply)])
        times.append(time.perf_counter() - start)
        time.sleep(0.1)
    return times


def time_chat_model(reviews: Sequence[Review], device: torch.device) -> list[float]:
    from transformers import pipeline

    plain = {"use_kernels": False}  # or it would fetch code from the Hub
    chat = pipeline(
        "text-generation", CHAT_MODEL, device=device, dtype=torch.float32, model_kwargs=plain
    )
    prompts = (f"Write the developer's reply to this app review.\n\n{r.text}" for r in reviews)
    asked = ([{"role": "user", "content": prompt}] for prompt in prompts)
    return [timed(partial(chat, each, max_new_tokens=100, do_sample=False)) for each in asked]


def rows(assistant: Assistant, reviews: Sequence[Review]) -> Iterator[Row]:
    sample, loaded = reviews[:150], min(3, len(assistant.database.apps()))
    assistant.warm_up()

    def first_draft(review: Review) -> str:
        return assistant.draft(assistant.analyse([review]))[0][0].text

    direct: list[float] = []
    remote: list[float] = []
    with running_server(assistant.database.home) as (server, connection):
        # Alternate the two, since a shared machine's speed drifts.
        for chunk in (sample[n : n + 15] for n in range(0, len(sample), 15)):
            direct += [timed(partial(first_draft, review)) for review in chunk]
            remote += [timed(partial(ask, connection, review)) for review in chunk]
        reply = first_draft(sample[0])
        typed = [
            t
            for n in (150, 200, 250)
            for t in time_completions(connection, reviews[n : n + 50], sample[0], reply)
        ]
        processes = [server, *server.children(recursive=True)]
        before = sum(sum(process.cpu_times()[:2]) for process in processes)
        time.sleep(10)
        busy = (sum(sum(process.cpu_times()[:2]) for process in processes) - before) / 10
        memory = sum(process.memory_info().rss for process in processes) // 10**6
    baseline = p95(time_chat_model(sample[:6], assistant.device))
    yield Row(
        "Three drafts and a score over the socket, p95, against one reply of SmolLM2",
        p95(remote),
        baseline,
    )
    idle = f"idle with {loaded} apps: {memory:,} MB, {busy:.1%} of a core"
    yield Row(
        "The same, median, against the pipeline in process",
        median(remote),
        median(direct),
        idle,
    )
    yield Row(
        "A completion while a page is drafted, p95, against one review's median",
        p95(typed),
        median(remote),
    )
