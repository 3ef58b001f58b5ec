"""How an exception in a child reaches the parent, without the text that the child was holding."""

import errno
import re
from pathlib import Path

from kgbot import errors
from kgbot.sandbox.pipe import Frame, Junk, Kind

_KNOWN = {
    name: kind
    for name, kind in vars(errors).items()
    if isinstance(kind, type) and issubclass(kind, errors.KgbotError)
}
_LONGEST_MESSAGE = 4000
_UNPRINTABLE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")
_NAME = re.compile(r"\w{1,80}", re.ASCII)
_PLACE = re.compile(r"[\w.<> -]{1,80}:\d{1,7}", re.ASCII)


def report(error: BaseException) -> Frame:
    """The child's side. Only kgbot's own errors are written to be shown."""
    for kind in type(error).__mro__:
        if kind in _KNOWN.values():
            return Frame(Kind.ERROR, kind.__name__, str(error)[:_LONGEST_MESSAGE])
    place, step = "", error.__traceback__
    while step is not None:
        place = f"{Path(step.tb_frame.f_code.co_filename).name}:{step.tb_lineno}"
        step = step.tb_next
    name = "MemoryError" if _is_out_of_memory(error) else type(error).__name__
    return Frame(Kind.FAULT, name, place)


def revive(frame: Frame, role: str) -> errors.KgbotError:
    """The parent's side. What it returns goes to a terminal, so nothing is taken on trust."""
    if not isinstance(frame.value, str):
        raise Junk
    if frame.kind is Kind.ERROR:
        if frame.name not in _KNOWN:
            raise Junk
        return _KNOWN[frame.name](_UNPRINTABLE.sub("\ufffd", frame.value[:_LONGEST_MESSAGE]))
    name = frame.name if _NAME.fullmatch(frame.name) else "an exception"
    place = f" at {frame.value}" if _PLACE.fullmatch(frame.value) else ""
    return errors.AgentError(
        f"The {role} failed with {name}{place}. Its message is withheld, as it could quote "
        "private text. Please report this as a bug."
    )


def _is_out_of_memory(error: BaseException) -> bool:
    return isinstance(error, MemoryError) or (
        isinstance(error, OSError) and error.errno == errno.ENOMEM
    )
