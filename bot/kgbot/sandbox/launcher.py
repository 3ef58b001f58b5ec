"""Confines itself, proves it, and becomes a script's interpreter."""

import json
import os
import signal
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NoReturn

from kgbot.sandbox import proof
from kgbot.sandbox.confine import confine_script
from kgbot.sandbox.mechanism import Mechanism
from kgbot.sandbox.supervisor import READY
from kgbot.sandbox.view import View


def main() -> NoReturn:
    orders = json.load(sys.stdin)
    reports = os.dup(1)  # Closed by `exec`, so the script cannot write to it.
    os.dup2(2, 1)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    command = orders["command"]
    try:
        _confine(orders)
        os.chdir(orders["directory"])
        for name in (signal.SIGPIPE, signal.SIGXFSZ):  # Python ignores them, and `exec` keeps that.
            signal.signal(name, signal.SIG_DFL)
        os.write(reports, READY)
        try:
            os.execvpe(command[0], command, orders["environment"])
        except OSError as error:
            raise RuntimeError(f"{command[0]} cannot be run there ({error.strerror})") from None
    except Exception as error:
        os.write(reports, str(error).encode(errors="replace"))
    os._exit(1)


def _confine(orders: Mapping[str, Any]) -> None:
    sys.path[:] = orders["path"]
    view = View(**{key: tuple(map(Path, paths)) for key, paths in orders["view"].items()})
    limits = orders["limits"]
    # Twice the limit, so that the supervisor usually gets there first and can name the cause.
    tasks = orders["tasks"] + 2 * limits["tasks"]
    mechanism = Mechanism(orders["mechanism"])
    confine_script(mechanism, view, 2 * limits["memory_mb"], tasks, limits["file_mb"])
    if orders["targets"] is not None:
        breaches = proof.attempt(proof.Targets(**orders["targets"]), (), programs=True)
        if breaches:
            raise RuntimeError(f"it is not confined: it could {', '.join(breaches)}")
