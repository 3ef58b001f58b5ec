"""Pictures, through Pillow. They have no text until OCR or a model has looked at them."""

import base64
from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO

from PIL import Image, ImageOps

from kgbot.errors import NeedsTranscript, UnreadableSource
from kgbot.wiki.source import Document

MAX_PIXELS = 120_000_000
MAX_SCANNED_PAGES = 1_500
SIDE_FOR_A_MODEL = 1568

_FORMATS = ("PNG", "JPEG", "TIFF", "WEBP", "BMP", "GIF")


def read(data: bytes) -> Document:
    next(frames(data))
    raise NeedsTranscript("it is a picture, and no run has read it yet.")


def frames(data: bytes) -> Iterator[Image.Image]:
    """Upright and on white. Only a TIFF has pages; of an animation the first frame will do."""
    with _clear_errors(), Image.open(BytesIO(data), formats=_FORMATS) as file:
        count = getattr(file, "n_frames", 1) if file.format == "TIFF" else 1
        refuse_many_pages(count)
        for index in range(count):
            file.seek(index)
            if file.width * file.height > MAX_PIXELS:
                raise Image.DecompressionBombError
            yield _opaque(ImageOps.exif_transpose(file))


def refuse_many_pages(count: int) -> None:
    if count > MAX_SCANNED_PAGES:
        raise UnreadableSource(
            f"it has over {MAX_SCANNED_PAGES:,} scanned pages. Split it into smaller files."
        )


def for_a_model(data: bytes) -> str:
    """A JPEG in base64, made afresh so that it says nothing of where or when it was taken."""
    picture, saved = next(frames(data)).convert("RGB"), BytesIO()
    picture.thumbnail((SIDE_FOR_A_MODEL, SIDE_FOR_A_MODEL))
    picture.info = {}
    picture.save(saved, "JPEG", quality=90)
    return base64.b64encode(saved.getvalue()).decode()


def _opaque(picture: Image.Image) -> Image.Image:
    if picture.mode.startswith("I;16"):
        return picture.convert("I").point(lambda value: value / 256).convert("L")
    if not picture.has_transparency_data:
        return picture
    paper, ink = Image.new("RGB", picture.size, "white"), picture.convert("RGBA")
    paper.paste(ink, mask=ink)
    return paper


@contextmanager
def _clear_errors() -> Iterator[None]:
    try:
        yield
    except Image.DecompressionBombError:
        raise UnreadableSource(
            f"it has over {MAX_PIXELS // 10**6} million pixels. Save a smaller copy."
        ) from None
    except (OSError, ValueError, SyntaxError, EOFError, TypeError, LookupError):
        raise UnreadableSource(
            "it is empty, damaged or not a picture, despite its name. Save it again."
        ) from None
