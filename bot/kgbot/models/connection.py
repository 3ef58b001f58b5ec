"""How a model server is reached: with which key, by which route, and within which bounds."""

import os
import time
from collections.abc import Iterator

import httpx2

from kgbot.config.certificates import authorities_for
from kgbot.config.credentials import secret
from kgbot.errors import UsageError
from kgbot.models.addresses import NotOwnAddress, is_loopback, own_addresses
from kgbot.models.spec import ModelChoice

MAX_RESPONSE_BYTES = 16 * 2**20
_CONNECT_SECONDS = 10.0


def read_key(choice: ModelChoice, variable: str) -> str:
    key = secret(variable)
    if not key:
        raise UsageError(f"The model '{choice.name}' needs a key. Set the variable {variable}.")
    if not (key.isascii() and key.isprintable()):
        raise UsageError(f"{variable} holds characters that no key has. Set it again.")
    return key


def checked_url(variable: str, default: str) -> httpx2.URL:
    """A provider's own address, unless the SDK's usual variable names a gateway to it."""
    try:
        url = httpx2.URL(os.environ.get(variable, "").strip() or default)
        if url.scheme in ("http", "https") and url.host:
            return url
    except httpx2.InvalidURL:
        pass
    raise UsageError(f"{variable} is not an http or https URL. Correct it or unset it.")


def connect(
    choice: ModelChoice, url: httpx2.URL, transport: httpx2.BaseTransport | None
) -> httpx2.Client:
    """A client that follows no redirect, since a 307 would carry the prompt somewhere else."""
    seconds, verify = choice.config.timeout_seconds, authorities_for(str(url))
    if choice.local:
        inner = transport or httpx2.HTTPTransport(verify=verify, trust_env=False)
        transport = _OwnAddressesOnly(inner)

    def bound(response: httpx2.Response) -> None:
        if isinstance(response.stream, httpx2.SyncByteStream):
            response.stream = _BoundedBody(response.stream, seconds)

    try:
        return httpx2.Client(
            transport=transport,
            verify=verify,
            trust_env=not (choice.local or is_loopback(url.host)),
            follow_redirects=False,
            timeout=httpx2.Timeout(seconds, connect=min(seconds, _CONNECT_SECONDS)),
            event_hooks={"response": [bound]},
        )
    except (ValueError, ImportError, OSError, httpx2.InvalidURL):
        raise UsageError(
            f"The model '{choice.name}' cannot be reached with the present proxy or certificate "
            "settings. Check HTTPS_PROXY, HTTP_PROXY, ALL_PROXY and SSL_CERT_FILE."
        ) from None


class _OwnAddressesOnly(httpx2.BaseTransport):
    """Dials the very address that it checked, so a second look-up cannot lead elsewhere."""

    def __init__(self, inner: httpx2.BaseTransport) -> None:
        self._inner = inner

    def handle_request(self, request: httpx2.Request) -> httpx2.Response:
        try:
            *others, last = own_addresses(request.url.host)
        except NotOwnAddress as reason:
            raise httpx2.ConnectError(str(reason)) from None
        for address in others:
            try:
                return self._send(request, address)
            except (httpx2.ConnectError, httpx2.ConnectTimeout):
                continue
        return self._send(request, last)

    def close(self) -> None:
        self._inner.close()

    def _send(self, request: httpx2.Request, address: str) -> httpx2.Response:
        pinned = httpx2.Request(
            request.method,
            request.url.copy_with(host=address),
            headers=request.headers,
            content=request.read(),
            extensions={**request.extensions, "sni_hostname": request.url.host},
        )
        return self._inner.handle_request(pinned)


class _BoundedBody(httpx2.SyncByteStream):
    """httpx's time-out is for each read, so a server that keeps sending would never meet it."""

    def __init__(self, body: httpx2.SyncByteStream, seconds: float) -> None:
        self._body = body
        self._deadline = time.monotonic() + seconds

    def __iter__(self) -> Iterator[bytes]:
        size = 0
        for chunk in self._body:
            size += len(chunk)
            if size > MAX_RESPONSE_BYTES:
                raise httpx2.ReadError("the response is too large")
            if time.monotonic() > self._deadline:
                raise httpx2.ReadTimeout("the response took too long")
            yield chunk

    def close(self) -> None:
        self._body.close()
