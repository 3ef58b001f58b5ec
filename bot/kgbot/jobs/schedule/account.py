"""Who a job runs as, with which program and which environment."""

import os
import pwd
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from kgbot.config.home import expanded
from kgbot.errors import UsageError
from kgbot.sandbox import gpu
from kgbot.sandbox.view import PACKAGE

PYTHON = (sys.executable, "-P", "-m")
"""`-P` keeps the working folder, where anything may lie, off the import path."""

_PATHS = (
    *("KGBOT_HOME", "HF_HOME", "HF_HUB_CACHE", "BITWARDENCLI_APPDATA_DIR"),
    *("SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "GIT_SSL_CAINFO"),
)
_XDG = {"XDG_CONFIG_HOME": ".config", "XDG_CACHE_HOME": ".cache", "XDG_STATE_HOME": ".local/state"}
_PLAIN = ("KGBOT_SANDBOX", "HF_HUB_OFFLINE", "OMP_NUM_THREADS", "NO_PROXY", "no_proxy")
_URLS = (
    *("ANTHROPIC_BASE_URL", "OPENAI_BASE_URL", "HF_ENDPOINT"),
    *("HTTPS_PROXY", "HTTP_PROXY", "ALL_PROXY", "https_proxy", "http_proxy", "all_proxy"),
)


@dataclass(frozen=True)
class Account:
    name: str
    uid: int
    gid: int
    home: Path

    @classmethod
    def choose(cls, named: str | None, *, system: bool) -> Self:
        name = named or (os.environ.get("SUDO_USER") if system else None)
        try:
            entry = pwd.getpwnam(name) if name else pwd.getpwuid(os.geteuid())
        except KeyError:
            raise UsageError(
                f"There is no account {name or os.geteuid()}. Make it, or give another to --run-as."
            ) from None
        if entry.pw_uid == 0 and not named:
            raise UsageError(
                "This would run kgbot as root. Pass --system --run-as with the account that owns "
                "the genomes, or --run-as root if you mean it."
            )
        is_own = entry.pw_uid == os.geteuid()
        if not (is_own or (system and os.geteuid() == 0)):
            raise UsageError(f"Only root can install for {name}. Use sudo, and pass --system.")
        home = expanded("~") if is_own else Path(entry.pw_dir)
        return cls(entry.pw_name, entry.pw_uid, entry.pw_gid, home)

    @property
    def is_own(self) -> bool:
        return self.uid == os.geteuid()

    def environment(self) -> dict[str, str]:
        """The present settings that a run depends on. Anyone may read a unit, so none is secret."""
        given = {name: value for name, value in os.environ.items() if value}
        folders = [folder for folder in os.get_exec_path() if folder.startswith("/")]
        chosen = {"HOME": str(self.home), "PATH": os.pathsep.join(dict.fromkeys(folders))}
        # The service manager may have values of its own for these.
        for name, usual in _XDG.items():
            if self.is_own and name in given:
                chosen[name] = given[name]
            elif sys.platform == "linux":
                chosen[name] = str(self.home / usual)
        chosen |= {name: str(expanded(given[name]).absolute()) for name in _PATHS if name in given}
        plain = (name for name in (*_PLAIN, *_URLS) if name in given and name not in withheld())
        chosen |= {name: given[name] for name in plain}
        imported_from = (Path(p).absolute() for p in given.get("PYTHONPATH", "").split(":") if p)
        if PACKAGE.parent in imported_from:
            chosen["PYTHONPATH"] = str(PACKAGE.parent)
        return chosen | gpu.environment()


def withheld() -> list[str]:
    """Variables whose URL may have a password or a key in it."""
    return [name for name in _URLS if set("@?") & set(os.environ.get(name, ""))]
