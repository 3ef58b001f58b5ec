"""The name and the folder that a source is filed under."""

import posixpath
import re
import secrets
import unicodedata

from kgbot.evidence.credentials import masked
from kgbot.sources.characters import fold, visible
from kgbot.sources.formats import extension, format_of
from kgbot.wiki.names import INSTRUCTION_STEMS

MAX_NAME_BYTES = 120

_UNFIT = re.compile(r'[\[\]#^|<>:"?*\\/`{}%$]')
"""In a wikilink, in a page, or on Windows."""
_FOLDERS = dict.fromkeys(("subtitles", "recording", "conversations"), "transcripts")
_FOLDERS |= dict.fromkeys(("code", "packs"), "code-packs")


def usual_folder(name: str) -> str:
    format = format_of(name)
    return _FOLDERS.get(format.module if format else "", "articles")


def fit_folder(name: str) -> str:
    text = fold(_UNFIT.sub(" ", visible(masked(unicodedata.normalize("NFC", name)))))
    text = text.encode()[:MAX_NAME_BYTES].decode(errors="ignore")
    return text.strip(" .") or "untitled"


def fit_path(name: str) -> str:
    """Coding agents would obey a copy that is still called AGENTS.md."""
    *folders, file = name.split("/")
    stem, ending = split_extension(file)
    stem = fit_folder(stem)
    stem += " (source)" * (stem.lower() in INSTRUCTION_STEMS)
    return posixpath.join(*map(fit_folder, folders), stem + ending)


def opaque_path(name: str) -> str:
    """git-crypt hides no file name."""
    return f"s{secrets.token_hex(6)}{extension(name)}"


def split_extension(path: str) -> tuple[str, str]:
    cut = len(path) - len(extension(path))
    return path[:cut], path[cut:]


def same_file_key(path: str) -> str:
    """Equal for names that are one file on a Mac or on Windows."""
    return unicodedata.normalize("NFC", path).casefold()
