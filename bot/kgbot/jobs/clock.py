"""The time of day, for the dates on pages and for backing off."""

import uuid
from datetime import UTC, datetime


def now() -> datetime:
    return datetime.now().astimezone()


def today() -> str:
    return now().date().isoformat()


def timestamp() -> str:
    return now().astimezone(UTC).isoformat(timespec="seconds")


def new_run_id() -> str:
    return f"{now().astimezone(UTC):%Y%m%dT%H%M%SZ}-{uuid.uuid4().hex[:8]}"
