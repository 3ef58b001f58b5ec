"""OpenAI's Chat Completions API, which llama-server, Ollama and vLLM serve too."""

import hashlib
import re
from typing import Any

import httpx2
import openai
from pydantic import BaseModel, Field, NonNegativeInt

from kgbot.errors import ModelUnavailable
from kgbot.models.connection import checked_url, connect, read_key
from kgbot.models.failures import Rejected, Service, Stopped, with_retries
from kgbot.models.protocol import Prompt, Reply, Request, Stop, Usage
from kgbot.models.routing import refusal
from kgbot.models.schemas import grammar_schema, strict_schema
from kgbot.models.servers import Probe, Program, Server
from kgbot.models.spec import Backend, ModelChoice
from kgbot.models.truncation import estimated_usage, was_truncated
from kgbot.wiki.sensitivity import Sensitivity

OPENAI_URL = "https://api.openai.com/v1"
_OPENAI_CONTEXT = 128_000
_OLLAMA_CONTEXT = 4096
_OTHER_CONTEXT = 8192
_TEMPERATURE = 0.3
_RAW_RESPONSE = "X-Stainless-Raw-Response"
"""The SDK's note to itself, which it reads back from the request that was sent."""
_STOPS = {"stop": Stop.DONE, None: Stop.DONE, "content_filter": Stop.REFUSED}
_CONTROL_TOKEN = re.compile(
    r"<(?=[|｜][^\s<>]{1,40}>|(?:start|end)_of_turn>)|\[(?=/?(?:INST|SYSTEM_PROMPT)\])"
)


class _Message(BaseModel):
    content: str | None = None
    refusal: str | None = None


class _Choice(BaseModel):
    message: _Message
    finish_reason: str | None = None


class _Details(BaseModel):
    cached_tokens: NonNegativeInt | None = None


class _Usage(BaseModel):
    prompt_tokens: NonNegativeInt = 0
    completion_tokens: NonNegativeInt = 0
    prompt_tokens_details: _Details | None = None


class _Completion(BaseModel):
    """The SDK builds its own types without validating them, so a junk body would pass for one."""

    choices: list[_Choice] = Field(min_length=1)
    usage: _Usage | None = None


class _Listed(BaseModel):
    id: str


class _Listing(BaseModel):
    data: list[_Listed]


