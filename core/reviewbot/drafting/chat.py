"""Asks an OpenAI-compatible server for one reply, and leaves out the model's thoughts."""

import asyncio
import json
import re
from pathlib import Path
from typing import Any

import httpx

from reviewbot.errors import ReviewbotError
from reviewbot.settings import Settings, host_of, on_this_machine

MAX_TOKENS = 400
MAX_BYTES = 1_000_000
NO_THINKING = {"reasoning_effort": "none"}
REJECTED = (400, 422, 500)  # how servers answer a parameter that they do not know
# The marks that reasoning models put around their thoughts.
TAG = r"(?:\w+:)?(?:think|thinking|thoughts?|reasoning|analysis)"
START = rf"[<\[◁]{TAG}[>\]▷]|<\|begin_of_thought\|>|<\|channel\|>analysis"
END = rf"[<\[◁]/{TAG}[>\]▷]|<\|end_of_thought\|>|<\|channel\|>final<\|message\|>|assistantfinal"
# A block that may be cut off, then one whose start was in the prompt.
THOUGHTS = (rf"(?:{START}).*?(?:{END}|\Z)", rf"\A.*(?:{END})")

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


def key_of(settings: Settings) -> str:
    """Read the API key. No error repeats the setting, which may be the key itself by mistake."""
    try:
        key = Path(settings.llm_key).expanduser().read_text(encoding="utf-8-sig").strip()
    except (OSError, ValueError, RuntimeError):
        raise ReviewbotError(
            "The model's key file cannot be read as UTF-8 text. Give its path with --llm-key."
        ) from None
    if not re.fullmatch(r"[!-~]+", key):
        raise ReviewbotError("The model's key file must hold the key alone, on one line.")
    return key


async def ask(settings: Settings, messages: Messages) -> str:
    require_server(settings)
    url = settings.llm_url
    base = url if httpx.URL(url).path.strip("/") else f"{url}/v1"
    headers = {"Authorization": f"Bearer {key_of(settings)}"} if settings.llm_key else {}
    try:
        # A proxy or a redirect would take the review to a machine that nobody agreed to.
        async with (
            asyncio.timeout(settings.llm_seconds),
            httpx.AsyncClient(
                base_url=base, headers=headers, trust_env=False, timeout=None
            ) as client,
        ):
            return _reply_in(await _complete(client, settings.llm_model, messages))
    except TimeoutError as error:
        raise ReviewbotError(
            f"{url} did not answer in {settings.llm_seconds:g} seconds."
        ) from error
    except httpx.HTTPStatusError as error:
        # The server's own message is left out, since some quote the key.
        status = error.response.status_code
        advice = "Check --llm-model."
        if status in (401, 403):
            advice = "Check the key." if headers else "Give it an API key with --llm-key FILE."
        raise ReviewbotError(f"{url} answered with status {status}. {advice}") from error
    except httpx.HTTPError as error:
        raise ReviewbotError(f"{url} cannot be reached. Is that server running?") from error
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise ReviewbotError(f"{url} did not answer as an OpenAI-compatible server.") from error


async def _complete(client: httpx.AsyncClient, model: str, messages: Messages) -> Any:
    """Return the first choice. Ask the model not to think, unless the server rejects that."""
    body = {
        "model": model or (await _call(client, "GET", "models"))["data"][0]["id"],
        "messages": messages,
        "max_tokens": MAX_TOKENS,
        "temperature": 0,
    }
    try:
        answer = await _call(client, "POST", "chat/completions", body | NO_THINKING)
    except httpx.HTTPStatusError as error:
        if error.response.status_code not in REJECTED:
            raise
        answer = await _call(client, "POST", "chat/completions", body)
    return answer["choices"][0]


def _reply_in(choice: Any) -> str:
    message = choice["message"]
    content = message.get("content") or ""
    has_thoughts = bool(message.get("reasoning") or message.get("reasoning_content"))
    if isinstance(content, list):  # of parts, each with a type
        has_thoughts |= any(part["type"] != "text" for part in content)
        content = "".join(part["text"] for part in content if part["type"] == "text")
    text = content
    for pattern in THOUGHTS:
        text = re.sub(pattern, " ", text, flags=re.DOTALL | re.IGNORECASE)
    cut_off = choice.get("finish_reason") == "length"
    if (has_thoughts or text != content) and (cut_off or not text.strip()):
        raise ReviewbotError(
            "The model spent its tokens thinking, and gave no whole reply. Turn its thinking "
            "off in the server, or choose another with --llm-model."
        )
    if cut_off:
        raise ReviewbotError("The model's answer was too long, so it was not used.")
    return str(text).strip()


async def _call(client: httpx.AsyncClient, method: str, path: str, body: object = None) -> Any:
    content = b""
    async with client.stream(method, path, json=body) as response:
        async for chunk in response.raise_for_status().aiter_bytes():
            content += chunk
            if len(content) > MAX_BYTES:
                raise ValueError("too long")
    return json.loads(content)
