"""A forge's token: where it comes from, and how it reaches git without being seen."""

import base64
import re
from dataclasses import dataclass, field
from typing import Self

from kgbot.config.credentials import secret
from kgbot.errors import UsageError


@dataclass(frozen=True)
class Token:
    name: str
    value: str = field(repr=False)

    @classmethod
    def load(cls, name: str, host: str) -> Self:
        if not (value := secret(name)):
            # The name may be a token that was pasted into the wrong key.
            named = name if name.isupper() else "the variable that token_env names"
            raise UsageError(
                f"There is no token for {host}. Set {named}, or load a systemd credential of "
                "that name."
            )
        if not re.fullmatch(r"[\w.~+/=-]+", value, re.ASCII):
            raise UsageError(f"{name} must hold the token alone, with no quotes or other words.")
        return cls(name, value)

    def for_git(self, url: str) -> dict[str, str]:
        """Settings that send it to that URL alone, and keep it out of any credential store."""
        if not url.startswith("http"):
            return {}
        basic = base64.b64encode(f"oauth2:{self.value}".encode()).decode()
        return {
            f"http.{url}.extraHeader": f"Authorization: Basic {basic}",
            f"http.{url}.followRedirects": "false",
            "credential.helper": "",
        }
