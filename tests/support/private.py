"""Encrypted genomes, made with the real git-crypt."""

import os
import shutil
import subprocess

import pytest

from tests.support.genome import Genome, git

SOURCE = "raw/private/loan.md"
LOAN = """\
# House loan

The house loan has a fixed rate of 3 percent. It is paid from the joint account.

## Term

The loan runs for 20 years. A notary keeps the deed.
"""
CONTEXT = "--private-context"


def require_git_crypt():
    if not shutil.which("git-crypt"):
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("git-crypt is missing")


def git_crypt(folder, *arguments):
    command = ["git-crypt", *map(str, arguments)]
    return subprocess.run(command, cwd=folder, check=True, capture_output=True).stdout


def key_of(genome):
    return git_crypt(genome.path, "export-key", "-")


def unlocked_clone(url, key: bytes, folder) -> Genome:
    """With git and git-crypt alone."""
    git(folder.parent, "clone", "-q", url, folder.name)
    (file := folder.with_suffix(".key")).write_bytes(key)
    git_crypt(folder, "unlock", file)
    return Genome(folder)


def stored(genome, revision) -> bytes:
    command = ["git", "-C", genome.path, "cat-file", "blob", revision]
    return subprocess.run(command, check=True, capture_output=True).stdout


def register(home, genome, server=None, **keys):
    """As `vault`, and the server as the model `own`. Gives the flags that choose that model."""
    lines = [
        "[genomes.vault]",
        f'repo = "{genome.path}"',
        *(f"{k} = {v!r}" for k, v in keys.items()),
    ]
    (home / "config.toml").write_text("\n".join([local_model(server) if server else "", *lines]))
    return "--writer", "own", "--reviewer", "own"


def local_model(server):
    return f'[models.own]\nspec = "{server.spec}"\nlocal = true\n'


def without_git_crypt(monkeypatch, folder):
    folder.mkdir()
    for program in ("git", "sh", "bwrap"):
        if found := shutil.which(program):
            (folder / program).symlink_to(found)
    monkeypatch.setenv("PATH", str(folder))
