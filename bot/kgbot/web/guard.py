"""What holds for every request and every response, whatever the route."""

from collections.abc import Sequence
from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

HOOKS = "/hooks/"

HEADERS = {
    "Content-Security-Policy": "default-src 'none'; style-src 'self'; script-src 'self'; "
    "img-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    # Under no-referrer, a browser would send its own forms with `Origin: null`.
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cache-Control": "no-store",
}

_LOOPBACK = "127.0.0.1", "localhost", "[::1]"


class Guard:
    """Any port on loopback is a good `Host`, since an SSH tunnel may use another than ours."""

    def __init__(self, app: ASGIApp, origins: Sequence[str]) -> None:
        self._app, self._origins = app, [origin.lower() for origin in origins]

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def sending(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(HEADERS)
            await send(message)

        refusal = self._refusal(scope)
        await (PlainTextResponse(refusal, 403) if refusal else self._app)(scope, receive, sending)

    def _refusal(self, scope: Scope) -> str:
        headers = Headers(scope=scope)
        host, origin = headers.get("host", "").lower(), headers.get("origin")
        name, _, port = host.rpartition(":")
        is_loopback = host in _LOOPBACK or (name in _LOOPBACK and port.isdecimal())
        if not (is_loopback or host in (urlsplit(known).netloc for known in self._origins)):
            return "The console does not answer to that name. Add it to console.origins."
        is_acting = scope["method"] not in ("GET", "HEAD") and not scope["path"].startswith(HOOKS)
        own = [f"http://{host}"] * is_loopback + self._origins
        if (is_acting or origin) and origin not in own:
            return "That request came from another site. If it is yours, add it to console.origins."
        return ""
