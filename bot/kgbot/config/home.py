"""Where kgbot keeps its own files."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from platformdirs import PlatformDirs


@dataclass(frozen=True)
class Home:
    config: Path
    """`config.toml`, and the operator's own `prompts/`, `policies/` and `templates/`."""
    cache: Path
    state: Path

    @classmethod
    def locate(cls) -> Self:
        if named := os.environ.get("KGBOT_HOME"):
            root = expanded(named).absolute()
            return cls(root, root / "cache", root / "state")
        folders = PlatformDirs("kgbot")
        return cls(folders.user_config_path, folders.user_cache_path, folders.user_state_path)

    @property
    def config_file(self) -> Path:
        return self.config / "config.toml"


def expanded(path: str | Path) -> Path:
    """`~nobody/x` stays as it is, and is then reported like any other missing path."""
    return Path(os.path.expanduser(path))  # noqa: PTH111