class OpenAIModel:
    def __init__(self, choice: ModelChoice, transport: httpx2.BaseTransport | None) -> None:
        self._choice = choice
        self._transport = transport
        self._at_openai = choice.base_url in ("", OPENAI_URL)
        variable = choice.config.key_env or ("OPENAI_API_KEY" if self._at_openai else None)
        self._key = read_key(choice, variable) if variable else None
        self._url = httpx2.URL(choice.base_url or checked_url("OPENAI_BASE_URL", OPENAI_URL))
        if self._at_openai:
            label, advice = "OpenAI", "Check the network and OpenAI's status"
        else:
            program = "Ollama" if choice.backend is Backend.OLLAMA else "The server"
            label, advice = f"{program} at {choice.base_url}", "Check that it runs, and its log"
        self._service = Service(
            f"{label} (model '{choice.name}')", variable, f"{advice}, then run again."
        )
        # OpenAI's newer models refuse the old name; Ollama ignores the new one.
        self._limit_name = "max_completion_tokens" if self._at_openai else "max_tokens"
        self._known: Server | None = Server(Program.OTHER) if self._at_openai else None
        self._clients: tuple[httpx2.Client, openai.OpenAI] | None = None

    def context_tokens(self) -> int:
        if told := self._choice.config.context_tokens or self._server().context_tokens:
            return told
        if self._at_openai:
            return _OPENAI_CONTEXT
        return _OLLAMA_CONTEXT if self._server().program is Program.OLLAMA else _OTHER_CONTEXT

    def complete(self, request: Request) -> Reply:
        try:
            if request.sensitivity > Sensitivity.ORDINARY:
                self._require_not_forwarded()
            return self._reply(request.prompt, self._ask(request.prompt))
        except Stopped as stopped:
            return Reply("", stopped.stop, Usage(calls=1))

    def check(self) -> str:
        def list_models() -> _Listing:
            raw = self._connected()[1].models.with_raw_response.list()
            return _Listing.model_validate_json(raw.http_response.read())

        server, model = self._server(), self._choice.model
        listed = {
            entry.id for entry in with_retries(self._service, list_models, openai.APIError).data
        }
        # llama-server answers to any name, and other servers may not list their aliases.
        if self._at_openai and model not in listed:
            raise ModelUnavailable(f"{self._service.label} lists no {model}. Check the spec.")
        if self._choice.local:
            self._require_not_forwarded()
        place = "at OpenAI" if self._at_openai else f"on {server.program} at {self._url}"
        line = f"{model} {place}, context {self.context_tokens():,} tokens"
        if server.context_tokens and server.context_tokens < self.context_tokens():
            line += f" by the config, but it serves only {server.context_tokens:,}"
        if server.program in (Program.VLLM, Program.OTHER) and model not in listed:
            line += ", but it does not list that model"
        return line

    def close(self) -> None:
        if self._clients is not None:
            self._clients[0].close()
            self._clients = None

    def _ask(self, prompt: Prompt) -> _Completion:
        body = self._body(prompt)

        def send() -> _Completion:
            create = self._connected()[1].chat.completions.with_raw_response.create
            limit: dict[str, Any] = {self._limit_name: prompt.max_tokens}
            raw = create(**body, **limit)
            return _Completion.model_validate_json(raw.http_response.read())

        try:
            return with_retries(self._service, send, openai.APIError)
        except Rejected as rejected:
            # A gateway to one of OpenAI's newer models passes their complaint on.
            if self._limit_name != "max_tokens" or "max_tokens" not in rejected.names:
                raise
        self._limit_name = "max_completion_tokens"
        return with_retries(self._service, send, openai.APIError)

    def _body(self, prompt: Prompt) -> dict[str, Any]:
        server = self._server()
        self_hosted = self._choice.local or server.program is not Program.OTHER
        turns = [("system", prompt.system)] if prompt.system else []
        turns += [(message.role, message.text) for message in prompt.messages]
        if self_hosted:
            # These servers read control tokens in a message, so a source could end its own turn.
            turns = [(role, _CONTROL_TOKEN.sub(r"\g<0> ", text)) for role, text in turns]
        schema = (grammar_schema if self_hosted else strict_schema)(prompt.schema)
        body: dict[str, Any] = {
            "model": self._choice.model,
            "messages": [{"role": role, "content": text} for role, text in turns],
            "response_format": {
                "type": "json_schema",
                "json_schema": {"name": "reply", "strict": True, "schema": schema},
            },
        }
        if prompt.picture:
            first = body["messages"][bool(prompt.system)]
            picture = {"url": f"data:image/jpeg;base64,{prompt.picture}"}
            first["content"] = [
                {"type": "image_url", "image_url": picture},
                {"type": "text", "text": first["content"]},
            ]
        if self_hosted:
            body["temperature"] = _TEMPERATURE
        if self._at_openai:
            # Sends the calls of one agent, which share their system text, to the same cache.
            body["prompt_cache_key"] = hashlib.sha256(prompt.system.encode()).hexdigest()[:32]
        # Thinking would use up a token limit that was sized for the reply.
        if server.program in (Program.LLAMA_SERVER, Program.VLLM):
            body["extra_body"] = {"chat_template_kwargs": {"enable_thinking": False}}
        elif server.thinks:
            body["reasoning_effort"] = "none"
        return body

    def _reply(self, prompt: Prompt, completion: _Completion) -> Reply:
        first, counted = completion.choices[0], completion.usage
        text = first.message.content or ""
        stop = _STOPS.get(first.finish_reason, Stop.CUT_OFF)
        if first.message.refusal:
            stop = Stop.REFUSED
        if counted is None or not counted.prompt_tokens:
            return Reply(text, stop, estimated_usage(prompt, text))
        cached = (counted.prompt_tokens_details or _Details()).cached_tokens or 0
        cached = min(cached, counted.prompt_tokens)
        usage = Usage(1, counted.prompt_tokens, counted.completion_tokens, cached)
        served = self._server().context_tokens or self._choice.config.context_tokens
        if not self._at_openai and was_truncated(prompt, usage, served):
            return Reply("", Stop.OVERFLOW, usage)
        return Reply(text, stop, usage)

    def _require_not_forwarded(self) -> None:
        if self._server().program is Program.OLLAMA and self._probe().ollama_forwards():
            raise refusal(self._choice, "Ollama forwards it to another host")

    def _server(self) -> Server:
        if self._known is None:
            self._known = self._probe().identify()
        return self._known

    def _probe(self) -> Probe:
        return Probe(self._choice, self._service, self._connected()[0])

    def _connected(self) -> tuple[httpx2.Client, openai.OpenAI]:
        if self._clients is None:
            http = connect(self._choice, self._url, self._transport)
            if not self._at_openai:
                http.event_hooks["request"].append(self._replace_headers)
            sdk = openai.OpenAI(
                api_key=self._key or "unused",
                base_url=self._url,
                http_client=http,
                timeout=http.timeout,
                max_retries=0,
            )
            self._clients = http, sdk
        return self._clients

    def _replace_headers(self, request: httpx2.Request) -> None:
        """The SDK adds whatever OPENAI_ variables it finds, and those are for OpenAI alone."""
        headers = {"Host": request.url.netloc.decode(), "Accept": "application/json"}
        if content := request.read():
            headers |= {"Content-Type": "application/json", "Content-Length": str(len(content))}
        if self._key:
            headers["Authorization"] = f"Bearer {self._key}"
        if _RAW_RESPONSE in request.headers:
            headers[_RAW_RESPONSE] = request.headers[_RAW_RESPONSE]
        request.headers = httpx2.Headers({**headers, "User-Agent": "kgbot"})
