"""Whether a text is in a language that an entailment model knows.

A model gives confident scores for any language at all, so its scores cannot be asked.
"""

import re
from collections.abc import Iterable

from kgbot.evidence.languages import ENGLISH, UNKNOWN, language
from kgbot.evidence.words import normalise, tokenise
from kgbot.models.entailment import Entailer

_FAMILIAR = 2 / 3
"""Of the letters in ordinary words. A language's own short words are often English ones too."""
_TELLING_WORDS = 2
"""One is chance: "per month" is not Italian."""
_CODE = re.compile(r"`[^`]*`")
_WORD = re.compile(r"(?<![^\s(\"'])[^\W\d_]+(?=[.,;:!?)\"']*(?:\s|$))")


def legible(texts: Iterable[str], entailer: Entailer) -> set[str]:
    """English is told by the model's vocabulary, which leaves out languages that have no list."""
    guesses = {text: language(tokenise(_prose(text)), _TELLING_WORDS) for text in texts}
    # The vocabulary of a model with several languages cannot vouch for any one of them.
    unplaced = ENGLISH if entailer.languages == {ENGLISH} else UNKNOWN
    fitting = {text for text, guess in guesses.items() if (guess or unplaced) in entailer.languages}
    words = {text: _ordinary_words(text) for text in fitting if guesses[text] in (ENGLISH, UNKNOWN)}
    asked = {word for found in words.values() for word in found}
    known = entailer.known_words(asked) if asked else frozenset()
    return fitting - {
        text
        for text, found in words.items()
        if sum(len(word) for word in found if word in known) < _FAMILIAR * sum(map(len, found))
    }


def _prose(text: str) -> str:
    return _CODE.sub(" ", normalise(text))


def _ordinary_words(text: str) -> list[str]:
    """Names, code and figures belong to no language, unless capitals are all that a text has."""
    words = _WORD.findall(_prose(text))
    if ordinary := [word for word in words if word == word.lower()]:
        return ordinary
    is_sentence = " | " not in text and text.rstrip().endswith((".", "!", "?"))
    return [word.lower() for word in words] if is_sentence and len(words) > 2 else []
