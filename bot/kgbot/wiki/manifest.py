"""`.manifest.json`, in which other tools record the sources that they have ingested."""

import hashlib
import json
import posixpath
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Self

from kgbot.wiki.json_editing import Member, members, with_member, with_value, without_member
from kgbot.wiki.layout import Layout, relative
from kgbot.wiki.links import path_key
from kgbot.wiki.snapshot import Snapshot

_LISTS = ("sources", "files", "ingested")
_PATH_KEYS = ("path", "source_path", "source", "file", "source_id")
_HASH_KEYS = ("content_hash", "sha256", "hash", "md5")
_COPY_KEYS = ("raw_source", "raw_path", "raw_file", "raw_archived", "archived_to")
_INGESTED = frozenset({"ingested_at", "last_ingested", "pages_created", "pages_produced"})
_MARKS = _INGESTED | {*_HASH_KEYS}
_LEDGER = re.compile(r"manifest|ingest", re.I)
_NOT_YET = frozenset({"pending", "new", "queued", "failed", "error", "in_progress"})
_SUCCESS = re.compile(r"ok|done|ingested|processed|compiled|built|completed?|success", re.I)
_ALGORITHMS = {32: "md5", 40: "sha1", 64: "sha256"}
_OURS = {"ingested_by": "kgbot"}


@dataclass(frozen=True)
class Digest:
    """A source's bytes, in the terms that manifests use."""

    sha256: str
    md5: str
    size: int

    @classmethod
    def of(cls, data: bytes) -> Self:
        md5 = hashlib.md5(data, usedforsecurity=False)
        return cls(hashlib.sha256(data).hexdigest(), md5.hexdigest(), len(data))


def ingested_sources(wiki: Snapshot, ledgers: Iterable[str] = ()) -> Mapping[str, str]:
    """Each source that the manifest records, with its hash in hex digits, or else with nothing.

    `ledgers` are the texts of files that may be manifests under other names. A list of downloads
    has hashes too, so there an entry must speak of an ingest.
    """
    finder, found = _Finder(wiki.layout, wiki.paths), {}
    others = (e for text in ledgers for e in _entries(text) if _is_ingested(e[1].value))
    for _, member, key in (*others, *_entries(wiki.texts.get(wiki.layout.manifest, ""))):
        entry = member.value if isinstance(member.value, dict) else {"hash": member.value}
        if str(entry.get("status")).lower() in _NOT_YET:
            continue
        if path := finder.find(key):
            hashes = (str(entry.get(name)).rpartition(":")[2].lower() for name in _HASH_KEYS)
            found[path] = next((h for h in hashes if _is_hash(h)), "")
        # An entry for a web page may say where its copy is. Its hash is not of that copy.
        for copy in (str(entry[name]) for name in _COPY_KEYS if name in entry and not path):
            if saved := finder.find(copy) or finder.find(copy.partition(" (")[0]):
                found.setdefault(saved, "")
    return found


def may_be_ledger(layout: Layout, path: str) -> bool:
    folder, _, name = path.rpartition("/")
    is_placed = folder in (layout.root, layout.wiki) and path != layout.manifest
    return is_placed and name.endswith(".json") and bool(_LEDGER.search(name))


def is_as_recorded(recorded: str, data: bytes) -> bool:
    """With either line ends, since git may have changed them after the hash was taken."""
    if not recorded:
        return True
    plain = data.replace(b"\r\n", b"\n")
    return any(
        hashlib.new(_ALGORITHMS[len(recorded)], form, usedforsecurity=False).hexdigest() == recorded
        for form in (data, plain, plain.replace(b"\n", b"\r\n"))
    )


def with_source(
    layout: Layout,
    text: str,
    path: str,
    digest: Digest,
    pages: tuple[Sequence[str], Sequence[str]],
    date: str,
) -> str:
    """`pages` are those created and those updated. A file that is no such ledger is left alone."""
    if (opening := _opening(text)) is None:
        return text
    top, entries = members(text, opening), list(_entries(text))
    if not (entries or {m.key for m in top} <= {"version", "stats"} or _list_in(top)):
        return text
    created, updated = ([relative(page, layout.root) for page in part] for part in pages)
    finder = _Finder(layout, [path])
    known = next((member for _, member, key in reversed(entries) if finder.find(key)), None)
    sample = known.value if known else entries[-1][1].value if entries else {}
    if not isinstance(sample, dict):
        return text
    values = _values(sample, digest, date)
    if known:
        for name, new in zip(("pages_created", "pages_updated"), (created, updated), strict=True):
            if isinstance(old := sample.get(name), list):
                values[name] = [*old, *(page for page in new if page not in old)]
        text = with_value(text, known, sample | values)
    else:
        values |= {"pages_created": created, "pages_updated": updated, **_OURS}
        values |= {"pages_produced": [*created, *updated]} if "pages_produced" in sample else {}
        text = _added(
            text, entries[-1][0] if entries else None, relative(path, layout.root), values
        )
    return _counted(text, sources=0 if known else 1, pages=len(created))


