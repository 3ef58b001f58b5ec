"""Every way in which a text can be said to hold a name: inflected, as initials, or as a people."""

from collections.abc import Sequence
from itertools import pairwise

from kgbot.evidence.words import FUNCTION_WORDS, Token, stem

_NATIONAL_ENDINGS = ("n", "an", "ean", "ian", "es", "ish", "ic", "i")
_IRREGULAR_NATIONS = """
    france/french spain/spanish netherlands/holland/dutch norway/norwegian denmark/danish/dane
    sweden/swedish/swede finland/finnish/finn poland/polish switzerland/swiss greece/greek
    britain/british/uk england/english scotland/scottish/scot wales/welsh ireland/irish
    america/american/usa/us portugal/portuguese belgium/belgian mexico/mexican peru/peruvian
    thailand/thai philippines/filipino morocco/moroccan lebanon/lebanese afghanistan/afghan
    czechia/czech slovakia/slovak argentina/argentine cyprus/cypriot turkey/turkish/türkiye
"""
_SAME_NATION = {
    stem(word): {stem(other) for other in nation.split("/")}
    for nation in _IRREGULAR_NATIONS.split()
    for word in nation.split("/")
}
_LONGEST_ACRONYM = 6


class Aliases:
    def __init__(self, texts: Sequence[list[Token]]) -> None:
        self._stems: set[str] = set()
        initials: set[str] = set()
        self._acronyms: set[str] = set()
        self._nations: set[str] = set()
        for tokens in texts:
            words = [token for token in tokens if token.is_word]
            self._stems |= {stem(word.folded) for word in words}
            self._stems |= {stem(a.folded + b.folded) for a, b in pairwise(words)}
            self._acronyms |= {w.folded for w in words if w.text.isupper() and len(w.text) > 1}
            self._nations |= {stem(word.folded) for word in words if word.text[0].isupper()}
            if any(pair == ("United", "States") for pair in pairwise(w.text for w in words)):
                self._nations.add("us")
            for kept in (words, [word for word in words if word.folded not in FUNCTION_WORDS]):
                initials.add("".join(word.folded[0] for word in kept))
            initials.add("".join(c for w in words for c in w.text if c.isupper()).casefold())
        self._letters = " ".join(sorted(initials))

    def has(self, word: str) -> bool:
        root, bare = stem(word), word.removesuffix("s")
        if root in self._stems or not self._nations.isdisjoint(_SAME_NATION.get(root, ())):
            return True
        capitals = "".join(filter(str.isupper, word)).casefold()
        if len(capitals) > 2 and not bare.isupper() and capitals in self._letters:
            return True
        if bare.isupper() and 1 < len(bare) <= _LONGEST_ACRONYM:
            return stem(bare) in self._stems or bare.casefold() in self._letters
        return any(
            root + ending in self._stems or root.removesuffix(ending) in self._stems
            for ending in _NATIONAL_ENDINGS
        ) or any(
            root.endswith(ours) and root.removesuffix(ours) + theirs in self._stems
            for ours, theirs in (("ian", "a"), ("a", "ian"), ("es", "a"), ("a", "es"))
        )

    def lacks(self, name: Sequence[str]) -> list[str]:
        initials = "".join(word[0] for word in name).casefold()
        if initials in self._acronyms or stem("".join(name)) in self._stems:
            return []
        return [word for word in name if not self.has(word)]
