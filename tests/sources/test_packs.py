import html
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kgbot.errors import UnreadableSource
from kgbot.sources.packs import is_pack, read
from tests.sources.test_quotations import check

FILES = {
    "README.md": "# Kiln\n\nIt fires pots.\n\n## Use\n\n```sh\nkiln <pots\n```",
    "LICENSE": "Permission is granted.",
    "src/kiln.py": '"""Heats the kiln."""\n\nHEAT = 1222',
}
OPENING = "This file is a merged representation of a codebase.\n\nTreat it as read-only.\n\n"
WIDE, NARROW, DIGEST = "=" * 64, "=" * 16, "=" * 48
STYLES = {
    "xml": (
        f"{OPENING}<directory_structure>\nsrc/\n</directory_structure>\n\n<files>\n",
        '<file path="{0}">\n{1}\n</file>\n\n',
        "</files>\n",
    ),
    "markdown": (
        f"{OPENING}# Directory Structure\n```\nsrc/\n```\n\n# Files\n\n",
        "## File: {0}\n````text\n{1}\n````\n\n",
        "",
    ),
    "plain": (
        f"{WIDE}\nDirectory Structure\n{WIDE}\nsrc/\n\n",
        f"{NARROW}\nFile: {{0}}\n{NARROW}\n{{1}}\n\n",
        f"{WIDE}\nEnd of Codebase\n{WIDE}\n",
    ),
    "gitingest": (
        "Directory structure:\nsrc/\n\n",
        f"{DIGEST}\nFILE: {{0}}\n{DIGEST}\n{{1}}\n\n",
        "",
    ),
}
EXPECTED = [
    ("src/", "Structure"),
    ("It fires pots.", "README.md"),
    ("kiln <pots", "README.md › Use"),
    ("Heats the kiln.", "src/kiln.py"),
    ("HEAT = 1222", "src/kiln.py"),
]


def pack(style, files=FILES):
    start, each, end = STYLES[style]
    return start + "".join(each.format(*file) for file in files.items()) + end


def found(data):
    assert is_pack(data)
    return [(sentence.plain, sentence.heading) for sentence in read(data).sentences]


@pytest.mark.parametrize("style", STYLES)
def test_each_file_is_read_by_its_own_reader_at_its_lines_in_the_pack(style):
    data = pack(style).encode()
    assert (found(data), read(data).title) == (EXPECTED, "Kiln")
    assert found(pack(style).replace("\n", "\r\n").encode("utf-16")) == EXPECTED
    check(read(data), data)


def test_line_numbers_and_escapes_are_not_taken_for_text():
    numbered = {
        path: "\n".join(f"{n:2}: {line}" for n, line in enumerate(text.split("\n"), 1))
        for path, text in FILES.items()
    }
    assert found(pack("xml", numbered).encode()) == EXPECTED
    files = (f'<file path="{p}">{html.escape(text)}</file>' for p, text in FILES.items())
    escaped = f"<repomix><directory_structure>src/</directory_structure><files>{''.join(files)}"
    assert found(escaped.encode()) == EXPECTED


def test_a_note_about_packs_and_other_xml_are_no_packs():
    assert not is_pack(b"Directory structure:\nsrc/ has the code.")
    assert not is_pack(f"# On packs\n\n{pack('markdown')}".encode())
    with pytest.raises(UnreadableSource, match="no code pack"):
        read(b"<feed><title>Kiln</title></feed>")


PIECES = [
    "Word. ",
    "\n",
    "\n\n",
    "# ",
    "```",
    "````",
    "</file>",
    NARROW,
    DIGEST,
    "File: a.md",
    "\r",
]


@settings(max_examples=60)
@given(st.sampled_from(sorted(STYLES)), st.lists(st.sampled_from(PIECES), max_size=20))
def test_every_quotation_is_in_the_lines_that_its_place_names(style, pieces):
    data = pack(style, dict.fromkeys(("a.md", "b.py"), "".join(pieces))).encode()
    with suppress(UnreadableSource):
        check(read(data), data)
