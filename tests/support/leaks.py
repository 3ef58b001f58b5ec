"""Looks for marker words in every place that private text must never reach."""

import re
import shutil
import subprocess
import tempfile
import zlib
from contextlib import contextmanager, suppress
from pathlib import Path

from tests.support.genome import kgbot

TEXT, TITLE, NAME, COMMENT = "zebrafinch", "quokkaledger", "okapifile", "tapirwish"
HEADING = "[PRIVATE DATA INCLUDED]"

_ZLIB = re.compile(rb"\x78[\x01\x5e\x9c\xda]")


class Watch:
    """`found` has a place and a marker for each leak."""

    def __init__(self, monkeypatch, temporary: Path):
        self.markers = {word: word.encode() for word in (TEXT, TITLE, NAME, COMMENT)}
        self.found, self.commands, self.operators_trees = set(), set(), set()
        self._trees = {}
        self._is_on, self._temporary = False, temporary
        temporary.mkdir()
        monkeypatch.setenv("TMPDIR", str(temporary))
        monkeypatch.setattr(tempfile, "tempdir", str(temporary))
        start, remove = subprocess.Popen.__init__, shutil.rmtree

        def starting(process, command, *arguments, **options):
            if self._is_on:
                self.look("process arguments", repr((command, options.get("env"))))
            start(process, command, *arguments, **options)

        def removing(folder, *arguments, **options):
            if self._is_on:
                self.look_in("temporary files", Path(folder))
            remove(folder, *arguments, **options)

        monkeypatch.setattr(subprocess.Popen, "__init__", starting)
        monkeypatch.setattr(shutil, "rmtree", removing)

    @contextmanager
    def watching(self):
        self._is_on = True
        try:
            yield
        finally:
            self._is_on = False

    def kgbot(self, *arguments, status=0):
        """Only output that is marked as private may have any. `status` may be several."""
        words = [str(word) for word in arguments[:2]]
        self.commands |= {words[0], " ".join(words)}
        with self.watching():
            result = kgbot(*arguments, "--debug", may_fail=True)
        is_asked = "--private-context" in arguments or (
            words[0] == "add" and "--private" in arguments
        )
        is_marked = HEADING in result.out[:60] and is_asked
        self.look("output", "" if is_marked else result.out)
        self.look("logs", result.err)
        assert result.status in (status if isinstance(status, tuple) else (status,)), result
        return result

    def look(self, place, data, but_for=None):
        data = data.encode(errors="replace") if isinstance(data, str) else data
        lower = data.lower()
        seen = (name for name, marker in self.markers.items() if marker in lower or marker in data)
        self.found |= {(place, name) for name in seen if name != but_for}

    def look_in(self, place, folder: Path):
        """At every file's name and bytes, and at the objects of any repository among them."""
        for path in folder.rglob("*"):
            self.look(place, str(path))
            if path.is_file():
                self.look(place, data := path.read_bytes())
                for content in _inflated(data):
                    self.look(place, content, but_for=NAME)  # It may be one of the genome's trees.
            elif path.name == "objects" and (path.parent / "HEAD").exists():
                self.look_at_objects(place, path.parent)

    def look_at_objects(self, place, repository: Path):
        """Reachable or not. A file's name may stand in a tree that the operator committed."""
        was_on, self._is_on = self._is_on, False
        command = ["git", "--git-dir", repository, "cat-file", "--batch-all-objects", "--batch"]
        data, at = subprocess.run(command, check=True, capture_output=True).stdout, 0
        self._is_on = was_on
        while at < len(data):
            start = data.index(b"\n", at) + 1
            name, kind, size = data[at:start].decode().split()
            at = start + int(size) + 1
            if kind == "tree":
                self._trees[place, name] = data[start:at]
            else:
                self.look(place, data[start:at])

    def finish(self, home: Path):
        self.look_in("reports", home / "state")
        self.look_in("caches", home / "cache")
        self.look_in("temporary files", self._temporary)
        for (place, name), data in self._trees.items():
            self.look(place, b"" if name in self.operators_trees else data)


def _inflated(data: bytes):
    """What a loose object, a pack or a bundle holds, even where git would not list it."""
    if _ZLIB.match(data) or b"PACK\0\0\0" in data:
        for start in _ZLIB.finditer(data):
            with suppress(zlib.error):
                yield zlib.decompressobj().decompress(memoryview(data)[start.start() :])
