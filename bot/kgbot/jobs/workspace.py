"""A genome opened for work: the scratch clone, the state ref and the forge."""

import hashlib
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from filelock import FileLock, Timeout

from kgbot.config.assets import Template
from kgbot.config.home import Home
from kgbot.errors import KgbotError
from kgbot.forges.embedded import EmbeddedForge
from kgbot.forges.forge import Forge
from kgbot.forges.hosted import HostedForge
from kgbot.jobs.description import TEMPLATE, describe
from kgbot.jobs.genome import Genome
from kgbot.store.objects import Clone
from kgbot.store.snapshots import Commits
from kgbot.store.state import State
from kgbot.wiki.snapshot import Snapshot


@dataclass(frozen=True)
class Workspace:
    genome: Genome
    commits: Commits
    state: State
    forge: Forge

    def wiki(self) -> Snapshot:
        return self.commits.snapshot(self.forge.tip())


@contextmanager
def reading(
    genome: Genome, home: Home, prefix: str = "read-", *, is_run: bool = False
) -> Iterator[Workspace]:
    with scratch_folder(home, prefix) as folder:
        clone = Clone.borrowing(genome.git, folder)
        state = State(clone, genome.repository, is_run=is_run)
        forge: Forge = EmbeddedForge(genome.repository, genome.base, state)
        if genome.host:
            words = partial(describe, Template.load(home, TEMPLATE))
            patience = genome.registered.checks_wait_seconds
            forge = HostedForge(genome.repository, genome.base, state, genome.host, words, patience)
        yield Workspace(genome, Commits(clone, genome.layout, genome.sensitivity), state, forge)


@contextmanager
def writing(genome: Genome, home: Home, *, is_run: bool = False) -> Iterator[Workspace]:
    """One run at a time on this machine. Between machines, the state ref decides."""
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
        with reading(genome, home, f"run-{key}-", is_run=is_run) as workspace:
            yield workspace
    finally:
        lock.release()


@contextmanager
def scratch_folder(home: Home, prefix: str) -> Iterator[Path]:
    home.cache.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=prefix, dir=home.cache) as folder:
        yield Path(folder)
