"""Reading an arrival in the sandbox before it is filed, and looking for credentials in it."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import groupby

from kgbot.errors import NeedsTranscript, UnreadableSource
from kgbot.evidence.credentials import added_credentials, masked
from kgbot.evidence.secret_columns import has_secret_column
from kgbot.sandbox.child import Child
from kgbot.sources import confined
from kgbot.sources.decoding import decode_lines
from kgbot.wiki.source import Document

_NEVER_TEXT = (b"%PDF", b"PK\3\4")
_KIND = re.compile(r"\((.+)\)")


@dataclass(frozen=True)
class Inspection:
    document: Document | None
    """`None` for what only OCR or speech recognition can read."""
    credentials: tuple[str, ...] = ()
    is_only_in_markup: bool = False
    """Whether the credentials are all outside of the text that is read."""

    @property
    def texts(self) -> list[str]:
        return [sentence.plain for sentence in self.document.sentences] if self.document else []


def inspect(reader: Child, name: str, data: bytes) -> Inspection:
    try:
        document = confined.read(reader, posixpath.basename(name), data)
    except NeedsTranscript:
        return Inspection(None)
    lines = list(_lines(document))
    read = {
        f"{kind} at {lines[line - 1][1]}": None
        for kind, line in _found("\n".join(text for text, _ in lines))
    }
    stored = {f"{kind} on line {line}": None for kind, line in _found(_text(data) or "")}
    return Inspection(document, tuple(stored or read), is_only_in_markup=not read)


def scrubbed(data: bytes) -> bytes | None:
    """`None` for a format that would break. Text in a one-byte encoding keeps that encoding."""
    if (text := _text(data)) is None:
        return None
    return masked(text).encode(errors="surrogateescape")


def _lines(document: Document) -> Iterator[tuple[str, str]]:
    """Each with its place. Tables come again under their headers, which may say `Password`."""
    yield from ((sentence.text, sentence.place) for sentence in document.sentences)
    rows = (sentence for sentence in document.sentences if sentence.columns)
    for columns, table in groupby(rows, lambda row: row.columns):
        body = [(_piped(row.cells), row.place) for row in table]
        head = "", _piped(columns), _piped(["---"] * len(columns))
        if has_secret_column("\n".join([*head, *(text for text, _ in body)])):
            yield from (*((text, body[0][1]) for text in head), *body)


def _piped(cells: Sequence[str]) -> str:
    return "| " + " | ".join(" ".join(cell.replace("|", "¦").split()) for cell in cells) + " |"


def _text(data: bytes) -> str | None:
    if data.startswith(_NEVER_TEXT):
        return None
    if b"\0" not in data:
        return data.decode(errors="surrogateescape")
    with suppress(UnreadableSource):
        return "\n".join(decode_lines(data))
    return None


def _found(text: str) -> list[tuple[str, int]]:
    findings = added_credentials([("", "", text)])
    kinds = ((_KIND.search(finding.message), finding.line) for finding in findings)
    return [(kind[1] if kind else "credential", line or 1) for kind, line in kinds]
