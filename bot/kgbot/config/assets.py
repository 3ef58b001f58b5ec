"""Prompts, policies and templates: the shipped files, and the operator's in their place."""

from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from kgbot.config.home import Home
from kgbot.config.text import read_text
from kgbot.errors import UsageError

if TYPE_CHECKING:
    import jinja2


def shipped(name: str) -> Path:
    """Inside the package when it was installed from a wheel, else at the top of the checkout."""
    package = Path(__file__).resolve().parents[1]
    return (package / "data" if (package / "data").is_dir() else package.parents[1]) / name


def find(home: Home, name: str) -> Path:
    return home.config / name if (home.config / name).exists() else shipped(name)


@dataclass(frozen=True)
class Template:
    """Jinja text with the path that it came from, so that it can be handed to a sandboxed child."""

    path: str
    text: str

    @classmethod
    def load(cls, home: Home, name: str) -> "Template":
        path = find(home, name)
        try:
            template = cls(str(path), read_text(path.read_bytes(), str(path)))
        except OSError as error:
            raise UsageError(f"{path} cannot be read: {error.strerror}.") from None
        template._render(None)
        return template

    def render(self, **values: object) -> str:
        return self._render(values)

    def _render(self, values: dict[str, object] | None) -> str:
        from jinja2 import TemplateError

        try:
            compiled = _compiled(self.text)
            return "" if values is None else compiled.render(values)
        except TemplateError as error:
            raise UsageError(f"{self.path} has a fault: {error}. Correct or remove it.") from None


@lru_cache(maxsize=64)
def _compiled(text: str) -> "jinja2.Template":
    from jinja2 import StrictUndefined
    from jinja2.sandbox import SandboxedEnvironment

    environment = SandboxedEnvironment(
        undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True, keep_trailing_newline=True
    )
    return environment.from_string(text)
