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
_UNMASKED = ("markdown", "rst", "org", "code", "notebook", "epub", "packs")
"""The formats of what is written to be read as it is, where such a number is mostly an example."""
_JOINS = re.compile(r"_|(?<!\d)-|-(?!\d)")
_DOWNLOADED = re.compile(r"(?: \[[\w-]{11}\])?(?:\.[a-z]{2}(?:-[A-Za-z]{2,4})?)?$")
"""A video's ID and the track's language."""
_TALK = ("conversations", "subtitles", "recording")
_PRINTED = ("pdf", "docx", "html", "image")
"""What a bank statement comes as, or a chat is saved as, when it is neither a table nor text."""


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
        return finished(path, cast(Reader, module).read(data), is_packed=is_packed)


@contextmanager
def naming(path: str) -> Iterator[None]:
    try:
        yield
    except UnreadableSource as error:
        raise type(error)(f"{path}: {error}") from None


def finished(path: str, document: Document, *, is_packed: bool = False) -> Document:
    """What is done to every reader's result."""
    from kgbot.sources.characters import label
    from kgbot.sources.chat_pages import with_chat_marked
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
    if module in _PRINTED:
        document = with_chat_marked(document)
    file = PurePosixPath(path)
    stem = file.stem if extension(path) else file.name
    is_masked = module not in _UNMASKED and not is_packed
    is_statement = is_masked and _is_statement(document, module)
    document = _masked(document, is_statement=is_statement) if is_masked else document
    stem = _masked_stem(stem, document, module) if is_masked and not document.title else stem
    if is_statement and module in _PRINTED:
        document = _as_statement(document)
    if module == "subtitles" or module.startswith("tables."):
        stem = _as_words(stem, is_subtitles=module == "subtitles")
    title = document.title or label(stem.replace("`", ""), MAX_TITLE) or "Untitled"
    return replace(document, title=title, name=document.name or label(title, MAX_NAME))


def _as_words(stem: str, *, is_subtitles: bool) -> str:
    """These formats have no title of their own. Dates keep their hyphens."""
    stem = (_DOWNLOADED.sub("", stem) if is_subtitles else "") or stem
    words = stem.replace("_", " ") if " " in stem else _JOINS.sub(" ", stem)
    words = " ".join(words.split())
    return words[0].upper() + words[1:] if words.partition(" ")[0].islower() else words


def _as_statement(document: Document) -> Document:
    from kgbot.sources.tables.statements import with_figures

    return with_figures(document)


def _is_statement(document: Document, module: str) -> bool:
    from kgbot.sources.tables.accounts import is_statement_document

    may_be_statement = module not in _TALK and not module.startswith("tables.")
    return may_be_statement and is_statement_document(document)


def _masked(document: Document, *, is_statement: bool) -> Document:
    from kgbot.sources.masking import mask_document

    return mask_document(document, is_statement=is_statement)


def _masked_stem(stem: str, document: Document, module: str) -> str:
    from kgbot.sources.masking import mask_file_name, mask_numbers
    from kgbot.sources.tables.accounts import is_statement_document

    is_a_banks = module.startswith("tables.") or is_statement_document(document)
    return mask_file_name(stem) if is_a_banks else mask_numbers(stem)


def _without_hints(sentence: Sentence) -> Sentence:
    """Typesetters' marks for where a line may break, which no page may hold, mean nothing."""
    if not _HINTS.search(sentence.text):
        return sentence
    return replace(sentence, text=" ".join(_HINTS.sub("", sentence.text).split()))
