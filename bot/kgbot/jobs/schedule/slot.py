"""A time of the week or of the day, on the machine's own clock."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, time, timedelta
from typing import Self

from kgbot.errors import UsageError

DAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
DAILY = "daily"


@dataclass(frozen=True)
class Slot:
    day: str
    hour: int
    minute: int

    @classmethod
    def parse(cls, day: str, at: str) -> Self:
        named = [name for name in (*DAYS, DAILY) if day.lower() in (name, name[:3])]
        if not named:
            raise UsageError("--day must be a day of the week, such as sun or sunday, or daily.")
        if not (clock := re.fullmatch(r"([01]?[0-9]|2[0-3]):([0-5][0-9])", at)):
            raise UsageError("--at must be a time on the 24-hour clock, such as 03:00 or 22:30.")
        return cls(named[0], int(clock[1]), int(clock[2]))

    @property
    def at(self) -> str:
        return f"{self.hour:02}:{self.minute:02}"

    def __str__(self) -> str:
        return f"every {'day' if self.day == DAILY else self.day.capitalize()} at {self.at}"

    def next(self, now: datetime) -> datetime:
        return min(start for start in self._around(now) if start > now)

    def last(self, now: datetime) -> datetime:
        return max(start for start in self._around(now) if start <= now)

    def coincides(self, other: "Slot") -> bool:
        return self.at == other.at and (self.day == other.day or DAILY in (self.day, other.day))

    def _around(self, now: datetime) -> Iterator[datetime]:
        """Each date gets its own offset, since summer time may begin or end within the week."""
        for days in range(-7, 8):
            date = now.astimezone().date() + timedelta(days)
            if self.day in (DAILY, DAYS[date.weekday()]):
                yield datetime.combine(date, time(self.hour, self.minute)).astimezone()
