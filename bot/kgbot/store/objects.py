"""Reading trees and making commits, with no working tree and no index."""

import os
import re
import shutil
import sys
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Self

from kgbot.errors import KgbotError
from kgbot.store.git import Git

AUTHOR_NAME, AUTHOR_EMAIL = "kgbot", "kgbot@localhost"
AUTHOR = f"{AUTHOR_NAME} <{AUTHOR_EMAIL}>"
_FEW_FILES = 30
_COPIED = "shallow", "info/attributes"


@dataclass(frozen=True, slots=True)
class Blob:
    mode: str
    id: str
    size: int
    is_named: bool = True
    """False when its name is not UTF-8, so that its path here is only for showing."""

    @property
    def is_file(self) -> bool:
        return self.is_named and self.mode.startswith("100")


class Clone:
    """A scratch repository that borrows a genome's objects.

    It copies nothing, so it never holds a private file, and a commit that is not pushed from it
    never reaches the genome.
    """

    def __init__(self, git: Git, origin: Git | None = None) -> None:
        self.git, self.origin = git, origin or git

    @classmethod
    def borrowing(cls, origin: Git, directory: Path) -> Self:
        asked = (word for name in ("objects", *_COPIED) for word in ("--git-path", name))
        told = origin.text("rev-parse", "--show-object-format", "--path-format=absolute", *asked)
        object_format, objects, *files = told.split("\n")
        if len(files) != len(_COPIED):
            raise KgbotError(f"The path of {origin.directory} has a line break in it. Rename it.")
        directory.mkdir(exist_ok=True)
        git = Git(directory)
        git.run("init", "--quiet", "--bare", "--template=", f"--object-format={object_format}")
        git = Git(directory, bare=True)
        (directory / "objects/info/alternates").write_bytes(os.fsencode(objects) + b"\n")
        (directory / "info").mkdir(exist_ok=True)
        for name, file in zip(_COPIED, files, strict=True):
            if Path(file).exists():
                shutil.copyfile(file, directory / name)
        return cls(git, origin)

    def tree(self, commit: str) -> dict[str, Blob]:
        blobs = {}
        for record in self.git.run("ls-tree", "-r", "-z", "--long", commit).split(b"\0")[:-1]:
            fields, _, name = record.partition(b"\t")
            mode, _, blob_id, size = fields.decode().split()
            path = name.decode(errors="backslashreplace")
            length = int(size) if size.isdigit() else 0
            blobs[path] = Blob(sys.intern(mode), blob_id, length, path.encode() == name)
        return blobs

    def tree_from(self, known: str, tree: Mapping[str, Blob], commit: str) -> dict[str, Blob]:
        """What `tree` gives, by way of another commit's."""
        options = "-r", "-z", "--no-renames", "--no-abbrev", "--ignore-submodules=none"
        listed = self.git.run("diff-tree", *options, known, commit, "--")
        fields = listed.decode(errors="backslashreplace").split("\0")
        changes = [(a.split(), b) for a, b in zip(fields[::2], fields[1::2], strict=False)]
        new = {path: (mode, blob) for (_, mode, _, blob, _), path in changes if int(mode)}
        # Such a name may not be UTF-8, and only a malformed tree has a path twice.
        if "\\" in "".join(fields) or len(set(fields[1::2])) < len(changes):
            return self.tree(commit)
        ids = "".join(f"{blob}\n" for _, blob in new.values()).encode()
        sizes = self.git.run("cat-file", "--batch-check=%(objectsize)", stdin=ids) if ids else b""
        blobs = dict(tree)
        for path in {path for _, path in changes}.difference(new):
            del blobs[path]
        for (path, (mode, blob)), size in zip(new.items(), sizes.splitlines(), strict=True):
            blobs[path] = Blob(mode, blob, int(size) if size.isdigit() and mode != "160000" else 0)
        return {path: blobs[path] for path in sorted(blobs)}

    def read(self, ids: Iterable[str]) -> dict[str, bytes]:
        wanted = list(dict.fromkeys(ids))
        if not wanted:
            return {}
        data = self.git.run("cat-file", "--batch", stdin="\n".join([*wanted, ""]).encode())
        blobs, position = {}, 0
        for blob_id in wanted:
            start = data.index(b"\n", position) + 1
            size = data[position:start].split()[-1]
            if not size.isdigit():
                raise KgbotError(f"The repository lacks object {blob_id}. Use a full clone.")
            blobs[blob_id] = data[start : start + int(size)]
            position = start + int(size) + 1
        return blobs

    def commit(
        self,
        parent: str | None,
        files: Mapping[str, bytes | None],
        message: str,
        when: datetime,
        modes: Mapping[str, str] | None = None,
    ) -> str:
        """Writes bytes as they are: no filter, hook or line-end conversion sees them."""
        stream = [
            b"reset refs/kgbot/scratch\ncommit refs/kgbot/scratch\nmark :1\n",
            f"committer {AUTHOR} {int(when.timestamp())} {when:%z}\n".encode(),
            _data(message.encode()),
            f"from {parent}\n".encode() if parent else b"",
        ]
        for path, content in files.items():
            if content is None:
                stream.append(b"D %s\n" % _quoted(path))
            else:
                mode = (modes or {}).get(path, "100644").encode()
                stream += [b"M %s inline %s\n" % (mode, _quoted(path)), _data(content)]
        stream.append(b"\nget-mark :1\ndone\n")
        # git unpacks so small a pack at once, and a long index would be compressed twice.
        settings = {"pack.compression": "0"} if len(files) < _FEW_FILES else None
        command = "fast-import", "--quiet", "--force", "--done", "--depth=0"
        made = self.git.run(*command, stdin=b"".join(stream), settings=settings)
        return made.decode().strip()

    def filters(self, commit: str, paths: Iterable[str]) -> dict[str, str]:
        """The filter, such as git-crypt, that git would run on each path that has one."""
        # The index is a file, so it gets the attributes and no other file's name.
        listed = self.git.run("ls-tree", "-r", "-z", commit).split(b"\0")
        listed = [line for line in listed if b".gitattributes" in line]
        rules = [line + b"\0" for line in listed if re.search(rb"[\t/]\.gitattributes$", line)]
        (self.git.directory / "index").unlink(missing_ok=True)
        if rules:
            self.git.run("update-index", "-z", "--index-info", stdin=b"".join(rules))
        query = b"".join(path.encode() + b"\0" for path in paths)
        fields = self.git.run(
            "check-attr", "--cached", "-z", "--stdin", "filter", stdin=query
        ).split(b"\0")
        answers = zip(fields[0::3], fields[2::3], strict=False)
        return {
            path.decode(): value.decode(errors="replace")
            for path, value in answers
            if value not in (b"unspecified", b"unset")
        }


def _data(content: bytes) -> bytes:
    return b"data %d\n%s\n" % (len(content), content)


def _quoted(path: str) -> bytes:
    return b'"%s"' % b"".join(b"\\%03o" % byte for byte in path.encode())
