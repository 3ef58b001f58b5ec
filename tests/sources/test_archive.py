import io
import random
import struct
import zipfile

import pytest

from kgbot.errors import UnreadableSource
from kgbot.sources import archive
from kgbot.sources.archive import open_archive

OLE = bytes.fromhex("d0cf11e0a1b11ae1") + bytes(504)
TEXT = b"The tide turns twice a day. " * 40


def zipped(members, method=zipfile.ZIP_DEFLATED):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", method) as file:
        for name, content in members.items():
            file.writestr(name, content)
    return packed.getvalue()


def patched(data, offset, layout, value):
    """Changes a field of the first entry of the archive's directory."""
    changed = bytearray(data)
    struct.pack_into(layout, changed, data.index(b"PK\x01\x02") + offset, value)
    return bytes(changed)


GOOD = zipped({"a.txt": TEXT})


def test_a_member_is_read_whole_or_as_a_stream():
    opened = open_archive(GOOD)
    assert opened.read("a.txt") == TEXT
    assert opened.open("a.txt").read(8) == TEXT[:8]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "it is empty"),
        (b"<html>Sign in</html>", "not the zip archive"),
        (GOOD[:-30], "truncated"),
        (patched(GOOD, 8, "<H", 1), "protected by a password"),
        (OLE + "EncryptedPackage".encode("utf-16-le"), "it is protected by a password"),
        (OLE, "Office 97-2003"),
        (patched(GOOD, 24, "<I", 2**31), "limit of 1024 MiB"),
        (zipped({"a.txt": TEXT}, zipfile.ZIP_BZIP2), "Deflate"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_archive_is_refused_with_its_cause(data, cause):
    with pytest.raises(UnreadableSource, match=cause):
        open_archive(data)


@pytest.mark.parametrize("count", [4, 7])
def test_too_many_members_are_refused(monkeypatch, count):
    monkeypatch.setattr(archive, "MAX_MEMBERS", 3)
    with pytest.raises(UnreadableSource, match="limit of 3 files"):
        open_archive(zipped({str(number): "" for number in range(count)}))


def test_a_member_larger_than_it_declares_is_refused():
    with pytest.raises(UnreadableSource, match="damaged"):
        open_archive(patched(GOOD, 24, "<I", 10)).read("a.txt")


def test_a_changed_byte_gives_the_text_or_a_refusal():
    chance = random.Random(7)
    for _ in range(500):
        data = bytearray(GOOD)
        data[chance.randrange(len(data))] = chance.randrange(256)
        try:
            opened = open_archive(bytes(data))
            assert all(opened.read(member) == TEXT for member in opened.infolist())
        except UnreadableSource as refusal:
            assert str(refusal).endswith(".")
