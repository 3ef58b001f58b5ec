"""The ways to confine a child, and which of them works on this machine."""

import os
import sys
from enum import StrEnum
from functools import cache

from kgbot.errors import KgbotError, UsageError
from kgbot.sandbox.profile import Profile


class Mechanism(StrEnum):
    LANDLOCK = "landlock"
    BUBBLEWRAP = "bubblewrap"
    SANDBOX_EXEC = "sandbox-exec"
    NONE = "none"


_PLATFORMS = {
    Mechanism.LANDLOCK: "linux",
    Mechanism.BUBBLEWRAP: "linux",
    Mechanism.SANDBOX_EXEC: "darwin",
}

_ADVICE = (
    "On Linux, install libseccomp (libseccomp2 on Debian and Ubuntu), and either use a kernel with "
    "Landlock (5.13 or later) or install bubblewrap. On macOS, /usr/bin/sandbox-exec must work. "
    "For public work only, you can pass --no-sandbox."
)


def choose_mechanism() -> Mechanism:
    """The first mechanism under which a real child proves its confinement.

    Asking the kernel or looking for a program is not enough: containers, systemd and AppArmor
    each break mechanisms that seem to be there.
    """
    forced = os.environ.get("KGBOT_SANDBOX", "")
    if not forced:
        return _first_working(
            tuple(m for m, system in _PLATFORMS.items() if system == sys.platform)
        )
    if forced not in _PLATFORMS:
        raise UsageError(
            f"KGBOT_SANDBOX is {forced!r}. Unset it, or set it to one of {', '.join(_PLATFORMS)}. "
            "Only --no-sandbox turns the sandbox off."
        )
    return _first_working((Mechanism(forced),))


@cache
def _first_working(candidates: tuple[Mechanism, ...]) -> Mechanism:
    from kgbot.sandbox.start import CannotStart, start_confined

    reasons = []
    for mechanism in candidates:
        if _PLATFORMS[mechanism] != sys.platform:
            reasons.append(f"{mechanism}: it does not exist on this system")
            continue
        try:
            start_confined(Profile("trial", entry=""), mechanism).stop()
        except CannotStart as error:
            reasons.append(f"{mechanism}: {error}")
        else:
            return mechanism
    raise KgbotError(f"No sandbox works here ({'; '.join(reasons) or sys.platform}). {_ADVICE}")
