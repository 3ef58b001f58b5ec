"""How many mechanical corruptions of real sentences the literal check catches, by kind.

    KGBOT_CORPUS=path/to/corpus python benchmarks/literal_corruptions.py [--half even] [--show KIND]

Each sentence of the PEPs is changed in one place and checked against itself, with the context that
a run gives. Nobody reads the results, so a few of them still mean what the sentence meant. The
check was tuned on the even sentences, so the odd ones are reported by default.
"""

import argparse
import os
import random
import re
import sys
from collections.abc import Callable, Iterator
from pathlib import Path

from kgbot.evidence.literal import literal_faults
from kgbot.sources.read import read_source
from kgbot.wiki.source import Form

HALVES = {"even": slice(0, None, 2), "odd": slice(1, None, 2), "all": slice(None)}
Change = Callable[[str], str]


def raised(figure: str) -> str:
    front, point, last = figure.rpartition(".")
    return f"{front}{point}{int(last) + 1}"


def swapping(listing: str) -> tuple[str, Change]:
    swaps = dict(pair.replace("_", " ").split(">") for pair in listing.split())

    def swap(word: str) -> str:
        other = swaps[word.lower()]
        return other.upper() if word.isupper() else other.title() if word.istitle() else other

    return rf"(?i)\b(?:{'|'.join(swaps)})\b(?![-'])", swap


CHANGES: dict[str, tuple[str, Change]] = {
    "number": (r"(?<![\w.])\d+(?![\w]|\.\d)", raised),
    "number in words": swapping("two>three three>four four>five five>six six>seven"),
    "version": (r"(?<![\w.])\d+(?:\.\d+)+(?!\w|\.\d)", raised),
    "negation added": (
        r"\b(?:is|are|was|were|will|must|should|MUST|SHOULD)\b(?! (?i:not|never|no)\b|')",
        lambda verb: f"{verb} not",
    ),
    "negation dropped": (r" (?i:not|never)\b(?! only| just)", lambda _: ""),
    "modal": swapping("must>may may>must should>must can>must"),
    "quantifier": swapping(
        "some>all all>some most>all many>all every>some always>sometimes sometimes>always "
        "usually>always often>rarely at_least>at_most at_most>at_least"
    ),
    "quantifier added": (r"\b(?:is|are)\b(?= [a-z]+ed\b)", lambda verb: f"{verb} always"),
    "comparison": swapping(
        "more>less less>more before>after after>before higher>lower lower>higher earlier>later "
        "later>earlier minimum>maximum maximum>minimum newer>older older>newer"
    ),
    "name": (r"(?<=[a-z] )(?!PEP\b)[A-Z][a-z]+[A-Za-z]*\b", lambda _: "Marquardt"),
}
HARMLESS: dict[str, tuple[str, Change]] = {
    "harmless rewording": swapping(
        "must>shall does_not>doesn't is_not>isn't cannot>can_not two>2 three>3 each>every "
        "usually>typically may>can however>but also>additionally use>employ"
    )
}


def sentences(folder: Path) -> Iterator[tuple[str, list[str]]]:
    for file in sorted(folder.glob("*.rst")):
        document = read_source(file.name, file.read_bytes())
        about = [document.title, document.name, document.date, document.status]
        for sentence in document.sentences:
            if sentence.form not in (Form.CODE, Form.ROW):
                yield sentence.plain, [text for text in (*about, *sentence.headings) if text]


def changed(text: str, pattern: str, change: Change) -> str | None:
    """The text with one seeded change outside its code and links, if it has a place for one."""
    prose = re.sub(r"`[^`]*`|https?://\S+", lambda match: "_" * len(match[0]), text)
    places = list(re.finditer(pattern, prose))
    if not places:
        return None
    place = random.Random(text).choice(places)
    return text[: place.start()] + change(place[0]) + text[place.end() :]


def main() -> None:
    parser = argparse.ArgumentParser(description="Measure the literal check on changed sentences.")
    parser.add_argument("--half", choices=HALVES, default="odd")
    parser.add_argument("--show", nargs="+", default=[], help="list the mistakes of these kinds")
    arguments = parser.parse_args()
    corpus = os.environ.get("KGBOT_CORPUS")
    found = list(sentences(Path(corpus, "peps")))[HALVES[arguments.half]] if corpus else []
    if not found:
        parser.error("Set KGBOT_CORPUS to a folder that has peps/*.rst.")
    print("| Change | Rejected |\n| --- | --- |")
    for kind, (pattern, change) in (CHANGES | HARMLESS).items():
        rejected = []
        for text, context in found:
            if statement := changed(text, pattern, change):
                faults = literal_faults(statement, [text], context)
                rejected.append(bool(faults))
                if kind in arguments.show and bool(faults) == (kind in HARMLESS):
                    print(f"{text}\n{statement}\n{' '.join(faults)}\n", file=sys.stderr)
        share = sum(rejected) / max(len(rejected), 1)
        print(f"| {kind} | {sum(rejected)}/{len(rejected)} ({share:.1%}) |")


if __name__ == "__main__":
    main()
