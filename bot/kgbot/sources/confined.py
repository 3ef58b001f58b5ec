"""Reading a source in the sandbox, where a parser's fault can harm nothing."""

from collections.abc import Sequence
from dataclasses import dataclass

from kgbot.sandbox.calls import Call, Handler, Parent
from kgbot.sandbox.profile import Profile
from kgbot.sources.read import read_source
from kgbot.wiki.source import Document

SECONDS = 300


@dataclass(frozen=True)
class File:
    path: str
    data: bytes


PROFILE = Profile("reader", f"{__name__}:handlers")
READ = Call("read", File, Document)


def handlers(parent: Parent) -> Sequence[Handler]:
    return [READ.handled_by(lambda file: read_source(file.path, file.data))]
