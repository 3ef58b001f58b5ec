"""Where each added source came from, and when. A source itself stays byte for byte as it came."""

import hashlib
import json
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ValidationError

FOLDER = ".origins"
"""Hidden, so that no layout takes it for sources. One file for each, so that clones never clash."""


class Record(BaseModel, frozen=True):
    version: Literal[1] = 1
    path: str
    origin: str
    added: str
    updated: str = ""
    filed: str
    """The digest of what was filed, which tells whether somebody has edited it since."""
    scrubbed: bool = False
    commit: str = ""
    blob: str = ""
    """For a project's file, its ID there."""

    def as_bytes(self) -> bytes:
        fields = {"version": self.version, **self.model_dump(exclude_defaults=True)}
        return json.dumps(fields, indent=2, ensure_ascii=False).encode() + b"\n"


def digest(data: bytes) -> str:
    """git may change line ends in a checkout, which is no edit."""
    return hashlib.sha256(data.replace(b"\r\n", b"\n")).hexdigest()


def record_path(folder: str, source: str) -> str:
    return f"{folder}/{FOLDER}/{hashlib.sha256(source.encode()).hexdigest()[:16]}.json"


def records_in(folder: Path) -> Iterator[Record]:
    """One that is damaged or of a later format vouches for nothing, so its source is left alone."""
    for file in sorted((folder / FOLDER).glob("*.json")):
        with suppress(ValidationError, OSError):
            yield Record.model_validate_json(file.read_bytes())
