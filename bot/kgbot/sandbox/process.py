"""A child's operating-system process: spawned, watched and killed."""

import json
import os
import signal
import subprocess
import sys
import threading
from concurrent.futures import Future
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import IO

from kgbot.sandbox import bubblewrap, seatbelt
from kgbot.sandbox.mechanism import Mechanism
from kgbot.sandbox.pipe import Pipe
from kgbot.sandbox.profile import Profile
from kgbot.sandbox.view import PACKAGE, View

_WATCH_SECONDS = 0.1 if sys.platform == "linux" else 1.0
_EXIT_SECONDS = 2.0


class Process:
    def __init__(
        self, profile: Profile, mechanism: Mechanism, view: View, environment: dict[str, str]
    ) -> None:
        self.overran_memory = False
        self._mechanism = mechanism
        # Such a child's address space is limited, and its filter keeps it from raising the limit.
        is_bounded = mechanism in (Mechanism.LANDLOCK, Mechanism.BUBBLEWRAP) and not profile.gpu
        self._memory_mb = None if is_bounded else profile.memory_mb
        self._stopping = threading.Event()
        self._looking = threading.RLock()  # The collector may call `stop` on the watching thread.
        self._told = b""
        with ExitStack() as kept, ExitStack() as passed:
            stdin, requests = _pipe(passed, kept)
            replies, stdout = _pipe(kept, passed)
            self._stderr, stderr = _pipe(kept, passed)
            self._info, info = _pipe(kept, passed)
            command = _command(mechanism, view, profile.gpu, info.fileno())
            spawned: Future[subprocess.Popen[bytes]] = Future()

            def keep() -> None:
                try:
                    popen = subprocess.Popen(
                        command,
                        stdin=stdin,
                        stdout=stdout,
                        stderr=stderr,
                        pass_fds=[info.fileno()] if mechanism is Mechanism.BUBBLEWRAP else [],
                        env=environment,
                        cwd="/",
                        start_new_session=True,  # No terminal, and so no Ctrl-C.
                    )
                except Exception as error:
                    spawned.set_exception(error)
                else:
                    spawned.set_result(popen)
                    self._watch(popen.pid)

            # Linux ties a child's life to the thread that spawned it. The caller's may end early.
            keeper = threading.Thread(target=keep, name=f"kgbot-{profile.role}", daemon=True)
            os.set_blocking(self._stderr.fileno(), False)
            os.set_blocking(self._info.fileno(), False)
            try:
                keeper.start()
                self._popen = spawned.result()
            except BaseException:
                self._stopping.set()
                raise
            self.pipe = Pipe(replies.fileno(), requests.fileno())
            self._files = kept.pop_all()

    def ending(self) -> str:
        """How a child that closed its pipe came to end."""
        try:
            with self._looking:
                self._memory_mb = None  # Once it is reaped, its ID may be someone else's.
            status = self._popen.wait(_EXIT_SECONDS)
        except subprocess.TimeoutExpired:
            return "it closed its pipe"
        if self._mechanism is Mechanism.BUBBLEWRAP and status > 128:
            status = 128 - status
        with suppress(ValueError):
            return f"signal {signal.Signals(-status).name}"
        return f"exit status {status}"

    def complaint(self) -> str:
        """The last line from a failed start. A child gives up this pipe before it gets any text."""
        lines = (self._stderr.read(1 << 16) or b"").decode(errors="replace").strip().splitlines()
        return lines[-1].strip() if lines else ""

    def stop(self) -> None:
        """A child has nothing to save, so it is not asked first."""
        with self._files, self._looking:
            self._stopping.set()
            if self._popen.returncode is None:
                _kill(self._popen.pid)
                self._popen.wait()

    def _watch(self, leader: int) -> None:
        """Bounds memory in use, for children whose address space cannot be limited."""
        pid = leader
        while not self._stopping.wait(None if self._memory_mb is None else _WATCH_SECONDS):
            with self._looking, suppress(OSError, ValueError):
                if self._stopping.is_set() or self._memory_mb is None:
                    continue
                if self._mechanism is Mechanism.BUBBLEWRAP and pid == leader:
                    self._told += self._info.read(1 << 12) or b""
                    pid = json.loads(self._told)["child-pid"]
                if _resident_mb(pid) > self._memory_mb:
                    self.overran_memory = True
                    _kill(leader)


def _pipe(reader: ExitStack, writer: ExitStack) -> tuple[IO[bytes], IO[bytes]]:
    read, write = os.pipe()
    return (
        reader.enter_context(os.fdopen(read, "rb", buffering=0)),
        writer.enter_context(os.fdopen(write, "wb", buffering=0)),
    )


def _command(mechanism: Mechanism, view: View, gpu: bool, info_descriptor: int) -> list[str]:
    # Without `site`, no `.pth` file runs code, or starts a thread, ahead of the confinement.
    python = [sys.executable, "-I", "-S", "-B", "-X", "utf8", str(PACKAGE / "sandbox" / "boot.py")]
    match mechanism:
        case Mechanism.BUBBLEWRAP:
            return [*bubblewrap.wrapper(view, gpu=gpu, info_descriptor=info_descriptor), *python]
        case Mechanism.SANDBOX_EXEC:
            return [*seatbelt.wrapper(view, gpu=gpu), *python]
        case Mechanism.LANDLOCK | Mechanism.NONE:
            return python


def _kill(leader: int) -> None:
    with suppress(ProcessLookupError, PermissionError):  # macOS gives the latter for a zombie.
        os.killpg(leader, signal.SIGKILL)


def _resident_mb(pid: int) -> int:
    """On Linux this leaves out mapped files, such as a model's, which the kernel can drop."""
    if sys.platform == "linux":
        lines = Path(f"/proc/{pid}/status").read_bytes().splitlines()
        kinds = (b"RssAnon:", b"RssShmem:", b"VmSwap:")
        return sum(int(line.split()[1]) for line in lines if line.startswith(kinds)) >> 10
    asked = subprocess.run(["/bin/ps", "-o", "rss=", "-p", str(pid)], capture_output=True)
    return int(asked.stdout) >> 10
