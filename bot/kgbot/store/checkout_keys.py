"""The key in an operator's checkout, where git-crypt keeps it, and kgbot's notes on it."""

import os
from dataclasses import dataclass
from pathlib import Path

from kgbot.errors import KgbotError, UsageError
from kgbot.store.git import Git
from kgbot.store.gitcrypt import Key

ORIGIN = "the checkout"


@dataclass(frozen=True)
class CheckoutKeys:
    git: Git

    @property
    def file(self) -> Path:
        return self.git.path("git-crypt/keys/default")

    @property
    def next_file(self) -> Path:
        """The new key of a rotation that is under way. The pre-commit hook knows it too."""
        return self.git.path("kgbot-next-key")

    @property
    def unsaved_mark(self) -> Path:
        """There while kgbot knows of no copy of a key that it made."""
        return self.git.path("kgbot-key-unsaved")

    def current(self) -> Key | None:
        """`None` if the checkout is locked."""
        if self.next_file.exists():
            raise UsageError(
                f"A rotation of the key in {self.git.directory} was cut short. Finish it with "
                "`kgbot keys rotate`."
            )
        return read_key(self.file) if self.file.exists() else None

    def required(self) -> Key:
        if (key := self.current()) is None:
            raise UsageError(f"{self.git.directory} is locked. Run `kgbot keys unlock` first.")
        return key


def read_key(file: Path) -> Key:
    if (key := Key.parse(file.read_bytes())) is None:
        raise KgbotError(f"{file} is no git-crypt key. Put your backup in its place.")
    return key


def write_key(file: Path, key: Key) -> None:
    """Whole or not at all, for its owner alone, and on the disk before anything rests on it."""
    partial = file.with_name(f".{file.name}.partial")
    partial.unlink(missing_ok=True)
    with os.fdopen(os.open(partial, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb") as stream:
        stream.write(key.data)
        stream.flush()
        os.fsync(stream.fileno())
    partial.replace(file)
    folder = os.open(file.parent, os.O_RDONLY)
    try:
        os.fsync(folder)
    finally:
        os.close(folder)
