"""The files that a child may open.

The view is built from where Python says its parts are, never from `sys.path` as it stands, which
can hold the current directory, a checkout or a home folder.
"""

import os
import site
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from kgbot.sandbox import gpu
from kgbot.sandbox.profile import Profile

PACKAGE = Path(__file__).absolute().parent.parent

_LINUX = (
    "/lib",
    "/lib64",
    "/usr/lib",
    "/usr/lib64",
    "/usr/local/lib",
    "/usr/local/lib64",
    "/etc/ld.so.cache",
    "/etc/alternatives",
    # Numerical libraries size their thread pools and choose their kernels from these.
    "/proc/cpuinfo",
    "/proc/meminfo",
    "/sys/devices/system/cpu",
    "/sys/devices/system/node",
)
_MACOS = (
    "/usr/lib",
    "/System/Library",
    "/System/Cryptexes",
    "/System/Volumes/Preboot/Cryptexes",
    "/Library/Apple/usr/lib",
    "/private/var/db/dyld",
)
_PROGRAMS = (
    *("/bin", "/usr/bin", "/usr/libexec", "/usr/share", "/usr/local/bin", "/usr/local/share"),
    *("/etc/localtime", "/etc/ssl/openssl.cnf", "/private/var/select"),
)
_STORES = ("/nix/store", "/gnu/store")
_DEVICES = ("/dev/null", "/dev/urandom")


@dataclass(frozen=True)
class View:
    """Paths that exist, spelt as the child will ask for them: they may pass through symlinks."""

    read: tuple[Path, ...]
    devices: tuple[Path, ...]
    """Open for reading and writing."""
    write: tuple[Path, ...] = ()
    """Only a script has such a folder, and only a script may run the programs in its view."""


def view_of(profile: Profile) -> View:
    read = [*import_path(), *_interpreter(), PACKAGE, *(path.absolute() for path in profile.read)]
    read += map(Path, _MACOS if sys.platform == "darwin" else _LINUX)
    devices = [Path(name) for name in _DEVICES]
    if profile.gpu:
        read += gpu.files()
        devices += gpu.devices()
    return View(_existing(read), _existing(devices))


def script_view(scratch: Path) -> View:
    """The system's programs, kgbot's Python under its usual names, and a folder to work in."""
    view = view_of(Profile("script", entry=""))
    pythons = (Path(sys.executable).with_name(name) for name in ("python", "python3"))
    read = [*view.read, *map(Path, _PROGRAMS), *pythons, *Path("/etc").glob("python3*")]
    return View(_existing(read), _existing([*view.devices, Path("/dev/zero")]), (scratch,))


def import_path() -> tuple[Path, ...]:
    """The standard library and the folders of installed packages, in the parent's order."""
    base = {"base": sys.base_prefix, "platbase": sys.base_exec_prefix}
    standard = [Path(sysconfig.get_path(name, vars=base)) for name in ("stdlib", "platstdlib")]
    installed = {*site.getsitepackages(), site.getusersitepackages()}
    packages = [
        path
        for path in map(Path, sys.path)
        if path.is_absolute()
        and (str(path) in installed or path.name in ("site-packages", "dist-packages"))
    ]
    return _existing([*standard, *(folder / "lib-dynload" for folder in standard), *packages])


def _interpreter() -> Iterator[Path]:
    """Python itself and the shared libraries that came with it, as in pyenv and conda."""
    yield Path(sys.executable)
    yield Path(sys.prefix, "pyvenv.cfg")
    for prefix in map(Path, (sys.base_prefix, sys.base_exec_prefix)):
        if _is_a_workplace(prefix):
            yield from prefix.glob("lib/*.so*")
            yield from prefix.glob("lib/*.dylib")
        else:
            yield prefix / "lib"
    real = Path(sys.base_prefix).resolve()
    yield from (Path(store) for store in _STORES if real.is_relative_to(store))
    if framework := sysconfig.get_config_var("PYTHONFRAMEWORK"):
        yield from (real / framework, real / "Resources")
    for cellar in (folder for folder in real.parents if folder.name == "Cellar"):
        yield from (cellar, cellar.with_name("opt"))  # Homebrew's libraries, but not its etc or var


def _is_a_workplace(prefix: Path) -> bool:
    """Whether `lib` under this prefix may hold a person's own files."""
    home = os.path.expanduser("~")  # noqa: PTH111 - `Path.home` raises for a user with no home
    return prefix.resolve() == Path(home).resolve() or os.path.lexists(prefix / ".git")


def _existing(paths: Iterable[Path]) -> tuple[Path, ...]:
    return tuple(path for path in dict.fromkeys(paths) if os.access(path, os.F_OK))
