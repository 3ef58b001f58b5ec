"""Transcripts on the state ref, one for each version of a source."""

import hashlib
import secrets
from dataclasses import dataclass

from kgbot.store.records import Records
from kgbot.wiki.source import Document

_FOLDER = "transcripts"
_SALT = f"{_FOLDER}/salt"


@dataclass(frozen=True)
class Transcripts:
    """A record's name is not encrypted, so it is salted: a bare hash would confirm a guess."""

    records: Records

    def get(self, blob_id: str) -> Document | None:
        salt = self.records.get(_SALT, str)
        return self.records.get(_name(salt, blob_id), Document) if salt else None

    def keep(self, blob_id: str, document: Document) -> None:
        salt = self.records.get(_SALT, str) or secrets.token_hex(16)
        self.records.save("Keep a transcript", {_SALT: salt, _name(salt, blob_id): document})


def _name(salt: str, blob_id: str) -> str:
    return f"{_FOLDER}/{hashlib.sha256(f'{salt} {blob_id}'.encode()).hexdigest()[:32]}"
