"""The way in: a path and bytes give a document, or the reason why not."""

from dataclasses import replace
from importlib import import_module
from pathlib import PurePosixPath
from typing import cast

from kgbot.errors import UnreadableSource
from kgbot.sources.protocol import Reader
from kgbot.wiki.source import Document

MAX_SOURCE_BYTES = 10 * 1024 * 1024

_READERS = {
    **dict.fromkeys((".md", ".markdown", ".mdown", ".mkd"), "markdown"),
    **dict.fromkeys((".rst", ".rest"), "rst"),
    **dict.fromkeys((".txt", ".text", ""), "text"),
}


def is_supported(path: str) -> bool:
    return _extension(path) in _READERS


def refuse_by_name_and_size(path: str, size: int) -> None:
    """What can be refused before a byte is read."""
    if not is_supported(path):
        raise UnreadableSource(
            f"{path}: {_extension(path)} is not a supported format. "
            "Convert it to Markdown (.md), reStructuredText (.rst) or plain text (.txt)."
        )
    if size > MAX_SOURCE_BYTES:
        raise UnreadableSource(
            f"{path}: it is over the size limit of {MAX_SOURCE_BYTES // 2**20} MiB. "
            "Split it into smaller files."
        )


def read_source(path: str, data: bytes) -> Document:
    """`path` only picks the reader and gives the title of a source that has none."""
    refuse_by_name_and_size(path, len(data))
    try:
        return _read(path, data)
    except UnreadableSource as error:
        raise UnreadableSource(f"{path}: {error}") from None


def _read(path: str, data: bytes) -> Document:
    from kgbot.sources.characters import label
    from kgbot.sources.metadata import MAX_NAME, MAX_TITLE
    from kgbot.sources.standins import refuse_stand_in_file, refuse_stand_in_page

    extension = _extension(path)
    refuse_stand_in_file(data)
    document = cast(Reader, import_module(f"kgbot.sources.{_READERS[extension]}")).read(data)
    refuse_stand_in_page(document)
    if not document.sentences:
        raise UnreadableSource(
            "it is empty apart from headings, frontmatter, comments or images. "
            "Add its text or remove the file."
        )
    file = PurePosixPath(path)
    stem = file.stem if extension else file.name
    title = document.title or label(stem.replace("`", ""), MAX_TITLE) or "Untitled"
    return replace(document, title=title, name=document.name or label(title, MAX_NAME))


def _extension(path: str) -> str:
    """`notes v1.2` and `Dr. No` have none; `.gitkeep` is all extension."""
    file = PurePosixPath(path.lower())
    if file.name.startswith(".") and not file.suffix:
        return file.name
    return "" if " " in file.suffix or file.suffix[1:].isdigit() else file.suffix
