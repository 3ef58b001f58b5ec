"""Code, links and addresses, which mean something else after any change at all."""

import re
from collections.abc import Iterator

_LINK = r"(?:https?://|ftp://|www\.)[^\s<>\"`|\u3000-\u9fff]+"
_MAIL = r"(?<![\w.+-])[\w.+-]+@[\w-]+(?:\.[\w-]+)+"
_ADDRESS = re.compile(rf"(?P<link>{_LINK})|(?P<mail>{_MAIL})", re.ASCII | re.IGNORECASE)
_SPAN = re.compile(r"(?<!`)`++([^`]++)`+")
_RUN = re.compile(r"[\w.-]+(?:\(\))?", re.ASCII)
_LOOKS_LIKE_CODE = re.compile(
    r"""[A-Za-z]_|_[A-Za-z]               # snake_case
      | \w\(\)$ | ^--[a-z]                # call(), --option
      | ^[a-z]{2,}[A-Z]                   # camelCase
      | [A-Za-z]{2}\.[a-z]{2}             # dotted.name
      | \d\.\d+\.?(?:a|b|rc|dev|post)\d   # 1.0rc1
    """,
    re.VERBOSE,
)
_PIECE = re.compile(r"\d+(?:\.\d+)+\w*|\w+|[<>=!~]=+|--|\S", re.ASCII)
_PLAIN_NUMBER = re.compile(r"[-+]?[\d.,]+")


def address_faults(statement: str, evidence: str) -> Iterator[str]:
    if not _ADDRESS.search(statement):
        return
    known = {_address(match[0]) for match in _ADDRESS.finditer(evidence)}
    known |= {address.partition("/")[0] for address in known}
    pieces = _pieces(evidence.replace("`", " "))
    for match in _ADDRESS.finditer(statement):
        address = _address(match[0])
        bare = f" {address}" in f" {evidence}" and _pieces(address) in pieces
        if address not in known and not bare:
            kind = "link" if match["link"] else "address"
            yield f"The {kind} {_unpunctuated(match[0])} is not in the quotations."


def identifier_faults(statement: str, evidence: str) -> Iterator[str]:
    yield from address_faults(statement, evidence)
    pieces = _pieces(evidence.replace("`", " "))
    for code in dict.fromkeys(match[1].strip() for match in _SPAN.finditer(statement)):
        checked_elsewhere = _PLAIN_NUMBER.fullmatch(code) or _ADDRESS.fullmatch(code)
        if not checked_elsewhere and not _is_quoted(code, pieces):
            yield f"The code `{code}` is not in the quotations."
    lowered = pieces.lower()
    for run in dict.fromkeys(_RUN.findall(_SPAN.sub(" ", _ADDRESS.sub(" ", statement)))):
        # A hyphen may join code to prose, as in "setup.py-based".
        for code in [run] if run.startswith("--") else run.split("-"):
            if _LOOKS_LIKE_CODE.search(code) and not _is_quoted(code.lower(), lowered):
                yield f"The code `{code.rstrip('.')}` is not in the quotations."


def without_identifiers(statement: str) -> str:
    """What is left for the other checks, which would misread the digits and capitals in code."""

    def blank(match: re.Match[str]) -> str:
        return match[1] if _PLAIN_NUMBER.fullmatch(match[1]) else "_"

    return _SPAN.sub(blank, without_addresses(statement))


def without_addresses(text: str) -> str:
    return _ADDRESS.sub(lambda match: "_" + match[0][len(_unpunctuated(match[0])) :], text)


def _unpunctuated(address: str) -> str:
    return address.rstrip(".,;:!?)]'")


def _address(text: str) -> str:
    """A host's case does not matter, and a path's does."""
    host, slash, path = _unpunctuated(text).split("://", 1)[-1].rstrip("/").partition("/")
    return host.lower().removeprefix("www.") + slash + path


def _pieces(code: str) -> str:
    """Spaced so that a substring search ignores layout and never matches part of a name."""
    return f" {' '.join(_PIECE.findall(code))} "


def _is_quoted(code: str, pieces: str) -> bool:
    core = code.removesuffix("()").strip("*./@\"':") or code
    forms = {core, core + "s", core.removesuffix("s"), core[:1].swapcase() + core[1:]}
    if not core or any(form and _pieces(form) in pieces for form in forms):
        return True
    # `typing.Any` for the Any of a text about typing, unless the text gives it another owner.
    owner, _, name = core.partition(".")
    return (
        owner.isidentifier()
        and name.isidentifier()
        and f" {owner} " in pieces
        and f" {name} " in pieces
        and f" . {name} " not in pieces
    )
