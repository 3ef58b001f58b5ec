"""The literal check: what a paraphrase must carry over unchanged from its quotations."""

import re
import unicodedata
from collections.abc import Sequence

_NUMBER = re.compile(r"\d+(?:[.,]\d+)*")
_CODE = re.compile(r"`([^`]+)`")


def literal_faults(
    statement: str, quotations: Sequence[str], context: Sequence[str] = ()
) -> tuple[str, ...]:
    """Say what the statement has that its evidence lacks. Empty means that it passes."""
    statement = unicodedata.normalize("NFKC", statement)
    evidence = unicodedata.normalize("NFKC", "\n".join([*quotations, *context]))
    known = set(_NUMBER.findall(evidence))
    faults = [
        f"The number {number} is not in the quotations."
        for number in _NUMBER.findall(statement)
        if number not in known
    ]
    faults += [
        f"The code `{code}` is not in the quotations."
        for code in _CODE.findall(statement)
        if code not in evidence
    ]
    return tuple(dict.fromkeys(faults))
