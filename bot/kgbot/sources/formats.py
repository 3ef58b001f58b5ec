"""Which module reads which file, and how large the file may be."""

from pathlib import PurePosixPath
from typing import NamedTuple

MIB = 2**20
MAX_TEXT_BYTES = 10 * MIB


class Format(NamedTuple):
    module: str
    """Under `kgbot.sources`. It is imported only when a file needs it."""
    max_bytes: int = MAX_TEXT_BYTES
    when_too_large: str = "Split it into smaller files."


_CODE = (
    ".bash .c .cc .cjs .clj .cmake .cpp .cs .css .cxx .dart .el .erl .ex .exs .go .h .hpp .hs "
    ".ini .java .jl .js .jsx .kt .lisp .lua .mjs .nix .php .pl .proto .ps1 .py .r .rb .rs .scala "
    ".sh .sql .swift .tf .toml .ts .tsx .vue .yaml .yml .zig .zsh"
)
_EXTENSIONS = {
    Format("markdown"): ".md .markdown .mdown .mkd",
    Format("rst"): ".rst .rest",
    Format("text"): ".txt .text",
    Format("org"): ".org",
    Format("code"): _CODE,
    Format("packs"): ".xml",
    Format("notebook", 100 * MIB): ".ipynb",
    Format("pdf", 200 * MIB): ".pdf",
    Format("docx", 200 * MIB): ".docx",
    Format("pptx", 200 * MIB): ".pptx",
    Format("epub", 200 * MIB): ".epub",
    Format("html", 50 * MIB): ".html .htm .xhtml",
    Format("mail", 50 * MIB): ".eml .mbox .mhtml .mht",
    Format("tables.delimited", 50 * MIB): ".csv .tsv",
    Format("tables.workbook", 50 * MIB): ".xlsx .xlsm",
    Format("subtitles"): ".srt .vtt",
    Format("conversations", 200 * MIB, "Run `kgbot split FILE FOLDER` on it."): ".json .jsonl .zip",
    Format("image", 50 * MIB): ".png .jpg .jpeg .tif .tiff .webp .bmp .gif",
    Format("recording", 200 * MIB): ".wav .mp3 .m4a .flac .ogg .opus .mp4 .mkv .mov .webm",
}
_FORMATS = {
    "": Format("text"),
    **{name: format for format, names in _EXTENSIONS.items() for name in names.split()},
}


def format_of(path: str) -> Format | None:
    return _FORMATS.get(extension(path))


def extension(path: str) -> str:
    """`notes v1.2` and `Dr. No` have none; `.gitkeep` is all extension."""
    file = PurePosixPath(path.lower())
    if file.name.startswith(".") and not file.suffix:
        return file.name
    return "" if " " in file.suffix or file.suffix[1:].isdigit() else file.suffix
