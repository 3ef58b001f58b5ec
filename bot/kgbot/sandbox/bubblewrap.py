"""The bubblewrap command that shows a child its view and nothing else."""

import shutil
import stat
from collections.abc import Iterable, Iterator
from pathlib import Path

from kgbot.sandbox.view import View

_STREAMS = {"fd": "fd", "stdin": "fd/0", "stdout": "fd/1", "stderr": "fd/2"}


def wrapper(view: View, *, gpu: bool, info_descriptor: int | None = None) -> list[str]:
    """The child loads the seccomp filter itself: one loaded here would have to allow `exec`."""
    program = shutil.which("bwrap")
    if program is None:
        raise FileNotFoundError("bwrap is not installed")
    command = [str(Path(program).absolute()), "--unshare-all", "--cap-drop", "ALL"]
    # As process 1 the child is alone: bubblewrap's own init would run beside it with no filter.
    command += ["--as-pid-1", "--die-with-parent"]
    if info_descriptor is not None:
        command += ["--info-fd", str(info_descriptor)]
    read = [path for path in view.read if not path.is_relative_to("/proc")]
    mounts = _outermost(path.resolve() for path in read)
    for path in sorted(mounts):
        command += ["--ro-bind", str(path), str(path)]
    for link in sorted({link for path in read for link in _links(path)}):
        if mounts.isdisjoint(link.parents):
            command += ["--symlink", str(link.readlink()), str(link)]
    for path in view.devices:
        command += ["--dev-bind", str(path), str(path)]
    for path in view.write:
        command += ["--bind", str(path), str(path)]
    for name, target in _STREAMS.items() if view.write else ():
        command += ["--symlink", f"/proc/self/{target}", f"/dev/{name}"]
    command += ["--proc", "/proc"]
    if gpu:  # CUDA names its threads by writing under /proc/self.
        for path in _kernel_settings():
            command += ["--ro-bind-try", str(path), str(path)]
    else:
        command += ["--remount-ro", "/proc"]
    return [*command, "--remount-ro", "/", "--chdir", "/", "--"]


def _kernel_settings() -> Iterator[Path]:
    """What root could write to in /proc even with no capabilities, its own process aside."""
    for path in sorted(Path("/proc").glob("[a-z]*")):
        if not path.is_symlink() and (path.is_dir() or path.stat().st_mode & stat.S_IWUSR):
            yield path


def _outermost(paths: Iterable[Path]) -> set[Path]:
    every = set(paths)
    return {path for path in every if every.isdisjoint(path.parents)}


def _links(path: Path) -> Iterator[Path]:
    """Each symlink on the way to a path, so that the child can spell it as the parent does."""
    for step in (path, *path.parents):
        if step.is_symlink():
            link = step.parent.resolve() / step.name
            yield link
            yield from _links(link.parent / link.readlink())
