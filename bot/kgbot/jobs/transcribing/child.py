"""The calls that the sandbox for OCR and speech answers."""

from collections.abc import Sequence
from dataclasses import dataclass

from kgbot.sandbox.calls import Call, Handler, Parent
from kgbot.sources.confined import File
from kgbot.sources.formats import extension
from kgbot.sources.read import finished, naming
from kgbot.sources.tesseract import Engine, Installation
from kgbot.wiki.source import Document


@dataclass(frozen=True)
class Scan:
    file: File
    tesseract: Installation


@dataclass(frozen=True)
class Recording:
    file: File
    model_folder: str


ENTRY = f"{__name__}:handlers"
RECOGNISE = Call("recognise", Scan, Document)
LISTEN = Call("listen", Recording, Document)
SHRINK = Call("shrink", File, str)


def handlers(parent: Parent) -> Sequence[Handler]:
    def recognise(scan: Scan) -> Document:
        from kgbot.sources import scans

        path = scan.file.path
        read = scans.read_pdf if extension(path) == ".pdf" else scans.read_picture
        with naming(path):
            return finished(path, read(scan.file.fetch(parent), Engine(scan.tesseract)))

    def listen(job: Recording) -> Document:
        from kgbot.models import whisper
        from kgbot.sources import recording

        with naming(job.file.path):
            sound = recording.samples(job.file.fetch(parent))
            segments = whisper.transcribe(job.model_folder, sound)
            return finished(job.file.path, recording.document_of(segments))

    def shrink(file: File) -> str:
        from kgbot.sources import image

        return image.for_a_model(file.fetch(parent))

    return [RECOGNISE.handled_by(recognise), LISTEN.handled_by(listen), SHRINK.handled_by(shrink)]
