"""What kgbot makes of a vault that it did not start, and writing that down. No page is touched."""

import posixpath
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath

import tomlkit

from kgbot.config.load import checked, read_toml
from kgbot.config.schema import GenomeFile
from kgbot.errors import UnreadableSource, UsageError
from kgbot.forges.checkouts import checkout_of, uncommitted
from kgbot.jobs.init import commit_files
from kgbot.jobs.opening.locating import SETTINGS_FILE
from kgbot.jobs.opening.workspace import Workspace
from kgbot.jobs.pending.backlog import Mode, matches
from kgbot.jobs.pending.job import Candidate, survey
from kgbot.sources.read import refuse_by_name_and_size
from kgbot.wiki.cited_folders import folders_given
from kgbot.wiki.frontmatter import read_frontmatter
from kgbot.wiki.layout import is_under


@dataclass(frozen=True)
class WholeFolder:
    """A page gives it as a source, so what is pending in it may have been read already."""

    folder: str
    page: str
    pending: int


@dataclass(frozen=True)
class Findings:
    pages: int
    standings: Mapping[str, int]
    backlog: Mapping[str, int]
    """How many sources are pending in each folder, the largest first."""
    whole_folders: Sequence[WholeFolder]
    problems: Sequence[tuple[str, str]]
    """Paths and what is wrong with them. None of it stops a run."""


def examine(workspace: Workspace) -> Findings:
    candidates = survey(workspace, None)
    pending = [candidate for candidate in candidates if candidate.is_pending]
    return Findings(
        len(workspace.wiki().entries),
        Counter(candidate.standing.value for candidate in candidates),
        dict(Counter(posixpath.dirname(c.source.path) for c in pending).most_common()),
        _whole_folders(workspace, pending),
        [*_untidy_pages(workspace), *_unreadable(workspace, pending)],
    )


def _whole_folders(workspace: Workspace, pending: Sequence[Candidate]) -> list[WholeFolder]:
    wiki = workspace.wiki()
    above = (str(folder) for c in pending for folder in PurePosixPath(c.source.path).parents)
    counts = Counter(f for f in above if any(is_under(f, raw) for raw in wiki.layout.raws))
    pages = folders_given(wiki, counts)
    return [WholeFolder(f, pages[f], count) for f, count in counts.most_common() if f in pages]


def _untidy_pages(workspace: Workspace) -> Iterator[tuple[str, str]]:
    wiki = workspace.wiki()
    for path in sorted(filter(wiki.layout.is_page, wiki.paths)):
        text = wiki.texts.get(path)
        if text is None:
            yield path, "It is a link, encrypted or over 2 MiB, so it is not read."
        elif "\0" in text:
            yield path, "It has NUL bytes. Save it again as UTF-8."
        elif (keys := read_frontmatter(text)).raw and keys.problem:
            yield path, f"It {keys.problem}."


def _unreadable(workspace: Workspace, pending: Sequence[Candidate]) -> Iterator[tuple[str, str]]:
    tree = workspace.commits.visible(workspace.forge.tip())
    for path in sorted(candidate.source.path for candidate in pending):
        if tree[path].is_named and not tree[path].is_file:
            yield path, "It is a link or a submodule. Commit the file itself."
            continue
        try:
            refuse_by_name_and_size(path, tree[path].size)
        except UnreadableSource as error:
            yield path, str(error).removeprefix(f"{path}: ")


def modes_from(workspace: Workspace, typed: Sequence[str]) -> dict[str, str]:
    sources = list(filter(workspace.genome.layout.is_source, workspace.wiki().paths))
    modes = {}
    for folder, _, mode in (text.rpartition("=") for text in typed):
        if not folder or mode not in set(Mode):
            raise UsageError(f"--mode takes FOLDER=MODE, with one of {', '.join(Mode)}.")
        if not any(matches(path, folder) for path in sources):
            raise UsageError(f"No source lies in {folder}. Give it from the top of the repository.")
        modes[folder] = mode
    return modes


def agents_from(workspace: Workspace, typed: Sequence[str]) -> list[str]:
    folders, pages = [posixpath.normpath(text) for text in typed], workspace.wiki().entries
    for folder in folders:
        if not any(is_under(path, folder) for path in pages):
            raise UsageError(f"No page lies in {folder}. Give it from the top of the repository.")
    return sorted({*workspace.genome.layout.agent_folders, *folders})


def write_settings(workspace: Workspace, settings: Mapping[str, object]) -> None:
    """Commits kgbot.toml alone, and keeps its comments and its other keys."""
    genome = workspace.genome
    checkout = checkout_of(genome.checkout or genome.git, genome.base)
    if checkout is None:
        raise UsageError(
            f"No folder here has {genome.base} checked out. Give --genome the path of one, or "
            f"commit this in {SETTINGS_FILE} yourself:\n{tomlkit.dumps(settings)}"
        )
    file = checkout.directory / SETTINGS_FILE
    if file.is_symlink() or uncommitted(checkout, SETTINGS_FILE):
        raise UsageError(f"{file} is a link or has uncommitted changes. Commit the file first.")
    try:
        document = tomlkit.parse(
            file.read_bytes().decode("utf-8-sig") if file.exists() else "version = 1\n"
        )
    except UnicodeDecodeError:
        raise UsageError(f"{file} is not UTF-8. Save it again as that.") from None
    for key, value in settings.items():
        if isinstance(value, Mapping) and key in document:
            document[key].update(value)
        else:
            document[key] = value
    data = document.as_string().encode()
    checked(GenomeFile, read_toml(data, SETTINGS_FILE), SETTINGS_FILE)
    file.write_bytes(data)
    commit_files(checkout, [SETTINGS_FILE], "Tell kgbot about this vault")
