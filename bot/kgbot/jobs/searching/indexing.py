"""Bringing the index up to date, by the blob IDs that changed."""

import time
from collections.abc import Callable, Collection, Generator, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass

from kgbot.errors import AgentError, NeedsTranscript, UnreadableSource
from kgbot.jobs.opening.sharing import is_marked, may_be_marked
from kgbot.jobs.searching.changes import Changes, changes_between
from kgbot.jobs.searching.desk import Desk
from kgbot.jobs.searching.listings import page_listing, source_listing
from kgbot.jobs.searching.texts import commits_for, library_for, readable
from kgbot.store.catalogue import READ, UNREAD, WITHHELD, Listing
from kgbot.store.git import Git
from kgbot.store.objects import Blob, Clone
from kgbot.store.snapshots import MAX_PAGE_BYTES, Commits, decode
from kgbot.wiki.cards import Card, FileKind
from kgbot.wiki.ciphertext import has_header
from kgbot.wiki.layout import Layout
from kgbot.wiki.screening import Screen
from kgbot.wiki.sensitivity import is_private
from kgbot.wiki.snapshot import entry_of

BATCH = 100
SHARED_FROM = 1_000
"""So many pages are worth starting other processes for."""
KEEP_SECONDS = 5
UNREADABLE = "unreadable"

_TO_SCRUB = "scrub {}"
"""Set when a file of that kind has gone from view, which may be because it is private now."""


def list_files(desk: Desk) -> None:
    """Every page is read. A source is only named, until its text is asked for.

    The work is committed every few seconds, under no stamp, so that an interruption loses little.
    """
    catalogue, commits = desk.catalogue, commits_for(desk.genome)
    while catalogue.note("stamp") != desk.stamp:
        desk.session.write()
        changes, screen = _surveyed(desk, commits)
        catalogue.set_note("stamp", "")
        if _list_pages(desk, commits, changes, screen):
            _list_sources(desk, changes, screen.hidden)
            for kind in FileKind:
                if catalogue.note(_TO_SCRUB.format(kind)):
                    catalogue.scrub(kind)
                    catalogue.set_note(_TO_SCRUB.format(kind), "")
            catalogue.set_note("stamp", desk.stamp)
        desk.session.keep()


def _surveyed(desk: Desk, commits: Commits) -> tuple[Changes, Screen]:
    """Where nothing is withheld, no file's listing depends on another, and a diff is enough."""
    last, _, setting = desk.catalogue.note("stamp").partition(" ")
    if setting == desk.setting and not (
        desk.genome.layout.is_private or desk.catalogue.withholds()
    ):
        changes = changes_between(desk.genome.git, last, desk.tip)
        if changes and not (screen := _screen(desk, commits, changes)).hidden:
            return changes, screen
    changes = Changes({p: blob for p, blob in commits.visible(desk.tip).items() if blob.is_file})
    return changes, _screen(desk, commits, changes)


def _screen(desk: Desk, commits: Commits, changes: Changes) -> Screen:
    """Finds the marks of privacy. A file that was shown before, and is the same, has none."""
    catalogue, layout, tree = desk.catalogue, desk.genome.layout, changes.files

    def suspects(kind: FileKind, is_one: Callable[[str], bool]) -> list[str]:
        known, states = changes.listed(catalogue, kind), catalogue.states(kind)
        return [
            path
            for path, blob in tree.items()
            if not known.get(path, "").startswith(blob.id) or states.get(path) == WITHHELD
            if blob.size <= MAX_PAGE_BYTES and is_one(path) and not is_private(path)
        ]

    notes = suspects(FileKind.SOURCE, lambda path: layout.is_source(path) and may_be_marked(path))
    hidden: set[str] = set()
    for batch in _batches(tree, notes):
        data = commits.clone.read(batch.values())
        hidden |= {path for path, blob_id in batch.items() if is_marked(path, data[blob_id])}
    pages = suspects(FileKind.PAGE, layout.is_page)
    pages += (path for one in hidden for path in catalogue.pages_about(one) if path in tree)
    marked, names = set(hidden), list[str]()
    for batch in _batches(tree, [path for path in pages if not is_private(path)]):
        for path, stored in _texts(commits.clone.git, batch):
            text = readable(stored or "")
            # A mark has that word, unless YAML's escapes spell it.
            if marked or "private" in text.casefold() or "\\" in text:
                entry = entry_of(path, text)
                if entry.private or is_private(entry.source_path) or entry.source_path in marked:
                    hidden |= {path, entry.source_path} - {""}
                    names += entry.names
    return Screen(layout, tree if hidden else (), hidden, names)


