"""The calls that an entailment model's sandbox answers."""

import os
from dataclasses import dataclass
from typing import TYPE_CHECKING

from kgbot.errors import AgentError, ModelUnavailable
from kgbot.sandbox.calls import Call, Handler, Parent

if TYPE_CHECKING:
    from kgbot.models.entailment_engine import Engine


@dataclass(frozen=True)
class Scores:
    """Probabilities that sum to 1. A model with two classes gives no contradiction."""

    entailment: float
    neutral: float
    contradiction: float


UNREAD = Scores(0.0, 1.0, 0.0)
"""For a pair that is too long for the model. Cut short, it could seem to say anything."""


@dataclass(frozen=True)
class Load:
    folder: str
    entailment: int
    contradiction: int | None
    """Where the model's output has each class."""
    threads: int
    """Zero leaves it to torch."""


LOAD = Call("load", Load, str)
"""Returns the device. Does nothing more when the model is loaded already."""
SCORE = Call("score", list[tuple[str, str]], list[Scores])
KNOWN = Call("known", list[str], list[str])
"""Those of the words that the model's vocabulary holds in one piece."""


def handlers(_: Parent) -> list[Handler]:
    host = _Host()
    return [LOAD.handled_by(host.load), SCORE.handled_by(host.score), KNOWN.handled_by(host.known)]


class _Host:
    def __init__(self) -> None:
        self._engine: Engine | None = None

    def load(self, load: Load) -> str:
        if self._engine is None:
            # On import torch looks for somewhere to write compiled code, though none is made.
            os.environ["TORCHINDUCTOR_CACHE_DIR"] = load.folder
            try:
                from kgbot.models.entailment_engine import Engine

                self._engine = Engine(load)
            except (MemoryError, ModelUnavailable):
                raise
            except Exception as error:
                # No text has arrived yet, so the message is safe to show.
                cause = str(error).strip().partition("\n")[0]
                raise ModelUnavailable(
                    f"{type(error).__name__}: {cause} Download it again, or upgrade torch and "
                    "transformers if the model is newer."
                ) from None
        return self._engine.device

    def score(self, pairs: list[tuple[str, str]]) -> list[Scores]:
        return self._loaded().score(pairs)

    def known(self, words: list[str]) -> list[str]:
        return list(filter(self._loaded().knows, words))

    def _loaded(self) -> "Engine":
        if self._engine is None:
            raise AgentError("The model was asked before it was loaded.")
        return self._engine
