"""Running git. Paths and text travel as arguments or on standard input, never through a shell."""

import os
import re
import signal
import subprocess
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from subprocess import PIPE

from kgbot.errors import KgbotError
from kgbot.wiki.sensitivity import without_private_names

TIMEOUT_SECONDS = 300

# Set inside git hooks, where they would point every call at another repository.
_LOCATING = (
    *("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_NAMESPACE"),
    *("GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_PREFIX"),
)
_SETTINGS = (
    f"core.hooksPath={os.devnull}",
    "gc.auto=0",
    "maintenance.auto=false",
    "protocol.file.allow=always",
    "core.safecrlf=false",
)


class GitError(KgbotError):
    def __init__(self, arguments: Sequence[str], directory: Path | str, detail: str) -> None:
        self.command = next(a for a in arguments if not a.startswith("-") and "=" not in a)
        self.detail = detail
        lock = re.search(r"'([^']+\.lock)': File exists", detail)
        super().__init__(
            f"git is locked out by {lock[1]}. If no git is running, delete that file."
            if lock
            else f"git {self.command} failed in {directory}: {detail}"
        )


class _Process(subprocess.Popen[bytes]):
    def wait(self, timeout: float | None = None) -> int:
        """git closes its pipes only by ending, and a wait with a time-out sleeps between looks."""
        return super().wait()


@dataclass(frozen=True)
class Server:
    url: str
    secrets: Mapping[str, str] = field(repr=False)


@dataclass(frozen=True)
class Git:
    directory: Path
    bare: bool = False
    """Names the repository outright, which `safe.bareRepository = explicit` requires."""
    server: Server | None = field(default=None, compare=False)
    """For a mirror, which has no remote in its config: where its large files are to be had."""

    def run(
        self,
        *arguments: str,
        stdin: bytes = b"",
        settings: Mapping[str, str] | None = None,
        seconds: int = TIMEOUT_SECONDS,
    ) -> bytes:
        """`settings` may hold a secret: they go through the environment, with tracing off."""
        environment = {k: v for k, v in os.environ.items() if k not in _LOCATING}
        environment = _with_settings(environment, settings) if settings else environment
        environment |= {"LC_ALL": "C", "GIT_TERMINAL_PROMPT": "0", "GIT_OPTIONAL_LOCKS": "0"}
        environment |= {"GIT_LITERAL_PATHSPECS": "1", "GIT_NO_REPLACE_OBJECTS": "1"}
        options = [part for setting in _SETTINGS for part in ("-c", setting)]
        options += ["--git-dir=."] if self.bare else []
        command = ["git", "-C", str(self.directory), *options, *arguments]
        try:
            # In a session of its own, git gets no Ctrl-C and is never left half done.
            process = _Process(
                command,
                stdin=PIPE,
                stdout=PIPE,
                stderr=PIPE,
                env=environment,
                start_new_session=True,
            )
        except FileNotFoundError:
            raise KgbotError("git is not installed. Install git 2.31 or later.") from None
        with process:
            try:
                output, errors = process.communicate(stdin, seconds)
            except subprocess.TimeoutExpired:
                os.killpg(process.pid, signal.SIGTERM)
                detail = f"no answer in {seconds} seconds"
                raise GitError(arguments, self.directory, detail) from None
        if process.returncode:
            said = errors.decode(errors="replace").replace(f"{self.directory}/", "\0")
            detail = without_private_names(said).replace("\0", f"{self.directory}/")
            raise GitError(arguments, self.directory, detail)
        return output

    def text(self, *arguments: str) -> str:
        return os.fsdecode(self.run(*arguments)).removesuffix("\n")

    def answer(self, *arguments: str) -> str | None:
        """For questions that git answers with "no" by failing without a word."""
        try:
            return self.text(*arguments)
        except GitError as error:
            if error.detail:
                raise
            return None

    def resolve(self, revision: str) -> str | None:
        return self.answer("rev-parse", "--quiet", "--verify", f"{revision}^{{commit}}")

    def is_ancestor(self, older: str, newer: str) -> bool:
        return self.answer("merge-base", "--is-ancestor", older, newer) is not None

    def path(self, name: str) -> Path:
        """Where this repository keeps one of its own files."""
        return Path(self.text("rev-parse", "--path-format=absolute", "--git-path", name))


def _with_settings(environment: Mapping[str, str], settings: Mapping[str, str]) -> dict[str, str]:
    """After any that the operator passes in the same way."""
    unwanted = "GIT_TRACE", "GIT_CURL", "GIT_LFS_SKIP"
    quiet = {k: v for k, v in environment.items() if not k.startswith(unwanted)}
    quiet |= dict.fromkeys(("GIT_TRACE2", "GIT_TRACE2_EVENT", "GIT_TRACE2_PERF"), "0")
    given = quiet.get("GIT_CONFIG_COUNT", "")
    first = int(given) if given.isdecimal() else 0
    for number, (key, value) in enumerate(settings.items(), start=first):
        quiet |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": value}
    return quiet | {"GIT_CONFIG_COUNT": str(first + len(settings))}
