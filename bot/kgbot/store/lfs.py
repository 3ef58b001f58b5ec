"""Git LFS: the file that a pointer stands for, from the repository's store or from its server."""

import hashlib
import re
import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from kgbot.errors import UnreadableSource
from kgbot.store.git import Git, GitError

FETCH_SECONDS = 900

_POINTER = re.compile(
    rb"version https://git-lfs\.github\.com/spec/v1\r?\n"
    rb"oid sha256:([0-9a-f]{64})\r?\nsize (\d{1,18})\s*"
)
_NEITHER_FILTERED_NOR_SKIPPED = {
    "lfs.fetchinclude": "",
    "lfs.fetchexclude": "",
    "lfs.skipdownloaderrors": "false",
    "lfs.transfer.maxretries": "1",
}


class NotFetched(UnreadableSource):
    """The source is fine, but is not on this machine. Unlike others, it is tried again."""


@dataclass(frozen=True)
class Pointer:
    oid: str
    size: int

    @classmethod
    def parse(cls, data: bytes) -> Self | None:
        match = _POINTER.fullmatch(data) if len(data) < 1024 else None
        return cls(match[1].decode(), int(match[2])) if match else None

    def stands_for(self, data: bytes) -> bool:
        return len(data) == self.size and hashlib.sha256(data).hexdigest() == self.oid

    def as_bytes(self) -> bytes:
        lines = "version https://git-lfs.github.com/spec/v1", f"oid sha256:{self.oid}"
        return "\n".join([*lines, f"size {self.size}", ""]).encode()


def content(git: Git, path: str, pointer: Pointer) -> bytes:
    """Check the size first: this holds the whole file. `path` is only for the message."""
    file = _store(git) / pointer.oid[:2] / pointer.oid[2:4] / pointer.oid
    is_there = file.is_file() and file.stat().st_size == pointer.size
    if is_there and pointer.stands_for(data := file.read_bytes()):
        return data
    if is_there:
        fix = f"The stored copy is damaged. Run `git lfs fsck` in {git.directory}, and fetch it."
    elif not shutil.which("git-lfs"):
        fix = "Install git-lfs to fetch it: `apt install git-lfs` or `brew install git-lfs`."
    elif (fetched := _fetched(git, pointer)) is not None and pointer.stands_for(fetched):
        return fetched
    else:
        fix = (
            "git-lfs could not fetch it. Check that the server answers, and run "
            "`git lfs push --all origin` in the clone where it was committed."
        )
    raise NotFetched(f"{path}: it is a Git LFS pointer, and its file is not here. {fix}")


def _store(git: Git) -> Path:
    common = Path(git.text("rev-parse", "--path-format=absolute", "--git-common-dir"))
    return common / (git.answer("config", "--get", "lfs.storage") or "lfs") / "objects"


def _fetched(git: Git, pointer: Pointer) -> bytes | None:
    """git-lfs keeps it in the store, so this happens once. What it says may hold a signed URL."""
    settings = _NEITHER_FILTERED_NOR_SKIPPED | _for_server(git)
    try:
        return git.run(
            "lfs", "smudge", stdin=pointer.as_bytes(), settings=settings, seconds=FETCH_SECONDS
        )
    except GitError:
        return None


def _for_server(git: Git) -> dict[str, str]:
    """The token goes to the forge's batch call alone, whose answer says how to get the file."""
    if git.server is None:
        return {}
    url, secrets = git.server.url, git.server.secrets
    if not url.startswith("http"):
        return {"remote.origin.url": url, **secrets}
    endpoint = f"{url.rstrip('/').removesuffix('.git')}.git/info/lfs"
    batch = f"http.{endpoint}/objects/batch."
    scoped = {key.replace(f"http.{url}.", batch): value for key, value in secrets.items()}
    # A proxy would read the token and the text of a plain connection.
    direct = {f"http.{endpoint}.proxy": ""} if url.startswith("http:") else {}
    return {"remote.origin.url": url, "lfs.url": endpoint, **direct, **scoped}
