"""In-process models: each GGUF file in a sandbox of its own, loaded once and shared."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from itertools import count
from pathlib import Path

from kgbot.errors import AgentError, ModelUnavailable, UsageError
from kgbot.models import weights
from kgbot.models.llama_child import COMPLETE, LOAD, READ_HEADER, Completion, Header, Load
from kgbot.models.protocol import Reply, Request
from kgbot.models.spec import ModelChoice
from kgbot.sandbox.child import Child
from kgbot.sandbox.mechanism import Mechanism
from kgbot.sandbox.profile import Profile

DEFAULT_CONTEXT = 16_384
"""A model's trained length can need more memory than its weights do."""
_UNSTATED_CONTEXT = 4096
_LOAD_SECONDS = 900


class Card:
    """The memory that in-process models share. One of them runs at a time."""

    def __init__(self, mechanism: Mechanism) -> None:
        self._mechanism = mechanism
        self._copies: dict[object, _Copy] = {}
        self._lock = threading.RLock()

    def open(self, choice: ModelChoice) -> "LlamaModel":
        needed = ["llama_cpp", "llguidance", *(["huggingface_hub"] if choice.hub_repo else [])]
        if not all(map(find_spec, needed)):
            raise UsageError(
                f"The model '{choice.name}' runs in-process, which needs kgbot's `local` extra. "
                "In kgbot's checkout, run: pip install '.[local]'"
            )
        files = None if choice.hub_repo else weights.files_on_disk(choice)
        key = files[0].resolve() if files else (choice.hub_repo, choice.model)
        copy = self._copies.setdefault(key, _Copy(files, self._mechanism))
        copy.choices.append(choice)
        return LlamaModel(choice, self, copy)

    @contextmanager
    def turn(self, copy: "_Copy") -> Iterator[None]:
        with self._lock:
            for other in self._copies.values():
                if other is not copy and (other.exclusive or copy.exclusive):
                    other.unload()
            yield


class _Copy:
    """One file's sandbox, with a context that is long enough for every choice that names it."""

    def __init__(self, files: tuple[Path, ...] | None, mechanism: Mechanism) -> None:
        self.choices: list[ModelChoice] = []
        self._files = files
        self._mechanism = mechanism
        self._header: Header | None = None
        self._child: Child | None = None
        self._context = 0

    @property
    def exclusive(self) -> bool:
        return any(choice.config.exclusive for choice in self.choices)

    def files(self) -> tuple[Path, ...]:
        self._files = self._files or weights.files_from_hub(self.choices[0])
        return self._files

    def header(self) -> Header:
        """Read in a sandbox of its own that ends at once, so that it holds none of the card."""
        if self._header is None:
            with self._sandbox(0) as child, self._loading():
                self._header = child.call(READ_HEADER, str(self.files()[0]), seconds=_LOAD_SECONDS)
        return self._header

    def context_for(self, choice: ModelChoice) -> int:
        if choice.config.context_tokens:
            return choice.config.context_tokens
        return min(self.header().trained_context or _UNSTATED_CONTEXT, DEFAULT_CONTEXT)

    def loaded(self) -> Child:
        """Asks every time, since a child that crashed or overran starts again empty."""
        self.header()
        context = max(map(self.context_for, self.choices))
        if self._child is None or context > self._context:
            self.unload()
            self._child, self._context = self._sandbox(context), context
        with self._loading():
            self._child.call(LOAD, Load(str(self.files()[0]), context), seconds=_LOAD_SECONDS)
        return self._child

    def unload(self) -> None:
        if self._child is not None:
            self._child.close()

    def _sandbox(self, context_tokens: int) -> Child:
        files = self.files()
        weights_mb = sum(file.stat().st_size for file in files if file.is_file()) >> 20
        profile = Profile(
            role="model",
            entry="kgbot.models.llama_child:handlers",
            read=tuple(dict.fromkeys([*files, *(file.resolve() for file in files)])),
            gpu=True,
            # The weights mapped and repacked, a megabyte for each cached token, and the runtime.
            memory_mb=2 * weights_mb + context_tokens + 8192,
        )
        return Child(profile, self._mechanism)

    @contextmanager
    def _loading(self) -> Iterator[None]:
        """A model that does not load would fail every source alike, so the run stops."""
        try:
            yield
        except (AgentError, ModelUnavailable) as error:
            raise ModelUnavailable(
                f"The model '{self.choices[0].name}' did not load: {error}"
            ) from None


class LlamaModel:
    def __init__(self, choice: ModelChoice, card: Card, copy: _Copy) -> None:
        self._choice = choice
        self._card = card
        self._copy = copy
        # A run can be repeated, and yet a retry does not get the same reply again.
        self._seeds = count(1)

    def context_tokens(self) -> int:
        return self._copy.context_for(self._choice)

    def complete(self, request: Request) -> Reply:
        with self._card.turn(self._copy):
            child = self._copy.loaded()
            completion = Completion(request.prompt, self.context_tokens(), next(self._seeds))
            return child.call(COMPLETE, completion, seconds=self._choice.config.timeout_seconds)

    def check(self) -> str:
        choice = self._choice
        if choice.hub_repo and weights.files_in_cache(choice) is None:
            size = weights.size_on_hub(choice)
            return f"{choice.model}, {size / 1e9:.1f} GB to download at its first use"
        device = "GPU" if self._copy.header().gpu else "CPU"
        name = self._copy.files()[0].name
        return f"{name} in-process on the {device}, context {self.context_tokens():,} tokens"

    def close(self) -> None:
        self._copy.unload()
