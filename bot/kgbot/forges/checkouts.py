"""The operator's working trees, which a merge must bring along and never disturb."""

import os
from collections.abc import Iterator
from pathlib import Path

from kgbot.forges.pulls import MustWait
from kgbot.store.git import Git, GitError
from kgbot.wiki.sensitivity import is_private, without_private_names

_UNDER_WAY = ("MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "rebase-merge", "rebase-apply")
_RETURNS_TO = ("rebase-merge/head-name", "rebase-apply/head-name", "BISECT_START")


def checkout_of(repository: Git, branch: str) -> Git | None:
    """The working tree that is on a branch, or will be again once a rebase or bisection ends."""
    for checkout, head in _checkouts(repository, branch):
        if head == f"branch refs/heads/{branch}":
            return checkout
        if head == "detached" and checkout.directory.is_dir():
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
    if not where.is_dir():
        raise MustWait(
            f"{branch} is checked out in {where}, which is gone. "
            "Run `git worktree repair` or `git worktree prune`."
        )
    on_branch = checkout.answer("symbolic-ref", "--quiet", "HEAD") == f"refs/heads/{branch}"
    if not on_branch or is_under_way(checkout):
        raise MustWait(f"A merge, rebase or bisection is under way in {where}. Finish it.")
    changed = checkout.run("diff-tree", "-r", "-z", "--name-only", base, head).split(b"\0")
    # git would silently bring back a page whose deletion is not committed yet.
    dirty = set(map(os.fsdecode, changed)) & set(uncommitted(checkout))
    if touched := sorted(dirty - _left_by_a_crash(checkout, head, dirty)):
        names = ", ".join(dict.fromkeys(map(without_private_names, touched[:3])))
        raise MustWait(
            f"Merging would touch uncommitted work in {where} ({names}). Commit or stash it."
        )
    try:
        if dirty:
            checkout.run("add", "--", *dirty)
        checkout.run(
            *("-c", f"branch.{branch}.mergeOptions=", "merge", "--quiet", "--ff-only"),
            *("--no-overwrite-ignore", "--no-autostash", "--no-verify-signatures", head),
        )
    except GitError as error:
        raise MustWait(f"git would not update {where}: {error.detail}") from None


def is_under_way(checkout: Git) -> bool:
    """Whether a merge, a rebase or the like is waiting to be finished."""
    own = Path(checkout.text("rev-parse", "--absolute-git-dir"))
    return any((own / name).exists() for name in _UNDER_WAY)


def _left_by_a_crash(checkout: Git, head: str, paths: set[str]) -> set[str]:
    """Files that already are what the merge makes them, with nothing else staged."""
    ours = set()
    # A private name would be on git's command line, where other users can read it.
    for path in (p for p in paths if (checkout.directory / p).is_file() and not is_private(p)):
        old, staged, new = (
            checkout.answer("rev-parse", "--quiet", "--verify", f"{where}:{path}")
            for where in ("HEAD", "", head)
        )
        if staged in (old, new) and checkout.text("hash-object", "--", path) == new:
            ours.add(path)
    return ours


def uncommitted(checkout: Git, *folders: str) -> list[str]:
    """Paths that are new, changed or deleted in a working tree or its index.

    Within `folders`, ignored files count too.
    """
    options = "--porcelain", "-z", "--no-renames", "--untracked-files=all", "--ignore-submodules"
    ignored = ["--ignored"] if folders else []
    records = checkout.run("status", *options, *ignored, "--", *folders).split(b"\0")[:-1]
    return [record[3:].decode(errors="backslashreplace") for record in records]


def _checkouts(repository: Git, branch: str) -> Iterator[tuple[Git, str]]:
    # git's list misplaces a submodule's working tree, and one that has been moved.
    head = None if repository.bare else repository.answer("symbolic-ref", "--quiet", "HEAD")
    is_on_it = head == f"refs/heads/{branch}"
    if is_on_it and repository.text("rev-parse", "--is-bare-repository") != "true":
        yield repository, f"branch {head}"
    for record in repository.text("worktree", "list", "--porcelain").strip().split("\n\n"):
        lines = record.split("\n")
        if len(lines) > 2:
            yield Git(Path(lines[0].removeprefix("worktree "))), lines[2]
