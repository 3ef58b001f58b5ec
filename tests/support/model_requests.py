"""A request like an agent's, and what the providers answer to one."""

from enum import StrEnum

from pydantic import BaseModel, ConfigDict, Field

from kgbot.models.protocol import Message, Prompt, Request
from kgbot.wiki.sensitivity import Sensitivity

QUESTION = "Name the capital of France."


class Kind(StrEnum):
    FACT = "fact"
    OPINION = "opinion"


class Line(BaseModel):
    model_config = ConfigDict(extra="forbid")

    text: str = Field(max_length=40, description="One sentence.")
    kind: Kind = Field(description="What sort it is.")
    evidence: int = Field(ge=11, le=17)


class Answer(BaseModel):
    model_config = ConfigDict(extra="forbid")

    lines: list[Line] = Field(min_length=1, max_length=2)


def ask(text=QUESTION, *, sensitivity=Sensitivity.ORDINARY, max_tokens=300, schema=None) -> Request:
    schema = schema or Answer.model_json_schema()
    prompt = Prompt("Answer in JSON.", (Message("user", text),), schema, max_tokens)
    return Request(prompt, sensitivity)


def claude_says(text="{}", stop_reason="end_turn", **usage) -> dict:
    return {
        "id": "msg_1",
        "type": "message",
        "role": "assistant",
        "model": "claude",
        "content": [{"type": "text", "text": text}],
        "stop_reason": stop_reason,
        "stop_sequence": None,
        "usage": {"input_tokens": 20, "output_tokens": 5, **usage},
    }


def chat_says(text="{}", finish_reason="stop", refusal=None, **usage) -> dict:
    message = {"role": "assistant", "content": text, "refusal": refusal}
    return {
        "id": "chatcmpl-1",
        "object": "chat.completion",
        "created": 1,
        "model": "gpt",
        "choices": [{"index": 0, "message": message, "finish_reason": finish_reason}],
        "usage": {"prompt_tokens": 20, "completion_tokens": 5, **usage},
    }
