"""Reading a source in the sandbox, where a parser's fault can harm nothing."""

import mimetypes
from collections.abc import Sequence
from dataclasses import dataclass

from kgbot.sandbox.calls import Call, Handler, Parent
from kgbot.sandbox.child import Child
from kgbot.sandbox.profile import Profile
from kgbot.sources.read import read_source
from kgbot.wiki.source import Document

SECONDS = 300
PIECE_BYTES = 8 << 20
"""A message on the pipe is smaller than the largest source, so the child asks for it in pieces."""


@dataclass(frozen=True)
class File:
    path: str
    size: int

    def fetch(self, parent: Parent) -> bytes:
        return b"".join(parent.call(_PIECE, at) for at in range(0, self.size, PIECE_BYTES))


PROFILE = Profile("reader", f"{__name__}:handlers")
_READ = Call("read", File, Document)
_PIECE = Call("piece", int, bytes)


def serving(data: bytes) -> list[Handler]:
    return [_PIECE.handled_by(lambda at: data[at : at + PIECE_BYTES])]


def read(child: Child, path: str, data: bytes) -> Document:
    return child.call(_READ, File(path, len(data)), seconds=SECONDS, serving=serving(data))


def handlers(parent: Parent) -> Sequence[Handler]:
    mimetypes.knownfiles.clear()  # Libraries load the system's, which a sandbox may not read.
    return [_READ.handled_by(lambda file: read_source(file.path, file.fetch(parent)))]
