"""An entailment model: how likely a premise makes a hypothesis. It runs in a sandbox of its own."""

import os
import threading
from collections.abc import Iterable, Sequence
from importlib.util import find_spec
from typing import Protocol

from kgbot.errors import AgentError, ModelUnavailable, UsageError
from kgbot.models.entailment_child import KNOWN, LOAD, SCORE, UNREAD, Load, Scores
from kgbot.models.entailment_files import ModelFiles, fetch_files, files_at_hand
from kgbot.models.spec import ModelChoice
from kgbot.sandbox.child import Child
from kgbot.sandbox.mechanism import Mechanism
from kgbot.sandbox.profile import Profile

__all__ = ["UNREAD", "Entailer", "Pair", "SandboxedEntailer", "Scores", "describe_entailer"]

Pair = tuple[str, str]
"""A premise and a hypothesis."""

_LOAD_SECONDS = 900
_PAIRS_IN_A_CALL = 32
"""So that the time limit means the same for a long list as for a short one."""


class Entailer(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def languages(self) -> frozenset[str]:
        """The ISO 639-1 codes of those that it was trained on."""

    def score(self, pairs: Sequence[Pair]) -> list[Scores]:
        """In the order of `pairs`. Nothing is cut short: a pair that does not fit is `UNREAD`."""

    def known_words(self, words: Iterable[str]) -> frozenset[str]:
        """Those that its vocabulary holds in one piece, as it does its own language's."""


class SandboxedEntailer:
    """Fetches and checks its files at once, and loads them when there is something to score."""

    def __init__(self, choice: ModelChoice, mechanism: Mechanism) -> None:
        _require_extra(choice)
        self._choice = choice
        self._files = fetch_files(choice)
        self._child = Child(_profile(self._files), mechanism)
        self._turn = threading.Lock()

    @property
    def name(self) -> str:
        return self._choice.name

    @property
    def languages(self) -> frozenset[str]:
        return self._files.languages

    def score(self, pairs: Sequence[Pair]) -> list[Scores]:
        distinct = sorted(dict.fromkeys(pairs), key=lambda pair: len(pair[0]) + len(pair[1]))
        scores: dict[Pair, Scores] = {}
        for start in range(0, len(distinct), _PAIRS_IN_A_CALL):
            some = distinct[start : start + _PAIRS_IN_A_CALL]
            with self._turn:
                self._load()
                found = self._child.call(SCORE, some, seconds=self._choice.config.timeout_seconds)
            if len(found) != len(some):
                raise AgentError(f"The model '{self.name}' did not score every pair.")
            scores.update(zip(some, found, strict=True))
        return [scores[pair] for pair in pairs]

    def known_words(self, words: Iterable[str]) -> frozenset[str]:
        seconds = self._choice.config.timeout_seconds
        with self._turn:
            self._load()
            return frozenset(self._child.call(KNOWN, sorted(set(words)), seconds=seconds))

    def close(self) -> None:
        self._child.close()

    def _load(self) -> None:
        """Asks every time, since a child that crashed or overran starts again empty."""
        files = self._files
        load = Load(str(files.folder), files.entailment, files.contradiction, _threads())
        try:
            self._child.call(LOAD, load, seconds=_LOAD_SECONDS)
        except (AgentError, ModelUnavailable) as error:
            raise ModelUnavailable(f"The model '{self.name}' did not load: {error}") from None


def describe_entailer(choice: ModelChoice) -> str:
    """One line, without downloading or loading anything."""
    _require_extra(choice)
    files = files_at_hand(choice)
    if files is None:
        return f"{choice.hub_repo}, to download at its first use"
    languages = ", ".join(sorted(files.languages))
    return f"{choice.hub_repo or files.folder} in-process, for text in {languages}"


def _require_extra(choice: ModelChoice) -> None:
    if not all(map(find_spec, ("torch", "transformers", "huggingface_hub"))):
        raise UsageError(
            f"The model '{choice.name}' needs kgbot's `entail` extra. "
            "In kgbot's checkout, run: pip install '.[entail]'"
        )


def _profile(model: ModelFiles) -> Profile:
    """The files in the Hub's cache are links, which lead out of their folder."""
    weights_mb = sum(file.stat().st_size for file in model.files) >> 20
    return Profile(
        role="entailment model",
        entry="kgbot.models.entailment_child:handlers",
        read=tuple(dict.fromkeys([model.folder, *(file.resolve() for file in model.files)])),
        gpu=True,
        # Half-precision weights widened while they are still mapped, and the runtime.
        memory_mb=4 * weights_mb + 8192,
    )


def _threads() -> int:
    """The child's environment is empty, so the operator's choice is passed on by hand."""
    chosen = os.environ.get("OMP_NUM_THREADS", "")
    return int(chosen) if chosen.isdecimal() and len(chosen) < 5 else 0
