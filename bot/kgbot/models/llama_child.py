"""The calls that an in-process model's sandbox answers."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from kgbot.errors import AgentError, ModelUnavailable
from kgbot.models.protocol import Prompt, Reply
from kgbot.sandbox.calls import Call, Handler, Parent

if TYPE_CHECKING:
    from kgbot.models.llama_engine import Engine


@dataclass(frozen=True)
class Header:
    trained_context: int
    """Zero when the file does not say."""
    gpu: bool
    """Whether llama.cpp finds a GPU from inside the sandbox."""


@dataclass(frozen=True)
class Load:
    path: str
    context_tokens: int


@dataclass(frozen=True)
class Completion:
    prompt: Prompt
    context_tokens: int
    seed: int


READ_HEADER = Call("read_header", str, Header)
LOAD = Call("load", Load, bool)
"""Does nothing, and returns false, when the model is loaded already."""
COMPLETE = Call("complete", Completion, Reply)


def handlers(_: Parent) -> list[Handler]:
    host = _Host()
    return [
        READ_HEADER.handled_by(_read_header),
        LOAD.handled_by(host.load),
        COMPLETE.handled_by(host.complete),
    ]


def _read_header(path: str) -> Header:
    try:
        from llama_cpp import llama_supports_gpu_offload

        from kgbot.models.llama_engine import trained_context
    except (ImportError, OSError, RuntimeError) as error:
        # No text has arrived yet, so the message is safe to show.
        raise ModelUnavailable(
            f"llama-cpp-python does not start ({error}). Install it again."
        ) from None
    try:
        return Header(trained_context(path), llama_supports_gpu_offload())
    except ValueError:
        raise ModelUnavailable(
            "llama.cpp cannot read the file. Download it again, or upgrade llama-cpp-python if "
            "the model is newer."
        ) from None


class _Host:
    def __init__(self) -> None:
        self._engine: Engine | None = None

    def load(self, load: Load) -> bool:
        from kgbot.models.llama_engine import Engine

        if self._engine is not None:
            return False
        try:
            self._engine = Engine(load.path, load.context_tokens)
        except ValueError:
            raise ModelUnavailable(
                f"the file is damaged, or it does not fit in memory with {load.context_tokens:,} "
                "tokens of context. Lower context_tokens, set exclusive = true, or download it "
                "again."
            ) from None
        return True

    def complete(self, completion: Completion) -> Reply:
        if self._engine is None:
            raise AgentError("The model was asked before it was loaded.")
        return self._engine.complete(completion.prompt, completion.context_tokens, completion.seed)
