"""Starts a child, and refuses it unless it proves its confinement."""

import sys
import time
from contextlib import ExitStack
from importlib.machinery import PathFinder

from kgbot.sandbox import gpu, proof
from kgbot.sandbox.mechanism import Mechanism
from kgbot.sandbox.pipe import Closed, Frame, Junk, Kind, Late, Oversized
from kgbot.sandbox.process import Process
from kgbot.sandbox.profile import Profile
from kgbot.sandbox.view import import_path, view_of

START_SECONDS = 60.0


class CannotStart(Exception):
    """Says why in full, which is safe because the child has had no text."""


def start_confined(profile: Profile, mechanism: Mechanism) -> Process:
    """A child that has run only kgbot's own code, and waits to be told what to load."""
    view = view_of(profile)
    environment = gpu.environment() if profile.gpu else {}
    try:
        with ExitStack() as stack, ExitStack() as on_failure:
            trial = None if mechanism is Mechanism.NONE else stack.enter_context(proof.trial())
            process = Process(profile, mechanism, view, environment)
            on_failure.callback(process.stop)
            orders = {
                "mechanism": mechanism,
                "path": [str(path) for path in import_path()],
                "read": [str(path) for path in view.read],
                "devices": [str(path) for path in view.devices],
                "gpu": profile.gpu,
                "memory_mb": profile.memory_mb,
                "variables": list(environment),
                "targets": trial and trial.targets,
            }
            reported = _exchange(process, Frame(Kind.START, value=orders), Kind.PROOF).value
            if not isinstance(reported, list):
                raise CannotStart("it gave no proof of its confinement")
            if trial and (breaches := trial.breaches(reported)):
                raise CannotStart(f"it is not confined: it could {', '.join(breaches)}")
            on_failure.pop_all()
            return process
    except OSError as error:
        raise CannotStart(str(error)) from error


def load_entry(process: Process, profile: Profile) -> None:
    modules = _locate(profile)
    _exchange(process, Frame(Kind.LOAD, profile.entry, modules), Kind.READY)


def _locate(profile: Profile) -> dict[str, tuple[str | None, list[str] | None]]:
    """Where the entry's module and its packages are, without importing any of them.

    The child could not always find them itself, since it may not list the folders above its view.
    """
    found: dict[str, tuple[str | None, list[str] | None]] = {}
    parts = profile.entry.partition(":")[0].split(".")
    if parts[0] == "kgbot":
        return found
    folders: list[str] | None = [*sys.path, *(str(path.absolute()) for path in profile.read)]
    for depth, part in enumerate(parts, 1):
        spec = PathFinder.find_spec(part, folders or [])
        if spec is None:
            break
        inside = spec.submodule_search_locations
        folders = None if inside is None else list(inside)
        found[".".join(parts[:depth])] = (spec.origin, folders)
    return found


def _exchange(process: Process, frame: Frame, expected: Kind) -> Frame:
    deadline = time.monotonic() + START_SECONDS
    try:
        process.pipe.send(frame, deadline)
        reply = process.pipe.receive(deadline)
    except Closed:
        ending = process.ending()
        if process.overran_memory:
            raise CannotStart("it needs more memory than its limit") from None
        raise CannotStart(process.complaint() or f"it ended with {ending}") from None
    except Late:
        raise CannotStart(f"it was not ready in {START_SECONDS:g} seconds") from None
    except (Junk, Oversized):
        raise CannotStart("it sent junk") from None
    if reply.kind is Kind.FAULT:
        if reply.name == MemoryError.__name__:
            raise CannotStart("it needs more memory than its limit")
        raise CannotStart(f"{reply.name}: {reply.value}")
    if reply.kind is not expected:
        raise CannotStart("it sent junk")
    return reply
