"""Watches a script from outside its sandbox, and ends every process that it started."""

import json
import os
import select
import signal
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from kgbot.sandbox.prctl import prctl

READY = b"ready\n"
"""What the launcher reports once it is confined. Anything else says why it could not start."""

_TAIL_BYTES = 16 << 10
_WATCH_SECONDS = 0.05 if sys.platform == "linux" else 0.5
_PR_SET_CHILD_SUBREAPER = 36


@dataclass(frozen=True)
class _Process:
    pid: int
    parent: int
    group: int
    threads: int
    resident_kb: int


def main() -> None:
    orders = json.load(sys.stdin)
    if sys.platform == "linux":
        # Orphans become this process's children, so a new session is no way out of its sight.
        prctl(_PR_SET_CHILD_SUBREAPER, 1)
    for name in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(name, lambda *_: sys.exit(1))
    script = _Script(orders)
    try:
        overrun = script.watch()
    finally:
        script.end()
    failure, output = script.failure(overrun), script.output.decode(errors="replace")
    json.dump({"failure": failure, "output": output}, sys.stdout)


class _Script:
    def __init__(self, orders: Mapping[str, Any]) -> None:
        self._orders, self._limits = orders, orders["launch"]["limits"]
        self._status: int | None = None
        self._report = self.output = b""
        self._reports, reports = os.pipe()
        self._outputs, outputs = os.pipe()
        self._open = [self._reports, self._outputs]
        self._launcher = subprocess.Popen(
            orders["command"],
            stdin=subprocess.PIPE,
            stdout=reports,
            stderr=outputs,
            env={},
            start_new_session=True,
        )
        os.close(reports)
        os.close(outputs)

    def watch(self) -> str:
        """Until the script exits, or passes the limit that this returns."""
        assert self._launcher.stdin is not None
        with suppress(BrokenPipeError), self._launcher.stdin as launch:
            launch.write(json.dumps(self._orders["launch"] | {"tasks": _tasks_of_user()}).encode())
        seconds, is_started = self._orders["start_seconds"], False
        since = looked = time.monotonic()
        while self._status is None:
            self._read(_WATCH_SECONDS)
            self._reap()
            now = time.monotonic()
            if self._report and not is_started:
                seconds, is_started, since = self._orders["seconds"], True, now
            if self._status is None and now - since > seconds:
                return f"ran past its limit of {seconds:g} seconds"
            if now - looked >= _WATCH_SECONDS:
                if overrun := self._overrun():
                    return overrun
                looked = time.monotonic()
        return ""

    def _overrun(self) -> str:
        if select.select([self._orders["leash"]], [], [], 0)[0]:
            return "was stopped with kgbot"
        family = _descendants()
        if sum(process.threads for process in family) > self._limits["tasks"]:
            return f"ran past its limit of {self._limits['tasks']} processes and threads"
        if sum(process.resident_kb for process in family) >> 10 > self._limits["memory_mb"]:
            return f"ran past its limit of {self._limits['memory_mb']} MB of memory"
        return ""

    def end(self) -> None:
        """A whole group at once where that can be done, since no `fork` slips past such a kill."""
        _kill(-self._launcher.pid)
        while self._reap():
            for process in _descendants():
                _kill(process.pid if process.group == os.getpgrp() else -process.group)
            time.sleep(0.005)
        for _ in range(64):  # More than a pipe holds.
            self._read(0)

    def failure(self, overrun: str) -> str:
        if self._report != READY:
            said = self._report.removeprefix(READY).decode(errors="replace").strip()
            reason = said or overrun or "the sandbox ended before it did"
            return f"could not start (sandbox: {self._orders['launch']['mechanism']}): {reason}"
        if overrun:
            return f"{overrun}, and was stopped"
        if self._status is not None and self._status < 0:
            return f"was ended by signal {-self._status}"
        return "" if self._status == 0 else f"exited with status {self._status}"

    def _read(self, seconds: float) -> None:
        # With both pipes closed, the script is about to be reaped.
        for pipe in select.select(self._open, [], [], seconds if self._open else seconds / 10)[0]:
            data = os.read(pipe, 1 << 16)
            if not data:
                self._open.remove(pipe)
            elif pipe == self._reports:
                self._report = (self._report + data)[:_TAIL_BYTES]
            else:
                self.output = (self.output + data)[-_TAIL_BYTES:]

    def _reap(self) -> bool:
        """Whether any child is left."""
        try:
            while (ended := os.waitpid(-1, os.WNOHANG))[0]:
                if ended[0] == self._launcher.pid and self._status is None:
                    self._status = os.waitstatus_to_exitcode(ended[1])
        except ChildProcessError:
            return False
        return True


def _kill(target: int) -> None:
    with suppress(ProcessLookupError, PermissionError):
        os.kill(target, signal.SIGKILL)


def _descendants() -> list[_Process]:
    children = defaultdict(list)
    for process in _processes():
        children[process.parent].append(process)
    family = children.pop(os.getpid(), [])
    for process in family:
        family += children.pop(process.pid, [])
    return family


def _processes(user: int | None = None) -> Iterator[_Process]:
    if sys.platform != "linux":
        command = ["/bin/ps", "-axo", "pid=,ppid=,pgid=,rss="]
        for row in subprocess.run(command, capture_output=True).stdout.splitlines():
            pid, parent, group, resident = map(int, row.split())
            yield _Process(pid, parent, group, 1, resident)
        return
    page_kb = os.sysconf("SC_PAGE_SIZE") >> 10
    for folder in Path("/proc").glob("[0-9]*"):
        with suppress(OSError, IndexError):  # It has just ended.
            if user is None or folder.stat().st_uid == user:
                fields = (folder / "stat").read_bytes().rpartition(b")")[2].split()
                parent, group, threads, pages = (int(fields[at]) for at in (1, 2, 17, 21))
                yield _Process(int(folder.name), parent, group, threads, pages * page_kb)


def _tasks_of_user() -> int:
    """The kernel's limit on processes counts all of a user's."""
    return sum(process.threads for process in _processes(os.getuid()))
