"""Narrows the calling process's files to a view, with Landlock."""

import os
from pathlib import Path

from kgbot.sandbox.view import View

# All of /proc/self would also tell of the machine's mounts and connections.
_OWN_FACTS = ("maps", "stat", "statm", "status")
_SIGNALS_ABI = 6


def scopes_signals() -> bool:
    """Whether Landlock keeps signals from leaving the sandbox, as it does from Linux 6.12."""
    from py_landlock import get_abi_version

    return get_abi_version() >= _SIGNALS_ABI


def restrict_files(view: View, *, gpu: bool) -> None:
    """Not strict: the seccomp filter covers the rights that older kernels do not know."""
    from py_landlock import AccessFs, Landlock

    rules = Landlock(strict=False)

    def allow(path: Path, access: AccessFs) -> None:
        if path.is_relative_to("/proc"):
            # A rule is tied to an inode, and /proc makes a new one unless the old one is in use.
            os.open(path, os.O_PATH)
        rules.add_path_rule(path, access=access | AccessFs.READ_DIR if path.is_dir() else access)

    own = [Path("/proc/self")] if gpu else [Path("/proc/self", name) for name in _OWN_FACTS]
    read = AccessFs.READ_FILE | AccessFs.EXECUTE if view.write else AccessFs.READ_FILE
    for path in (*view.read, *own):
        allow(path, read)
    for path in view.write:
        rules.allow_write(path)
        allow(path, read | AccessFs.MAKE_FIFO | AccessFs.REFER)
    for path in view.devices:
        allow(path, AccessFs.READ_FILE | AccessFs.WRITE_FILE | AccessFs.IOCTL_DEV)
    if gpu:
        # CUDA names its threads through /proc, and will not start if it cannot.
        allow(Path("/proc/self/task"), AccessFs.WRITE_FILE | AccessFs.TRUNCATE)
    rules.apply()
