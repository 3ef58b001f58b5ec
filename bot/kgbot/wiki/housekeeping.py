"""Files among the sources that are about the files beside them, or that a program left there."""

import posixpath
import re
from collections.abc import Callable, Collection, Iterable
from urllib.parse import unquote

from kgbot.wiki.layout import Layout, is_under, relative
from kgbot.wiki.links import path_key
from kgbot.wiki.names import INSTRUCTION_STEMS, bare_name
from kgbot.wiki.twins import without_format
from kgbot.wiki.vocabulary import ARCHIVE, INDEX, LOG, SOURCE_WORD

MAX_SIGN_BYTES = 1024
"""A README that tells what to drop in a folder is a few lines. That of a project is longer."""
MAX_CARD_BYTES = 4096
"""A record of where a download came from is no longer."""
MAX_READ_BYTES = 1 << 20
LISTED = 3
"""A file that names so many of the sources beside it may be a list of them."""
MAX_ENTRY_BYTES = 400
"""What says more of each file has something of its own to say."""

_NOTES = (".md", ".txt", "")
_RECORDS = (".json", ".jsonl", ".yaml", ".yml", ".toml", ".csv", ".tsv")
_SIGNS = frozenset({"readme", "说明", "說明", *INSTRUCTION_STEMS, *INDEX, *LOG, *ARCHIVE})
_LEDGER = re.compile(
    r"_[^/]*\.jsonl?|(?:manifest|sources)\.(?:jsonl?|ya?ml)|(?:.*/)?(?:_?template\.md|"
    r"_(?:[^/]*[_-])?(?:index|manifest|metadata|template)\.(?:md|jsonl?|ya?ml))"
)
_DIGEST = re.compile(r"(?:\w+ ?\(.*\) ?= [0-9a-f]{32,}|[0-9a-f]{32,}(?: +\S.*)?)\s*", re.I)
_FILE_TABLE = re.compile(r"(?:^|[,;\t])\W*(?:file(?:_?name)?|path|sha\d+|md5)\W*(?:[,;\t]|$)", re.I)
"""The header of a manifest of files, and not of cargo or passengers."""
_CARD = re.compile(r"(?:^|[._-])(?:meta(?:data)?|manifest|provenance|info|source)(?:$|[._-])")
_ORIGIN_KEY = re.compile(r"(?:url|sha\d+|hash|(?:fetch|retriev|captur|download)\w*)\W? ?[:=]", re.I)
_FIELD = re.compile(r"---|\s*$|[\w-]+ ?[:=]")
_TITLED = re.compile(
    rf"[^\w#]*# +[^\w\n]*(?:raw[ _-])?(?:{SOURCE_WORD})(?: folder| directory)?[^\w\n]*\n", re.I
)
_THIS_FOLDER = re.compile(
    r"\bthis (?:folder|directory)|\b(?:drop|put|place|save|store)\b[^.\n]{0,60}\bhere\b|"
    r"(?:[此本该該]|这个|這個)(?:目[录錄]|文件夹|資料夾)|[这這][里裡](?:存放|保存|放)|"
    r"この(?:フォルダ|ディレクトリ)|이 (?:폴더|디렉[터토]리)|diese[mnr]? ordner|"
    r"esta (?:carpeta|pasta)|ce dossier|эт(?:а|ой) папк",
    re.I,
)
_OF_A_VAULT = re.compile(r"\b(?:wiki|raw|ingest\w*)\b|原始|원본", re.I | re.A)
_BY_PRODUCT = re.compile(
    r"(?:^|/)(?:__pycache__|__macosx|node_modules|graphify-out|[^/]+\.egg-info)/"
    r"|(?:^|/)_?caches?/(?:.*/)?[0-9a-f]{32,}(?:\.(?:json|bin|pkl))?$"
    r"|(?:^|/)~\$[^/]+\.(?:doc|xls|ppt)[xm]?$"
    r"|\.(?:pyc|o|class|crdownload|svg\.xml)$|(?:^|/)(?:debug|release)/.*\.(?:d|su|cyclo|map)$"
    r"|:zone\.identifier$"
    r"|(?:^|/)_?(?:git)?keep(?:\.txt)?$|_(?:content_list(?:_v2)?|middle)\.json$"
    r"|\.lock$|(?:^|/)[^/ -]+-lock\.(?:json|ya?ml)$"
)
"""Not any `cache/` or `out/`, which may well hold saved pages."""


def is_by_product(layout: Layout, path: str) -> bool:
    """A cache, a package, a lock, a compiler's or converter's workings, an unfinished download."""
    return bool(_BY_PRODUCT.search(relative(path, _raw_of(layout, path)).casefold()))


def is_promoted(layout: Layout, path: str) -> bool:
    """obsidian-wiki moves a draft there once it has made pages of it."""
    return is_under(relative(path, layout.root), "_raw/_archived")


def is_contact_card(path: str) -> bool:
    """A chat's export has one for every contact that somebody shared."""
    return path.casefold().endswith((".vcf", ".vcard"))


def may_be_housekeeping(path: str, size: int) -> bool:
    """Whether `is_housekeeping` could ask for its text."""
    extension = posixpath.splitext(path)[1].casefold()
    is_text = extension in (*_NOTES, *_RECORDS) or extension.startswith((".sha", ".md5"))
    return size <= (MAX_READ_BYTES if is_text else MAX_CARD_BYTES)


