"""Stands between launchd and a run, since launchd forgets a start that fell while the Mac was off.

launchd starts this on schedule and whenever it loads the job, and it becomes the run if one is due.
"""

import os
import sys
from datetime import datetime, timedelta
from pathlib import Path

from kgbot.jobs import clock
from kgbot.jobs.schedule.slot import Slot

_EARLY = timedelta(minutes=1)
_JUST_NOW = timedelta(minutes=15)


def claim(stamp: Path, slot: Slot, now: datetime) -> bool:
    """Whether a start is due, which it then is no more. A new timer has missed nothing."""
    due = slot.last(now + _EARLY)
    try:
        is_due = datetime.fromisoformat(stamp.read_text()) < due
    except (OSError, ValueError):
        is_due = now - due < _JUST_NOW
    stamp.parent.mkdir(parents=True, exist_ok=True)
    stamp.write_text(max(now, due).isoformat())
    return is_due


if __name__ == "__main__":
    file, day, at, *command = sys.argv[1:]
    if claim(Path(file), Slot.parse(day, at), clock.now()):
        os.execv(command[0], command)
