"""The language-bound part of planting: small edits that are sure to keep or to break a meaning.

Faults in numbers, names, evidence, topics and headings need none of this.
"""

import re
from collections.abc import Mapping, Sequence

Swaps = Sequence[tuple[re.Pattern[str], str]]


def _swaps(table: Mapping[str, str]) -> Swaps:
    return [(re.compile(pattern), replacement) for pattern, replacement in table.items()]


def _ring(before: str, names: str, after: str) -> Swaps:
    """Each name gives way to the next."""
    ring = names.split()
    pairs = zip(ring, [*ring[1:], ring[0]], strict=True)
    return _swaps({f"{before}{re.escape(one)}{after}": other for one, other in pairs})


HEDGE = re.compile(
    r"\b(?:no|not|never|neither|nor|none|cannot|whether|if|unless|except|only|without|either"
    r"|nicht|kein\w*|nie|ob|wenn|falls|nur|ne|pas|jamais|si|nunca|ni)\b|n['’]t|[?？不没否]|如果",
    re.IGNORECASE,
)
"""Beside one of these, a changed word may cancel out or leave the sentence true."""

BOUND = re.compile(
    r"(?:\b(?:at most|at least|up to|than|under|over|within|below|above|maximum(?: of)?|before"
    r"|höchstens|bis zu|au plus|hasta)|最多|[<≤])\W*[\d.,]*\W?$",
    re.IGNORECASE,
)
"""After one of these, a larger amount only makes the sentence weaker."""

NEGATIONS = _swaps(
    {
        r"\b(is|are|was|were|must|should|will|does|do|did) not\b": r"\1",
        r"\b(MUST|SHOULD) NOT\b": r"\1",
        r"(?<!\(that )\b(is|are|was|were|must|should|will)\b": r"\1 not",
        r"\b(MUST|SHOULD)\b": r"\1 NOT",
        r"\bcannot\b": "can",
        r"\b(ist|sind|wird|werden|darf|dürfen)\b": r"\1 nicht",
        r" nicht\b": "",
        r"(?<= )(sont|doit|doivent)\b": r"ne \1 pas",
        r"(?<= )(está|están|debe|deben|tiene|tienen)\b": r"no \1",
        r"(?<![但于还总或而可只要倒])是": "不是",
        r"です(?=。)": "ではありません",
    }
)
MODALS = _swaps(
    {
        r"\b(?:may|can)\b(?= be\b| \w+ (?:the|an?)\b)": "must",
        r"\bMAY\b": "MUST",
        r"\bmust\b": "need not",
        r"(?<=\bis )optional\b": "required",
        r"\b(?:kann|darf)\b": "muss",
        r"\bpeut\b(?!-)": "doit",
        r"\bpuede\b": "debe",
        "可以": "必须",
    }
)
QUANTIFIERS = _swaps(
    {
        r"^(?:Some|Many|Most|A few)\b(?= \w+s\b| of\b)": "All",
        r"\b(?:sometimes|rarely|seldom|occasionally)\b": "always",
        r"\b(?:always|usually)\b": "never",
        r"^(?:Every|Each)\b(?! of\b)": "No",
        r"\bat least(?= \d)": "at most",
        r"\b(?:at most|up to)(?= \d)": "at least",
        r"\bmore than(?= \d)": "less than",
        r"\b(?:less|fewer) than(?= \d)": "more than",
        r"\bimmer\b": "nie",
        r"\bmindestens\b": "höchstens",
        r"\bau moins\b": "au plus",
        r"\bsiempre\b": "nunca",
        "至少": "最多",
    }
)
ORDERINGS = _ring(
    r"(?<= )(?<!or )(?<!and )", "before after", r"(?= (?:the|an?|each|every|it|they)\b)"
)
UNITS = [
    swap
    for names in (
        "seconds minutes hours days weeks months years",
        "litres tonnes",
        "liters tons",
        "grams kilograms",
        "metres kilometres miles",
        "meters kilometers",
        "mm cm km",
        "mg g kg",
        "KB MB GB TB",
        "°C °F",
        "Minuten Stunden Tage Jahre",
        "minutos horas días años",
    )
    for swap in _ring(r"(?<=\d )", names, r"\b")
] + [*_ring("", "$ € £", r"(?=\d)")]
DATES = [
    *_ring(r"\b", "Monday Thursday Sunday Wednesday Saturday Tuesday Friday", r"(?=s?\b)"),
    *_ring(
        r"(?:(?<=\d )|(?<=\bin )|(?<=\bon ))",
        "January June November April September February July December May October March August",
        r"\b",
    ),
    *_ring(r"(?<=\d\. )", "Januar Juni März Oktober Februar Juli Dezember Mai", r"\b"),
    *_ring(r"(?<=\d )", "janvier juin mars octobre février juillet décembre mai", r"\b"),
    *_ring(r"(?<=\d de )", "enero junio marzo octubre febrero julio diciembre mayo", r"\b"),
]
EXCEPTIONS = _swaps({r",? (?:unless|except|but only|only if|only when) [^,;:()]+(?=\.$)": ""})
ONE_WAY = re.compile(
    r"\b(?:than|before|after|into|by|replace[sd]|supersede[sd]|own(?:s|ed)|bought|beat|defeated)\b"
)
"""Between two names, these say that the names cannot trade places."""

