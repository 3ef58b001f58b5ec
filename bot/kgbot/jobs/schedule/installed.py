"""The jobs that kgbot has installed, read from their files alone."""

import sys
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from kgbot.config.home import Home
from kgbot.jobs import clock
from kgbot.jobs.schedule.job import Mark
from kgbot.jobs.schedule.launchd import Launchd
from kgbot.jobs.schedule.service import Init
from kgbot.jobs.schedule.systemd import Systemd

INIT = Launchd if sys.platform == "darwin" else Systemd


@dataclass(frozen=True)
class Installed:
    init: Init
    mark: Mark

    @property
    def files(self) -> list[Path]:
        return self.init.files(self.mark.job.target)

    @property
    def is_enabled(self) -> bool:
        return all(map(Mark.on, self.files)) and self.init.is_enabled(self.mark.job.target)

    @property
    def next_run(self) -> datetime | None:
        slot = self.mark.job.slot
        return slot.next(clock.now()) if slot and self.is_enabled else None


def init_for(*, system: bool) -> Init:
    return INIT(system)


def installed() -> list[Installed]:
    return [
        Installed(init, mark)
        for init in (init_for(system=False), init_for(system=True))
        for file in sorted(init.folder.glob("kgbot*"))
        if (mark := Mark.on(file)) and file == init.files(mark.job.target)[0]
    ]


def next_run(name: str) -> datetime | None:
    """The earliest start of an enabled timer that covers a genome of the present config."""
    try:
        config = Home.locate().config.resolve()
        starts = [
            one.next_run
            for one in installed()
            if one.mark.job.target.covers(name) and Path(one.mark.config).resolve() == config
        ]
    except (OSError, RuntimeError, ValueError, TypeError, AttributeError):
        return None
    return min(filter(None, starts), default=None)
