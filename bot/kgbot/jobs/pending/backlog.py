"""What a vault says about its own sources: which are done, which are left out, and the newest."""

import posixpath
import re
from collections.abc import Collection, Iterable, Mapping
from enum import StrEnum
from fnmatch import fnmatchcase
from functools import cached_property
from shlex import quote
from urllib.parse import unquote

from kgbot.errors import UsageError
from kgbot.jobs.adding.origins import record_path
from kgbot.jobs.opening.genome import Genome
from kgbot.jobs.opening.workspace import Workspace
from kgbot.jobs.pending.addressed import sources_by_address
from kgbot.jobs.pending.citing import cited_at
from kgbot.jobs.pending.paired import paired_at
from kgbot.jobs.pending.recorded import Recorded
from kgbot.jobs.pending.renames import earlier_paths, is_kgbots
from kgbot.jobs.pending.shelves import Shelves
from kgbot.store.grep import grep
from kgbot.store.history import ages
from kgbot.store.objects import Blob
from kgbot.wiki.cited import Cited
from kgbot.wiki.embeds import PICTURE, SCRIPT_OR_STYLE, loaded_by, pictures_in, without_query
from kgbot.wiki.housekeeping import is_by_product, is_contact_card, is_promoted
from kgbot.wiki.links import path_key
from kgbot.wiki.pairing import DATE
from kgbot.wiki.source import Source
from kgbot.wiki.twins import Twins, without_format

IGNORE_FILE = ".kb-ingest-ignore"

_DECORATION = re.compile(
    r"\.(?:svg|avif|ico)$|_files/.*\.(?:js|css)$|/(?:thumbs\.db|desktop\.ini)$"
)
_SAVED_WITH = re.compile(r"(?:_files|\.assets)/")
_BESIDE_NOTES = re.compile(r"/_?(?:assets|attachments|resources)/")


class Mode(StrEnum):
    """What becomes of the sources in a folder."""

    PAGE = "page"
    TOPICS = "topics"
    EVIDENCE = "evidence"
    IGNORE = "ignore"


def mode_of(genome: Genome, path: str) -> Mode:
    """The longest pattern that fits decides."""
    modes = genome.settings.modes
    fitting = [pattern for pattern in modes if matches(path, pattern)]
    return Mode(modes[max(fitting, key=len)]) if fitting else Mode.PAGE


def matches(path: str, pattern: str) -> bool:
    path, pattern = path_key(path), path_key(pattern).removeprefix("./").lstrip("/")
    return fnmatchcase(path, pattern) or f"{path}/".startswith(pattern.rstrip("/") + "/")


