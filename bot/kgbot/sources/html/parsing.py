"""Bytes to a tree of HTML, however the page was saved."""

import codecs
import re

from lxml import etree
from lxml.html import HtmlElement, HTMLParser, document_fromstring

from kgbot.errors import UnreadableSource
from kgbot.sources.decoding import decode_lines

MAX_TAGS = 2_000_000
MAX_DEPTH = 250

_DECLARED = re.compile(
    rb"<(?:meta[^>]{0,200}?charset|\?xml[^>]{0,200}?encoding)\s*=\s*[\"']?([\w:.-]{2,30})", re.I
)
_AS_BROWSERS_READ = {
    "iso8859-1": "cp1252",
    "iso8859-9": "cp1254",
    "gb2312": "gb18030",
    "gbk": "gb18030",
    "shift_jis": "cp932",
    "euc_kr": "cp949",
}
_NO_LEGACY_ENCODING = ("utf", "ascii", "unicode", "raw", "punycode", "idna", "undefined")
_VOID = "area|base|br|col|embed|hr|img|input|link|meta|param|source|track|wbr"
_SELF_CLOSED = re.compile(rf"<(?!(?:{_VOID})\b)([a-z][\w:]*+)(\s[^<>]*+(?<=/)|/)>")
_FRAME = re.compile(r"<\?xml[^<>]*+>|</(?:body|html)\s*+>", re.I)
"""A browser reads on after these end tags, and libxml2 does not."""
_CONTROL = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
"""lxml reads these, but refuses to move text that has one."""
_BREAK = re.compile("\r\n?")


def decode_page(data: bytes, charset: str = "") -> str:
    """`charset` is what a header outside the page says."""
    declared = _DECLARED.search(data, 0, 65_536)
    return decode_declared(data, charset or (declared[1].decode() if declared else ""))


def decode_declared(data: bytes, charset: str) -> str:
    """Valid UTF-8 outranks a declaration, which editors leave as it was when they save a file."""
    encoding = _legacy(charset)
    if encoding and b"\0" not in data and (data.isascii() or not _is_utf8(data)):
        try:
            return _BREAK.sub("\n", data.decode(encoding))
        except (UnicodeError, LookupError):
            pass
    return "\n".join(decode_lines(data))


def parse(text: str) -> HtmlElement:
    if text.count("<") > MAX_TAGS:
        raise UnreadableSource(f"it has over {MAX_TAGS:,} tags. Split it into smaller files.")
    if "http://www.w3.org/1999/xhtml" in text[:2_000] or text.startswith("<?xml"):
        text = _SELF_CLOSED.sub(lambda tag: f"<{tag[1]}{tag[2][:-1]}></{tag[1]}>", text)
    parser = HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    try:
        root = document_fromstring(_FRAME.sub("", text).encode(errors="replace"), parser)
    except etree.ParserError:
        root = document_fromstring("<html></html>")
    depth = 0
    for event, element in etree.iterwalk(root, ("start", "end")):
        side = "text" if event == "start" else "tail"
        if _CONTROL.search(held := getattr(element, side) or ""):
            setattr(element, side, _CONTROL.sub(lambda sign: " " * sign[0].isspace(), held))
        depth += 1 if event == "start" else -1
        if depth > MAX_DEPTH:
            raise UnreadableSource(
                f"its elements nest more than {MAX_DEPTH} deep. Print it to PDF instead."
            )
    return root


def set_of(names: str) -> frozenset[str]:
    return frozenset(names.split())


def words_of(element: HtmlElement, *attributes: str) -> set[str]:
    """Such as `cookie` and `banner` for the class `cookieBanner`."""
    names = " ".join(element.get(attribute, "") for attribute in attributes)
    return {word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+", names)}


def _legacy(charset: str) -> str:
    try:
        name = codecs.lookup(charset).name
    except (LookupError, ValueError):
        return ""
    return "" if name.startswith(_NO_LEGACY_ENCODING) else _AS_BROWSERS_READ.get(name, name)


def _is_utf8(data: bytes) -> bool:
    try:
        data.decode()
    except UnicodeDecodeError:
        return False
    return True
