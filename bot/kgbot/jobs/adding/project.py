"""A code repository's committed docs, one source for each, and one more for its structure."""

import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from itertools import count
from pathlib import Path

from kgbot.errors import UnreadableSource
from kgbot.evidence.credentials import masked
from kgbot.forges.address import without_credentials
from kgbot.jobs.adding.arrivals import (
    MAX_FILES,
    Arrival,
    Outcome,
    Refused,
    Result,
    shown,
    unreadable,
)
from kgbot.jobs.adding.filing import Clerk
from kgbot.jobs.adding.marked_private import objection_to_folder, still_public
from kgbot.jobs.adding.naming import fit_folder
from kgbot.jobs.adding.origins import Record
from kgbot.jobs.adding.project_privacy import (
    has_commit,
    private_among,
    public_commits,
    renamed_since,
)
from kgbot.jobs.adding.shelf import Shelf
from kgbot.sources.characters import code_span, label
from kgbot.sources.formats import extension
from kgbot.sources.read import refuse_by_name_and_size
from kgbot.store.git import Git, GitError
from kgbot.store.objects import Blob, Clone
from kgbot.wiki.markup import escape
from kgbot.wiki.names import INSTRUCTION_STEMS, file_stem
from kgbot.wiki.sensitivity import is_private

MAX_FOLDERS = 150
MAX_NAMES = 12
MAX_COMMITS = 50

_LINK = "120000"
_DOCS = re.compile(r"(?i)\.(?:md|markdown|rst|org)$|(?:^|/)(?:readme(?:\.txt)?|docs?/.*\.txt)$")
_NOT_ITS_OWN = re.compile(
    r"(?i)(?:^|/)(?:\.[^/]*|node_modules|vendor|third[_-]?party|site-packages)(?:/|$)"
)
_NOT_DOCS = re.compile(
    r"(?i)(?:^|/)(?:(?:tests?|testdata|fixtures|__snapshots__)/"
    r"|(?:licen[cs]e|copying|code[_-]of[_-]conduct|requirements[^/]*\.txt$)[^/]*$)"
)


def add_project(clerk: Clerk, folder: Path) -> Iterator[Result]:
    """Only what differs from the commit that was filed last is read again."""
    git, shelf = _repository(folder.resolve()), clerk.shelf
    if why := objection_to_folder((git.directory, folder.absolute()), shelf):
        raise Refused(why)
    if not (head := git.resolve("HEAD")):
        raise Refused("It has no commits, and only what is committed is packed.")
    remote = without_credentials(git.answer("config", "--get", "remote.origin.url") or "")
    origin = masked(remote) or shown(git.directory)
    own = {p: blob for p, blob in Clone(git).tree(head).items() if not _NOT_ITS_OWN.search(p)}
    tree = {
        p: blob for p, blob in own.items() if blob.is_file and (shelf.private or not is_private(p))
    }
    versions = ((path, blob.id) for path, blob in own.items())
    private = set() if shelf.private else private_among(git, versions)
    docs = {f"{origin} {path}": path for path in tree if _is_doc(path)}
    if len(docs) > MAX_FILES:
        raise Refused(f"It has over {MAX_FILES:,} documents. Add the folders that matter.")
    # The structure's origin ends in what no committed path can be.
    about = f"{origin} /"
    last, name = shelf.records.get(about), _folder_name(shelf, about, git.directory.name)
    hidden = {path: own[path].id for path in private}
    # They come first, so that a renamed document is no duplicate of itself.
    for gone in _gone(shelf, origin, docs):
        if _has_gone_private(git, head, gone, gone.origin.removeprefix(f"{origin} "), hidden):
            reason = f"The project has made it private. {still_public(gone.path, shelf)}"
            yield Result(gone.origin, Outcome.SKIPPED, reason=reason)
        else:
            yield _dropped(shelf, gone)
    public = {path: blob for path, blob in tree.items() if path not in private}
    text = _structure(git, head, public)
    if last and last.commit == head and not _is_outdated(shelf, last, text):
        yield _unchanged(shelf, last)
    else:
        since = last.commit if last else ""
        text += _history(git, since, head, None if shelf.private else private, public)
        file = f"{name}/{fit_folder(git.directory.name)} structure.md"
        yield clerk.file(Arrival(about, file, text.encode(), is_same_by_origin=True, commit=head))
    for key, path in docs.items():
        record, blob = shelf.records.get(key), tree[path]
        is_filed = record and record.blob == blob.id and record.path not in shelf.unsaved
        if is_filed and path not in private:
            continue
        try:
            refuse_by_name_and_size(posixpath.basename(path), blob.size)
        except UnreadableSource as error:
            yield unreadable(key, path, error, False)
            continue
        data = git.run("cat-file", "blob", blob.id)
        arrival = Arrival(key, f"{name}/{path}", data, is_same_by_origin=True, commit=head)
        yield clerk.file(replace(arrival, blob=blob.id, is_named_outright=False))
    for path, blob in own.items():
        if blob.mode == _LINK and _is_doc(path) and (shelf.private or not is_private(path)):
            reason = "It is a link, which is not followed."
            yield Result(f"{origin} {path}", Outcome.SKIPPED, reason=reason)


