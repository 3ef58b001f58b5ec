"""What systemd and launchd have in common."""

import shlex
import subprocess
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from kgbot.config.assets import shipped
from kgbot.errors import KgbotError, UsageError
from kgbot.jobs.schedule.job import Job, Mark, Target

if TYPE_CHECKING:
    from kgbot.jobs.schedule.account import Account
    from kgbot.jobs.schedule.needs import Needs
    from kgbot.jobs.schedule.secrets import Stock

SYSTEM_SETTINGS = Path("/etc/kgbot")
"""Root acts on overrides and credentials, so it takes none from where the account can write."""

STOP_SECONDS = 180

Command = Sequence[str]


@dataclass(frozen=True)
class Setup:
    job: Job
    account: "Account"
    environment: Mapping[str, str]
    needs: "Needs"
    stock: "Stock"
    overrides: Path

    @property
    def mark(self) -> Mark:
        return Mark(self.job, str(self.needs.home.config), self.account.name)

    def pattern(self, name: str) -> tuple[Path, bytes]:
        """The shipped unit, or the operator's in its place."""
        file = self.overrides / name if (self.overrides / name).exists() else shipped(name)
        return file, file.read_bytes()


class Init(Protocol):
    """A service manager: the user's own, or the system's."""

    @property
    def system(self) -> bool: ...

    @property
    def folder(self) -> Path: ...

    def files(self, target: Target) -> list[Path]:
        """The service comes first."""

    def credentials(self, config: Path) -> Path: ...

    def render(self, setup: Setup) -> dict[Path, str]: ...

    def is_reachable(self) -> bool: ...

    def is_enabled(self, target: Target) -> bool:
        """Starts no program."""

    def is_active(self, target: Target) -> bool: ...

    def enabling(self, target: Target, *, has_changed: bool) -> list[Command]:
        """The commands that make written files take effect."""

    def carry_out(self, command: Command) -> None: ...

    def withdraw(self, target: Target) -> None:
        """Stops the job, and deletes its files."""

    def advice(self, setup: Setup) -> list[str]: ...


def answer(*command: str) -> str | None:
    """Its output, or nothing if it is not there or fails."""
    try:
        return require(command)
    except KgbotError:
        return None


def require(command: Command) -> str:
    try:
        done = subprocess.run(
            command,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            errors="replace",
            timeout=STOP_SECONDS,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        said = error.strerror if isinstance(error, OSError) else "it did not end"
    else:
        if done.returncode == 0:
            return done.stdout.strip()
        said = done.stderr.strip().rstrip(".") or f"status {done.returncode}"
    raise KgbotError(f"`{shlex.join(command)}` failed: {said}. Mend that, and try again.")


def one_line(text: str) -> str:
    """Neither a unit nor a plist can hold a control character, or bytes that are not UTF-8."""
    if any(c < " " or c == "\x7f" or "\ud800" <= c <= "\udfff" for c in text):
        raise UsageError(f"{text!a} has a character that a timer cannot hold. Rename it.")
    return text
