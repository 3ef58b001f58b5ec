"""Claude, through the Messages API with structured outputs."""

from typing import cast

import anthropic
import httpx2
from anthropic.types import Base64ImageSourceParam, ImageBlockParam, MessageParam, TextBlockParam
from pydantic import BaseModel, NonNegativeInt

from kgbot.models.connection import checked_url, connect, read_key
from kgbot.models.failures import Service, Stopped, with_retries
from kgbot.models.protocol import Prompt, Reply, Request, Stop, Usage
from kgbot.models.spec import ModelChoice

_CONTEXT_TOKENS = 200_000
_STOPS = {
    "end_turn": Stop.DONE,
    "refusal": Stop.REFUSED,
    "model_context_window_exceeded": Stop.OVERFLOW,
}


class _Block(BaseModel):
    type: str
    text: str = ""


class _Usage(BaseModel):
    input_tokens: NonNegativeInt
    output_tokens: NonNegativeInt
    cache_creation_input_tokens: NonNegativeInt | None = None
    cache_read_input_tokens: NonNegativeInt | None = None


class _Message(BaseModel):
    """The SDK builds its own types without validating them, so a junk body would pass for one."""

    content: list[_Block]
    stop_reason: str
    usage: _Usage


class _ModelInfo(BaseModel):
    id: str


class AnthropicModel:
    def __init__(self, choice: ModelChoice, transport: httpx2.BaseTransport | None) -> None:
        variable = choice.config.key_env or "ANTHROPIC_API_KEY"
        self._choice = choice
        self._transport = transport
        self._key = read_key(choice, variable)
        self._url = checked_url("ANTHROPIC_BASE_URL", "https://api.anthropic.com")
        self._service = Service(
            f"Anthropic (model '{choice.name}')",
            variable,
            "Check the network and Anthropic's status, then run again.",
        )
        self._client: anthropic.Anthropic | None = None

    def context_tokens(self) -> int:
        return self._choice.config.context_tokens or _CONTEXT_TOKENS

    def complete(self, request: Request) -> Reply:
        try:
            message = with_retries(
                self._service, lambda: self._send(request.prompt), anthropic.APIError
            )
        except Stopped as stopped:
            return Reply("", stopped.stop, Usage(calls=1))
        used = message.usage
        cached, stored = used.cache_read_input_tokens or 0, used.cache_creation_input_tokens or 0
        return Reply(
            "".join(block.text for block in message.content if block.type == "text"),
            _STOPS.get(message.stop_reason, Stop.CUT_OFF),
            Usage(1, used.input_tokens + cached + stored, used.output_tokens, cached, stored),
        )

    def check(self) -> str:
        def look_up() -> _ModelInfo:
            raw = self._sdk().models.with_raw_response.retrieve(self._choice.model)
            return _ModelInfo.model_validate_json(raw.http_response.read())

        with_retries(self._service, look_up, anthropic.APIError)
        return f"{self._choice.model} at Anthropic, context {self.context_tokens():,} tokens"

    def close(self) -> None:
        if self._client is not None:
            self._client.close()
            self._client = None

    def _send(self, prompt: Prompt) -> _Message:
        # An agent sends one system text with every window, so that is what is worth caching.
        system: TextBlockParam = {
            "type": "text",
            "text": prompt.system,
            "cache_control": {"type": "ephemeral"},
        }
        # A blank turn is an error here, and an agent may hand a blank reply back with its retry.
        messages = cast(
            list[MessageParam],
            [
                {"role": turn.role, "content": turn.text if turn.text.strip() else "(empty)"}
                for turn in prompt.messages
            ],
        )
        if prompt.picture:
            jpeg = Base64ImageSourceParam(
                type="base64", media_type="image/jpeg", data=prompt.picture
            )
            parts: list[ImageBlockParam | TextBlockParam] = [
                ImageBlockParam(type="image", source=jpeg),
                TextBlockParam(type="text", text=prompt.messages[0].text),
            ]
            messages[0] = {"role": "user", "content": parts}
        # This moves the bounds that the API rejects into descriptions.
        schema = anthropic.transform_schema(dict(prompt.schema))
        raw = self._sdk().messages.with_raw_response.create(
            model=self._choice.model,
            max_tokens=prompt.max_tokens,
            system=[system] if prompt.system.strip() else anthropic.omit,
            messages=messages,
            output_config={"format": {"type": "json_schema", "schema": schema}},
            timeout=self._sdk().timeout,
        )
        return _Message.model_validate_json(raw.http_response.read())

    def _sdk(self) -> anthropic.Anthropic:
        if self._client is None:
            http = connect(self._choice, self._url, self._transport)
            self._client = anthropic.Anthropic(
                api_key=self._key,
                base_url=self._url,
                http_client=http,
                timeout=http.timeout,
                max_retries=0,
            )
        return self._client
