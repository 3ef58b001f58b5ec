"""Secrets that systemd or the environment hands to kgbot."""

import os
from pathlib import Path

from kgbot.config.text import read_text


def credential_file(name: str) -> Path | None:
    folder = os.environ.get("CREDENTIALS_DIRECTORY")
    return file if folder and "/" not in name and (file := Path(folder, name)).is_file() else None


def secret(name: str) -> str:
    """The systemd credential of that name, or else the environment variable, or nothing."""
    file = credential_file(name)
    return (read_text(file.read_bytes(), str(file)) if file else os.environ.get(name, "")).strip()
