"""A genome opened: its repository, its forge, its base branch and its settings."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import chain
from typing import TYPE_CHECKING

from kgbot.config.home import Home
from kgbot.config.load import checked, read_toml
from kgbot.config.schema import Config, GenomeConfig, GenomeFile, TranscriptionConfig
from kgbot.errors import UsageError
from kgbot.forges.address import Address
from kgbot.jobs.opening.caches import memos_for
from kgbot.jobs.opening.layouts import detected, remembered
from kgbot.jobs.opening.locating import SETTINGS_FILE, locate
from kgbot.reports.logs import withhold_details
from kgbot.store.git import Git, GitError
from kgbot.store.repository import Repository
from kgbot.wiki.layout import Layout
from kgbot.wiki.markup import visible
from kgbot.wiki.sensitivity import Sensitivity

if TYPE_CHECKING:
    from kgbot.forges.protocol import Host
    from kgbot.store.keyring import Keyring

BRANCH_PREFIX = "feat/ai-ingest-"

_MARKED = re.compile(rb"(?im)^[^\w#\n]*private\W*=\W*true")


@dataclass(frozen=True)
class Genome:
    name: str
    """As its pages give it in `domain`."""
    repository: Repository
    base: str
    layout: Layout
    registered: GenomeConfig
    settings: GenomeFile
    sensitivity: Sensitivity
    host: "Host | None" = None
    """`None` for the embedded forge."""
    checkout: Git | None = None
    """The operator's folder, which for a genome on a server is only a clone of it."""
    keyring: "Keyring | None" = None
    """Only on the private side."""
    label: str = ""
    transcription: TranscriptionConfig = field(default_factory=TranscriptionConfig)

    @property
    def git(self) -> Git:
        return self.repository.git


def open_genome(
    name_or_path: str, config: Config, home: Home, at: str | None = None, *, to_write: bool = False
) -> Genome:
    """With `at`, that revision is the base, so a checkout without branches or a token will do."""
    where = locate(name_or_path, config, home)
    registered, folder, address = where.registered, where.folder, where.address
    if folder and (address is None or at is not None):
        repository, host, called = Repository(folder), None, folder.directory.name
        defaults = _defaults(folder)
    else:
        assert address is not None
        repository, host, usual = _reach(address, registered, home, to_write)
        called, defaults = address.path.rpartition("/")[2], iter([usual or "", "main", "master"])
    git = repository.git
    if at is None:
        base = _base_branch(repository, registered.base, defaults)
    else:
        base = commit_of(git, at, "--base")
    if to_write:
        repository.require_write_access(base)
    settings = settings_at(git, _revision(base))
    private = where.is_private or settings.private or _is_saved_private(folder or git)
    if private:
        withhold_details()
    sensitivity = Sensitivity.CONFIDENTIAL if private else Sensitivity.ORDINARY
    memo = memos_for(git.directory, sensitivity, home)("layout")
    found = remembered(git, _revision(base), _table(settings), memo)
    name = visible(settings.name or found.domain or called.removesuffix(".git"))
    known = name, repository, base, found.layout, registered, settings, sensitivity, host, folder
    return Genome(*known, label=where.label, transcription=config.transcription)


def _defaults(folder: Git) -> Iterator[str]:
    yield from ("main", "master")
    usual = folder.answer("symbolic-ref", "--quiet", "--short", "refs/remotes/origin/HEAD")
    yield (usual or "").removeprefix("origin/")


def _reach(
    address: Address, entry: GenomeConfig, home: Home, to_write: bool
) -> tuple[Repository, "Host | None", str | None]:
    """Also gives the default branch. The API is asked first, as it says best what is wrong."""
    from kgbot.forges.calls import lacks_rights
    from kgbot.forges.connect import connect
    from kgbot.store.remote import Remote

    connection = connect(address, entry)
    if connection is None:
        remote = Remote.mirrored(address.url, home.cache, {})
        return remote, None, None if entry.base else remote.default_branch()
    host, token = connection
    access = host.access()
    if to_write and not access.may_write:
        raise lacks_rights(host.name, token.name, access.needs)
    remote = Remote.mirrored(address.url, home.cache, token.for_git(address.url))
    return remote, host, access.default_branch


