"""The time of day, for the dates on pages and for backing off."""

from datetime import datetime


def now() -> datetime:
    return datetime.now().astimezone()


def today() -> str:
    return now().date().isoformat()
