"""Bytes to lines, however the file was saved."""

import codecs
import re

from kgbot.errors import UnreadableSource

MAX_LINES = 300_000

_SAMPLE = 65_536
_BYTE_ORDER_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_BINARY_SIGNATURES = (b"%PDF-", b"{\\rtf", b"PK\x03\x04", b"\x89PNG", b"\xff\xd8\xff", b"\x1f\x8b")
_CONTROL = re.compile("[\x01-\x07\x0e-\x1a\x1c-\x1f]")
_ESCAPED_BYTE = re.compile("[\udc80-\udcff]")
_AS_WINDOWS = {
    0xDC00 + byte: bytes([byte]).decode("cp1252", "replace") for byte in range(0x80, 0x100)
}
_LEGACY = (
    *("cp1252", "cp1250", "cp1251", "cp932", "gb18030", "cp949", "big5", "euc_jp", "cp1253"),
    *("cp1254", "cp1255", "cp1256", "cp1257", "iso8859_2", "koi8_r", "cp866", "cp874"),
    *("mac_roman", "cp850"),
)
"""Commonest first, which settles ties. Rare encodings would only win by accident."""
_LATIN = frozenset({"cp1252", "cp1250", "cp1254", "cp1257", "iso8859_2", "mac_roman", "cp850"})
_KANA = re.compile("[ぁ-んァ-ン]{2}")
_WESTERN_ALPHABETS = (
    *("àâæçéèêëîïôœùûüÿ", "äöüßé", "áéíóúüñ", "áâãàçéêíóôõúü", "àèéìòù", "àçèéíïòóúü"),
    *("åæøé", "åäöé", "áðéíóúýþæö"),
)
_NOT_WESTERN = re.compile(r"[^\x00-\x7f]{4}|\w[^\w\s\x00-\x7f‘’“”–—…·´°×«»\xad]\w|[¹³][a-z]|�")


def decode_lines(data: bytes) -> list[str]:
    """Only LF, CRLF and CR end a line, so that places match what an editor shows."""
    text = decode_text(data)
    if text.count("\n") > MAX_LINES:
        raise UnreadableSource(f"it has over {MAX_LINES:,} lines. Split it into smaller files.")
    return text.split("\n")


def decode_text(data: bytes) -> str:
    """With every line end as LF."""
    # DOS ends a file with Ctrl-Z, and a crash can pad it with NUL.
    text = _decode(data).lstrip("\ufeff").rstrip("\0\x1a")
    sample = text[:_SAMPLE]
    if (
        text.count("\0") > min(len(text) // 100, 8)
        or len(_CONTROL.findall(sample)) > 2 + len(sample) // 50
    ):
        raise _binary()
    if not text.strip():
        raise UnreadableSource("it is empty. Add its text or remove the file.")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _binary() -> UnreadableSource:
    return UnreadableSource(
        "it is binary, not text. Export it as UTF-8 text, or give it its true extension."
    )


def _decode(data: bytes) -> str:
    if data.startswith(_BINARY_SIGNATURES):
        raise _binary()
    if wide := _wide_encoding(data):
        try:
            return data.decode(wide)
        except UnicodeDecodeError:
            raise UnreadableSource(
                f"it is binary or damaged {wide.upper()}. Save it again as UTF-8."
            ) from None
    try:
        return data.decode()
    except UnicodeDecodeError:
        if b"\0" in data.rstrip(b"\0"):
            raise _binary() from None
    text = data.decode(errors="surrogateescape")
    stray = len(_ESCAPED_BYTE.findall(text))
    if len(text) - len(text.encode("ascii", "ignore")) >= 3 * stray or text[0] == "\ufeff":
        # UTF-8 with a few bytes pasted in from a Windows program.
        return text.translate(_AS_WINDOWS)
    return data.decode(_legacy_encoding(data), "replace")


def _wide_encoding(data: bytes) -> str | None:
    """Without a byte order mark, the position of the zero bytes tells."""
    for mark, encoding in _BYTE_ORDER_MARKS:
        if data.startswith(mark):
            return encoding
    sample = data.rstrip(b"\0")[:_SAMPLE]
    if len(sample) < 8:
        return None
    zeros = [sample[at::4].count(0) / len(sample[at::4]) for at in range(4)]
    if zeros[3] == 1 and zeros[2] > 0.9:
        return "utf-32-le"
    if zeros[0] == 1 and zeros[1] > 0.9:
        return "utf-32-be"
    even, odd = zeros[0] + zeros[2], zeros[1] + zeros[3]
    if max(even, odd) > 0.2 + 10 * min(even, odd):
        return "utf-16-le" if odd > even else "utf-16-be"
    return None


def _legacy_encoding(data: bytes) -> str:
    """Detectors misjudge a few accents in a short note, so Windows-1252 gets the first try."""
    sample = b"\n".join(line for line in data.splitlines() if not line.isascii())[:_SAMPLE]
    high = sum(byte > 0x7F for byte in sample)
    western = sample.decode("cp1252", "replace")
    letters = {c for c in western.lower() if c.isalpha() and not c.isascii()} - set("ªºµ")
    plausible = not _NOT_WESTERN.search(western)
    if plausible and any(letters <= set(alphabet) for alphabet in _WESTERN_ALPHABETS):
        return "cp1252"

    from charset_normalizer import from_bytes

    for japanese in ("cp932", "euc_jp"):
        if len(_KANA.findall(sample.decode(japanese, "replace"))) > max(1, high / 20):
            return japanese
    # Words made only of high bytes are not Latin, however well their letters score.
    in_words = sum(map(len, re.findall(rb"[\x80-\xff]{3,}", sample)))
    candidates = [name for name in _LEGACY if name not in _LATIN or in_words <= high / 2]
    if len(sample) == _SAMPLE:
        sample = sample[: max(map(sample.rfind, (b"\n", b" "))) + 1] or sample
    matches = from_bytes(sample, cp_isolation=candidates, preemptive_behaviour=False)
    best = matches.best()
    if best is None:
        if plausible:
            return "cp1252"
        raise UnreadableSource("it is binary, or in an unknown encoding. Save it again as UTF-8.")
    close = {
        encoding
        for match in matches
        if match.chaos <= best.chaos + 0.01 and match.coherence >= best.coherence - 0.02
        for encoding in match.could_be_from_charset
    }
    return next((encoding for encoding in candidates if encoding in close), best.encoding)