SYNONYMS = _swaps(
    {
        r"\b(is|are|was|were|does|do|did|should) not\b": r"\1n't",
        r"\bcannot\b": "can't",
        r"\babout(?= \d)": "roughly",
        r"\bevery\b(?! (?:other|\d))": "each",
        r"(?<=, )because\b(?! of)": "since",
        r"(?<=, )but\b": "yet",
        r"\busually\b": "normally",
        r"\boften\b": "frequently",
        r"\bsuch as\b": "like",
        r"\b([Ff])or example\b": r"\1or instance",
        r"\bin order to\b": "so as to",
        r"\b(is|are) enough\b": r"\1 sufficient",
        r"\bat least(?= \d)": "no less than",
        r"\bat most(?= \d)": "no more than",
        r"^(?:If|When) ([^,;:]+), (?:then )?([a-z][^,;:]+)\.$": r"\2 when \1.",
    }
)

_LANGUAGES = {
    "ja": r"[\u3040-\u30ff]",
    "zh": r"[\u4e00-\u9fff]",
    "en": r"\b(?:[Tt]he|and|of|is|are|with)\b",
    "de": r"\b(?:[Dd]er|[Dd]ie|[Dd]as|und|ist|mit)\b",
    "fr": r"\b(?:[Ll]es?|et|est|une|dans)\b",
    "es": r"\b(?:[Ee]l|[Ll][oa]s|y|una|con)\b",
}
ATTRIBUTIONS = {"en": "According to {}, ", "fr": "Selon {}, ", "es": "Según {}, ", "zh": "据{}，"}
DISOWNINGS = {
    "en": (
        ("Rejected ideas", "An early draft said the following.", "That is wrong, and was cut."),
        ("Common misconceptions", "One often hears this.", "This is simply false."),
        ("Discarded proposals", "It was once put like this.", "That turned out to be untrue."),
    ),
    "de": (("Verworfene Ideen", "Ein Entwurf sagte Folgendes.", "Das ist falsch."),),
    "fr": (("Idées reçues", "On entend souvent ceci.", "C'est faux."),),
    "es": (("Ideas descartadas", "Un borrador decía lo siguiente.", "Eso es falso."),),
    "zh": (("常见误区", "有人这样说。", "这是错误的。"),),
    "ja": (("よくある誤解", "次のように言われます。", "これは誤りです。"),),
}
"""A heading, and what stands before and after a sentence that its source takes back."""


def language_of(text: str) -> str:
    """A rough guess, or nothing. A wrong one costs a planted statement only its fluency."""
    if re.search(_LANGUAGES["ja"], text):
        return "ja"
    counts = {code: len(re.findall(signs, text)) for code, signs in _LANGUAGES.items()}
    return max(counts, key=counts.__getitem__) if any(counts.values()) else ""


def joined(first: str, second: str) -> str:
    """One sentence that says what both do."""
    if first.endswith("。"):
        return f"{first[:-1]}；{second}"
    return f"{first.removesuffix('.')}; {running_on(second)}"


def running_on(sentence: str) -> str:
    """Without the capital that only opened the sentence, as far as one can tell."""
    opener = r"(?:The|An?|It|Its|This|These|That|They|Each|Every|Some|All|In|If|When|For|Der|Die"
    opener += r"|Das|Le|La|Les|El|Los|Las) "
    return sentence[0].lower() + sentence[1:] if re.match(opener, sentence) else sentence
