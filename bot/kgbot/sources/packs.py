"""A code repository in one file, as Repomix and Gitingest write it."""

import html
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from importlib import import_module
from typing import NamedTuple, cast

from kgbot.errors import UnreadableSource
from kgbot.sources.characters import label
from kgbot.sources.decoding import decode_lines
from kgbot.sources.formats import extension, format_of
from kgbot.sources.lines import numbered
from kgbot.sources.metadata import MAX_TITLE
from kgbot.sources.outline import MAX_HEADING, MAX_SENTENCES, Outline, line_place
from kgbot.sources.protocol import Reader
from kgbot.sources.text import code_spans
from kgbot.wiki.source import Document, Sentence

MAX_FILES = 10_000
STRUCTURE = "Structure"

_OPENING = re.compile(
    r"\s*+(?:(?:<\?xml[^>]*+>\s*+)?<repomix>|This file is a merged representation of "
    r"|<directory_structure>|# Directory Structure\n`{3}|={64}\nDirectory Structure\n"
    r"|(?:Repository: (?:.*+\n){1,9}?)?Directory structure:\n|={48}\n(?:FILE|File): )"
)
_TREE = re.compile(
    r"(?ms)(?:<directory_structure>\n?|^# (?:Directory|Repository) Structure\n+`{3,}\n"
    r"|^(?:Directory|Repository) Structure\n={64}\n|^Directory structure:\n)"
    r"(.*?)(?:\n?</directory_structure>|\n```|\n\n|\Z)"
)
_HEADS = {
    "xml": re.compile(r'(?m)^<file path="(?P<path>[^"\n]{1,500})">\n'),
    "escaped": re.compile(r'(?<!\n)<file path="(?P<path>[^"\n]{1,500})">'),
    "markdown": re.compile(r"(?m)^## File: (?P<path>.{1,500})\n(?P<fence>`{3,}+).*\n"),
    "plain": re.compile(
        r"(?m)^(?P<rule>={16}|={48})\n(?:File|FILE|SYMLINK): (?P<path>.{1,500})\n(?P=rule)\n"
    ),
}
_AFTER_FILES = re.compile(r"\n={64}\n(?:End of Codebase|Instruction|Git Diffs|Git Logs)\n")
_LINE_NUMBER = re.compile(r" *+\d+:(?: |$)")
_PLACEHOLDER = re.compile(r"\[(?:Binary|Non-text|Empty) file\]")
_PAPERWORK = re.compile(r"(?i)(?:^|/)(?:licen[cs]e|copying)[^/]*$|\.lock$|-lock\.(?:json|yaml)$")
_PROSE = ("markdown", "rst", "org")


class _File(NamedTuple):
    path: str
    row: int
    text: str


def is_pack(data: bytes) -> bool:
    """Packs are saved as Markdown and as plain text too, so only their text tells."""
    start = data[:4096].replace(b"\0", b"").replace(b"\r\n", b"\n").lstrip(b"\xef\xbb\xbf\xff\xfe")
    opening = start.decode(errors="replace")
    return bool(_OPENING.match(opening)) and bool(_first_head("\n".join(decode_lines(data))))


def read(data: bytes) -> Document:
    text = "\n".join(decode_lines(data))
    if not (first := _first_head(text)):
        raise UnreadableSource(
            "it is XML, but no code pack from Repomix. Convert it to a format such as Markdown."
        )
    style, start = first
    tree = _TREE.search(text, 0, start)
    files = [_File(STRUCTURE, text.count("\n", 0, tree.start(1)), tree[1])] if tree else []
    sentences: list[Sentence] = []
    title = ""
    for count, file in enumerate([*files, *_files(text, style)]):
        if count > MAX_FILES or len(sentences) > MAX_SENTENCES:
            raise UnreadableSource(
                f"it has over {MAX_FILES:,} files or {MAX_SENTENCES:,} sentences. "
                "Pack a part of the repository."
            )
        document = _document(file, is_tree=count < len(files))
        if re.fullmatch(r"(?i)readme\.\w+", file.path):
            title = document.title
        sentences += _placed(document, file, sentences[-1] if sentences else None)
    return Document(label(title, MAX_TITLE), "", tuple(sentences))


def _first_head(text: str) -> tuple[str, int] | None:
    """A packed file may itself hold a pack of another style."""
    found = ((match.start(), style) for style in _HEADS if (match := _HEADS[style].search(text)))
    start, style = min(found, default=(0, ""))
    return (style, start) if style else None


def _files(text: str, style: str) -> Iterator[_File]:
    at = counted = row = 0
    while head := _HEADS[style].search(text, at):
        row, counted = row + text.count("\n", counted, head.end()), head.end()
        at = _end(text, head, style)
        path, content = head["path"], text[head.end() : at]
        if style == "escaped":
            path, content = html.unescape(path), html.unescape(content.replace("&#", "&amp;#"))
        lines = content.rstrip().split("\n")
        if all(map(_LINE_NUMBER.match, lines)) and lines[0].lstrip().startswith("1:"):
            content = "\n".join(_LINE_NUMBER.sub("", line, count=1) for line in lines)
        if not (_PAPERWORK.search(path) or _PLACEHOLDER.fullmatch(content.strip())):
            yield _File(path, row, content)


def _end(text: str, head: re.Match[str], style: str) -> int:
    start = head.end()
    if style == "plain":
        following = _HEADS[style].search(text, start) or _AFTER_FILES.search(text, start)
        return following.start() if following else len(text)
    closers = {"xml": "\n</file>\n", "escaped": "</file>"}
    end = text.find(closers.get(style) or f"\n{head['fence']}\n", start - 1)
    return len(text) if end < 0 else max(start, end)


def _document(file: _File, *, is_tree: bool) -> Document:
    """A file that its own reader refuses is still there to be quoted, as it stands."""
    from kgbot.sources.code import read_named

    format, data = format_of(file.path), file.text.encode(errors="replace")
    try:
        if format and (format.module in _PROSE or extension(file.path) == ".txt"):
            return cast(Reader, import_module(f"kgbot.sources.{format.module}")).read(data)
        if not is_tree:
            return read_named(file.path.rpartition("/")[2], data)
    except UnreadableSource:
        pass
    lines = file.text.split("\n")
    outline = Outline(lines, code_spans)
    outline.code(numbered(lines), "text")
    return outline.document()


def _placed(document: Document, file: _File, last: Sentence | None) -> Sequence[Sentence]:
    number, block = (last.number, last.block) if last else (0, 0)
    heading, placed = label(file.path, MAX_HEADING), []
    for sentence in document.sentences:
        rows = [file.row + int(line) - 1 for line in sentence.place[1:].split("-")]
        placed.append(
            replace(
                sentence,
                number=number + sentence.number,
                block=block + sentence.block,
                place=line_place(rows[0], rows[-1]),
                headings=(heading, *sentence.headings),
            )
        )
    return placed
