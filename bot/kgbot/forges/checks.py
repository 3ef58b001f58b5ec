"""Holding what has reported on a commit against what the forge requires."""

from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase

from kgbot.forges.protocol import STATUS_CONTEXT, Result

ANY = "*"

_WORST_FIRST = (Result.FAILED, Result.RUNNING, Result.PASSED)


def results(
    required: Iterable[str], reported: Sequence[tuple[str, Result]], *, patterns: bool
) -> dict[str, Result]:
    theirs = [(name, result) for name, result in reported if name != STATUS_CONTEXT]
    found = {}
    for wanted in required:
        if wanted.startswith("kgbot") and _matches(STATUS_CONTEXT, wanted, patterns):
            continue
        seen = {result for name, result in theirs if _matches(name, wanted, patterns)}
        found[wanted] = next((r for r in _WORST_FIRST if r in seen), Result.MISSING)
    return found


def _matches(name: str, wanted: str, patterns: bool) -> bool:
    return name == wanted or (patterns and fnmatchcase(name, wanted))
