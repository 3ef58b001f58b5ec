"""A clock that a test can put forward."""

from dataclasses import dataclass
from datetime import datetime, timedelta


@dataclass
class Calendar:
    days: int = 0

    def advance(self, days):
        self.days += days

    def now(self):
        return datetime.now().astimezone() + timedelta(days=self.days)
