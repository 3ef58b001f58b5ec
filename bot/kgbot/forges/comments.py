"""Which of people's words on a pull request are meant for the writer."""

import re
from collections.abc import Iterable

_COMMAND = re.compile(r"\s*/kgbot\s+revise\b[\s:]*(.+)", re.DOTALL | re.IGNORECASE)


def revision_in(comment: str | None) -> str:
    """For an operator who shares kgbot's account, and so cannot review its pull requests."""
    command = _COMMAND.match(comment or "")
    return command[1].strip() if command else ""


def review_text(body: str | None, remarks: Iterable[tuple[str, str]]) -> str:
    """A review's summary, and its remarks on single files."""
    parts = [body or "", *(f"On {path}: {text}" if path else text for path, text in remarks)]
    return "\n".join(filter(None, map(str.strip, parts)))
