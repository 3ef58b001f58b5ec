"""Runs a program that may start others, confined to one folder.

Three processes take part. This one starts a supervisor, which stays outside the sandbox to count
and to kill. The supervisor starts a launcher, which confines itself, proves it, and becomes the
program.
"""

import json
import os
import subprocess
import sys
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from dataclasses import asdict, dataclass
from pathlib import Path

from kgbot.sandbox import bubblewrap, proof, seatbelt
from kgbot.sandbox.mechanism import Mechanism
from kgbot.sandbox.start import START_SECONDS
from kgbot.sandbox.view import PACKAGE, View, import_path, script_view

_SYSTEM_PATH = "/usr/local/bin:/usr/bin:/bin"


@dataclass(frozen=True)
class Limits:
    memory_mb: int = 2048
    """For all its processes together."""
    tasks: int = 256
    """Processes and threads."""
    file_mb: int = 256


@dataclass(frozen=True)
class Ending:
    failure: str
    """Completes "The script …". Empty if it exited with status 0."""
    output: str = ""
    """The end of its standard output and error."""


def run_script(
    command: Sequence[str],
    directory: Path,
    scratch: Path,
    seconds: float,
    mechanism: Mechanism,
    limits: Limits | None = None,
) -> Ending:
    """Starts in `directory`, and may write only under `scratch`. No process outlives the call."""
    view, home = script_view(scratch), scratch / "tmp"
    try:
        home.mkdir(exist_ok=True)
        with ExitStack() as stack:
            trial = None if mechanism is Mechanism.NONE else stack.enter_context(proof.trial())
            launch = {
                "mechanism": mechanism,
                "path": list(map(str, import_path())),
                "view": {key: list(map(str, paths)) for key, paths in asdict(view).items()},
                "limits": asdict(limits or Limits()),
                "targets": trial and asdict(trial.targets),
                "command": list(command),
                "directory": str(directory),
                "environment": _environment(home),
            }
            wrapped = [*_wrapper(mechanism, view), *_python("launcher")]
            orders = {"command": wrapped, "launch": launch, "start_seconds": START_SECONDS}
            ending = _supervised(orders | {"seconds": seconds}, seconds + 2 * START_SECONDS)
            if trial and (breaches := trial.breaches([])):
                return Ending(f"was not confined: it could {', '.join(breaches)}")
            return ending
    except OSError as error:
        return Ending(f"could not start (sandbox: {mechanism}): {error}")


def _environment(home: Path) -> dict[str, str]:
    path = f"{Path(sys.executable).parent}:{_SYSTEM_PATH}"
    usual = {"PATH": path, "HOME": str(home), "TMPDIR": str(home), "LANG": "C.UTF-8"}
    return usual | {"GIT_CONFIG_NOSYSTEM": "1"}  # git stops at a config that it may not read.


def _python(module: str) -> list[str]:
    return [sys.executable, "-I", "-S", "-B", "-X", "utf8", f"{PACKAGE}/sandbox/boot.py", module]


def _wrapper(mechanism: Mechanism, view: View) -> list[str]:
    match mechanism:
        case Mechanism.BUBBLEWRAP:
            return bubblewrap.wrapper(view, gpu=False)
        case Mechanism.SANDBOX_EXEC:
            return seatbelt.script_wrapper(view)
        case Mechanism.LANDLOCK | Mechanism.NONE:
            return []


def _supervised(orders: dict[str, object], seconds: float) -> Ending:
    """The supervisor ends everything once its `leash` closes, so also if this process is killed."""
    held, leash = os.pipe()
    with ExitStack() as stack:
        stack.callback(os.close, held)
        try:
            supervisor = subprocess.Popen(
                _python("supervisor"),
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                pass_fds=[held],
                env={},
                cwd="/",
                start_new_session=True,
            )
            stack.enter_context(supervisor)
        finally:
            stack.callback(os.close, leash)
        with suppress(subprocess.TimeoutExpired, ValueError):
            request = json.dumps(orders | {"leash": held}).encode()
            return Ending(**json.loads(supervisor.communicate(request, seconds)[0]))
    return Ending("gave no result, because its supervisor failed. Run `kgbot doctor`")
