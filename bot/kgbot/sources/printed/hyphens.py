"""Joins lines, and tells a hyphen that broke a word from one that belongs to it."""

import re
from collections import Counter
from collections.abc import Iterable

_WORD = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)*")
_HEAD = re.compile(r"(?<![^\W\d_])([^\W\d_]{0,60})[-‐\xad]$")
_TAIL = re.compile(r"[^\W\d_]+")
_UNSPACED = re.compile("[\u0e00-\u0e7f\u2e80-\u9fff\uf900-\ufaff\uff00-\uffef]")
_ADDRESS = re.compile(r"(?:https?:|www\.)\S*$")
_AFTER_A_HALF = {"and", "or", "und", "oder", "bzw", "sowie"}
_HALVES = re.compile(
    r"(?:double|single|triple|self|well|half)-(?!ness|ish|less|ton|ing)\w{4,}"
    r"|\w{4,}-(?:based|driven|oriented|aware|specific|related|centred|centered|friendly)"
)
"""English compounds that keep their hyphen, for when the document has no other example."""


class Joiner:
    """The document's own spelling is the dictionary, so this works in any language."""

    def __init__(self, lines: Iterable[str]) -> None:
        self._words: Counter[str] = Counter()
        is_broken = False
        for line in lines:
            words = _WORD.findall(line)[is_broken:]
            is_broken = line.endswith(("-", "‐", "\xad"))
            self._words.update(words[: len(words) - is_broken])
        self._folded = Counter[str]()
        for word, count in self._words.items():
            self._folded[word.lower()] += count

    def join(self, first: str, second: str) -> str:
        end = first[-200:]
        if _ADDRESS.search(end) and (end[-1] in "/-_:=" or re.match(r"[a-z]\S*[/.]\w", second)):
            return first + second
        if _UNSPACED.match(end[-1:]) and _UNSPACED.match(second):
            return first + second
        head, tail = _HEAD.search(end), _TAIL.match(second)
        if head is None:
            return first + second if re.search(r"\S[–—]$", end) else f"{first} {second}"
        if end[-1] == "\xad" or (head[1] and tail and self._is_broken(head, tail)):
            return first[:-1] + second
        is_apart = end[-2:-1] in ("", " ") or (tail and tail[0] in _AFTER_A_HALF)
        return f"{first} {second}" if is_apart else first + second

    def _is_broken(self, before: re.Match[str], after: re.Match[str]) -> bool:
        head, tail = before[1], after[0]
        solid, hyphened = (self._folded[f"{head}{joint}{tail}".lower()] for joint in ("", "-"))
        if solid or hyphened:
            return solid >= hyphened
        if before.string.endswith(f"-{before[0]}") or after.string.startswith(f"{tail}-"):
            return False  # A compound is broken at its own hyphens.
        if tail in _AFTER_A_HALF or tail[0].isupper() != head[-1].isupper():
            return False
        if _HALVES.fullmatch(f"{head}-{tail}".lower()):
            return False
        return not (
            len(head) > 2 and len(tail) > 3 and self._folded[head.lower()] and self._words[tail]
        )
