"""Looking through a commit's text files without loading them."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from kgbot.store.git import Git, GitError


class Hit(NamedTuple):
    path: str
    line: int
    text: str


def grep(git: Git, commit: str, pattern: str, folders: Iterable[str]) -> Iterator[Hit]:
    """The lines that match an extended regular expression, in any case. Ciphertext is binary.

    Keep the pattern simple: git's matcher can take minutes on one long line.
    """
    options = "-I", "-i", "-n", "-z", "-E", "--no-color", "--no-column", "-e", pattern
    try:
        listed = git.run("grep", *options, commit, "--", *folders)
    except GitError as error:
        if error.detail:
            raise
        return
    fields = listed.decode(errors="backslashreplace").split("\0")
    path = fields[0]
    for line, rest in zip(fields[1::2], fields[2::2], strict=True):
        text, _, following = rest.partition("\n")
        yield Hit(path.removeprefix(f"{commit}:"), int(line), text)
        path = following
