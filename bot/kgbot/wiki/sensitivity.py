"""How far a piece of text may travel."""

import re
from enum import IntEnum

_AFTER_PRIVATE = re.compile(r"(?i)(\bprivate\s*/)(?!(?:tmp|var|etc)/).+")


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


def for_agents(text: str, on_page: str = "") -> str:
    """Page text as a prompt may have it. Only the private context is shown a private page."""
    return "(withheld)" if names_private(text) and not is_private(on_page) else text


def without_private_names(said: str) -> str:
    """Another program's message, on one line. A name may have spaces, so its line is cut."""
    return " ".join(_AFTER_PRIVATE.sub(r"\1…", said).split())
