"""From `--genome` to a repository, its base branch and its settings."""

import re
from dataclasses import dataclass
from pathlib import Path

from kgbot.config.home import Home, expanded
from kgbot.config.load import checked, read_toml
from kgbot.config.schema import Config, GenomeConfig, GenomeFile
from kgbot.errors import UsageError
from kgbot.store.git import Git, GitError
from kgbot.store.snapshots import decode
from kgbot.wiki.frontmatter import read_frontmatter
from kgbot.wiki.layout import GENOME, Layout
from kgbot.wiki.markup import visible
from kgbot.wiki.sensitivity import Sensitivity

SETTINGS_FILE = "kgbot.toml"
BRANCH_PREFIX = "feat/ai-ingest-"

_MARKED = re.compile(rb"(?im)^[^\w#\n]*private\W*=\W*true")
_REMOTE = re.compile(r"[a-z+]+://|[\w.-]+@[\w.-]+:")


@dataclass(frozen=True)
class Genome:
    name: str
    """As its pages give it in `domain`."""
    git: Git
    base: str
    layout: Layout
    registered: GenomeConfig
    settings: GenomeFile
    sensitivity: Sensitivity

    def require_embedded(self) -> None:
        """Checked after routing, so that a refusal of a cloud model is never hidden by this."""
        if self.registered.forge != "embedded":
            raise UsageError(
                f'Only forge = "embedded" works so far, and this genome asks for '
                f"{self.registered.forge}. Remove that key, and push its branches yourself."
            )


def open_genome(name_or_path: str, config: Config, home: Home, at: str | None = None) -> Genome:
    """With `at`, that revision is the base, so a checkout without branches will do."""
    named = config.genomes.get(name_or_path)
    if named and _REMOTE.match(named.repo):
        raise UsageError(
            f"genomes.{name_or_path}.repo is a URL, and only local repositories work so far. "
            "Clone it, and give the path of the clone."
        )
    path = _location(named, home) if named else expanded(name_or_path)
    if not named and not (name_or_path and path.exists()):
        known = f" Registered: {', '.join(sorted(config.genomes))}." if config.genomes else ""
        raise UsageError(
            f"There is no genome '{name_or_path}': it is neither a path nor a name in "
            f"{home.config_file}.{known} Make one with `kgbot init PATH`."
        )
    if name_or_path == ".":
        above = [Path.cwd(), *Path.cwd().parents]
        path = next((folder for folder in above if (folder / SETTINGS_FILE).is_file()), path)
    git = _repository(path.resolve())
    # A genome is no less private for being called by its path, or by a second name.
    same = [entry for entry in config.genomes.values() if _is_same(git, _location(entry, home))]
    registered = named or next(iter(same), GenomeConfig(repo=str(path)))
    base = _base_branch(git, registered.base) if at is None else commit_of(git, at, "--base")
    settings = settings_at(git, _revision(base))
    private = is_marked_private(git, base) or any(entry.private for entry in (registered, *same))
    index = read_frontmatter(decode(_committed(git, _revision(base), GENOME.index)))
    name = settings.name or index.text("domain") or git.directory.name.removesuffix(".git")
    sensitivity = Sensitivity.CONFIDENTIAL if private else Sensitivity.ORDINARY
    return Genome(visible(name), git, base, GENOME, registered, settings, sensitivity)


def is_marked_private(git: Git, base: str) -> bool:
    """Marking counts as soon as it is saved. Unmarking has to be committed."""
    saved = git.directory / SETTINGS_FILE
    text = saved.read_bytes().replace(b"\0", b"") if saved.is_file() else b""
    return settings_at(git, _revision(base)).private or bool(_MARKED.search(text))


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


def _revision(base: str) -> str:
    """A tag of the same name must not be taken for the branch."""
    return base if re.fullmatch("[0-9a-f]{40,64}", base) else f"refs/heads/{base}"


def settings_at(git: Git, commit: str) -> GenomeFile:
    name = f"{git.directory / SETTINGS_FILE}, as committed on {commit.removeprefix('refs/heads/')}"
    return checked(GenomeFile, read_toml(_committed(git, commit, SETTINGS_FILE), name), name)


def _committed(git: Git, commit: str, path: str) -> bytes:
    listed = git.text("ls-tree", commit, "--", path).split()
    return git.run("cat-file", "blob", listed[2]) if listed[1:2] == ["blob"] else b""


def _location(entry: GenomeConfig, home: Home) -> Path:
    return home.config / expanded(entry.repo)


def _repository(path: Path) -> Git:
    advice = "Give the top folder of a genome, or make one with `kgbot init PATH`."
    if not path.is_dir():
        raise UsageError(f"{path} is not a folder. {advice}")
    git = Git(path)
    try:
        is_bare = git.text("rev-parse", "--is-bare-repository") == "true"
        top = Path(git.text("rev-parse", "--absolute-git-dir" if is_bare else "--show-toplevel"))
    except GitError as error:
        if "not a git repository" in error.detail or "work tree" in error.detail:
            raise UsageError(f"{path} is not a git repository. {advice}") from None
        raise
    if not top.samefile(path):
        raise UsageError(f"{path} is not a git repository, but a folder inside {top}. {advice}")
    return git


def _is_same(git: Git, other: Path) -> bool:
    """Also true of two working trees of one repository."""
    try:
        return other.is_dir() and _repository(other).path("objects").samefile(git.path("objects"))
    except (UsageError, GitError):
        return False


def _base_branch(git: Git, wanted: str | None) -> str:
    branches = git.text("for-each-ref", "--format=%(refname:lstrip=2)", "refs/heads").split()
    if not branches:
        raise UsageError(
            f"{git.directory} has no commits. Commit your sources, or run `kgbot init` on it."
        )
    if "feat" in branches:
        raise UsageError(f"The branch feat keeps git from making {BRANCH_PREFIX}*. Rename it.")
    # Never the branch that happens to be checked out: that may be a held pull request.
    theirs = [branch for branch in branches if not branch.startswith(BRANCH_PREFIX)]
    upstream = git.answer("symbolic-ref", "--quiet", "--short", "refs/remotes/origin/HEAD") or ""
    usual = ["main", "master", upstream.removeprefix("origin/"), *theirs[: len(theirs) == 1]]
    for branch in [wanted] if wanted else usual:
        if branch in branches:
            return branch
    raise UsageError(
        f"{git.directory} has no branch {wanted or 'main'}. Register the genome in the config, "
        "with the branch to merge into as its base."
    )
