"""How far a piece of text may travel."""

from enum import IntEnum


class Sensitivity(IntEnum):
    """Ordered, so that text made from several others takes the `max` of theirs."""

    ORDINARY = 0
    """May go to a cloud model, and its paths and findings into logs and reports."""
    CONFIDENTIAL = 1
    """From a `private = true` genome: local models only; counts and rule names in reports."""
    PRIVATE = 2
    """From under a `private/` directory, or from a run that can see one."""


def is_private(path: str) -> bool:
    """Any depth and any case, because `Private/` is the same folder on a Mac."""
    return any(folder.strip().casefold() == "private" for folder in path.split("/")[:-1])


def names_private(text: str) -> bool:
    return "private/" in text.casefold()


def for_agents(text: str) -> str:
    """Page text as a prompt may have it."""
    return "(withheld)" if names_private(text) else text
