"""A genome's key, with those that it has replaced.

Rotation cannot reach what is on branches or on a server's state ref. So it commits the old keys,
encrypted with the new one, and nothing that they encrypted is ever out of reach.
"""

import base64
import binascii
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

from kgbot.errors import KgbotError
from kgbot.store.gitcrypt import Key
from kgbot.store.objects import Clone
from kgbot.wiki.ciphertext import has_header
from kgbot.wiki.sensitivity import is_private

RETIRED = ".kgbot/retired-keys"

_PREAMBLE = "# version 1. This genome's earlier keys, encrypted with its present one.\n"
_TRIED = 20


class WrongKey(KgbotError):
    is_publishable = True

    def __init__(self, origin: str) -> None:
        super().__init__(
            f"The key from {origin} does not open this genome's private files. If the key was "
            "rotated, put the new one there, and pull or push the rotation."
        )


@dataclass(frozen=True)
class Keyring:
    key: Key
    retired: tuple[Key, ...] = ()

    @classmethod
    def fitting(cls, key: Key, origin: str, clone: Clone, commit: str) -> Self:
        """Raises `WrongKey` unless it is the key of that commit. `origin` is where it came from."""
        tree = clone.tree(commit)
        if blob := tree.get(RETIRED):
            return cls(key, _retired(key, origin, clone.read([blob.id])[blob.id]))
        private = (b for path, b in tree.items() if is_private(path) and b.is_file and b.size)
        smallest = sorted(private, key=lambda blob: blob.size)[:_TRIED]
        stored = list(filter(has_header, clone.read(blob.id for blob in smallest).values()))
        if stored and all(key.decrypt(data) is None for data in stored):
            raise WrongKey(origin)
        return cls(key)

    def decrypt(self, stored: bytes) -> bytes | None:
        opened = (key.decrypt(stored) for key in (self.key, *self.retired))
        return next((plain for plain in opened if plain is not None), None)

    def stragglers(self, files: Mapping[str, bytes]) -> dict[str, bytes | None]:
        """Those that the present key does not open, with their text if a retired one does."""
        stale = (path for path, stored in files.items() if self.key.decrypt(stored) is None)
        return {path: self.decrypt(files[path]) for path in stale}

    def handed_to(self, successor: Key) -> bytes:
        """What `RETIRED` holds once that key has taken over."""
        listed = "\n".join(key.as_text for key in (self.key, *self.retired))
        return _PREAMBLE.encode() + base64.encodebytes(successor.encrypt(listed.encode()))


def _retired(key: Key, origin: str, saved: bytes) -> tuple[Key, ...]:
    try:
        listed = key.decrypt(base64.b64decode(saved.partition(b"\n")[2]))
    except binascii.Error:
        raise KgbotError(f"{RETIRED} is damaged. Restore it from git's history.") from None
    if listed is None:
        raise WrongKey(origin)
    return tuple(Key(base64.b64decode(line)) for line in listed.split())
