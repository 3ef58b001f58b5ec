"""The state ref: whatever must last and is not a page, as JSON files in commits of their own."""

import json
from collections.abc import Callable, Mapping
from datetime import UTC, datetime
from functools import cache
from typing import Any, TypeVar

from pydantic import TypeAdapter

from kgbot.errors import KgbotError
from kgbot.store.git import Git
from kgbot.store.objects import Clone

REF = "refs/kgbot/state"
VERSION = 1

T = TypeVar("T")

_adapter: Callable[[type], TypeAdapter[Any]] = cache(TypeAdapter)


class State:
    def __init__(self, clone: Clone, origin: Git) -> None:
        self._clone, self._origin = clone, origin
        self._tip = origin.resolve(REF)
        self._blobs = {p: b.id for p, b in clone.tree(self._tip).items()} if self._tip else {}
        self._files: dict[str, bytes] = {}
        if self._tip and (found := self.get("version", int)) != VERSION:
            raise KgbotError(
                f"{REF} has format {found}, and this kgbot reads {VERSION}. Upgrade it."
            )

    def get(self, name: str, kind: type[T]) -> T | None:
        return self._load([f"{name}.json"], kind).get(f"{name}.json")

    def all(self, folder: str, kind: type[T]) -> list[T]:
        paths = sorted(p for p in {*self._blobs, *self._files} if p.startswith(f"{folder}/"))
        return list(self._load(paths, kind).values())

    def save(
        self,
        message: str,
        records: Mapping[str, object | None],
        refs: Mapping[str, tuple[str | None, str | None]] | None = None,
    ) -> None:
        """Writes records (`None` removes one) and moves other refs in one atomic push."""
        files = {f"{name}.json": _dump(record) for name, record in records.items()}
        files["version.json"] = _dump(VERSION)
        tip = self._clone.commit(self._tip, files, message, datetime.now(UTC))
        self._clone.push(self._origin, {REF: (self._tip, tip), **(refs or {})})
        self._tip = tip
        for path, data in files.items():
            self._blobs.pop(path, None)
            self._files.pop(path, None)
            if data is not None:
                self._files[path] = data

    def _load(self, paths: list[str], kind: type[T]) -> dict[str, T]:
        unread = {p: self._blobs[p] for p in paths if p in self._blobs and p not in self._files}
        blobs = self._clone.read(unread.values())
        self._files |= {path: blobs[blob_id] for path, blob_id in unread.items()}
        records = {}
        for path in filter(self._files.__contains__, paths):
            try:
                records[path] = _adapter(kind).validate_python(json.loads(self._files[path]))
            except ValueError:
                raise KgbotError(
                    f"{path} on {REF} is damaged. See `git log {REF}`, and move the ref back to a "
                    "good commit with `git update-ref`."
                ) from None
        return records


def _dump(record: object | None) -> bytes | None:
    if record is None:
        return None
    plain = _adapter(type(record)).dump_python(record)
    return json.dumps(plain, indent=1).encode() + b"\n"
