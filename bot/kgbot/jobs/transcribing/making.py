"""Chooses between OCR, speech recognition and a writer that has vision, and runs it confined."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from kgbot.config.schema import TranscriptionConfig
from kgbot.errors import AgentError, UnreadableSource, UsageError
from kgbot.evidence.credentials import masked
from kgbot.jobs.transcribing import child
from kgbot.models import hub, whisper
from kgbot.sandbox.calls import A, Call, R
from kgbot.sandbox.child import Child
from kgbot.sandbox.mechanism import Mechanism
from kgbot.sandbox.profile import Profile
from kgbot.sources import confined, tesseract
from kgbot.sources.formats import format_of
from kgbot.sources.read import naming
from kgbot.wiki.source import Document, Form

SECONDS = 6 * 3600
PROSE, SOME_PROSE = 200, 40
"""So many characters in sentences make a picture a page of text, or worth more than a skip."""

Describe = Callable[[str, str], Document]
"""Takes a source's path and the picture."""

_SENTENCE = 30


def equipment(settings: TranscriptionConfig) -> str:
    """When this changes, what could not be transcribed is tried again."""
    ocr = "+".join(["ocr", *settings.ocr_languages]) if tesseract.is_installed() else "none"
    return f"{ocr} {settings.speech_model if whisper.is_installed() else 'none'}"


@dataclass(frozen=True)
class Transcriber:
    settings: TranscriptionConfig
    mechanism: Mechanism
    describe: Describe | None = None

    def transcript(self, path: str, data: bytes) -> Document:
        kind = (format := format_of(path)) and format.module
        make = {"recording": self._listen, "image": self._look}.get(kind or "", self._recognise)
        return _without_credentials(make(confined.File(path, len(data)), data))

    def _look(self, file: confined.File, data: bytes) -> Document:
        """A diagram's labels say nothing without its arrows."""
        try:
            read = self._recognise(file, data)
            if _prose(read) >= (PROSE if self.describe else SOME_PROSE):
                return read
        except UnreadableSource:
            if not self.describe and not tesseract.is_installed():
                raise
        if not self.describe:
            raise UnreadableSource(
                f"{file.path}: OCR finds no sentence in it. A diagram or a photograph needs a "
                "writer with vision = true in the config."
            )
        picture = self._call(Profile("reader", child.ENTRY), child.SHRINK, file, data)
        return self.describe(file.path, picture)

    def _recognise(self, file: confined.File, data: bytes) -> Document:
        with naming(file.path):
            installed = tesseract.find(self.settings.ocr_languages)
        profile = Profile("OCR", child.ENTRY, installed.folders, memory_mb=4096)
        return self._call(profile, child.RECOGNISE, child.Scan(file, installed), data)

    def _listen(self, file: confined.File, data: bytes) -> Document:
        if not whisper.is_installed():
            raise UnreadableSource(f"{file.path}: it is a recording. {whisper.INSTALL}")
        try:
            folder = whisper.model_folder(self.settings.speech_model)
        except UsageError as error:  # Other sources do not need it, so the run goes on.
            raise AgentError(str(error)) from None
        files = sorted(file.resolve() for file in hub.files_in(folder))
        memory = 4 * (sum(file.stat().st_size for file in files) >> 20) + 12_288
        profile = Profile("speech model", child.ENTRY, (folder, *files), True, memory)
        return self._call(profile, child.LISTEN, child.Recording(file, str(folder)), data)

    def _call(self, profile: Profile, call: Call[A, R], argument: A, data: bytes) -> R:
        with Child(profile, self.mechanism) as process:
            return process.call(call, argument, seconds=SECONDS, serving=confined.serving(data))


def _prose(document: Document) -> int:
    sentences = (s for s in document.sentences if len(s.plain.encode()) >= _SENTENCE)
    return sum(len(s.plain.encode()) for s in sentences if s.form is not Form.CODE)


def _without_credentials(document: Document) -> Document:
    """A transcript is pushed before any rule has seen it, and a screenshot may show a key."""

    def each(texts: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(map(masked, texts))

    sentences = (
        replace(
            s,
            text=masked(s.text),
            plain=masked(s.plain),
            headings=each(s.headings),
            cells=each(s.cells),
            columns=each(s.columns),
        )
        for s in document.sentences
    )
    title, name = each((document.title, document.name))
    return replace(document, title=title, name=name, sentences=tuple(sentences))