def is_housekeeping(
    layout: Layout, path: str, size: int, read: Callable[[], str], files: Collection[str] = ()
) -> bool:
    """A name is seldom enough, since a project's README or instructions may well be a source.

    `files` are the sources in its own folder and below it.
    """
    raw = _raw_of(layout, path)
    if _LEDGER.fullmatch(relative(path, raw).casefold()) or _is_a_converters(path, files):
        return True
    if not may_be_housekeeping(path, size):
        return False
    text, extension = read().lstrip("\ufeff").strip(), posixpath.splitext(path)[1].casefold()
    return bool(text) and (
        all(map(_DIGEST.fullmatch, text.splitlines()))
        or _is_a_tag(path, text, files)
        or (extension in _NOTES and _is_a_sign(raw, path, text, files))
        or (extension in _RECORDS and _is_a_card(path, text, files))
        or (extension in (*_NOTES, *_RECORDS) and _is_a_list(path, text, files))
    )


def _is_a_converters(path: str, files: Collection[str]) -> bool:
    """Marker writes a PDF's outline and page statistics beside the text that it makes of it."""
    return path.endswith("_meta.json") and f"{path.removesuffix('_meta.json')}.md" in files


def _is_a_tag(path: str, text: str, files: Collection[str]) -> bool:
    """It has another file's whole name and more, and gives fields of that file."""
    ends = (dot.start() for dot in re.finditer(r"\.", path))
    added = next((path[end:] for end in ends if path[:end] in files), "").casefold()
    if not added or len(text) > MAX_CARD_BYTES:
        return False
    # With nothing added but a format, it is that file's text, which may well be a form's fields.
    is_text = not without_format(added)
    return not is_text and bool(_CARD.search(added) or all(map(_FIELD.match, text.splitlines())))


def _is_a_sign(raw: str, path: str, text: str, files: Collection[str]) -> bool:
    """It speaks of the folder that it is in."""
    inner, is_short = relative(path, raw), len(text.encode(errors="replace")) <= MAX_SIGN_BYTES
    stem, depth = posixpath.splitext(posixpath.basename(inner))[0].casefold(), inner.count("/")
    folder = posixpath.dirname(posixpath.join(posixpath.basename(raw), inner))
    own = rf"(?<![\w/.-])(?:\.\./)*{re.escape(folder)}" + (r"\b" if depth else "/")
    name = "readme" if re.fullmatch(r"[\W\d_]*readme(?:[._-][\w-]{2,5})?", stem) else stem
    if name not in _SIGNS and bare_name(stem) not in INDEX:
        return is_short and len(text.splitlines()) < 12 and _is_only_a_sign(stem, text)
    if (name == "readme" and is_short and depth < 2) or re.search(own, text):
        return True
    if is_short and re.search(rf"\braw {re.escape(posixpath.basename(folder))}\b", text, re.I):
        return True
    opening = text[:MAX_SIGN_BYTES]
    if _THIS_FOLDER.search(opening) and (is_short or _OF_A_VAULT.search(opening)):
        return True
    # A subfolder could be a project that came with its README, so there it may say little else.
    documents = (file for file in files if file != path and without_format(file) != path_key(file))
    named = _named(text, documents)
    if name == "readme" and not depth:
        return bool(_TITLED.match(text)) or len(named) >= LISTED
    entries = len(set(named.values()))
    return entries >= LISTED and len(text) <= MAX_SIGN_BYTES + MAX_ENTRY_BYTES * entries


def _is_only_a_sign(stem: str, text: str) -> bool:
    is_marked = stem.startswith(("_", "00", "placeholder", "about"))
    return is_marked and bool(_THIS_FOLDER.search(text))


def _is_a_card(path: str, text: str, files: Collection[str]) -> bool:
    """It records where the files beside it came from, and holds no text of theirs."""
    stem, extension = posixpath.splitext(posixpath.basename(path).casefold())
    if extension in (".csv", ".tsv"):
        return "manifest" in stem and bool(_FILE_TABLE.search(text.partition("\n")[0][:1000]))
    is_brief = len(text) <= MAX_CARD_BYTES and not re.search(r'[^"\n]{600}', text)
    if not (is_brief and _ORIGIN_KEY.search(text)):
        return False
    namesakes = (path[: -len(extension)] + end for end in ("", ".pdf", ".md", ".html", ".txt"))
    return bool(len(files) > 1 and _CARD.search(stem)) or any(n in files for n in namesakes)


def _is_a_list(path: str, text: str, files: Collection[str]) -> bool:
    """It names most of the documents beside it, each on a line of its own, and says little more."""
    needed = max(LISTED, len(files) // 2)
    if len(re.findall(r"\.[a-z]{2,4}\b|\[\[", text)) < needed or text.count("\n") + 1 < needed:
        return False
    named = _named(text, (file for file in files if file != path))
    is_brief = len(text.encode(errors="replace")) <= MAX_ENTRY_BYTES * len(named)
    return is_brief and len(set(named.values())) >= needed


def _named(text: str, files: Iterable[str]) -> dict[str, int]:
    """With the line on which each is first named."""
    text, found = path_key(unquote(text)), {}
    for name in {path_key(posixpath.basename(file)) for file in files}:
        linked = name.removesuffix(".md")
        places = [text.find(form) for form in (name, f"{linked}]]", f"{linked}|")]
        if max(places) >= 0:
            found[name] = text.count("\n", 0, max(places))
    return found


def _raw_of(layout: Layout, path: str) -> str:
    return next(raw for raw in layout.raws if is_under(path, raw))
