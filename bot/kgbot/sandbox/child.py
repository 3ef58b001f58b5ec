"""The parent's handle on a confined child."""

import os
import threading
import time
import weakref
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Self

from kgbot.errors import AgentError, KgbotError, UsageError
from kgbot.sandbox import faults
from kgbot.sandbox.calls import A, Call, Handler, R, WrongType
from kgbot.sandbox.mechanism import Mechanism
from kgbot.sandbox.pipe import MAX_FRAME_MB, Closed, Frame, Junk, Kind, Late, Oversized
from kgbot.sandbox.process import Process
from kgbot.sandbox.profile import Profile
from kgbot.sandbox.start import CannotStart, load_entry, start_confined


class Child:
    """Starts at the first call and stays alive, so that a model is loaded once."""

    def __init__(self, profile: Profile, mechanism: Mechanism) -> None:
        self.profile = profile
        self.mechanism = mechanism
        self._process: Process | None = None
        self._stop: weakref.finalize[[], Child] | None = None
        self._turn = threading.RLock()
        self._in_call = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Ends the process. The next call starts a fresh one."""
        with self._turn:
            if self._stop is not None:
                self._stop()
            self._process = self._stop = None

    def call(
        self, call: Call[A, R], argument: A, *, seconds: float, serving: Sequence[Handler] = ()
    ) -> R:
        """Runs one of the child's handlers, which may call back only to those in `serving`.

        `seconds` leaves out starting the process and the time spent in `serving`.
        """
        with self._turn:
            if self._in_call:
                raise RuntimeError(f"The {self.profile.role} was called while it was calling back.")
            self._in_call = True
            try:
                process = self._process or self._start()
                reply = self._converse(process, call, argument, seconds, serving)
                with self._blaming(process, seconds):
                    if reply.kind is Kind.RESULT and reply.name == call.name:
                        return call.read_result(reply.value)
                    error = self._error_in(reply)
            except BaseException:
                self.close()
                raise
            finally:
                self._in_call = False
        raise error

    def _start(self) -> Process:
        role = self.profile.role
        for path in self.profile.read:
            if not os.access(path, os.R_OK):
                raise UsageError(f"The {role} needs {path}, which is missing or unreadable.")
        try:
            self._process = process = start_confined(self.profile, self.mechanism)
            self._stop = weakref.finalize(self, process.stop)
            load_entry(process, self.profile)
        except CannotStart as error:
            raise AgentError(
                f"The {role} could not start (sandbox: {self.mechanism}): {error}. "
                "Run `kgbot doctor` to check this machine."
            ) from None
        return process

    def _converse(
        self,
        process: Process,
        call: Call[A, R],
        argument: A,
        seconds: float,
        serving: Sequence[Handler],
    ) -> Frame:
        """Serves the child's calls until it sends anything else."""
        handlers = {handler.call.name: handler for handler in serving}
        deadline = time.monotonic() + seconds
        outgoing = Frame(Kind.CALL, call.name, argument)
        while True:
            with self._blaming(process, seconds):
                process.pipe.send(outgoing, deadline)
                frame = process.pipe.receive(deadline)
                if frame.kind is not Kind.CALL:
                    return frame
                if frame.name not in handlers:
                    raise self._stopped("asked for something that it may not have")
                handler = handlers[frame.name]
                asked = handler.call.read_argument(frame.value)
            paused = time.monotonic()
            outgoing = Frame(Kind.RESULT, frame.name, handler.function(asked))
            deadline += time.monotonic() - paused

    def _error_in(self, reply: Frame) -> KgbotError:
        """The error of a child that is fit to go on. Raises for one that is not."""
        if reply.kind not in (Kind.ERROR, Kind.FAULT):
            raise Junk
        if reply.name == MemoryError.__name__:
            raise self._out_of_memory()
        if reply.name == Oversized.__name__:
            raise Oversized
        return faults.revive(reply, self.profile.role)

    @contextmanager
    def _blaming(self, process: Process, seconds: float) -> Iterator[None]:
        """Turns trouble on the pipe into an error that an operator can read."""
        try:
            yield
        except Late:
            raise self._stopped(f"ran past its limit of {seconds:g} seconds") from None
        except Oversized:
            raise self._stopped(f"sent or needed a message of over {MAX_FRAME_MB} MB") from None
        except (Junk, WrongType):
            raise self._stopped("sent a malformed message") from None
        except Closed:
            ending = process.ending()
            if process.overran_memory:
                raise self._out_of_memory() from None
            raise AgentError(f"The {self.profile.role} crashed ({ending}).") from None

    def _out_of_memory(self) -> AgentError:
        limit = self.profile.memory_mb
        return self._stopped(
            "ran out of memory" if limit is None else f"ran past its limit of {limit} MB of memory"
        )

    def _stopped(self, reason: str) -> AgentError:
        return AgentError(f"The {self.profile.role} {reason}, and was stopped.")
