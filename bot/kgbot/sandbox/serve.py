"""A child's life: confine itself, prove it, load its entry, then answer calls."""

import os
import sys
import threading
from collections.abc import Callable, Mapping, Sequence
from importlib import import_module
from importlib.machinery import ModuleSpec
from importlib.util import spec_from_file_location
from pathlib import Path
from typing import Any, NoReturn

from kgbot.errors import AgentError
from kgbot.sandbox import faults, proof
from kgbot.sandbox.calls import A, Call, Handler, Parent, R
from kgbot.sandbox.confine import confine
from kgbot.sandbox.mechanism import Mechanism
from kgbot.sandbox.pipe import Closed, Frame, Kind, Pipe
from kgbot.sandbox.view import View

Entry = Callable[[Parent], Sequence[Handler]]


def main() -> NoReturn:
    pipe = _take_pipe()
    try:
        try:
            pipe.send(Frame(Kind.PROOF, value=_confine(pipe.receive().value)))
            entry = _load(pipe.receive())
        except Exception as error:
            # No text has arrived yet, so the message is safe to show.
            pipe.send(Frame(Kind.FAULT, type(error).__name__, str(error)))
        else:
            pipe.send(Frame(Kind.READY))
            _Server(pipe, entry).run()
    except Closed:
        os._exit(0)
    finally:
        os._exit(1)  # Without waiting for any thread that a library has left running.


def _take_pipe() -> Pipe:
    """Moves the pipe off the standard streams, which native libraries print to."""
    pipe = Pipe(os.dup(0), os.dup(1))
    null = os.open(os.devnull, os.O_RDWR)
    for stream in (0, 1, 2):
        os.dup2(null, stream)
    os.close(null)
    return pipe


def _confine(orders: Mapping[str, Any]) -> list[str]:
    sys.path[:] = orders["path"]
    view = View(tuple(map(Path, orders["read"])), tuple(map(Path, orders["devices"])))
    confine(Mechanism(orders["mechanism"]), view, gpu=orders["gpu"], memory_mb=orders["memory_mb"])
    if orders["targets"] is None:
        return []
    return proof.attempt(proof.Targets(**orders["targets"]), orders["variables"])


def _load(frame: Frame) -> Entry:
    sys.meta_path.insert(0, _Located(frame.value))
    module, _, function = frame.name.partition(":")
    entry: Entry = getattr(import_module(module), function)
    return entry


class _Located:
    """Finds the modules that the parent has located."""

    def __init__(self, modules: Mapping[str, tuple[str | None, list[str] | None]]) -> None:
        self._modules = modules

    def find_spec(self, name: str, path: object, target: object = None) -> ModuleSpec | None:
        if name not in self._modules:
            return None
        file, folders = self._modules[name]
        if file is not None:
            return spec_from_file_location(name, file, submodule_search_locations=folders)
        namespace = ModuleSpec(name, None)
        namespace.submodule_search_locations = folders
        return namespace


class _Server:
    """Answers the parent, and is the `Parent` that handlers call back through."""

    def __init__(self, pipe: Pipe, entry: Entry) -> None:
        self._pipe = pipe
        self._entry = entry
        self._handlers: dict[str, Handler] | None = None
        self._turn = threading.Lock()
        """Held by whichever thread is using the pipe."""

    def run(self) -> NoReturn:
        self._turn.acquire()
        while True:
            try:
                request = self._pipe.receive()
                self._turn.release()
                try:
                    result = self._answer(request)
                finally:
                    self._turn.acquire()
                self._pipe.send(Frame(Kind.RESULT, request.name, result))
            except Closed:
                raise
            except BaseException as error:
                self._pipe.send(faults.report(error))

    def call(self, call: Call[A, R], argument: A) -> R:
        with self._turn:
            self._pipe.send(Frame(Kind.CALL, call.name, argument))
            return call.read_result(self._pipe.receive().value)

    def _answer(self, request: Frame) -> object:
        if self._handlers is None:
            self._handlers = {handler.call.name: handler for handler in self._entry(self)}
        if request.name not in self._handlers:
            raise AgentError(f"The child has no handler for the call {request.name!r}.")
        handler = self._handlers[request.name]
        return handler.function(handler.call.read_argument(request.value))