def _list_pages(desk: Desk, commits: Commits, changes: Changes, screen: Screen) -> bool:
    """False if another command wrote in a pause, so that what is left must be worked out again."""
    catalogue, layout, pause = desk.catalogue, desk.genome.layout, time.monotonic() + KEEP_SECONDS
    kind_at, known = (layout.public or layout).kind_at, changes.listed(catalogue, FileKind.PAGE)
    wanted = {
        path: f"{blob.id} {kind_at(path)} {screen.digest}"
        for path, blob in changes.files.items()
        if blob.size <= MAX_PAGE_BYTES and layout.is_page(path)
    }
    for path in known.keys() - wanted.keys():
        catalogue.remove(path)
        catalogue.set_note(_TO_SCRUB.format(FileKind.PAGE), "yes")
    changed = [path for path, version in wanted.items() if known.get(path) != version]
    with closing(_listings(desk, commits, changes.files, changed, screen)) as listings:
        for listing in listings:
            catalogue.put(listing, wanted[listing.card.path])
            if (listing.state == WITHHELD or listing.card.withheld) and listing.card.path in known:
                catalogue.set_note(_TO_SCRUB.format(FileKind.PAGE), "yes")
            if time.monotonic() > pause:
                if not desk.session.pause():
                    return False
                pause = time.monotonic() + KEEP_SECONDS
    return True


@dataclass(frozen=True)
class _Lister:
    git: Git
    layout: Layout
    screen: Screen

    def __call__(self, batch: Mapping[str, str]) -> list[Listing]:
        return [self.listing(path, text) for path, text in _texts(self.git, batch)]

    def listing(self, path: str, text: str | None) -> Listing:
        if text is None:
            return Listing(Card(path, FileKind.PAGE), WITHHELD)
        side = self.layout if is_private(path) else self.layout.public or self.layout
        return page_listing(side, path, readable(text), self.screen)


def _listings(
    desk: Desk, commits: Commits, tree: Mapping[str, Blob], paths: Sequence[str], screen: Screen
) -> Generator[Listing, None, None]:
    """No worker is given anything under `private/`, or a forge's token."""
    git = desk.genome.git
    lister = _Lister(Git(git.directory, git.bare), desk.genome.layout, screen)
    public = [path for path in paths if not is_private(path)]
    if len(public) >= SHARED_FROM and not desk.genome.keyring:
        from kgbot.jobs.cores import shared_out

        with closing(shared_out(lister, _batches(tree, public))) as results:
            yield from (listing for listings in results for listing in listings)
    else:
        for batch in _batches(tree, public):
            yield from (lister.listing(*page) for page in _texts(git, batch))
    for path in filter(is_private, paths):
        yield lister.listing(path, commits.text(desk.tip, path))


def _batches(tree: Mapping[str, Blob], paths: Sequence[str]) -> list[dict[str, str]]:
    starts = range(0, len(paths), BATCH)
    return [{path: tree[path].id for path in paths[at : at + BATCH]} for at in starts]


def _texts(git: Git, batch: Mapping[str, str]) -> Iterator[tuple[str, str | None]]:
    data = Clone(git).read(batch.values())
    for path, blob_id in batch.items():
        yield path, None if has_header(data[blob_id]) else decode(data[blob_id])


def _list_sources(desk: Desk, changes: Changes, hidden: Collection[str]) -> None:
    catalogue, sources = desk.catalogue, filter(desk.genome.layout.is_source, changes.files)
    wanted = {path: WITHHELD if path in hidden else changes.files[path].id for path in sources}
    known = changes.listed(catalogue, FileKind.SOURCE)
    for path in known.keys() - wanted.keys():
        catalogue.remove(path)
    for path in (path for path, version in wanted.items() if known.get(path) != version):
        state = WITHHELD if path in hidden else UNREAD
        catalogue.put(source_listing(path, None, state), wanted[path])
    if any(wanted.get(path) != version for path, version in known.items()):
        catalogue.set_note(_TO_SCRUB.format(FileKind.SOURCE), "yes")


def read_sources(desk: Desk, seconds: float | None) -> None:
    """In the sandbox, a few seconds' worth at a time. With `seconds`, it stops after so many."""
    started, awaiting = time.monotonic(), desk.awaiting
    with closing(library_for(desk.genome)) as library:
        while desk.unread() and (seconds is None or time.monotonic() < started + seconds):
            desk.session.write()
            pause = time.monotonic() + KEEP_SECONDS
            for path in desk.unread() if desk.catalogue.note("stamp") == desk.stamp else ():
                try:
                    listing = source_listing(path, library.document(desk.tip, path), READ)
                except NeedsTranscript:
                    listing = source_listing(path, None, awaiting)
                except (UnreadableSource, AgentError):
                    listing = source_listing(path, None, UNREADABLE)
                desk.catalogue.put(listing, desk.catalogue.version(path))
                if time.monotonic() > pause:
                    break
            desk.session.keep()
            desk.catch_up()
