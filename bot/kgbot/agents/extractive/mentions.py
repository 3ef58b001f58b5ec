"""Where a source names a thing, and what part the name plays in each sentence."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache

from kgbot.agents.extractive import english
from kgbot.wiki.markup import spans
from kgbot.wiki.names import name_key
from kgbot.wiki.source import Form, Sentence

UNSPACED = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]")
SUBJECT_REACH = 14
"""How many tokens into a sentence its subject is looked for."""

_TOKEN = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]|['’]s\b|\w+(?:(?:[.-]|['’](?!s\b))\w+)*[+#]*|\S")
_QUOTES = frozenset("\"'“”‘’")
_NAME_IN_CODE = re.compile(r"[A-Za-z][A-Za-z0-9.-]*")
_PLAIN_WORD = re.compile(r"[^\W\d_][^\W_]*(?:-[^\W_]+)*[+#]*")


@dataclass(frozen=True, slots=True)
class Token:
    text: str
    lower: str
    key: str
    is_code: bool
    is_content: bool
    """Whether it can be part of a noun phrase."""

    @property
    def is_plural(self) -> bool:
        return self.lower.endswith("s") and not self.key.endswith("s")

    @property
    def looks_like_verb(self) -> bool:
        word = self.lower
        is_past = word.endswith("ed") and not word.endswith("eed") and len(word) > 4
        return word in english.VERBS or word in english.AUXILIARIES or is_past


_EDGE = Token("", "", "", is_code=False, is_content=False)


@dataclass(frozen=True, slots=True)
class Mention:
    sentence: Sentence
    tokens: tuple[Token, ...]
    start: int
    end: int

    @property
    def words(self) -> tuple[Token, ...]:
        return self.tokens[self.start : self.end]

    @property
    def text(self) -> str:
        return " ".join(token.text for token in self.words)

    @property
    def is_code(self) -> bool:
        return any(token.is_code for token in self.words)

    @property
    def is_determined(self) -> bool:
        return self.before().lower in english.DETERMINERS or self.before().lower == "'s"

    @property
    def is_verb(self) -> bool:
        return self.before().lower in english.MODALS or (
            self.before().lower == "to" and self.after().lower in english.DETERMINERS
        )

    @property
    def opens(self) -> bool:
        """Whether no word before it narrows it down, as `bay` does in `bay leaf`."""
        before = self.before()
        follows_order = self.start == 1 and not (
            self.after().is_content or self.after().looks_like_verb
        )
        is_free = not before.is_content or before.lower in english.VAGUE or before.looks_like_verb
        return is_free or (follows_order and self.after().lower not in english.AUXILIARIES)

    def before(self, distance: int = 1) -> Token:
        return self.tokens[self.start - distance] if distance <= self.start else _EDGE

    def after(self, distance: int = 1) -> Token:
        index = self.end + distance - 1
        return self.tokens[index] if index < len(self.tokens) else _EDGE


class Concordance:
    """Every sentence outside code blocks, split into words once."""

    def __init__(self, sentences: Iterable[Sentence]) -> None:
        self.sentences = [(s, tokens_of(s.plain)) for s in sentences if s.form is not Form.CODE]
        self._places: dict[str, list[tuple[int, int]]] = defaultdict(list)
        self._nouns: set[str] = set()
        self._kinds: dict[str, tuple[Counter[str], int, int]] = {}
        words = telltales = 0
        for row, (_, tokens) in enumerate(self.sentences):
            for index, token in enumerate(tokens):
                self._places[token.key.partition(" ")[0]].append((row, index))
                words += token.text[:1].isalpha()
                telltales += token.lower in english.TELLTALES
                if index and tokens[index - 1].lower in english.DETERMINERS:
                    self._nouns.add(token.key)
        self.is_english = telltales >= 0.05 * words

    def find(self, name: str) -> Iterator[Mention]:
        """Whatever its case, hyphens or plural, but never inside an identifier."""
        wanted = key_of(name)
        for row, start in self._places.get(wanted.partition(" ")[0], ()) if wanted else ():
            sentence, tokens = self.sentences[row]
            end, key = start + 1, tokens[start].key
            while len(key) < len(wanted) and end < len(tokens) and wanted.startswith(key):
                key, end = f"{key} {tokens[end].key}", end + 1
            if key == wanted:
                yield Mention(sentence, tokens, start, end)

    def as_head(self, noun: str, modifier: str) -> tuple[int, int]:
        """How often the noun stands as just `the` one, and how often as some other kind."""
        if noun not in self._kinds:
            uses = [use for use in self.find(noun) if self.closes(use) and not use.is_code]
            kinds = Counter(use.before().key for use in uses if not use.opens)
            self._kinds[noun] = kinds, kinds.total(), sum(use.is_determined for use in uses)
        kinds, narrowed, bare = self._kinds[noun]
        return bare, narrowed - kinds[modifier]

    def closes(self, mention: Mention) -> bool:
        """Whether it is what its phrase names, unlike `bay` in `bay leaf`."""
        last, after = mention.words[-1], mention.after()
        if not self.is_english:
            return True
        if mention.is_verb or after.is_code or after.text[:1].isdigit():
            return False
        if not after.is_content or after.looks_like_verb or last.is_plural or carries(mention):
            return True
        if after.text[0].isupper():
            return False
        if last.text[0].isupper() and mention.start and not after.is_plural:
            return after.key not in self._nouns and after.key not in english.GENERIC
        if mention.after(2).lower in english.DETERMINERS or after.lower.endswith("ing"):
            return after.key not in self._nouns or after.is_plural
        is_one = any(mention.before(n).lower in english.SINGULAR for n in (1, 2))
        return after.is_plural and (is_one or after.key not in self._nouns)

    def is_subject(self, mention: Mention) -> bool:
        """Whether it is what its sentence speaks of, perhaps after one opening phrase."""
        if not self.is_english:
            return mention.start <= 1
        if mention.start > SUBJECT_REACH or not self.closes(mention):
            return False
        ahead = list(mention.tokens[: mention.start])
        commas = [index for index, token in enumerate(ahead) if token.text == ","]
        if commas and _opens_aside(ahead[0]):
            ahead = ahead[commas[0] + 1 :]
            if mention.after().lower in (",", "and", "or", ".", ")"):
                return False
        while ahead and (ahead[0].lower in english.DETERMINERS or ahead[0].lower in ("if", "when")):
            del ahead[0]
        is_bare = len(ahead) == mention.start
        fits = all(t.is_content and not t.lower.endswith("ing") and not t.is_plural for t in ahead)
        is_order = is_bare and ahead and ahead[0].lower in english.VERBS
        return len(ahead) <= 2 and fits and not is_order and len(mention.tokens) > mention.end + 2


def carries(mention: Mention) -> bool:
    is_adjective = mention.words[-1].lower in english.VAGUE
    return mention.after().key in english.CARRIERS and not is_adjective


def is_file_name(text: str) -> bool:
    stem, _, extension = text.rpartition(".")
    return len(stem) > 2 and extension in english.FILE_TYPES and bool(_PLAIN_WORD.fullmatch(stem))


@lru_cache(maxsize=4096)
def key_of(name: str) -> str:
    return " ".join(token.key for token in tokens_of(name))


def tokens_of(plain: str) -> tuple[Token, ...]:
    return tuple(
        _token(word, is_code)
        for text, is_code in spans(plain)
        for word in ([text] if is_code else _TOKEN.findall(text))
        if word and word not in _QUOTES
    )


@lru_cache(maxsize=65_536)
def _token(text: str, is_code: bool) -> Token:
    lower = text.lower().replace("’", "'")
    if "_" in text or (is_code and not _NAME_IN_CODE.fullmatch(text)):
        return Token(text, lower, f"`{lower}", is_code=True, is_content=False)
    key = " ".join(name_key(part) for part in lower.split("-") if part) or lower
    if lower.endswith("oes") and len(lower) > 6:
        key = key.removesuffix("e")
    is_adverb = lower.endswith("ly") and text.islower() and len(lower) > 5
    is_word = len(text) > 1 and bool(_PLAIN_WORD.fullmatch(text)) and not is_adverb
    is_content = (is_word and lower not in english.STOP_WORDS) or is_file_name(text)
    return Token(text, lower, key, is_code, is_content)


def _opens_aside(token: Token) -> bool:
    word = token.lower
    return word in english.PREPOSITIONS or word in english.SUBORDINATORS or word.endswith("ly")
