"""What one role's child process runs, and what it may touch."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Profile:
    role: str
    """What errors call the child: `writer`, `reviewer`."""
    entry: str
    """`module:function`, imported only once the child is confined.

    The function takes a `Parent` and returns the child's handlers. It runs as part of the first
    call. A module that is not installed must lie under `read`.
    """
    read: tuple[Path, ...] = ()
    """Files and folders to read, besides the Python installation."""
    gpu: bool = False
    memory_mb: int | None = 2048
