"""Asks an OpenAI-compatible server for one reply."""

import asyncio
import json
from typing import Any

import httpx

from reviewbot.errors import ReviewbotError
from reviewbot.settings import Settings, host_of, on_this_machine

MAX_TOKENS = 400
MAX_BYTES = 1_000_000

Messages = list[dict[str, str]]


def require_server(settings: Settings) -> None:
    url = settings.llm_url
    if not url:
        raise ReviewbotError(
            "Tailoring needs a model server. Name one: "
            "reviewbot settings --llm-url http://127.0.0.1:11434/v1"
        )
    if not on_this_machine(url) and settings.llm_consent != host_of(url):
        raise ReviewbotError(
            f"Reviews and past replies would leave this machine for {host_of(url)}. "
            f"If you agree: reviewbot settings --llm-consent {host_of(url)}"
        )


async def ask(settings: Settings, messages: Messages) -> str:
    require_server(settings)
    url = settings.llm_url
    base = url if httpx.URL(url).path.strip("/") else f"{url}/v1"
    try:
        # A proxy or a redirect would take the review to a machine that nobody agreed to.
        async with (
            asyncio.timeout(settings.llm_seconds),
            httpx.AsyncClient(base_url=base, trust_env=False, timeout=None) as client,
        ):
            model = settings.llm_model or (await _call(client, "GET", "models"))["data"][0]["id"]
            body = {
                "model": model,
                "messages": messages,
                "max_tokens": MAX_TOKENS,
                "temperature": 0,
            }
            choice = (await _call(client, "POST", "chat/completions", body))["choices"][0]
            text, ending = choice["message"]["content"].strip(), choice.get("finish_reason")
    except TimeoutError as error:
        raise ReviewbotError(
            f"{url} did not answer in {settings.llm_seconds:g} seconds."
        ) from error
    except httpx.HTTPStatusError as error:
        raise ReviewbotError(
            f"{url} answered with status {error.response.status_code}. Check --llm-model."
        ) from error
    except httpx.HTTPError as error:
        raise ReviewbotError(f"{url} cannot be reached. Is that server running?") from error
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise ReviewbotError(f"{url} did not answer as an OpenAI-compatible server.") from error
    if ending == "length":
        raise ReviewbotError("The model's answer was too long, so it was not used.")
    return str(text)


async def _call(client: httpx.AsyncClient, method: str, path: str, body: object = None) -> Any:
    content = b""
    async with client.stream(method, path, json=body) as response:
        async for chunk in response.raise_for_status().aiter_bytes():
            content += chunk
            if len(content) > MAX_BYTES:
                raise ValueError("too long")
    return json.loads(content)
