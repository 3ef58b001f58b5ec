"""What becomes of an arrival that has credentials in it."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from enum import Enum, auto

from kgbot.errors import UnreadableSource
from kgbot.jobs.adding.arrivals import Arrival, Refused
from kgbot.jobs.adding.inspection import Inspection, inspect, scrubbed
from kgbot.sandbox.child import Child

_UNSEARCHED = "It was not searched for credentials, since only OCR or speech recognition reads it."


class Choice(Enum):
    SCRUB = auto()
    KEEP = auto()
    LEAVE = auto()


Chooser = Callable[[str, Sequence[str], bool], Choice]
"""Is told an origin, the credentials in it, and whether a scrubbed copy can be made."""


class HasCredentials(Refused):
    def __init__(self, credentials: tuple[str, ...], *, can_scrub: bool) -> None:
        fix = (
            "Pass --scrub to file a copy with them masked"
            if can_scrub
            else "No masked copy of it can be filed. Remove them from it"
        )
        super().__init__(
            f"It has credentials, which git would keep for ever. {fix}, or pass --keep-credentials."
        )
        self.credentials = credentials


@dataclass(frozen=True)
class Screened:
    data: bytes
    """What is to be filed."""
    seen: Inspection
    """Of that."""
    credentials: tuple[str, ...]
    """Those that it arrived with."""
    is_scrubbed: bool = False

    @property
    def notes(self) -> list[str]:
        masking = ["The copy has the credentials masked."] * self.is_scrubbed
        return masking + [_UNSEARCHED] * (self.seen.document is None)


def screen(reader: Child, arrival: Arrival, choose: Chooser, *, may_change: bool) -> Screened:
    seen = inspect(reader, arrival.name, arrival.data)
    whole = Screened(arrival.data, seen, seen.credentials)
    if not seen.credentials:
        return whole
    clean = _clean_copy(reader, arrival, seen) if may_change else None
    # Pages are full of their sites' keys, in scripts that nobody reads.
    if clean and arrival.is_fetched and seen.is_only_in_markup:
        return clean
    choice = choose(arrival.origin, seen.credentials, clean is not None)
    if chosen := {Choice.SCRUB: clean, Choice.KEEP: whole}.get(choice):
        return chosen
    raise HasCredentials(seen.credentials, can_scrub=clean is not None)


def _clean_copy(reader: Child, arrival: Arrival, seen: Inspection) -> Screened | None:
    """Only one that can still be read, and in which no credential is found."""
    if (data := scrubbed(arrival.data)) is not None:
        with suppress(UnreadableSource):
            if not (after := inspect(reader, arrival.name, data)).credentials:
                return Screened(data, after, seen.credentials, is_scrubbed=True)
    return None