def is_marked_private(git: Git, base: str, checkout: Git | None) -> bool:
    """Marking counts as soon as it is saved. Unmarking has to be committed."""
    return settings_at(git, _revision(base)).private or _is_saved_private(checkout or git)


def _is_saved_private(folder: Git) -> bool:
    saved = folder.directory / SETTINGS_FILE
    text = saved.read_bytes().replace(b"\0", b"") if saved.is_file() else b""
    return bool(_MARKED.search(text))


def commit_of(git: Git, revision: str, option: str) -> str:
    try:
        commit = None if revision.startswith(("-", "^")) else git.resolve(revision)
    except GitError:
        commit = None
    if commit is None:
        raise UsageError(
            f"{option} '{revision}' is no commit in {git.directory}. Fetch it, or give a branch, "
            "tag or commit ID that is there."
        )
    return commit


def base_commit(genome: Genome) -> str:
    return commit_of(genome.git, _revision(genome.base), "The base")


def _revision(base: str) -> str:
    """A tag of the same name must not be taken for the branch."""
    return base if re.fullmatch("[0-9a-f]{40,64}", base) else f"refs/heads/{base}"


def settings_at(git: Git, commit: str) -> GenomeFile:
    file = SETTINGS_FILE if git.bare else git.directory / SETTINGS_FILE
    name = f"{file}, as committed on {commit.removeprefix('refs/heads/')}"
    return checked(GenomeFile, read_toml(_committed(git, commit, SETTINGS_FILE), name), name)


def layout_at(git: Git, commit: str, settings: GenomeFile | None = None) -> Layout:
    """Of a base, and never of a head, which could otherwise choose the rules that judge it."""
    return detected(git, commit, _table(settings or settings_at(git, commit))).layout


def _table(settings: GenomeFile) -> dict[str, object]:
    return {key: value for key, value in settings.layout if value is not None}


def _committed(git: Git, commit: str, path: str) -> bytes:
    asked = os.fsencode(f"{commit}:{path}\n")
    kind, _, content = git.run("cat-file", "--batch=%(objecttype)", stdin=asked).partition(b"\n")
    if kind == b"blob":
        return content[:-1]
    # "Missing" is also said of a commit or a blob that is lost, and then these fail.
    listed = git.text("ls-tree", commit, "--", path).split()
    return git.run("cat-file", "blob", listed[2]) if listed[1:2] == ["blob"] else b""


def _base_branch(repository: Repository, wanted: str | None, defaults: Iterator[str]) -> str:
    listed = repository.git.text("for-each-ref", "--format=%(refname:lstrip=2)", "refs/heads")
    if not (branches := listed.split()):
        advice = "Commit your sources, or run `kgbot init` on it."
        if repository.git.server:
            advice = "Make a genome with `kgbot init PATH`, and push it there."
        raise UsageError(f"{repository.name} has no commits. {advice}")
    if "feat" in branches:
        raise UsageError(f"The branch feat keeps git from making {BRANCH_PREFIX}*. Rename it.")
    # Never the branch that happens to be checked out: that may be a held pull request.
    theirs = [branch for branch in branches if not branch.startswith(BRANCH_PREFIX)]
    usual = chain(filter(theirs.__contains__, defaults), theirs[: len(theirs) == 1])
    for branch in [wanted] if wanted else usual:
        if branch in branches:
            return branch
    raise UsageError(
        f"{repository.name} has no branch {wanted or 'main'}. Set base, in the genome's table of "
        f"the config, to the branch to merge into. It has: {', '.join(theirs[:5])}."
    )
