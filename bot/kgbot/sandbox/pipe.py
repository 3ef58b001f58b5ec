"""Frames on a pair of pipes: four bytes of length, then `[kind, name, value]` in JSON."""

import json
import os
import selectors
import time
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from kgbot.sandbox.calls import plain

MAX_FRAME_MB = 64
_HEADER = 4
_CHUNK = 1 << 20
_LONGEST_WAIT = 3600.0


class Kind(StrEnum):
    START = "start"
    PROOF = "proof"
    LOAD = "load"
    READY = "ready"
    CALL = "call"
    RESULT = "result"
    ERROR = "error"
    """One of kgbot's own errors, by name, with its message."""
    FAULT = "fault"
    """Any other exception, by name, with the place that raised it."""


@dataclass(frozen=True)
class Frame:
    kind: Kind
    name: str = ""
    value: Any = None


class Closed(Exception):
    """The other side has gone."""


class Late(Exception):
    """The deadline passed."""


class Oversized(Exception):
    """A frame is longer than `MAX_FRAME_MB`."""


class Junk(Exception):
    """What arrived is not a frame, or not one that may come now."""


class Pipe:
    """Never blocks past a deadline, even on a peer that stops reading or sends half a frame."""

    def __init__(self, incoming: int, outgoing: int) -> None:
        self._incoming = incoming
        self._outgoing = outgoing
        os.set_blocking(incoming, False)
        os.set_blocking(outgoing, False)

    def send(self, frame: Frame, deadline: float | None = None) -> None:
        text = json.dumps(
            [frame.kind, frame.name, frame.value],
            default=plain,
            ensure_ascii=False,
            separators=(",", ":"),
        )
        body = text.encode(errors="surrogatepass")
        _check_size(len(body))
        rest = memoryview(len(body).to_bytes(_HEADER) + body)
        while rest:
            _wait(self._outgoing, selectors.EVENT_WRITE, deadline)
            try:
                rest = rest[os.write(self._outgoing, rest[:_CHUNK]) :]
            except BlockingIOError:
                continue
            except BrokenPipeError:
                raise Closed from None

    def receive(self, deadline: float | None = None) -> Frame:
        size = int.from_bytes(self._read(_HEADER, deadline))
        _check_size(size)
        body = self._read(size, deadline)
        try:
            match json.loads(body.decode(errors="surrogatepass")):
                case [str(kind), str(name), value]:
                    return Frame(Kind(kind), name, value)
        except (ValueError, RecursionError):
            pass
        raise Junk

    def _read(self, size: int, deadline: float | None) -> bytearray:
        data = bytearray()
        while len(data) < size:
            _wait(self._incoming, selectors.EVENT_READ, deadline)
            chunk = os.read(self._incoming, min(size - len(data), _CHUNK))
            if not chunk:
                raise Closed
            data += chunk
        return data


def _check_size(size: int) -> None:
    if size > MAX_FRAME_MB << 20:
        raise Oversized


def _wait(descriptor: int, event: int, deadline: float | None) -> None:
    with selectors.PollSelector() as selector:
        selector.register(descriptor, event)
        while True:
            left = _LONGEST_WAIT if deadline is None else deadline - time.monotonic()
            if left <= 0:
                raise Late
            if selector.select(min(left, _LONGEST_WAIT)):
                return
