"""A commit's wiki as it may be passed on."""

from collections.abc import Iterable, Iterator

from kgbot.errors import UnreadableSource
from kgbot.jobs.opening.recoding import recoded
from kgbot.store.snapshots import Commits
from kgbot.wiki.withholding import Shareable, shareable

BATCH = 64


def shareable_at(commits: Commits, tip: str, withdrawn: Iterable[str] = ()) -> Shareable:
    hidden = *commits.private_paths(tip), *_marked_sources(commits, tip), *withdrawn
    return shareable(recoded(commits.snapshot(tip)), hidden)


def is_marked(path: str, data: bytes) -> bool:
    """Whether a source says of itself that it is private."""
    from kgbot.sources.private_notes import says_private

    try:
        return says_private(path, data)
    except UnreadableSource:
        return False


def may_be_marked(path: str) -> bool:
    from kgbot.sources.formats import format_of

    format = format_of(path)
    return format is not None and format.module == "markdown"


def _marked_sources(commits: Commits, tip: str) -> Iterator[str]:
    tree = commits.visible(tip)
    notes = [
        p for p in tree if commits.layout.is_source(p) and may_be_marked(p) and tree[p].is_file
    ]
    for batch in (notes[start : start + BATCH] for start in range(0, len(notes), BATCH)):
        data = commits.clone.read(tree[path].id for path in batch)
        yield from (path for path in batch if is_marked(path, data[tree[path].id]))
