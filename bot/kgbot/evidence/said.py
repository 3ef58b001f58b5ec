"""A statement as it is compared with another."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Said:
    """A statement, and what tells a reader what it is about."""

    text: str
    title: str = ""
    """Of its source; for a person's statement, of its page."""
    heading: str = ""
    lead_in: str = ""
    topic: str = ""
    """The title of the topic's page that it stands on, if it does."""
    columns: tuple[str, ...] = ()
