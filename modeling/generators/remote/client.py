"""One call to an endpoint, through the official client, and what became of it."""

import math
import time
from collections.abc import Mapping
from dataclasses import dataclass
from decimal import Decimal
from email.utils import parsedate_to_datetime
from typing import Any

import openai
from openai.types import Completion
from openai.types.chat import ChatCompletion

from modeling.generators.first_sentence import storable
from modeling.generators.remote.budget import Reply
from modeling.generators.remote.endpoints import Endpoint, Price

REFUSAL = "content_filter"
_FILTER_CODES = (REFUSAL, "content_policy_violation")
_MAX_REPLY_CHARACTERS = 20_000
# llama.cpp answers so, followed by the text, when a model writes invalid UTF-8. A retry with the
# same seed would fail alike, and one with another seed would change the sample.
_BROKEN_BYTES = "Failed to parse input at pos 0: "


@dataclass(frozen=True)
class Answer:
    reply: Reply
    cost: Decimal | None
    """None if the server did not say how many tokens it used."""


@dataclass(frozen=True)
class Failure:
    """A value and not an exception: the client's exceptions hold the request, with the key."""

    message: str
    retry: bool
    maybe_charged: bool
    wait: float | None = None


def connect(endpoint: Endpoint) -> openai.OpenAI:
    # Left to itself, the client would send the OPENAI_* credentials of the environment to any host.
    key = endpoint.key or "none"
    return openai.OpenAI(
        base_url=endpoint.url,
        api_key=key,
        default_headers={
            "Authorization": f"Bearer {key}",
            "OpenAI-Organization": openai.omit,
            "OpenAI-Project": openai.omit,
        },
        timeout=endpoint.timeout,
        max_retries=0,  # Each attempt has to pass the ledger.
        http_client=openai.DefaultHttpxClient(follow_redirects=False),
    )


def call(
    client: openai.OpenAI, endpoint: Endpoint, price: Price, body: Mapping[str, Any]
) -> Answer | Failure:
    try:
        # The client's own method for plain completions is deprecated, but base models need them.
        if "messages" in body:
            response = client.post("/chat/completions", body=body, cast_to=ChatCompletion)
        else:
            response = client.post("/completions", body=body, cast_to=Completion)
        return _read(response, endpoint, price)
    except openai.APIStatusError as error:
        return _rejection(error, endpoint)
    except openai.APITimeoutError:
        return Failure(f"gave no answer in {endpoint.timeout} s", retry=True, maybe_charged=True)
    except openai.APIConnectionError as error:
        if type(error.__cause__).__name__ == "ConnectError":
            return Failure("could not be reached", retry=True, maybe_charged=False)
        return Failure("broke off the connection", retry=True, maybe_charged=True)
    # The client does not validate: a wrong shape shows when it is read.
    except (openai.OpenAIError, ValueError, TypeError, AttributeError, LookupError):
        return Failure("sent something that is no completion", retry=True, maybe_charged=True)


def _read(response: Any, endpoint: Endpoint, price: Price) -> Answer:
    choice = response.choices[0]
    reason = choice.finish_reason
    if message := getattr(choice, "message", None):
        text = message.refusal or message.content or ""
        reason = REFUSAL if message.refusal else reason
    else:
        text = choice.text
    usage = response.usage
    counts = (usage.prompt_tokens, usage.completion_tokens) if usage else (None, None)
    counted = all(isinstance(count, int) and 0 <= count < 10**7 for count in counts) and any(counts)
    reply = Reply(
        text=_fit_to_keep(text, endpoint, _MAX_REPLY_CHARACTERS),
        finish_reason=_fit_to_keep(str(reason or ""), endpoint, 40),
        model=_fit_to_keep(str(response.model or ""), endpoint, 200),
    )
    return Answer(
        reply, price.of(usage.prompt_tokens, usage.completion_tokens) if counted else None
    )


def _rejection(error: openai.APIStatusError, endpoint: Endpoint) -> Answer | Failure:
    status = error.status_code
    if status == 400 and error.code in _FILTER_CODES:
        return Answer(Reply("", REFUSAL, ""), None)
    if status in (401, 403):
        # The server's own words often quote part of the key.
        message = f"did not accept the key ({status}). Ask the operator to check it"
        return Failure(message, retry=False, maybe_charged=False)
    said = error.body.get("message") if isinstance(error.body, dict) else None
    if status == 500 and isinstance(said, str) and said.startswith(_BROKEN_BYTES):
        text = _fit_to_keep(said.removeprefix(_BROKEN_BYTES), endpoint, _MAX_REPLY_CHARACTERS)
        return Answer(Reply(text, "length", ""), None)
    detail = f": {_fit_to_keep(said, endpoint, 200).rstrip('.')}" if isinstance(said, str) else ""
    out_of_credit = error.code == "insufficient_quota"
    return Failure(
        f"answered {status}{detail}",
        retry=(status in (408, 409, 429) or status >= 500) and not out_of_credit,
        # A gateway gives up without knowing whether the server behind it finished.
        maybe_charged=status in (502, 504, 524),
        wait=retry_after(error.response.headers),
    )


def _fit_to_keep(text: str, endpoint: Endpoint, limit: int) -> str:
    # Local servers are often given a word such as "none" or "ollama" as their key.
    secret = endpoint.key if len(endpoint.key) >= 8 else ""
    return storable(text.replace(secret, "[key]") if secret else text)[:limit]


def retry_after(headers: Mapping[str, str]) -> float | None:
    """Seconds to wait, from a number of seconds or from a date."""
    value = headers.get("retry-after", "")
    try:
        seconds = float(value)
    except ValueError:
        try:
            seconds = parsedate_to_datetime(value).timestamp() - time.time()
        except ValueError:
            return None
    return max(seconds, 0.0) if math.isfinite(seconds) else None
