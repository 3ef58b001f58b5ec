"""Jupyter notebooks: Markdown cells, code cells, and the text that the code printed."""

import json
import re
from collections.abc import Iterator
from functools import cache
from typing import Any

from markdown_it import MarkdownIt

from kgbot.errors import UnreadableSource
from kgbot.sources.blocks import Blocks
from kgbot.sources.decoding import decode_lines
from kgbot.sources.formats import MAX_TEXT_BYTES, MIB
from kgbot.sources.markdown_inline import MarkdownMarkup
from kgbot.wiki.source import Document

MAX_CELLS = 20_000
OUTPUT_LINES = 50
"""Of a longer output, so many are read from its start and from its end."""
MAX_OUTPUT_LINE = 2_000

OUTPUT = "Output"

_STAND_IN = re.compile(r"\[?<[^\n]*>\]?\s*")
"""Such as `<Figure size 640x480>`, printed for what has no text."""


def read(data: bytes) -> Document:
    notebook = _parsed(data)
    about = _mapping(notebook.get("metadata"))
    language = _mapping(about.get("language_info")).get("name")
    language = _text(language or _mapping(about.get("kernelspec")).get("language"))
    blocks = Blocks(markup=MarkdownMarkup({}))
    blocks.metadata.fields["title"] = _text(about.get("title"))
    for number, cell in enumerate(_cells(notebook), 1):
        tags = _list(_mapping(cell.get("metadata")).get("tags"))
        removed = {tag.replace("_", "-") for tag in tags if isinstance(tag, str)}
        if "remove-cell" in removed:
            continue
        if "remove-input" not in removed:
            _source(blocks, cell, f"cell {number}", language)
        if "remove-output" not in removed:
            with blocks.aside(OUTPUT):
                for output in _list(cell.get("outputs")):
                    _output(blocks, _mapping(output), f"cell {number}")
    return blocks.document(title_level=1)


def _parsed(data: bytes) -> dict[str, Any]:
    try:
        try:
            notebook = json.loads(data)
        except ValueError:
            notebook = json.loads("\n".join(decode_lines(data)))
    except (ValueError, RecursionError):
        raise UnreadableSource(
            "it is not valid JSON, so it is cut short, has merge marks, or is no notebook. "
            "Open it in Jupyter and save it again."
        ) from None
    return _mapping(notebook)


def _cells(notebook: dict[str, Any]) -> list[dict[str, Any]]:
    """Version 3 of the format keeps them in worksheets."""
    sheets = [_mapping(sheet) for sheet in _list(notebook.get("worksheets"))] or [notebook]
    if not any(isinstance(sheet.get("cells"), list) for sheet in sheets):
        raise UnreadableSource("it has no cells, so it is no notebook. Give it its true extension.")
    cells = [_mapping(cell) for sheet in sheets for cell in _list(sheet.get("cells"))]
    if len(cells) > MAX_CELLS or sum(len(_input(cell)) for cell in cells) > MAX_TEXT_BYTES:
        raise UnreadableSource(
            f"it has over {MAX_CELLS:,} cells, or over {MAX_TEXT_BYTES // MIB} MiB of text in "
            "them. Split it into smaller notebooks."
        )
    return cells


def _source(blocks: Blocks, cell: dict[str, Any], place: str, language: str) -> None:
    text = _input(cell)
    match cell.get("cell_type"):
        case "markdown":
            _markdown(blocks, text, place)
        case "heading":
            level = cell.get("level")
            blocks.heading(max(1, level) if isinstance(level, int) else 1, text, place)
        case "code":
            blocks.code(text, place, _text(cell.get("language")) or language)


def _markdown(blocks: Blocks, text: str, place: str) -> None:
    """A heading also stands over the cells that follow, so it is taken out of its own."""
    lines, start = text.split("\n"), 0
    tokens = _parser().parse(text)
    for at, token in enumerate(tokens):
        if token.type == "heading_open" and not token.level and token.map:
            blocks.markdown("\n".join(lines[start : token.map[0]]), place)
            blocks.heading(int(token.tag[1]), tokens[at + 1].content, place)
            start = token.map[1]
    blocks.markdown("\n".join(lines[start:]), place)


@cache
def _parser() -> MarkdownIt:
    return MarkdownIt("commonmark").disable(["inline", "text_join", "blockquote"])


def _output(blocks: Blocks, output: dict[str, Any], place: str) -> None:
    """Standard error is left out: it is warnings and progress bars."""
    shown = _mapping(output.get("data"))
    if "text/markdown" in shown:
        blocks.markdown(_text(shown["text/markdown"])[:MAX_TEXT_BYTES], place)
    elif "ename" in output:
        error = f"{_text(output['ename'])}: {_text(output.get('evalue'))}"
        blocks.code(next(_parts(error)), place, "text")
    elif output.get("name", output.get("stream")) != "stderr":
        text = _text(shown.get("text/plain", output.get("text")), returns=True)
        is_widget = any(kind.startswith("application/vnd.jupyter.widget") for kind in shown)
        for part in () if is_widget or _STAND_IN.fullmatch(text) else _parts(text):
            blocks.code(part, place, "text")


def _parts(text: str) -> Iterator[str]:
    """A carriage return overwrites its line, and a line of thousands of signs is data."""
    lines = [line.rstrip("\r").rpartition("\r")[2] for line in text.rstrip().split("\n")]
    lines = [line if len(line) <= MAX_OUTPUT_LINE else "…" for line in lines]
    is_long = len(lines) > 2 * OUTPUT_LINES
    for part in (lines[:OUTPUT_LINES], lines[-OUTPUT_LINES:]) if is_long else (lines,):
        yield "\n".join(part)


def _input(cell: dict[str, Any]) -> str:
    return _text(cell.get("source", cell.get("input")))


def _text(value: object, *, returns: bool = False) -> str:
    """A string, or the list of lines that Jupyter saves in place of one."""
    text = "".join(part for part in _list(value) or [value] if isinstance(part, str))
    text = text.encode(errors="replace").decode()
    return text if returns else re.sub("\r\n?", "\n", text)


def _mapping(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _list(value: object) -> list[Any]:
    return value if isinstance(value, list) else []
