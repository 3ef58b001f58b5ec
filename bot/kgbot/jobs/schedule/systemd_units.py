"""A shipped unit, with the paths, the account and the secrets of one job filled in."""

import shutil
import stat
import sys
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from kgbot.jobs.schedule.account import PYTHON
from kgbot.jobs.schedule.service import Setup
from kgbot.jobs.schedule.slot import DAILY, Slot
from kgbot.jobs.schedule.unit_text import command_line, edited, values, verbatim, word
from kgbot.sandbox.mechanism import Mechanism
from kgbot.sandbox.view import PACKAGE

_TEMPORARY = ("/tmp", "/var/tmp")


def service(pattern: str, setup: Setup, *, system: bool) -> str:
    needs, stock = setup.needs, setup.stock
    writable = _outermost([*needs.caches, *needs.folders])
    environment, hidden = dict(setup.environment), [stock.folder, *needs.hidden]
    settings: dict[str, list[str]] = {
        "ExecStart": [command_line([*PYTHON, "kgbot", *setup.job.arguments])],
        "User": [verbatim(setup.account.name)] if system else [],
        "StateDirectory": [],
        "StateDirectoryMode": [],
        "WorkingDirectory": [verbatim(needs.home.config)],
        "ExecStartPre": [_making(setup, system=system), *values(pattern, "ExecStartPre")],
    }
    if not system:
        # Only in a user namespace can a user's own systemd mount anything. Root's files belong to
        # nobody there, and ssh refuses to start if it finds such a file in this folder.
        settings["PrivateUsers"] = ["yes"]
        hidden.append(Path("/etc/ssh/ssh_config.d"))
    used = [*writable, needs.home.config.resolve(), PACKAGE.resolve(), Path(sys.prefix).resolve()]
    if any(path.is_relative_to(top) for path in used for top in _TEMPORARY):
        settings["PrivateTmp"], environment["TMPDIR"] = ["no"], str(needs.home.cache)
    if any(map(_is_shared, (*writable, *needs.folders))):
        settings["RestrictSUIDSGID"] = ["no"]
    if needs.mechanism is Mechanism.BUBBLEWRAP:
        settings |= _for_bubblewrap(pattern)
    settings |= {
        "Environment": [word(f"{name}={value}") for name, value in environment.items()],
        "ReadWritePaths": [word(f"-{path}") for path in writable],
        "InaccessiblePaths": [word(f"-{path}") for path in hidden],
        "LoadCredential": [f"{name}:{verbatim(stock.folder / name)}" for name in stock.found],
    }
    text = edited(pattern, "Service", settings)
    if not system:
        text = edited(text, "Unit", {"Wants": [], "After": []})
    if not system and setup.job.slot is None:
        text = edited(text, "Install", {"WantedBy": ["default.target"]})
    return text


def timer(pattern: str, slot: Slot) -> str:
    day = "" if slot.day == DAILY else f"{slot.day[:3].capitalize()} "
    return edited(pattern, "Timer", {"OnCalendar": [f"{day}*-*-* {slot.at}:00"]})


def _making(setup: Setup, *, system: bool) -> str:
    """A cache may be deleted at any time, and a confined run could not make it again."""
    command = [shutil.which("mkdir", path="/usr/bin:/bin") or "mkdir", "-p", "-m", "700"]
    if system:  # The prefix + lifts User= along with the confinement.
        ids = f"--reuid={setup.account.uid}", f"--regid={setup.account.gid}"
        setpriv = shutil.which("setpriv", path="/usr/bin:/bin") or "setpriv"
        command = [setpriv, *ids, "--init-groups", *command]
    return command_line([*command, *dict.fromkeys(setup.needs.caches)], "-+")


def _for_bubblewrap(pattern: str) -> dict[str, list[str]]:
    """It makes namespaces and their loopback, and can mount /proc only if none of it is covered."""
    more = {"SystemCallFilter": "@mount", "RestrictAddressFamilies": "AF_NETLINK"}
    lifted = ("RestrictNamespaces", "ProtectKernelTunables", "ProtectKernelLogs", "ProtectHostname")
    return {key: ["no"] for key in lifted} | {
        key: [*present, value] for key, value in more.items() if (present := values(pattern, key))
    }


def _is_shared(folder: Path) -> bool:
    """In a repository that a group shares, git sets the group's bit on each folder it makes."""
    with suppress(OSError):
        return bool(folder.stat().st_mode & stat.S_ISGID)
    return False


def _outermost(paths: Iterable[Path]) -> list[Path]:
    every = {path.resolve() for path in paths}
    return sorted(path for path in every if every.isdisjoint(path.parents))
