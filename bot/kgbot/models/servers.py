"""Which program is behind an OpenAI-compatible URL, and how much context it really serves."""

import re
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

import httpx2

from kgbot.errors import ModelUnavailable
from kgbot.models.failures import Service, with_retries
from kgbot.models.spec import Backend, ModelChoice

_PROBE_SECONDS = 30.0
_NOT_NOW = (429, 502, 503, 504)
"""Statuses that leave open whether a path exists. llama-server says 503 while it loads."""
_NUM_CTX = re.compile(r"^num_ctx +(\d{1,9}) *$", re.MULTILINE)


class Program(StrEnum):
    LLAMA_SERVER = "llama-server"
    OLLAMA = "Ollama"
    VLLM = "vLLM"
    OTHER = "an OpenAI-compatible server"


@dataclass(frozen=True)
class Server:
    program: Program
    context_tokens: int | None = None
    thinks: bool = False
    """Ollama says that the model reasons before it answers."""


@dataclass(frozen=True)
class Probe:
    """Questions that cost nothing and carry no text, on paths that most servers do not have."""

    choice: ModelChoice
    service: Service
    http: httpx2.Client

    def identify(self) -> Server:
        if self.choice.backend is Backend.OLLAMA:
            return self._ollama()
        props = self._ask("/props", params={"model": self.choice.model})
        if isinstance(settings := props.get("default_generation_settings"), dict):
            return Server(Program.LLAMA_SERVER, _count(settings.get("n_ctx")))
        if "version" in self._ask("/api/version"):
            return self._ollama()
        listed = self._ask("/models", under=self.choice.base_url)
        entry = _entry(listed.get("data"), "id", self.choice.model)
        if "max_model_len" in entry:
            return Server(Program.VLLM, _count(entry["max_model_len"]))
        return Server(Program.OTHER, _count(entry.get("context_length")))

    def ollama_forwards(self) -> bool:
        """`ollama cp` gives a cloud model any name at all, so the name alone proves nothing."""
        shown = self._show()
        return bool(shown.get("remote_host") or shown.get("remote_model"))

    def _ollama(self) -> Server:
        """The trained length in `/api/show` is not what is served; only a loaded model tells."""
        shown = self._show()
        context = self._loaded_context()
        if context is None and (found := _NUM_CTX.search(str(shown.get("parameters")))):
            context = _count(int(found[1]))
        if context is None and not shown.get("remote_host"):
            load = {"model": self.choice.model, "stream": False}
            self._ask("/api/generate", body=load, seconds=self.choice.config.timeout_seconds)
            context = self._loaded_context()
        return Server(Program.OLLAMA, context, "thinking" in str(shown.get("capabilities")))

    def _show(self) -> dict[str, Any]:
        shown = self._ask("/api/show", body={"model": self.choice.model})
        if not shown:
            raise ModelUnavailable(
                f"{self.service.label} does not describe {self.choice.model}. Check the URL, "
                f"and fetch the model with: ollama pull {self.choice.model}"
            )
        return shown

    def _loaded_context(self) -> int | None:
        loaded, name = self._ask("/api/ps").get("models"), self.choice.model
        entry = _entry(loaded, "name", name) or _entry(loaded, "name", f"{name}:latest")
        return _count(entry.get("context_length"))

    def _ask(
        self,
        path: str,
        *,
        under: str = "",
        params: dict[str, str] | None = None,
        body: dict[str, Any] | None = None,
        seconds: float = _PROBE_SECONDS,
    ) -> dict[str, Any]:
        """The JSON object at a path; empty when the server has none there."""
        url = (under or self.choice.base_url.removesuffix("/v1")) + path
        limit = min(seconds, self.choice.config.timeout_seconds)

        def send() -> httpx2.Response:
            method = "POST" if body else "GET"
            response = self.http.request(method, url, params=params, json=body, timeout=limit)
            # Only Ollama is sent a body. Others may turn any unknown path away as unauthorised.
            if response.status_code in _NOT_NOW or (body and response.status_code in (401, 403)):
                response.raise_for_status()
            return response

        response = with_retries(self.service, send, httpx2.HTTPError)
        try:
            answer = response.json() if response.is_success else {}
        except (ValueError, RecursionError):
            return {}
        return answer if isinstance(answer, dict) else {}


def _entry(entries: object, key: str, name: str) -> dict[str, Any]:
    for entry in entries if isinstance(entries, list) else ():
        if isinstance(entry, dict) and str(entry.get(key)).casefold() == name.casefold():
            return entry
    return {}


def _count(value: object) -> int | None:
    return value if type(value) is int and value > 0 else None