def without_source(layout: Layout, text: str, path: str, deleted_pages: int) -> str:
    """Only an entry that kgbot made."""
    finder = _Finder(layout, [path])
    for opening, member, key in _entries(text):
        is_ours = isinstance(member.value, dict) and _OURS.items() <= member.value.items()
        if is_ours and finder.find(key):
            return _counted(without_member(text, opening, member), -1, -deleted_pages)
    return text


def _values(sample: Mapping[str, object], digest: Digest, date: str) -> dict[str, Any]:
    """Under the names, and in the forms, that the entries around it have."""
    values: dict[str, Any] = {}
    for name in [name for name in _HASH_KEYS if name in sample] or _HASH_KEYS[:1]:
        prefix, colon, old = str(sample.get(name) or "sha256:").rpartition(":")
        algorithm, digits = ("md5", digest.md5) if len(old) == 32 else ("sha256", digest.sha256)
        values[name] = f"{algorithm}:{digits}" if prefix and colon else digits
    dates = [name for name in ("ingested_at", "last_ingested") if name in sample] or ["ingested_at"]
    values |= dict.fromkeys(dates, date)
    return values | ({"size_bytes": digest.size} if "size_bytes" in sample else {})


def _added(text: str, opening: int | None, key: str, entry: Mapping[str, object]) -> str:
    if opening is None:
        top = text.index("{")
        listed = _list_in(members(text, top))
        if listed is None:
            return with_member(text, top, "sources", {key: entry})
        opening = listed.value_start
    if text[opening] == "[":
        return with_member(text, opening, None, {"path": key, **entry})
    return with_member(text, opening, key, entry)


def _list_in(top: Iterable[Member]) -> Member | None:
    return next((m for m in top if m.key == "sources" and isinstance(m.value, dict | list)), None)


def _counted(text: str, sources: int, pages: int) -> str:
    for name, more in (("total_sources_ingested", sources), ("total_pages", pages)):
        top = members(text, text.index("{")) if name in text or "\\u" in text else ()
        for stats in (m for m in top if m.key == "stats" and isinstance(m.value, dict)):
            for count in members(text, stats.value_start):
                if count.key == name and type(count.value) is int:
                    text = with_value(text, count, max(0, count.value + more))
                    break
            break
    return text


@lru_cache(maxsize=1)
def _opening(text: str) -> int | None:
    try:
        return (
            text.index("{") if isinstance(json.loads(text.removeprefix("\ufeff")), dict) else None
        )
    except (ValueError, RecursionError):
        return None


def _entries(text: str) -> Iterator[tuple[int, Member, str]]:
    """Each with where its object or list opens, and the path that it gives."""
    opening = _opening(text)
    top = () if opening is None else members(text, opening)
    for member in top:
        if opening is not None and _is_entry(member.value):
            yield opening, member, member.key or ""
    for listed in (m for m in top if m.key in _LISTS and isinstance(m.value, dict | list)):
        for member in members(text, listed.value_start):
            entry = member.value if isinstance(member.value, dict) else {"path": member.value}
            names = (member.key, *(entry.get(name) for name in _PATH_KEYS))
            key = next((name for name in names if isinstance(name, str)), None)
            if key and (listed.key == "sources" or _is_entry(member.value)):
                yield listed.value_start, member, key


def _is_entry(value: object) -> bool:
    return isinstance(value, dict) and not _MARKS.isdisjoint(value)


def _is_ingested(value: object) -> bool:
    """In a file of an unknown tool, only what is known to mean success does."""
    if not isinstance(value, dict) or value.get("error") or value.get("ok") is False:
        return False
    marks = (value.get(name) for name in _INGESTED)
    has_mark = any(re.match(r"\d", m) if isinstance(m, str) else m for m in marks)
    return has_mark and bool(_SUCCESS.fullmatch(str(value.get("status", "ok"))))


def _is_hash(text: str) -> bool:
    return len(text) in _ALGORITHMS and bool(re.fullmatch("[0-9a-f]+", text))


class _Finder:
    """Finds the source that a path means, which may be one on somebody's own machine."""

    def __init__(self, layout: Layout, paths: Iterable[str]) -> None:
        sources = sorted(filter(layout.is_source, paths))
        self._raws = [path_key(relative(raw, layout.root)) for raw in layout.raws]
        inner = {path_key(relative(path, layout.root)): path for path in sources}
        # An ingested note is moved there, and its entry may keep the path that it had.
        self._sources = {key.replace("/_archived/", "/"): p for key, p in inner.items()} | inner

    def find(self, key: str) -> str | None:
        parts = posixpath.normpath(path_key(key).replace("\\", "/")).split("/")
        if re.match(r"[a-z][a-z0-9+.-]+:", parts[0]) and parts[0] != "file:":
            return None
        endings = ("/".join(parts[start:]) for start in range(len(parts)))
        in_raw = (f"{raw}/{'/'.join(parts)}" for raw in self._raws)
        return next(filter(None, map(self._sources.get, (*endings, *in_raw))), None)
