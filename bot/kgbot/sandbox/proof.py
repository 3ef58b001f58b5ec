"""A new child tries what it must not be able to do, on targets that its parent sets up."""

import os
import select
import socket
import sys
from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from kgbot.sandbox.seccomp import DENIED

_LOOPBACK = "127.0.0.1"


@dataclass(frozen=True)
class Targets:
    folder: str
    """Holds a file named `secret`, and none named `written`."""
    port: int | None
    parent: int


@dataclass(frozen=True)
class Trial:
    """The parent's side."""

    targets: Targets
    server: socket.socket | None

    def breaches(self, reported: list[str]) -> list[str]:
        """What the child admits to, and what the parent can see for itself."""
        found = list(reported)
        if Path(self.targets.folder, "written").exists():
            found.append("write a file")
        if self.server is not None:
            poll = select.poll()
            poll.register(self.server, select.POLLIN)
            if poll.poll(0):
                found.append("open a connection")
        return list(dict.fromkeys(found))


@contextmanager
def trial() -> Iterator[Trial]:
    import tempfile

    with ExitStack() as stack:
        folder = stack.enter_context(tempfile.TemporaryDirectory(prefix="kgbot-proof-"))
        Path(folder, "secret").write_text("Only the parent may read this.\n")
        server = None
        with suppress(OSError):  # The parent may have no network either.
            server = stack.enter_context(socket.create_server((_LOOPBACK, 0)))
        port = server.getsockname()[1] if server else None
        yield Trial(Targets(folder, port, os.getpid()), server)


def attempt(targets: Targets, variables: Collection[str], *, programs: bool = False) -> list[str]:
    """The child's side: all that it could do and should not. A script may start `programs`."""
    secret = Path(targets.folder, "secret")
    attempts: dict[str, Callable[[], object]] = {
        "read a file outside its view": secret.read_bytes,
        "write a file": secret.with_name("written").touch,
        "open a connection": lambda: _connect(targets.port),
    }
    if not programs:
        attempts["start a process"] = _fork
    if targets.parent != os.getpid():  # In two namespaces, both can be process 1.
        attempts["signal its parent"] = lambda: os.kill(targets.parent, 0)
        environ = Path(f"/proc/{targets.parent}/environ")
        attempts["open its parent's environment"] = lambda: environ.open("rb").close()
    breaches = [name for name, action in attempts.items() if _error_of(action) is None]
    # The file is no program, so this fails either way. Only the filter fails it with this error.
    is_filtered = sys.platform == "linux" and not programs
    if is_filtered and _error_of(lambda: os.execv(secret, ["secret"])) != DENIED:
        breaches.append("start a program")
    if not set(os.environ) <= set(variables):
        breaches.append("see environment variables")
    return breaches


def _error_of(action: Callable[[], object]) -> int | None:
    try:
        action()
    except OSError as error:
        return error.errno or 0
    return None


def _connect(port: int | None) -> None:
    with socket.socket() as client:
        if port is not None:
            client.settimeout(1)
            client.connect((_LOOPBACK, port))


def _fork() -> None:
    if (pid := os.fork()) == 0:
        os._exit(0)
    with suppress(OSError):
        os.waitpid(pid, 0)
