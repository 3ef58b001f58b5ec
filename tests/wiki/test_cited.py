import pytest

from kgbot.wiki.cited import cited_sources
from kgbot.wiki.log import log_tail
from tests.support.wiki import EMPTY, with_files

SOURCE = "raw/clips/my note.md"


def cites(text, page="wiki/concepts/a.md", **others):
    return SOURCE in cited_sources(with_files(EMPTY, {SOURCE: "", page: text, **others}))


@pytest.mark.parametrize(
    "text",
    [
        "See [[raw/clips/my note]].",
        "See [[../../raw/clips/my note.md#Part|this]].",
        "See [[My Note]].",
        "See [it](../../raw/clips/my%20note.md).",
        "See [it](<../../raw/clips/my note.md>).",
        "A.[^1]\n\n[^1]: [[raw/clips/my note.md]]",
        "---\nsources:\n  - raw/clips/my note.md\n---\n",
        '---\nsource: "[[my note]]"\n---\n',
    ],
)
def test_a_source_counts_as_cited_however_it_is_linked(text):
    assert cites(text)


def test_mentions_that_are_no_citations_do_not_count():
    assert not cites("`[[my note]]`\n\n```\n[[my note]]\n```\n\nSee [[raw/clips]].")
    assert not cites("[[my note]]", page="wiki/index.md")
    assert not cites("[[my note]]", page="wiki/log.md")
    assert not cites("[[my note]]", **{"wiki/concepts/my note.md": ""})


def test_the_logs_tail_leaves_out_private_work():
    log = "## [2026-01-01] INGEST | tank\n\n## [2026-01-02] INGEST | pay\n- [[Private/x]]\n"
    assert log_tail(log) == "## [2026-01-01] INGEST | tank"
