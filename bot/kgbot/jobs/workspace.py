"""A genome opened for work: the scratch clone, the state ref and the forge."""

import hashlib
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from filelock import FileLock, Timeout

from kgbot.config.home import Home
from kgbot.errors import KgbotError
from kgbot.forges.embedded import EmbeddedForge
from kgbot.forges.protocol import Forge
from kgbot.jobs.genome import Genome
from kgbot.store.objects import Clone
from kgbot.store.snapshots import Commits
from kgbot.store.state import State


@dataclass(frozen=True)
class Workspace:
    genome: Genome
    commits: Commits
    state: State
    forge: Forge


@contextmanager
def reading(genome: Genome, home: Home, prefix: str = "read-") -> Iterator[Workspace]:
    genome.require_embedded()
    with scratch_folder(home, prefix) as folder:
        clone = Clone.borrowing(genome.git, folder)
        state = State(clone, genome.git)
        forge = EmbeddedForge(genome.git, genome.base, state)
        yield Workspace(genome, Commits(clone, genome.layout, genome.sensitivity), state, forge)


@contextmanager
def writing(genome: Genome, home: Home) -> Iterator[Workspace]:
    """One run at a time on this machine. Refs move by compare-and-swap in any case."""
    key = hashlib.sha256(bytes(genome.git.path("objects"))).hexdigest()[:16]
    (home.cache / "locks").mkdir(parents=True, exist_ok=True)
    lock = FileLock(home.cache / "locks" / f"{key}.lock")
    try:
        lock.acquire(timeout=0)
    except Timeout:
        raise KgbotError(f"Another run is working on {genome.name}. Let it finish.") from None
    try:
        for left_by_a_kill in home.cache.glob(f"run-{key}-*"):
            shutil.rmtree(left_by_a_kill, ignore_errors=True)
        with reading(genome, home, f"run-{key}-") as workspace:
            yield workspace
    finally:
        lock.release()


@contextmanager
def scratch_folder(home: Home, prefix: str) -> Iterator[Path]:
    home.cache.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=prefix, dir=home.cache) as folder:
        yield Path(folder)
