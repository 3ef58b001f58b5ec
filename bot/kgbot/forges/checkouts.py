"""The operator's working trees, which a merge must bring along and never disturb."""

import os
from collections.abc import Iterator
from pathlib import Path

from kgbot.forges.protocol import MustWait
from kgbot.store.git import Git, GitError

_UNDER_WAY = ("MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "rebase-merge", "rebase-apply")
_RETURNS_TO = ("rebase-merge/head-name", "rebase-apply/head-name", "BISECT_START")


def checkout_of(repository: Git, branch: str) -> Git | None:
    """The working tree that is on a branch, or will be again once a rebase or bisection ends."""
    for checkout, head in _checkouts(repository):
        if head == f"branch refs/heads/{branch}":
            return checkout
        if head == "detached":
            files = (path for name in _RETURNS_TO if (path := checkout.path(name)).is_file())
            names = (os.fsdecode(path.read_bytes()).strip() for path in files)
            if any(name.removeprefix("refs/heads/") == branch for name in names):
                return checkout
    return None


def fast_forward(repository: Git, branch: str, base: str, head: str) -> None:
    checkout = checkout_of(repository, branch)
    if checkout is None:
        repository.run("update-ref", "-m", "kgbot: merge", f"refs/heads/{branch}", head, base)
        return
    where = checkout.directory
    on_branch = checkout.answer("symbolic-ref", "--quiet", "HEAD") == f"refs/heads/{branch}"
    if not on_branch or any(checkout.path(name).exists() for name in _UNDER_WAY):
        raise MustWait(f"A merge, rebase or bisection is under way in {where}. Finish it.")
    changed = checkout.run("diff-tree", "-r", "-z", "--name-only", base, head).split(b"\0")
    # git would silently bring back a page whose deletion is not committed yet.
    if touched := sorted(set(map(os.fsdecode, changed)) & set(uncommitted(checkout))):
        raise MustWait(
            f"Merging would touch uncommitted work in {where} ({', '.join(touched[:3])}). "
            "Commit or stash it."
        )
    try:
        checkout.run(
            *("-c", f"branch.{branch}.mergeOptions=", "merge", "--quiet", "--ff-only"),
            *("--no-overwrite-ignore", "--no-autostash", "--no-verify-signatures", head),
        )
    except GitError as error:
        raise MustWait(f"git would not update {where}: {error.detail}") from None


def uncommitted(checkout: Git, *folders: str) -> list[str]:
    """Paths that are new, changed or deleted in a working tree or its index."""
    options = "--porcelain", "-z", "--no-renames", "--untracked-files=all", "--ignore-submodules"
    records = checkout.run("status", *options, "--", *folders).split(b"\0")[:-1]
    return [record[3:].decode(errors="backslashreplace") for record in records]


def _checkouts(repository: Git) -> Iterator[tuple[Git, str]]:
    own = repository.text("rev-parse", "--absolute-git-dir")
    for record in repository.text("worktree", "list", "--porcelain").strip().split("\n\n"):
        lines = record.split("\n")
        path = lines[0].removeprefix("worktree ")
        # For a submodule, git lists its hidden directory in place of its working tree.
        directory = repository.directory if path == own else Path(path)
        if len(lines) > 2 and directory.is_dir():
            yield Git(directory), lines[2]