class Backlog:
    """Each question costs a pass over the repository, so none is asked before it is needed."""

    def __init__(self, workspace: Workspace, tip: str) -> None:
        self._genome, self._commits, self._tip = workspace.genome, workspace.commits, tip
        self._git, self._tree = workspace.commits.clone.git, workspace.commits.visible(tip)

    def why_done(self, source: Source) -> str:
        """A manifest's hash shows an edit, which a citation cannot."""
        if source.path in self._recorded.paths:
            return "" if self._recorded.is_edited(source.path) else "The manifest records it."
        if source.path in self._cited.sources or source.path in self._cited_by_address:
            return "The wiki cites it already."
        page = self._paired.get(source.path)
        return f"{page} has it by name." if page else ""

    def is_attachment(self, path: str) -> bool:
        """A picture is a source of its own, unless it belongs to a note."""
        if path in self._genome.settings.modes:
            return False
        name = path_key(path)
        owners = (name[: folder.start()] for folder in _SAVED_WITH.finditer(name))
        if _DECORATION.search(name) or any(owner in self._documents for owner in owners):
            return True
        return bool(re.search(rf"\.(?:{PICTURE})$", name)) and bool(
            _BESIDE_NOTES.search(name) or posixpath.basename(name) in self._pictures_shown
        )

    def why_ignored(self, path: str) -> str:
        mode = mode_of(self._genome, path)
        if mode is Mode.IGNORE or any(matches(path, p) for p in self._genome.settings.ignore):
            return "kgbot.toml ignores it."
        for folder, pattern in self._ignored:
            if path.startswith(folder) and matches(path.removeprefix(folder), pattern):
                return f"{IGNORE_FILE} ignores it."
        if (why := self._why_needless(path)) and not self._is_asked_for(path):
            return f"{why} To ingest it: kgbot adopt --mode {quote(path)}=page"
        return "kgbot.toml keeps it as evidence only." if mode is Mode.EVIDENCE else ""

    def _why_needless(self, path: str) -> str:
        if is_by_product(self._genome.layout, path):
            return "A program left it there."
        if is_promoted(self._genome.layout, path) and path not in self._own:
            return "Another tool put it away when it had read it."
        if is_contact_card(path):
            return "It is a contact card."
        if self._shelves.is_housekeeping(path):
            return "It describes its folder."
        if page := self._page_that_loads(path):
            return f"It is a script or style sheet of {page}."
        if path in self._own or path in self._recorded.paths or not self._any_twins.of(path):
            return ""
        twin = self._done_twins.of(path)
        return f"The wiki has it from {twin}, in another format." if twin else ""

    def _page_that_loads(self, path: str) -> str:
        """A plain script may be a program's source, unless others have read its page without it."""
        page = self._loaded.get(without_query(path), "") if SCRIPT_OR_STYLE.search(path) else ""
        is_plain = path.endswith((".js", ".mjs")) and not path.endswith(".min.js")
        return "" if page and is_plain and page not in self._cited.by_others else page

    def _is_asked_for(self, path: str) -> bool:
        """By its own mode, or with `kgbot add`."""
        records = (record_path(self._genome.layout.raw + side, path) for side in ("", "/private"))
        return path in self._genome.settings.modes or not self._tree.keys().isdisjoint(records)

    def is_marked_done(self, blob: Blob) -> bool:
        """Wherever it has been moved since. An edit makes it pending."""
        return blob.id in self._marked_done

    def newest_first(self, paths: Collection[str]) -> list[str]:
        """By their last commit, and within one commit by any date in their names."""
        if len(paths) < 2:
            return list(paths)
        age = ages(self._git, self._tip)

        def order(path: str) -> tuple[int, int, str]:
            dated = DATE.search(path)
            return age.get(path, 0), -int("".join(dated.groups())) if dated else 0, path

        return sorted(paths, key=order)

    @cached_property
    def _sources(self) -> list[str]:
        return list(filter(self._genome.layout.is_source, self._tree))

    @cached_property
    def _recorded(self) -> Recorded:
        return Recorded(self._commits, self._tip)

    @cached_property
    def _shelves(self) -> Shelves:
        return Shelves(self._commits, self._tip)

    @cached_property
    def _own(self) -> frozenset[str]:
        """The sources that kgbot has ingested."""
        pages = self._commits.snapshot(self._tip).source_pages
        return frozenset(path for path, page in pages.items() if is_kgbots(page))

    @cached_property
    def _any_twins(self) -> Twins:
        return Twins(self._sources)

    @cached_property
    def _done_twins(self) -> Twins:
        """Only what others took in, or a new source could keep its namesake from being read."""
        done = {*self._recorded.paths} - self._own | self._cited.by_others | {*self._paired}
        return Twins(filter(self._genome.layout.owns, done))

    @cached_property
    def _cited(self) -> Cited:
        return cited_at(self._commits, self._tip, self._renamed)

    @cached_property
    def _paired(self) -> Mapping[str, str]:
        return paired_at(self._commits, self._tip, self._cited.hints, self._renamed)

    @cached_property
    def _renamed(self) -> Mapping[str, str]:
        return earlier_paths(self._commits, self._tip)

    @cached_property
    def _cited_by_address(self) -> frozenset[str]:
        if not self._cited.addresses:
            return frozenset()
        known = sources_by_address(self._commits, self._tip)
        return frozenset(path for url in self._cited.addresses for path in known.get(url, ()))

    @cached_property
    def _documents(self) -> frozenset[str]:
        """Without their formats. Browsers and editors name a folder of attachments after one."""
        return frozenset(map(without_format, self._sources))

    @cached_property
    def _pictures_shown(self) -> str:
        hits = grep(self._git, self._tip, rf"\.({PICTURE})", self._folders())
        return path_key(unquote("\n".join(p for hit in hits for p in pictures_in(hit.text))))

    @cached_property
    def _loaded(self) -> Mapping[str, str]:
        """Each script or style sheet that a saved web page loads, with that page."""
        hits = grep(self._git, self._tip, "<(script|link)", self._folders())
        pages = (h for h in hits if h.path.endswith((".html", ".htm")) and h.path in self._tree)
        return {part: hit.path for hit in pages for part in loaded_by(hit.path, hit.text)}

    @cached_property
    def _ignored(self) -> list[tuple[str, str]]:
        """A file's patterns count from its own folder."""
        files = (path for path in self._tree if posixpath.basename(path) == IGNORE_FILE)
        return [
            (file.removesuffix(IGNORE_FILE), line)
            for file in files
            for line in _patterns(self._commits.text(self._tip, file) or "")
        ]

    @cached_property
    def _marked_done(self) -> frozenset[str]:
        commit = self._genome.settings.done_through
        if commit is None:
            return frozenset()
        if self._git.resolve(commit) is None:
            raise UsageError(
                f"kgbot.toml says done_through = {commit[:12]}, a commit that this repository "
                "lacks. Fetch its whole history, or run `kgbot adopt --mark-done` again."
            )
        then = self._commits.visible(commit).items()
        return frozenset(blob.id for path, blob in then if self._genome.layout.is_source(path))

    def _folders(self) -> set[str]:
        return {path.partition("/")[0] for path in self._sources}


def _patterns(text: str) -> Iterable[str]:
    """The zero bytes and the mark are those of a file that Windows saved as UTF-16."""
    lines = (line.strip() for line in re.sub("[\0\ufeff\udcff\udcfe]", "", text).splitlines())
    return [line for line in lines if line and not line.startswith("#")]
