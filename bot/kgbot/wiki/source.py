"""A source, and the sentences that a reader finds in it."""

import hashlib
import re
from dataclasses import dataclass
from enum import StrEnum

from kgbot.wiki.sensitivity import Sensitivity
from kgbot.wiki.voice import Role, Voice

HEADING_JOINT = " › "
ILLEGIBLE = "[illegible]"
BY_OCR, BY_SPEECH, BY_VISION = "read by OCR", "transcribed by a machine", "a picture described"
"""The status of text that a machine made, which goes wherever the source is credited."""


class Origin(StrEnum):
    """Whose word a source is."""

    DOCUMENT = "document"
    USER = "user"
    MODEL = "model"
    CONVERSATION = "conversation"
    """Several people's or models'. Each sentence has the `Voice` that said it."""


def origin_of_voice(origin: Origin, voice: Voice | None) -> Origin:
    """In a conversation, what is not known to be a person's counts as a model's."""
    if origin is not Origin.CONVERSATION:
        return origin
    if voice is None or voice.is_machine:
        return Origin.MODEL
    return Origin.USER if voice.role is Role.USER else Origin.DOCUMENT


class Form(StrEnum):
    """The shape of a sentence in a source, or of a statement on a page."""

    PROSE = "prose"
    ITEM = "item"
    STEP = "step"
    ROW = "row"
    CODE = "code"


@dataclass(frozen=True)
class Source:
    """One version of a file under `raw/`."""

    id: str
    """Stays the same when the file is edited."""
    path: str
    hash: str
    """The git blob ID."""
    sensitivity: Sensitivity


def as_written(heading: str) -> str:
    """Without what tells it from others of its name, as in "Risks (after Acme)" or "You (2)"."""
    return re.sub(r" \((?:\d+|after .+)\)$", "", heading) if heading.endswith(")") else heading


def new_source_id(path: str) -> str:
    return "s" + hashlib.sha256(path.encode(errors="surrogateescape")).hexdigest()[:12]


@dataclass(frozen=True)
class Sentence:
    """The smallest thing that can be cited: a sentence, a table row or a block of code."""

    number: int
    """Counts from 1, without gaps."""
    text: str
    """The source's own characters, markup included, with runs of white space folded."""
    plain: str
    """What a reader sees: no markup but `code spans`. For code, the block itself, dedented."""
    place: str
    """Where a person finds it: `L12` or `L12-14`."""
    headings: tuple[str, ...] = ()
    """The headings above it, outermost first, without markup or the document's title."""
    form: Form = Form.PROSE
    """Only a list item's first sentence is an `ITEM` or a `STEP`; the rest of it is `PROSE`."""
    block: int = 0
    """Shared by the sentences of one paragraph, list item or table; rises through the source."""
    depth: int = 0
    """How many list items enclose its own."""
    cells: tuple[str, ...] = ()
    """A row's cells, each like `plain`, which is these joined by ` | `."""
    columns: tuple[str, ...] = ()
    """The header of a row's table, as many as `cells`."""
    language: str = ""
    """The language that a block of code declares."""
    voice: Voice | None = None
    """Who said it, in a conversation. A block has one voice."""
    thread: str = ""
    """Its conversation, in a source that has several. It is the first of `headings` too."""

    @property
    def heading(self) -> str:
        return HEADING_JOINT.join(self.headings)

    @property
    def setting(self) -> tuple[str, ...]:
        """Its headings, after its voice. That comes first, where no text of a source can."""
        return (self.voice.label, *self.headings) if self.voice else self.headings

    @property
    def home(self) -> tuple[str, ...]:
        """Its section on its source's page. Messages stay in order, whatever headings they have."""
        return self.headings[: bool(self.thread)] if self.voice else self.headings


@dataclass(frozen=True)
class Document:
    """All that a reader found in a source."""

    title: str
    name: str
    """The shortest thing to call it by: `RFC 2119` where it has a number, else its title."""
    sentences: tuple[Sentence, ...]
    date: str = ""
    """The ISO date that the source gives itself, if any."""
    status: str = ""
    """The standing that the source gives itself, if any, such as `Rejected`."""
    origin: Origin = Origin.DOCUMENT
    sensitivity: Sensitivity = Sensitivity.PRIVATE
    """A reader cannot know it, so it is the highest until the parent process says otherwise."""
    supersedes: tuple[str, ...] = ()
    superseded_by: tuple[str, ...] = ()
    """Other sources, as this one names them."""

    def origin_of(self, sentence: Sentence) -> Origin:
        return origin_of_voice(self.origin, sentence.voice)

    def sentence(self, number: int) -> Sentence | None:
        return self.sentences[number - 1] if 1 <= number <= len(self.sentences) else None
