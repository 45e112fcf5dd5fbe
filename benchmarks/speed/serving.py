"""Times the server, over its socket and over HTTP. No review is asked about twice."""

import time
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice
from pathlib import Path
from statistics import median

import httpx
import torch

from reviewbot.reviews import Review
from reviewbot_server import auth
from speed.servers import Client, Server, about, running_server
from speed.timing import Row, p95, timed

CHAT_MODEL = "HuggingFaceTB/SmolLM2-360M-Instruct"
PAGE, FLOOD = 50, 70  # requests


def time_typing(client: Client, review: Review, reply: str, page: Sequence[Review]) -> list[float]:
    """Time completions at ten keys a second, for the reply or while the page is drafted."""
    client.ask(**about(review, "complete"), text="")
    client.ended = 0
    for key, each in enumerate(page):
        client.send(**about(each), id=str(key))
    times: list[float] = []
    while client.ended < len(page) if page else len(times) < len(reply):
        typed = reply[: 1 + len(times) % len(reply)]
        times.append(timed(partial(client.ask, **about(review, "complete"), text=typed)))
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


def rows(home: Path, reviews: Sequence[Review], device: torch.device) -> Iterator[Row]:
    """It learns some replies, so `home` is a copy."""
    fresh = iter(reviews)
    with running_server(home) as server:
        server.rest()
        client = server.client()

        def draft(asking: Client = client) -> float:
            return timed(partial(asking.ask, **about(next(fresh))))

        times = [draft() for _ in range(150)]
        idle = median(times)
        first = []
        for review in islice(fresh, 30):
            first.append(timed(partial(client.ask, "triage", **about(review), stream=True)))
            time.sleep(0.7)
        yield Row("A review's priority and flags, against all its drafts", median(first), idle)
        yield Row(
            "`POST /draft`, against the socket", _over_http(server, [*islice(fresh, 100)]), idle
        )

        review = next(fresh)
        reply = client.ask("draft", **about(review))["draft"]["text"]
        alone = time_typing(client, review, reply, ())
        busy = [
            t for _ in range(2) for t in time_typing(client, review, reply, [*islice(fresh, PAGE)])
        ]
        yield Row(
            "A completion while a page is drafted, p95, against an idle one", p95(busy), p95(alone)
        )

        after = []
        for number, review in enumerate(islice(fresh, 9)):
            client.ask(**about(review, "learn"), text=f"{reply} It is step {number}.", offered=[])
            after.append(draft())
            server.rest()
        yield Row(
            "A draft just after a reply was learned, against an idle one", median(after), idle
        )

        flooding = server.client()
        flooding.ask(type="queue", app=review.app)
        for key in range(FLOOD):
            flooding.send(type="queue", app=review.app, id=str(key))
        behind = median(draft(server.client()) for _ in range(5))
        yield Row(f"A draft behind another client's {FLOOD} `queue` requests", behind, idle)
        server.rest()
        memory = f"{server.megabytes:,} MB with three apps"
    baseline = p95(time_chat_model(reviews[:6], device))
    yield Row(
        "All of a review's drafts, p95, against one reply of SmolLM2", p95(times), baseline, memory
    )


def _over_http(server: Server, reviews: Sequence[Review]) -> float:
    headers = {"Authorization": f"Bearer {auth.token(server.home)}"}
    with httpx.Client(headers=headers, trust_env=False, timeout=60) as http:
        post = partial(http.post, f"http://127.0.0.1:{server.port}/draft")
        return median(timed(partial(post, json=about(each))) for each in reviews)
