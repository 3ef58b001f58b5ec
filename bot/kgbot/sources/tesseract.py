"""Tesseract, through its C library: a sandboxed reader starts no program and writes no file."""

import ctypes
import os
import re
import shutil
import subprocess
from collections.abc import Sequence
from ctypes.util import find_library
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from kgbot.errors import UnreadableSource

if TYPE_CHECKING:
    from PIL.Image import Image

INSTALL = (
    "Install Tesseract (`apt install tesseract-ocr` or `brew install tesseract`), "
    "and the next run reads it."
)
MAX_LANGUAGES_AT_ONCE = 4

_NO_LANGUAGES = ("osd", "snum", "equ")
_WHOLE_PAGE = 3
_WORD = "5"


@dataclass(frozen=True)
class Installation:
    library: str
    data: str
    languages: tuple[str, ...]

    @property
    def folders(self) -> tuple[Path, ...]:
        """What a sandbox has to be able to read."""
        files = [Path(self.data, f"{name}.traineddata").resolve() for name in self.languages]
        own = [Path(self.library).parent] if Path(self.library).is_absolute() else []
        return Path(self.data), *files, *own


class Seen(NamedTuple):
    """A word, and its box in pixels."""

    text: str
    left: int
    top: int
    width: int
    height: int
    confidence: float
    line: tuple[str, ...]


def is_installed() -> bool:
    return shutil.which("tesseract") is not None


def find(wanted: Sequence[str] = ()) -> Installation:
    """Each language slows it down, so of many that are installed it takes only English."""
    program = shutil.which("tesseract")
    if program is None:
        raise UnreadableSource(f"it is a picture or a scan, which needs OCR. {INSTALL}")
    try:
        listing = subprocess.run([program, "--list-langs"], capture_output=True, timeout=30).stdout
    except (OSError, subprocess.TimeoutExpired):
        listing = b""
    first, *names = os.fsdecode(listing).splitlines() or [""]
    data, names = re.search(r'"(.+)"', first), [n for n in names if n not in _NO_LANGUAGES]
    beside = Path(program).resolve().parent.with_name("lib")
    libraries = [*beside.glob("libtesseract.so*"), *beside.glob("libtesseract*.dylib")]
    library = str(min(libraries)) if libraries else find_library("tesseract")
    if not (data and names and library):
        raise UnreadableSource(
            f"it needs OCR, but {program} is older than version 5, or lacks its library or its "
            f"language data. {INSTALL}"
        )
    if missing := [name for name in wanted if name not in names]:
        raise UnreadableSource(
            f"it needs OCR, but Tesseract has no data for {', '.join(missing)}. Install that, or "
            "correct ocr_languages in the config."
        )
    names.sort(key=lambda name: name != "eng")
    usual = names if len(names) <= MAX_LANGUAGES_AT_ONCE else names[:1]
    return Installation(library, data[1], tuple(wanted or usual))


class Engine:
    def __init__(self, installed: Installation) -> None:
        os.environ["OMP_THREAD_LIMIT"] = "1"  # Its threads spin, and are slower than none.
        self._c = library = ctypes.CDLL(installed.library)
        library.TessBaseAPICreate.restype = library.TessBaseAPIGetTsvText.restype = ctypes.c_void_p
        self._api = ctypes.c_void_p(library.TessBaseAPICreate())
        languages = "+".join(installed.languages).encode()
        if library.TessBaseAPIInit3(self._api, os.fsencode(installed.data), languages):
            raise UnreadableSource(f"Tesseract could not load its language data. {INSTALL}")
        library.TessBaseAPISetPageSegMode(self._api, _WHOLE_PAGE)

    def words(self, grey: "Image") -> list[Seen]:
        """In the order of reading."""
        width, height = grey.size
        self._c.TessBaseAPISetImage(self._api, grey.tobytes(), width, height, 1, width)
        pointer = self._c.TessBaseAPIGetTsvText(self._api, 0)
        if not pointer:
            return []
        table = ctypes.string_at(pointer).decode(errors="replace")
        self._c.TessDeleteText(ctypes.c_void_p(pointer))
        rows = (line.split("\t") for line in table.split("\n"))
        return [
            Seen(r[11], int(r[6]), int(r[7]), int(r[8]), int(r[9]), float(r[10]), tuple(r[2:5]))
            for r in rows
            if r[0] == _WORD and len(r) == 12 and r[11].strip()
        ]
