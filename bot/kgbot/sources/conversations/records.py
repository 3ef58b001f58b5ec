"""JSON and JSON Lines, one record at a time, and fields that may be missing or of another type."""

import datetime
import json
import re
from collections.abc import Iterator, Mapping
from typing import Any

from kgbot.errors import UnreadableSource
from kgbot.sources.decoding import decode_lines

Record = Mapping[str, Any]

_SPACE = re.compile(r"[\s\0]*")
_COMMA = re.compile(r"\s*,?\s*")
_DECODER = json.JSONDecoder(strict=False)


def records_in(data: bytes) -> Iterator[tuple[int, Record]]:
    """The objects of a list, or those that follow each other, each with the line it starts in.

    A whole export as objects would take ten times its size in memory.
    """
    text = _decoded(data)
    at = _after(_SPACE, text, 0)
    if at == len(text):
        raise UnreadableSource("it is empty. Export it again.")
    if text[at] not in "[{":
        raise UnreadableSource("it is not JSON. Give it the extension of its real format.")
    is_list, line, counted = text[at] == "[", 1, 0
    at = _after(_SPACE, text, at + is_list)
    while not (text.startswith("]", at) if is_list else at == len(text)):
        line, counted = line + text.count("\n", counted, at), at
        try:
            value, end = _DECODER.raw_decode(text, at)
        except RecursionError:
            raise UnreadableSource("its JSON nests too deep. Export it again.") from None
        except ValueError as error:
            if not is_list and line > 1 and text.find("\n", at, len(text.rstrip())) < 0:
                return  # A program that is still running has not finished its last line.
            where = line if not is_list else getattr(error, "lineno", line)
            raise UnreadableSource(
                f"its JSON is cut off or damaged at line {where}. "
                + ("Export it again." if is_list or line == 1 else "Remove that line.")
            ) from None
        if isinstance(value, dict):
            yield line, value
        at = _after(_COMMA if is_list else _SPACE, text, end)


def _decoded(data: bytes) -> str:
    try:
        text = data.decode(json.detect_encoding(data))
    except UnicodeDecodeError as error:
        if error.end < len(data):
            return "\n".join(decode_lines(data))
        text = data.decode(json.detect_encoding(data), "ignore")
    return text if "\n" in text else text.replace("\r", "\n")


def _after(pattern: re.Pattern[str], text: str, at: int) -> int:
    match = pattern.match(text, at)
    return match.end() if match else at


def text_of(record: Record, *keys: str) -> str:
    """The first of these fields that is text and not empty."""
    return next((v for key in keys if isinstance(v := record.get(key), str) and v), "")


def part_of(record: Record, key: str) -> Record:
    value = record.get(key)
    return value if isinstance(value, dict) else {}


def parts_of(record: Record, key: str) -> list[Record]:
    value = record.get(key)
    return [part for part in value if isinstance(part, dict)] if isinstance(value, list) else []


def moment(value: object) -> datetime.datetime | None:
    """In UTC, from an ISO time or from seconds or milliseconds since 1970."""
    try:
        if isinstance(value, str) and "-" in value:
            time = datetime.datetime.fromisoformat(value)
            return time.replace(tzinfo=time.tzinfo or datetime.UTC).astimezone(datetime.UTC)
        seconds = float(value) if isinstance(value, str | int | float) else 0
        seconds /= 1000 if seconds > 1e11 else 1
        return datetime.datetime.fromtimestamp(seconds, datetime.UTC) if seconds > 0 else None
    except (ValueError, OverflowError, OSError):
        return None
