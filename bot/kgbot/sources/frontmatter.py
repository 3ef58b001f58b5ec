"""The YAML or TOML block that opens a Markdown file."""

import re
from collections.abc import Sequence

from kgbot.sources.chat_pages import is_chat_page
from kgbot.sources.metadata import Metadata
from kgbot.wiki.source import Origin

_MAX_YAML = 32_768
_MAX_DEPTH = 16
_CLOSERS = {"---": ("---", "..."), "+++": ("+++",)}
_ADDRESSES = ("source", "url", "source_url", "link")
_KEY = re.compile(r"""["']?([^\s:="'#*>-][^:="']{0,60}?)["']? *(?::(?=\s|$)|=)""")


def read_frontmatter(lines: Sequence[str]) -> tuple[Metadata, int]:
    """Also returns where the body starts. Prose between two rules is not frontmatter."""
    start = next((at for at, line in enumerate(lines) if line.strip()), 0)
    opener = lines[start].rstrip()
    if opener not in _CLOSERS:
        return Metadata(), 0
    ends = (at for at in range(start + 1, len(lines)) if lines[at].rstrip() in _CLOSERS[opener])
    end = next(ends, None)
    block = lines[start + 1 : end]
    first = next((line for line in block if line.strip() and not line.startswith("#")), None)
    if end is None or (first is not None and not _KEY.match(first.lstrip())):
        return Metadata(), 0
    fields = (opener == "---" and _parsed("\n".join(block))) or _scanned(block)
    origins = {origin.value: origin for origin in (Origin.USER, Origin.MODEL, Origin.DOCUMENT)}
    is_chat = any(is_chat_page(fields.get(key, "")) for key in _ADDRESSES)
    usual = Origin.MODEL if is_chat else Origin.DOCUMENT
    origin = origins.get(fields.get("origin", "").strip().lower(), usual)
    fields.pop("subject", None)
    return Metadata(fields, origin=origin), end + 1


def _parsed(text: str) -> dict[str, str]:
    """Reads events and builds no objects, so aliases never expand and `1.10` stays as typed."""
    import yaml

    if len(text) > _MAX_YAML:
        return {}
    nodes: list[str] = []
    depth = 0
    in_list = False
    try:
        for event in yaml.parse(text, yaml.BaseLoader):
            if depth == 1 and isinstance(event, yaml.NodeEvent):
                nodes.append(event.value if isinstance(event, yaml.ScalarEvent) else "")
            elif depth == 2 and isinstance(event, yaml.ScalarEvent) and not nodes[-1]:
                # Obsidian writes a property of the list type this way, even with one value.
                nodes[-1] = event.value if in_list else ""
            if isinstance(event, yaml.CollectionStartEvent):
                in_list = isinstance(event, yaml.SequenceStartEvent)
                depth += 1
            depth -= isinstance(event, yaml.CollectionEndEvent)
            if depth > _MAX_DEPTH:
                return {}
    except (yaml.YAMLError, ValueError, OverflowError):
        return {}
    pairs = zip(nodes[::2], nodes[1::2], strict=False)
    return {key.lower(): value for key, value in pairs if value not in ("null", "~")}


def _scanned(lines: Sequence[str]) -> dict[str, str]:
    """For TOML and for broken YAML, where one stray colon must not hide `origin: model`."""
    fields: dict[str, str] = {}
    for line in lines:
        if match := _KEY.match(line):
            value = line[match.end() :].strip()
            quoted = re.match(r"""(["'])(.*)\1""", value)
            fields.setdefault(match[1].lower(), quoted[2] if quoted else value.split(" #")[0])
    return fields
