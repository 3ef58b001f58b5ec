"""What a failed request means, and how often it is tried again.

The SDKs' own retries are turned off, because they wait as long as any `Retry-After` says. A
server's message is matched but never shown: it may repeat the key or the prompt.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass
from time import sleep
from typing import TypeVar

import httpx2
from pydantic import ValidationError

from kgbot.errors import AgentError, KgbotError, ModelUnavailable
from kgbot.models.protocol import Stop

T = TypeVar("T")

PAUSES = (1.0, 4.0, 15.0)
"""Seconds before each retry."""
LONGEST_PAUSE = 60.0
_MOST_PAID_FAILURES = 2

_OVERFLOW = re.compile(
    r"context_length_exceeded|exceed_context_size|maximum context length|prompt is too long"
    r"|exceeds? (the )?(available )?context|maximum model length|context size has been exceeded"
)
_FILTERED = re.compile(r"content_filter|content_policy_violation|invalid_prompt")
_NO_CREDIT = re.compile(r"insufficient_quota|credit balance is too low|billing_error")
_ERROR_NAME = re.compile(r'"(?:type|code|param)"\s*:\s*"([a-z]{1,20}(?:[_.][a-z]{1,20}){1,5})"')


@dataclass(frozen=True)
class Service:
    """What the operator is told about the other end."""

    label: str
    key_variable: str | None
    when_down: str


class Stopped(AgentError):
    """An error status that says something about this prompt, not about the service."""

    def __init__(self, message: str, stop: Stop) -> None:
        super().__init__(message)
        self.stop = stop


class Rejected(AgentError):
    """The service is up but will not take this request."""

    def __init__(self, message: str, names: tuple[str, ...]) -> None:
        super().__init__(message)
        self.names = names


@dataclass(frozen=True)
class _Setback:
    what: str
    pause: float = 0.0
    maybe_paid: bool = False


def with_retries(service: Service, send: Callable[[], T], sdk_error: type[Exception]) -> T:
    """Raises outside any `except`, so that not even a debug traceback has the server's words."""
    pauses = iter(PAUSES)
    attempts = paid = 0
    while True:
        attempts += 1
        try:
            return send()
        except (sdk_error, httpx2.HTTPError, ValidationError, UnicodeEncodeError) as error:
            outcome = _judge(service, error)
        if not isinstance(outcome, _Setback):
            raise outcome
        paid += outcome.maybe_paid
        pause = next(pauses, None)
        if pause is None or paid == _MOST_PAID_FAILURES:
            raise ModelUnavailable(
                f"{service.label} is unavailable after {attempts} attempts: {outcome.what}. "
                f"{service.when_down}"
            )
        sleep(max(pause, outcome.pause))


def _judge(service: Service, error: Exception) -> _Setback | KgbotError:
    if isinstance(error, UnicodeEncodeError):
        return AgentError(f"A prompt for {service.label} is not valid Unicode, and was not sent.")
    if isinstance(error, ValidationError):
        return _Setback("its answer is not what this API returns", maybe_paid=True)
    response = getattr(error, "response", None)
    if isinstance(response, httpx2.Response):
        return _judge_status(service, response)
    cause = error if isinstance(error, httpx2.HTTPError) else error.__cause__
    if isinstance(cause, httpx2.ReadTimeout | httpx2.WriteTimeout):
        return _Setback("it did not answer within timeout_seconds", maybe_paid=True)
    return _Setback("the connection failed")


def _judge_status(service: Service, response: httpx2.Response) -> _Setback | KgbotError:
    status, body = response.status_code, response.text[:4000]
    said = f"{service.label} answered HTTP {status}"
    if status in (401, 403):
        variable = service.key_variable
        fix = f"Check the key in {variable}." if variable else "Name its key's variable in key_env."
        return ModelUnavailable(f"{said}: access is refused. {fix}")
    if status in (404, 405):
        return ModelUnavailable(f"{said}: no such model or path. Check the model's spec.")
    if 300 <= status < 400:
        return ModelUnavailable(f"{said}: a redirect, which is never followed. Give the final URL.")
    if status == 402 or _NO_CREDIT.search(body):
        return ModelUnavailable(f"{said}: the account has no credit left. Check its billing.")
    if status == 429:
        return _Setback("it is limiting the rate of requests (HTTP 429)", _asked_pause(response))
    if status == 413 or _OVERFLOW.search(body.casefold()):
        return Stopped(f"{said}: the request is too long.", Stop.OVERFLOW)
    if status in (408, 409) or status >= 500:
        return _Setback(f"it answered HTTP {status}", _asked_pause(response))
    names = tuple(dict.fromkeys(_ERROR_NAME.findall(body)))[:3]
    if _FILTERED.search(" ".join(names)):
        return Stopped(f"{said}: its content filter refused the request.", Stop.REFUSED)
    detail = f" ({', '.join(names)})" if names else ""
    return Rejected(f"{said}{detail}. Check that the model supports structured output.", names)


def _asked_pause(response: httpx2.Response) -> float:
    try:
        asked = float(response.headers.get("retry-after", 0))
    except ValueError:
        return 0.0
    return min(asked, LONGEST_PAUSE) if asked > 0 else 0.0
