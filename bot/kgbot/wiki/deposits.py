"""Notes that agents deposit among the sources."""

from kgbot.wiki.layout import Layout


def is_captured(layout: Layout, path: str) -> bool:
    return path.startswith(f"{layout.raw}/captured/")