def _repository(folder: Path) -> Git:
    advice = "Give the folder of a clone."
    if not folder.is_dir():
        raise Refused(f"There is no such folder. {advice}")
    try:
        return Git(Path(Git(folder).text("rev-parse", "--show-toplevel")))
    except GitError:
        raise Refused(f"It is not a git repository. {advice}") from None


def _is_doc(path: str) -> bool:
    is_for_agents = file_stem(path).lower() in INSTRUCTION_STEMS
    return bool(_DOCS.search(path)) and not (_NOT_DOCS.search(path) or is_for_agents)


def _folder_name(shelf: Shelf, about: str, wanted: str) -> str:
    """The one that it has, or else one that no other project has."""
    names = {
        origin: posixpath.basename(posixpath.dirname(record.path))
        for origin, record in shelf.records.items()
        if record.commit and not record.blob
    }
    wanted = fit_folder(wanted)
    free = (f"{wanted} {number}" if number > 1 else wanted for number in count(1))
    return names.get(about) or next(name for name in free if name not in names.values())


def _gone(shelf: Shelf, origin: str, present: Collection[str]) -> list[Record]:
    records = (r for r in shelf.records.values() if r.blob and r.origin.startswith(f"{origin} "))
    return [record for record in records if record.origin not in present]


def _has_gone_private(
    git: Git, head: str, record: Record, path: str, private: Mapping[str, str]
) -> bool:
    """Whether it was moved to one of these paths, which come with their blobs' IDs."""
    return bool(private) and (
        record.blob in private.values()
        or renamed_since(git, record.commit, head).get(path) in private
    )


def _dropped(shelf: Shelf, record: Record) -> Result:
    if shelf.is_as_filed(record):
        shelf.remove(record)
        return Result(record.origin, Outcome.REMOVED, record.path, "The project has dropped it.")
    reason = "The project has dropped it. It stays, since it was edited here."
    return Result(record.origin, Outcome.SKIPPED, record.path, reason)


def _is_outdated(shelf: Shelf, filed: Record, structure: str) -> bool:
    """Though it is of this commit, it may name a file that is no longer to be named."""
    lines = shelf.read(filed.path).decode(errors="replace").splitlines()
    is_comparable = shelf.is_as_filed(filed) and not filed.scrubbed
    return is_comparable and not "\n".join([*lines, ""]).startswith(structure)


def _unchanged(shelf: Shelf, filed: Record) -> Result:
    if filed.path in shelf.unsaved:
        shelf.include(filed.path)
        return Result(filed.origin, Outcome.ADDED, filed.path)
    reason = f"It is at {filed.commit[:12]} already."
    return Result(filed.origin, Outcome.DUPLICATE, filed.path, reason)


def _structure(git: Git, head: str, tree: Mapping[str, Blob]) -> str:
    name = escape(label(git.directory.name, 80))
    date = git.text("show", "--no-patch", "--no-show-signature", "--format=%cs", head)
    kinds = Counter(filter(None, map(extension, tree))).most_common(3)
    folders: dict[str, list[str]] = defaultdict(list)
    for path in tree:
        folders[posixpath.dirname(path)].append(posixpath.basename(path))
    lines = [f"---\ndate: {date}\n---\n\n# Structure of {name}\n"]
    lines.append(f"At commit {head[:12]}, the {name} repository has {len(tree):,} files.")
    if kinds:
        lines.append(
            f"Its commonest kinds are {', '.join(f'{_code(k)} ({n:,})' for k, n in kinds)}."
        )
    listed = sorted(folders, key=lambda folder: (folder.count("/"), folder))[:MAX_FOLDERS]
    lines.append("\n## Folders\n\n| Folder | Files | Among them |\n| --- | --- | --- |")
    for folder in sorted(listed):
        names = ", ".join(map(_code, folders[folder][:MAX_NAMES]))
        lines.append(f"| {_code(f'{folder}/')} | {len(folders[folder]):,} | {names} |")
    if len(folders) > len(listed):
        lines.append(f"\nAnother {len(folders) - len(listed):,} folders are not listed.")
    return "\n".join(lines) + "\n"


def _history(
    git: Git, since: str, head: str, private: Collection[str] | None, public: Collection[str]
) -> str:
    """`private` is `None` where all of it will be encrypted."""
    if not has_commit(git, since):
        return ""
    options = "--no-merges", "--no-show-signature", f"--max-count={MAX_COMMITS}"
    log = git.run("log", *options, "--format=%H %cs: %s", f"{since}..{head}", "--")
    rows = (line.partition(" ") for line in log.decode(errors="replace").split("\n") if line)
    commits = {commit: entry for commit, _, entry in rows}
    entries = (
        list(commits.values())
        if private is None
        else public_commits(git, commits.items(), private, public)
    )
    items = "".join(f"- {escape(label(entry, 200))}\n" for entry in entries)
    return f"\n## Latest commits since {since[:12]}\n\n{items}" if items else ""


def _code(text: str) -> str:
    return code_span(text).replace("|", "\\|")
