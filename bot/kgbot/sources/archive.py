"""Opens a zip archive, which is what Office files, EPUBs and chat exports are."""

import io
import struct
import zipfile
import zlib
from typing import IO, Literal

from kgbot.errors import UnreadableSource
from kgbot.sources.formats import MIB

MAX_MEMBERS = 100_000
MAX_UNPACKED_BYTES = 1024 * MIB

_OLE = bytes.fromhex("d0cf11e0a1b11ae1")
_ENCRYPTED_PACKAGE = "EncryptedPackage".encode("utf-16-le")
_DIRECTORY_ENTRY = b"PK\x01\x02"
_IS_ENCRYPTED = 0x1
_CHUNK = MIB
# `zipfile` puts no bound on what one read of bzip2 or LZMA unpacks to.
_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
_DAMAGE = (zipfile.BadZipFile, zlib.error, struct.error, EOFError, NotImplementedError, ValueError)

_DAMAGED = "it is truncated or damaged. Save or download it again."
_PROTECTED = "it is protected by a password. Save a copy without one."


def open_archive(data: bytes) -> zipfile.ZipFile:
    """Refuses what is no zip, damaged, encrypted or over the limits, before anything is unpacked.

    Its `read` and `open` refuse a damaged member too, and give no more than a member declares.
    """
    _refuse_other_kinds(data)
    # Twice the limit leaves room for chance, and spares listing millions of members.
    if data.count(_DIRECTORY_ENTRY) > 2 * MAX_MEMBERS:
        raise _too_many()
    try:
        archive = _Archive(io.BytesIO(data))
    except _DAMAGE:
        raise UnreadableSource(_DAMAGED) from None
    members = archive.infolist()
    if len(members) > MAX_MEMBERS:
        raise _too_many()
    if any(member.flag_bits & _IS_ENCRYPTED for member in members):
        raise UnreadableSource(_PROTECTED)
    if any(member.compress_type not in _METHODS for member in members):
        raise UnreadableSource(
            "it is packed by another method than Deflate. Unpack it and zip it the ordinary way."
        )
    if sum(member.file_size for member in members) > MAX_UNPACKED_BYTES:
        raise UnreadableSource(
            f"it unpacks to more than the limit of {MAX_UNPACKED_BYTES // MIB} MiB. "
            "Split it into smaller files."
        )
    return archive


class _Archive(zipfile.ZipFile):
    def open(
        self,
        name: str | zipfile.ZipInfo,
        mode: Literal["r", "w"] = "r",
        pwd: bytes | None = None,
        *,
        force_zip64: bool = False,
    ) -> IO[bytes]:
        try:
            return io.BufferedReader(_Member(super().open(name, mode, pwd)))
        except _DAMAGE:
            raise UnreadableSource(_DAMAGED) from None


class _Member(io.RawIOBase):
    """Unpacks in steps: in one step, `zipfile` unpacks up to 1 GiB whatever size is declared."""

    def __init__(self, packed: IO[bytes]) -> None:
        self._packed = packed

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: memoryview) -> int:  # type: ignore[override]
        try:
            chunk = self._packed.read(min(len(buffer), _CHUNK))
        except _DAMAGE:
            raise UnreadableSource(_DAMAGED) from None
        buffer[: len(chunk)] = chunk
        return len(chunk)


def _refuse_other_kinds(data: bytes) -> None:
    if not data:
        raise UnreadableSource("it is empty. Save or download it again.")
    if data.startswith(_OLE):
        if _ENCRYPTED_PACKAGE in data:
            raise UnreadableSource(_PROTECTED)
        raise UnreadableSource(
            "it is in the format of Office 97-2003, or protected by a password. "
            "Save it as DOCX, XLSX or PPTX, without a password."
        )
    if not data.startswith(b"PK"):
        raise UnreadableSource(
            "it is not the zip archive that its extension says it is. "
            "Give it the extension of its real format, or download it again."
        )


def _too_many() -> UnreadableSource:
    return UnreadableSource(
        f"it holds more than the limit of {MAX_MEMBERS:,} files. Split it into smaller archives."
    )
