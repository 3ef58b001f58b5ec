"""The state ref: whatever must last and is not a page, as files in commits of their own."""

import uuid
from collections.abc import Callable, Mapping
from datetime import UTC, datetime
from itertools import chain

from kgbot.errors import KgbotError
from kgbot.store.objects import Clone
from kgbot.store.repository import Moves, RefsMoved, Repository

REF = "refs/kgbot/state"
VERSION = 1

_RUN, _COMMAND = "Kgbot-Run", "Kgbot-Command"
_VERSION_FILE = "version.json"

Files = Mapping[str, bytes | None]
"""`None` removes one."""


class Overtaken(KgbotError):
    """Another kgbot wrote first, so what this one knows is out of date."""

    is_publishable = True

    def __init__(self, by_a_run: bool) -> None:
        who = "run" if by_a_run else "command"
        super().__init__(f"Another {who} is working on this genome. Let it finish.")
        self.by_a_run = by_a_run


class State:
    """Whoever writes names the commit that they read, which is the lock between machines."""

    def __init__(self, clone: Clone, repository: Repository, *, is_run: bool = False) -> None:
        self._clone, self._repository = clone, repository
        self._signature = f"{_RUN if is_run else _COMMAND}: {uuid.uuid4().hex[:12]}"
        self.rider: Callable[[], Files] = dict
        """Gives files that go along with every write."""
        self.reload()

    def reload(self) -> None:
        self._tip = tip = self._repository.git.resolve(REF)
        self._blobs = {p: b.id for p, b in self._clone.tree(tip).items()} if tip else {}
        self._files: dict[str, bytes] = {}
        found = self.files(_VERSION_FILE).get(_VERSION_FILE, b"").decode(errors="replace").strip()
        if tip and found != str(VERSION):
            raise KgbotError(
                f"{REF} has format {found}, and this kgbot reads {VERSION}. Upgrade it."
            )

    def require_current(self, tip: str | None) -> None:
        """`tip` is where the ref is now."""
        if tip != self._tip:
            since = [f"^{self._tip}"] if self._tip else []
            messages = self._clone.git.text("log", "--format=%B", tip, *since) if tip else ""
            raise Overtaken(by_a_run=f"\n{_RUN}: " in messages)

    def files(self, prefix: str) -> dict[str, bytes]:
        paths = sorted({p for p in chain(self._blobs, self._files) if p.startswith(prefix)})
        unread = {path: self._blobs[path] for path in paths if path not in self._files}
        blobs = self._clone.read(unread.values())
        self._files |= {path: blobs[blob_id] for path, blob_id in unread.items()}
        return {path: self._files[path] for path in paths}

    def write(self, message: str, files: Files, refs: Moves | None = None) -> None:
        files = {**self.rider(), **files, _VERSION_FILE: b"%d\n" % VERSION}
        message = f"{message}\n\n{self._signature}\n"
        tip = self._clone.commit(self._tip, files, message, datetime.now(UTC))
        try:
            self._repository.push(self._clone.git, {REF: (self._tip, tip), **(refs or {})})
        except RefsMoved:
            self.require_current(self._repository.git.resolve(REF))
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
