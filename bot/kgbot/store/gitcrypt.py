"""Encrypting and decrypting with git-crypt, which gets its key on a pipe."""

import base64
import binascii
import os
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from kgbot.errors import KgbotError
from kgbot.wiki.ciphertext import has_header
from kgbot.wiki.sensitivity import without_private_names

FILTER = "git-crypt"
INSTALL = "Install it with `apt install git-crypt` or `brew install git-crypt`."
MAX_KEY_BYTES = 4096
MAX_PLAIN_BYTES = 8_000_000
"""git-crypt would put anything longer in a temporary file."""

_KEY_HEADER = b"\0GITCRYPTKEY"
_SECONDS = 600


class NoGitCrypt(KgbotError):
    is_publishable = True

    def __init__(self) -> None:
        super().__init__(f"git-crypt is not installed, and private files need it. {INSTALL}")


@dataclass(frozen=True)
class Key:
    data: bytes = field(repr=False)

    @classmethod
    def generate(cls) -> Self:
        return cls(_run("keygen", "-").stdout)

    @classmethod
    def parse(cls, saved: bytes) -> Self | None:
        """As `git-crypt export-key` writes it, or in base64 as any editor or vault keeps that."""
        if not saved.startswith(_KEY_HEADER):
            text = b"".join(saved.translate(None, b"\0\xef\xbb\xbf\xfe\xff").split())
            with suppress(binascii.Error):
                saved = base64.b64decode(text + b"=" * (-len(text) % 4), validate=True)
        key = cls(saved)
        is_key = saved.startswith(_KEY_HEADER) and len(saved) <= MAX_KEY_BYTES
        return key if is_key and key._filter("clean", b"").returncode == 0 else None

    @property
    def as_text(self) -> str:
        return base64.b64encode(self.data).decode()

    def encrypt(self, plain: bytes, spill_in: Path | None = None) -> bytes:
        """The same text always gives the same bytes. Only with `spill_in` may it be any size."""
        if len(plain) > MAX_PLAIN_BYTES and spill_in is None:
            raise KgbotError("A private page or record is over 8 MB, and cannot be encrypted.")
        done = self._filter("clean", plain, spill_in)
        if done.returncode or not has_header(done.stdout):
            raise KgbotError(f"git-crypt could not encrypt: {_said(done)}")
        return done.stdout

    def decrypt(self, stored: bytes) -> bytes | None:
        """`None` for another key's, for a damaged one, and for what is no ciphertext."""
        if not has_header(stored):
            return None
        done = self._filter("smudge", stored)
        return None if done.returncode else done.stdout

    def unlock(self, checkout: Path) -> None:
        """git-crypt then keeps the key in that checkout's `.git`."""
        with self._on_a_pipe() as pipe:
            in_checkout(checkout, "unlock", f"/dev/fd/{pipe}", pipe=pipe)

    def _filter(
        self, verb: str, data: bytes, spill_in: Path | None = None
    ) -> subprocess.CompletedProcess[bytes]:
        with self._on_a_pipe() as pipe:
            environment = {"TMPDIR": str(spill_in)} if spill_in else {}
            return _run(verb, f"--key-file=/dev/fd/{pipe}", data=data, pipe=pipe, env=environment)

    @contextmanager
    def _on_a_pipe(self) -> Iterator[int]:
        reader, writer = os.pipe()
        try:
            with os.fdopen(writer, "wb") as stream:
                stream.write(self.data)
            yield reader
        finally:
            os.close(reader)


def program() -> str:
    if not (found := shutil.which("git-crypt")):
        raise NoGitCrypt
    return found


def version() -> str:
    done = _run("--version")
    return (done.stdout + done.stderr).decode(errors="replace").strip()


def in_checkout(checkout: Path, *arguments: str, pipe: int | None = None) -> None:
    environment = {k: v for k, v in os.environ.items() if k not in ("GIT_DIR", "GIT_WORK_TREE")}
    done = _run(*arguments, pipe=pipe, env=environment, cwd=checkout)
    if done.returncode:
        raise KgbotError(f"git-crypt {arguments[0]} failed in {checkout}: {_said(done)}")


def _run(
    *arguments: str,
    data: bytes = b"",
    pipe: int | None = None,
    env: dict[str, str] | None = None,
    cwd: Path | None = None,
) -> subprocess.CompletedProcess[bytes]:
    try:
        # git-crypt writes its own name into a checkout's config, where a path would go stale.
        return subprocess.run(
            ["git-crypt", *arguments],
            executable=program(),
            input=data,
            capture_output=True,
            pass_fds=() if pipe is None else (pipe,),
            env=env or {},
            cwd=cwd,
            timeout=_SECONDS,
            start_new_session=True,
        )
    except subprocess.TimeoutExpired:
        raise KgbotError(f"git-crypt gave no answer in {_SECONDS} seconds.") from None


def _said(done: subprocess.CompletedProcess[bytes]) -> str:
    return without_private_names(done.stderr.decode(errors="replace"))
