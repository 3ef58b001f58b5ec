"""Keeps apart the people whose names come out alike, such as `Bob 🔧` and `Bob ❤️`."""

from collections.abc import Iterable, Mapping

from kgbot.sources.characters import fold, visible
from kgbot.wiki.voice import MAX_SPEAKER, Role, Voice


def told_apart(names: Mapping[str, str]) -> dict[str, str]:
    """A name for each key. The second Bob is `Bob 2`, and one without a name stays without."""
    shown = {key: Voice.named(Role.PERSON, name).name for key, name in names.items()}
    taken = set(shown.values())
    counts: dict[str, int] = {}
    for key, name in shown.items():
        stem, own = name[: MAX_SPEAKER - 8].rstrip(), name
        if name and name in counts:
            while own in taken:
                counts[name] += 1
                own = f"{stem} {counts[name]}"
        counts.setdefault(name, 1)
        taken.add(own)
        shown[key] = own
    return shown


def spelt_apart(names: Iterable[str]) -> dict[str, str]:
    """For a format that knows people only by how their names are written."""
    keys = {name: fold(visible(name)) for name in names}
    shown = told_apart({key: key for key in keys.values()})
    return {name: shown[key] for name, key in keys.items()}
