"""Jobs under launchd, on macOS."""

import os
import plistlib
import re
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from xml.parsers.expat import ExpatError

from kgbot.config.home import expanded
from kgbot.errors import UsageError
from kgbot.jobs.schedule.job import Kind, Target
from kgbot.jobs.schedule.service import STOP_SECONDS, Command, Setup, answer, one_line, require
from kgbot.jobs.schedule.slot import DAILY, DAYS, Slot

SYSTEM_JOBS = Path("/Library/LaunchDaemons")


@dataclass(frozen=True)
class Launchd:
    system: bool

    @property
    def folder(self) -> Path:
        return SYSTEM_JOBS if self.system else expanded("~/Library/LaunchAgents")

    def files(self, target: Target) -> list[Path]:
        return [self.folder / f"{_label(target)}.plist"]

    def credentials(self, config: Path) -> Path:
        """The job reads them itself, with its account's rights."""
        return config / "credentials"

    def render(self, setup: Setup) -> dict[Path, str]:
        from kgbot.jobs.schedule.account import PYTHON

        job, home, label = setup.job, setup.needs.home, _label(setup.job.target)
        plist = _parsed(*setup.pattern(f"launchd/kgbot.{job.target.kind}.plist"))
        command = [*PYTHON, "kgbot", *job.arguments]
        if job.slot:
            when = str(home.state / "timers" / label), job.slot.day, job.slot.at
            command = [*PYTHON, "kgbot.jobs.schedule.catch_up", *when, *command]
            plist |= {"StartCalendarInterval": _interval(job.slot), "RunAtLoad": True}
        environment = {**setup.environment, "CREDENTIALS_DIRECTORY": str(setup.stock.folder)}
        plist |= {
            "Label": label,
            "ProgramArguments": list(map(one_line, command)),
            "EnvironmentVariables": plist.get("EnvironmentVariables", {})
            | {name: one_line(value) for name, value in environment.items()},
            "WorkingDirectory": str(home.config),
            "StandardOutPath": str(_log(setup)),
            "StandardErrorPath": str(_log(setup)),
        }
        plist |= {"UserName": setup.account.name} if self.system else {}
        text = plistlib.dumps(plist).decode().replace("<plist", f"<!-- {setup.mark} -->\n<plist", 1)
        return {self.files(job.target)[0]: text}

    def is_reachable(self) -> bool:
        return answer("launchctl", "print", self._domain) is not None

    def is_enabled(self, target: Target) -> bool:
        """launchd loads whatever is in its folder."""
        return True

    def is_active(self, target: Target) -> bool:
        return answer("launchctl", "print", self._service(target)) is not None

    def enabling(self, target: Target, *, has_changed: bool) -> list[Command]:
        is_loaded, name = self.is_active(target), self._service(target)
        if is_loaded and not has_changed:
            return []
        steps = [["bootout", name]] if is_loaded else []
        steps += [["enable", name], ["bootstrap", self._domain, str(self.files(target)[0])]]
        return [["launchctl", *step] for step in steps]

    def carry_out(self, command: Command) -> None:
        """`bootout` can return, even with an error, while the job is still saving its work."""
        if command[1] != "bootout":
            require(command)
            return
        answer(*command)
        deadline = time.monotonic() + STOP_SECONDS
        while answer("launchctl", "print", command[2]) is not None:
            if time.monotonic() > deadline:
                require(command)
                return
            time.sleep(0.5)

    def withdraw(self, target: Target) -> None:
        if self.is_active(target):
            self.carry_out(["launchctl", "bootout", self._service(target)])
        self.files(target)[0].unlink()

    def advice(self, setup: Setup) -> list[str]:
        log = _log(setup)
        notes = [f"Its log: {log}"]
        if not log.parent.is_dir():
            notes.append(f"Make {log.parent}, as {setup.account.name}, before it first starts.")
        if not self.system:
            notes.append("It runs only while you are logged in. With --system it needs no login.")
        return notes

    @property
    def _domain(self) -> str:
        return "system" if self.system else f"gui/{os.geteuid()}"

    def _service(self, target: Target) -> str:
        return f"{self._domain}/{_label(target)}"


def _label(target: Target) -> str:
    """Capitals are escaped too, since the disk may not tell them from small letters."""
    name = re.sub(rb"[^a-z0-9-]", lambda byte: b"_%02x" % byte[0][0], target.genome.encode())
    return f"kgbot.genome.{name.decode()}" if target.kind is Kind.GENOME else f"kgbot.{target.kind}"


def _interval(slot: Slot) -> dict[str, int]:
    day = {} if slot.day == DAILY else {"Weekday": (DAYS.index(slot.day) + 1) % 7}
    return {**day, "Hour": slot.hour, "Minute": slot.minute}


def _log(setup: Setup) -> Path:
    return setup.account.home / "Library/Logs" / f"{_label(setup.job.target)}.log"


def _parsed(file: Path, data: bytes) -> dict[str, Any]:
    try:
        plist = plistlib.loads(data)
    except (ValueError, ExpatError):
        plist = None
    if not isinstance(plist, dict):
        raise UsageError(f"{file} is not the property list of a job. Correct or remove it.")
    return plist
