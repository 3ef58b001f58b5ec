"""The state ref: whatever must last and is not a page, as JSON files in commits of their own."""

import json
import uuid
from collections.abc import Callable, Mapping
from datetime import UTC, datetime
from functools import cache
from typing import Any, TypeVar

from pydantic import TypeAdapter

from kgbot.errors import KgbotError
from kgbot.store.objects import Clone
from kgbot.store.repository import Moves, RefsMoved, Repository

REF = "refs/kgbot/state"
VERSION = 1

_RUN, _COMMAND = "Kgbot-Run", "Kgbot-Command"

T = TypeVar("T")

_adapter: Callable[[type], TypeAdapter[Any]] = cache(TypeAdapter)


class Overtaken(KgbotError):
    """Another kgbot wrote first, so what this one knows is out of date."""

    def __init__(self, by_a_run: bool) -> None:
        who = "run" if by_a_run else "command"
        super().__init__(f"Another {who} is working on this genome. Let it finish.")
        self.by_a_run = by_a_run


class State:
    """Whoever writes names the commit that they read, which is the lock between machines."""

    def __init__(self, clone: Clone, repository: Repository, *, is_run: bool = False) -> None:
        self._clone, self._repository = clone, repository
        self._signature = f"{_RUN if is_run else _COMMAND}: {uuid.uuid4().hex[:12]}"
        self.reload()

    def reload(self) -> None:
        self._tip = tip = self._repository.git.resolve(REF)
        self._blobs = {p: b.id for p, b in self._clone.tree(tip).items()} if tip else {}
        self._files: dict[str, bytes] = {}
        if tip and (found := self.get("version", int)) != VERSION:
            raise KgbotError(
                f"{REF} has format {found}, and this kgbot reads {VERSION}. Upgrade it."
            )

    def require_current(self) -> None:
        git = self._repository.git
        if (tip := git.resolve(REF)) != self._tip:
            since = [f"^{self._tip}"] if self._tip else []
            messages = self._clone.git.text("log", "--format=%B", tip, *since) if tip else ""
            raise Overtaken(by_a_run=f"\n{_RUN}: " in messages)

    def get(self, name: str, kind: type[T]) -> T | None:
        return self._load([f"{name}.json"], kind).get(f"{name}.json")

    def all(self, folder: str, kind: type[T]) -> list[T]:
        paths = sorted(p for p in {*self._blobs, *self._files} if p.startswith(f"{folder}/"))
        return list(self._load(paths, kind).values())

    def save(
        self,
        message: str,
        records: Mapping[str, object | None],
        refs: Moves | None = None,
    ) -> None:
        """Writes records (`None` removes one) and moves other refs in one atomic push."""
        files = {f"{name}.json": _dump(record) for name, record in records.items()}
        files["version.json"] = _dump(VERSION)
        message = f"{message}\n\n{self._signature}\n"
        tip = self._clone.commit(self._tip, files, message, datetime.now(UTC))
        try:
            self._repository.push(self._clone.git, {REF: (self._tip, tip), **(refs or {})})
        except RefsMoved:
            self.require_current()
            raise
        self._tip = tip
        for path, data in files.items():
            self._blobs.pop(path, None)
            self._files.pop(path, None)
            if data is not None:
                self._files[path] = data

    def push(self, moves: Moves) -> None:
        """Moves refs and no record."""
        self._repository.push(self._clone.git, moves)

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
