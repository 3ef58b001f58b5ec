"""Who may use the console: its token, and the sessions that the token opens."""

import hashlib
import hmac
import os
import secrets
import time
from dataclasses import dataclass, field
from pathlib import Path

from kgbot.config.credentials import secret
from kgbot.config.home import Home
from kgbot.config.text import read_text
from kgbot.errors import UsageError

TOKEN = "KGBOT_CONSOLE_TOKEN"
MIN_TOKEN_CHARACTERS = 20
SESSION_SECONDS = 12 * 3600
MAX_SESSIONS = 100


@dataclass
class Session:
    id: str = field(default_factory=secrets.token_urlsafe)
    csrf: str = field(default_factory=secrets.token_urlsafe)
    ends: float = field(default_factory=lambda: time.time() + SESSION_SECONDS)
    notice: str = ""
    """What the last action did, to be shown once."""


class Access:
    def __init__(self, home: Home) -> None:
        self.token, self.token_place = secret(TOKEN), TOKEN
        if not self.token:
            file = home.state / "console.token"
            if not file.exists():
                _write_secret(file, secrets.token_urlsafe())
            self.token, self.token_place = (
                read_text(file.read_bytes(), str(file)).strip(),
                str(file),
            )
        if len(self.token) < MIN_TOKEN_CHARACTERS:
            raise UsageError(
                f"The token in {self.token_place} is under {MIN_TOKEN_CHARACTERS} characters, so "
                "it could be guessed. Put a longer one there, or remove it and kgbot makes one."
            )
        self.metrics_token = hmac.new(_bytes(self.token), b"metrics", hashlib.sha256).hexdigest()
        """Opens nothing else, so that a Prometheus cannot approve."""
        _write_secret(home.state / "metrics.token", self.metrics_token)
        self._sessions: dict[str, Session] = {}

    def sign_in(self, token: str) -> Session | None:
        if not is_same(token.strip(), self.token):
            return None
        session = Session()
        self._sessions = dict(
            [*list(self._sessions.items())[-MAX_SESSIONS:], (session.id, session)]
        )
        return session

    def session(self, cookie: str) -> Session | None:
        session = self._sessions.get(cookie)
        return session if session and session.ends > time.time() else None

    def sign_out(self, session: Session) -> None:
        self._sessions.pop(session.id, None)


def is_same(given: str, known: str) -> bool:
    return hmac.compare_digest(_bytes(given), _bytes(known))


def _bytes(text: str) -> bytes:
    return text.encode(errors="surrogateescape")


def _write_secret(file: Path, text: str) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    draft = file.with_name(f".{file.name}.{secrets.token_hex(4)}")
    with open(draft, "x", opener=lambda path, flags: os.open(path, flags, 0o600)) as stream:
        stream.write(f"{text}\n")
    draft.replace(file)
