"""Jobs under systemd."""

import os
import shlex
from dataclasses import dataclass
from pathlib import Path

from kgbot.config.home import expanded
from kgbot.config.text import read_text
from kgbot.jobs.schedule import service
from kgbot.jobs.schedule.job import Kind, Target
from kgbot.jobs.schedule.service import Command, Setup, answer, require
from kgbot.jobs.schedule.unit_text import instance

SYSTEM_UNITS = Path("/etc/systemd/system")

_NAMESPACES_ARE_DENIED_BY = {
    "/proc/sys/kernel/apparmor_restrict_unprivileged_userns": "1",
    "/proc/sys/kernel/unprivileged_userns_clone": "0",
    "/proc/sys/user/max_user_namespaces": "0",
}


@dataclass(frozen=True)
class Systemd:
    system: bool

    @property
    def folder(self) -> Path:
        config = expanded(os.environ.get("XDG_CONFIG_HOME") or "~/.config")
        return SYSTEM_UNITS if self.system else config / "systemd/user"

    def files(self, target: Target) -> list[Path]:
        """A genome gets whole units, not a share in a template, so no grant can reach another."""
        return [self.folder / name for name in _names(target)]

    def credentials(self, config: Path) -> Path:
        return (service.SYSTEM_SETTINGS if self.system else config) / "credentials"

    def render(self, setup: Setup) -> dict[Path, str]:
        from kgbot.jobs.schedule import systemd_units

        job = setup.job
        patterns = (setup.pattern(f"systemd/{name}") for name in _names(Target(job.target.kind)))
        texts = [read_text(data, str(file)) for file, data in patterns]
        texts[0] = systemd_units.service(texts[0], setup, system=self.system)
        if job.slot:
            texts[1] = systemd_units.timer(texts[1], job.slot)
        marked = (f"# {setup.mark}\n\n{text}" for text in texts)
        return dict(zip(self.files(job.target), marked, strict=True))

    def is_reachable(self) -> bool:
        return answer(*self._systemctl("show", "--property=Version")) is not None

    def is_enabled(self, target: Target) -> bool:
        return any(map(Path.is_symlink, self._links(target)))

    def is_active(self, target: Target) -> bool:
        return answer(*self._systemctl("is-active", "--quiet", _names(target)[-1])) is not None

    def enabling(self, target: Target, *, has_changed: bool) -> list[Command]:
        unit = _names(target)[-1]
        start = "restart" if has_changed else "start"
        steps = ["daemon-reload"], ["enable", unit], [start, unit]
        return [self._systemctl(*step) for step in steps]

    def carry_out(self, command: Command) -> None:
        require(command)

    def withdraw(self, target: Target) -> None:
        present = [file for file in self.files(target) if file.exists()]
        if is_reachable := self.is_reachable():
            require(self._systemctl("stop", *(file.name for file in reversed(present))))
            if target.kind is not Kind.CONSOLE:
                # Or a timer installed later would make up for the weeks in between.
                answer(*self._systemctl("clean", "--what=state", _names(target)[-1]))
        for file in (*filter(Path.is_symlink, self._links(target)), *present):
            file.unlink()
        if is_reachable:
            require(self._systemctl("daemon-reload"))

    def advice(self, setup: Setup) -> list[str]:
        unit, account = shlex.quote(_names(setup.job.target)[0]), setup.account.name
        scope = "" if self.system else " --user"
        notes = []
        if setup.job.slot:
            notes.append(f"To try it now: systemctl{scope} start {unit}")
        notes.append(f"Its log: journalctl{scope} -u {unit}")
        if self.system:
            return notes
        if answer("loginctl", "show-user", account, "--property=Linger") != "Linger=yes":
            notes.append(
                "Your own systemd runs only while you are logged in, until you run: "
                f"loginctl enable-linger {shlex.quote(account)}"
            )
        for setting, denying in _NAMESPACES_ARE_DENIED_BY.items():
            if os.access(setting, os.R_OK) and Path(setting).read_text().strip() == denying:
                notes.append(
                    f"{setting} is {denying}, which may deny this unit its user namespace. If it "
                    "fails to start, remove it and install with --system."
                )
        return notes

    def _links(self, target: Target) -> list[Path]:
        return [wants / _names(target)[-1] for wants in self.folder.glob("*.wants")]

    def _systemctl(self, *arguments: str) -> Command:
        return ["systemctl", *([] if self.system else ["--user"]), *arguments]


def _names(target: Target) -> list[str]:
    is_genome = target.kind is Kind.GENOME
    stem = f"kgbot@{instance(target.genome)}" if is_genome else f"kgbot-{target.kind}"
    return [f"{stem}.service", *([] if target.kind is Kind.CONSOLE else [f"{stem}.timer"])]
