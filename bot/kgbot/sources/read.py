"""The way in: a path and bytes give a document, or the reason why not."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from importlib import import_module
from pathlib import PurePosixPath
from typing import cast

from kgbot.errors import UnreadableSource
from kgbot.sources.formats import MIB, Format, extension, format_of
from kgbot.sources.protocol import NamedReader, Reader
from kgbot.wiki.source import Document, Sentence

_HINTS = re.compile("[\xad\u200b\u200e\u200f\u2060\ufeff]")
_MASKED = ("pdf", "docx", "pptx", "html", "mail", "image", "tables.delimited", "tables.workbook")
"""The formats that a statement of account comes in."""


def is_supported(path: str) -> bool:
    return format_of(path) is not None


def refuse_by_name_and_size(path: str, size: int) -> Format:
    """What can be refused before a byte is read. Gives the format of any other."""
    format = format_of(path)
    if format is None:
        raise UnreadableSource(
            f"{path}: {extension(path)} is not a supported format. "
            "Convert it to one that is, such as Markdown, PDF, DOCX or CSV."
        )
    if size > format.max_bytes:
        raise UnreadableSource(
            f"{path}: it is over the size limit of {format.max_bytes // MIB} MiB. "
            f"{format.when_too_large}"
        )
    return format


def read_source(path: str, data: bytes) -> Document:
    """`path` only picks the reader and gives the title of a source that has none."""
    from kgbot.sources.packs import is_pack
    from kgbot.sources.standins import refuse_stand_in_file

    format = refuse_by_name_and_size(path, len(data))
    with naming(path):
        refuse_stand_in_file(data)
        is_packed = format.module in ("markdown", "text") and is_pack(data)
        module: object = import_module(f"kgbot.sources.{'packs' if is_packed else format.module}")
        if isinstance(module, NamedReader):
            return finished(path, module.read_named(PurePosixPath(path).name, data))
        return finished(path, cast(Reader, module).read(data))


@contextmanager
def naming(path: str) -> Iterator[None]:
    try:
        yield
    except UnreadableSource as error:
        raise type(error)(f"{path}: {error}") from None


def finished(path: str, document: Document) -> Document:
    """What is done to every reader's result."""
    from kgbot.sources.characters import label
    from kgbot.sources.computed import with_own_headings
    from kgbot.sources.metadata import MAX_NAME, MAX_TITLE
    from kgbot.sources.standins import refuse_stand_in_page

    refuse_stand_in_page(document)
    if not document.sentences:
        raise UnreadableSource(
            "it is empty apart from headings, frontmatter, comments or images. "
            "Add its text or remove the file."
        )
    document = replace(document, sentences=tuple(map(_without_hints, document.sentences)))
    module = refuse_by_name_and_size(path, 0).module
    if not module.startswith("tables."):
        document = with_own_headings(document)
    file = PurePosixPath(path)
    stem = file.stem if extension(path) else file.name
    title = document.title or label(stem.replace("`", ""), MAX_TITLE) or "Untitled"
    document = replace(document, title=title, name=document.name or label(title, MAX_NAME))
    if module not in _MASKED:
        return document
    from kgbot.sources.masking import mask_document

    return mask_document(document)


def _without_hints(sentence: Sentence) -> Sentence:
    """Typesetters' marks for where a line may break, which no page may hold, mean nothing."""
    if not _HINTS.search(sentence.text):
        return sentence
    return replace(sentence, text=" ".join(_HINTS.sub("", sentence.text).split()))
