"""What a child does to itself before it loads any other code."""

import ctypes
import ctypes.util
import os
import resource
import signal
import sys
import threading
import time
from pathlib import Path

from kgbot.sandbox import landlock, seccomp
from kgbot.sandbox.mechanism import Mechanism
from kgbot.sandbox.prctl import prctl
from kgbot.sandbox.view import View

_PR_SET_PDEATHSIG = 1
_PR_SET_DUMPABLE = 4
_CAPABILITY_VERSION_3 = 0x20080522
_CAP_DAC_OVERRIDE, _CAP_DAC_READ_SEARCH = 1, 2
_LIBRARIES = {"c": "libc.so.6", "m": "libm.so.6", "seccomp": "libseccomp.so.2"}
# Python, bubblewrap and macOS each add one of these to an environment that was empty.
_ADDED_VARIABLES = ("LC_CTYPE", "PWD", "__CF_USER_TEXT_ENCODING")


def confine(mechanism: Mechanism, view: View, *, gpu: bool, memory_mb: int | None) -> None:
    _empty_environment()
    _die_with_parent()
    _never_dump_core(gpu)
    # A GPU's driver reserves far more addresses than it uses, and macOS ignores this limit.
    if memory_mb is not None and not gpu and sys.platform == "linux":
        _lower(resource.RLIMIT_AS, memory_mb << 20)
    if mechanism in (Mechanism.LANDLOCK, Mechanism.BUBBLEWRAP):
        _restrict_rights(mechanism, view, gpu=gpu)
        seccomp.restrict_calls(gpu=gpu)


def confine_script(
    mechanism: Mechanism, view: View, memory_mb: int, tasks: int, file_mb: int
) -> None:
    """All of this is inherited by the programs that it starts."""
    _empty_environment()
    os.nice(10)  # Its supervisor must be able to outrun it.
    _lower(resource.RLIMIT_CORE, 1 if sys.platform == "linux" else 0)
    _lower(resource.RLIMIT_FSIZE, file_mb << 20)
    _lower(resource.RLIMIT_NPROC, tasks)
    if sys.platform == "linux":
        # Not `RLIMIT_AS`: Node and Go reserve far more addresses than they use.
        _lower(resource.RLIMIT_DATA, memory_mb << 20)
        prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    if mechanism in (Mechanism.LANDLOCK, Mechanism.BUBBLEWRAP):
        _restrict_rights(mechanism, view, gpu=False)
        signals = mechanism is Mechanism.BUBBLEWRAP or landlock.scopes_signals()
        seccomp.restrict_script_calls(signals=signals)


def _empty_environment() -> None:
    for name in _ADDED_VARIABLES:
        os.environ.pop(name, None)


def _restrict_rights(mechanism: Mechanism, view: View, *, gpu: bool) -> None:
    if len(list(Path("/proc/self/task").iterdir())) > 1:
        raise RuntimeError("a thread is already running, and would stay unconfined")
    # The real function starts `ldconfig` or a compiler.
    ctypes.util.find_library = lambda name: _LIBRARIES.get(name)
    if mechanism is Mechanism.LANDLOCK:
        landlock.restrict_files(view, gpu=gpu)
    _drop_capabilities()


def _die_with_parent() -> None:
    """If the parent has gone already, the next use of the pipe ends the child."""
    if sys.platform == "linux":
        prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    else:
        threading.Thread(target=_exit_when_orphaned, args=(os.getppid(),), daemon=True).start()


def _exit_when_orphaned(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(0.5)
    os._exit(1)


def _never_dump_core(gpu: bool) -> None:
    """A dump would put private text on disk, and a crash reporter ignores a limit of 0."""
    if sys.platform != "linux":
        _lower(resource.RLIMIT_CORE, 0)
    elif gpu:
        # An undumpable process can be hidden in /proc, where the parent watches this one's memory.
        # Linux takes a limit of 1 to mean that a reporter gets nothing either.
        _lower(resource.RLIMIT_CORE, 1)
    else:
        _lower(resource.RLIMIT_CORE, 0)
        prctl(_PR_SET_DUMPABLE, 0)


def _drop_capabilities() -> None:
    """A child of root keeps only the right to read its view, whoever owns the files in it."""
    libc = ctypes.CDLL(None, use_errno=True)
    header = (ctypes.c_uint32 * 2)(_CAPABILITY_VERSION_3, 0)
    sets = (ctypes.c_uint32 * 6)()  # Effective, permitted, inheritable: low words, then high.
    if libc.capget(header, sets) == 0:
        kept = sets[0] & (1 << _CAP_DAC_OVERRIDE | 1 << _CAP_DAC_READ_SEARCH)
        if not any(sets) or libc.capset(header, (ctypes.c_uint32 * 6)(kept, kept)) == 0:
            return
    raise OSError(ctypes.get_errno(), "capabilities could not be dropped")


def _lower(limit: int, value: int) -> None:
    hard = resource.getrlimit(limit)[1]
    if hard != resource.RLIM_INFINITY:
        value = min(value, hard)
    resource.setrlimit(limit, (value, value))
