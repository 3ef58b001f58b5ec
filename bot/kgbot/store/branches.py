"""A repository's branches at one moment, so that git is not asked the same again and again."""

from collections.abc import Mapping
from functools import cached_property

from kgbot.store.git import Git
from kgbot.store.state import REF

_HEADS = "refs/heads/"


class Branches:
    def __init__(self, git: Git) -> None:
        self._git = git
        self._contained: dict[tuple[str, str], bool] = {}

    @cached_property
    def heads(self) -> Mapping[str, str]:
        return {r.removeprefix(_HEADS): commit for r, commit in self._refs.items() if r != REF}

    @property
    def state(self) -> str | None:
        """Where the state ref was at that moment."""
        return self._refs.get(REF)

    @cached_property
    def _refs(self) -> Mapping[str, str]:
        form = "--format=%(refname) %(objectname)"
        lines = self._git.text("for-each-ref", form, _HEADS, REF).split("\n")
        return {name: commit for name, _, commit in (line.rpartition(" ") for line in lines)}

    def contains(self, history: str, commit: str) -> bool:
        """False for a commit that the repository no longer has."""
        if (history, commit) not in self._contained:
            known = all(c in self.heads.values() or self._git.resolve(c) for c in (history, commit))
            self._contained[history, commit] = known and self._git.is_ancestor(commit, history)
        return self._contained[history, commit]
