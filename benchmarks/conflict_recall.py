"""Counts the disagreements that kgbot finds without a model.

    python -m benchmarks.conflict_recall           pairs of tiny sources, model-labelled
    python -m benchmarks.conflict_recall GENOME    its own sentences, each with one number altered

In `conflict_pairs.txt`, `+` marks two sources that disagree and `-` two that do not.
GENOME is not changed: a clone of it gets the new source.
"""

import re
import subprocess
import sys
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.corpus_run import kgbot
from kgbot.wiki.parse import parse_page
from kgbot.wiki.source import Form
from tests.evidence.test_contradictions import outcome

WORDS = ["two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "twelve"]
CODE = r"`[^`]*`"
REFERENCE = r"(?:PEPs?|RFC|ISO|UTF|Latin|latin)[ -]\d+|\[\d+\]"
NUMBER = re.compile(rf"{CODE}|{REFERENCE}|(?<![\w.-])(\d+(?:\.\d+)*|{'|'.join(WORDS[:-1])})\b")


def pairs() -> None:
    found: Counter[tuple[str, bool]] = Counter()
    for line in Path(__file__).with_name("conflict_pairs.txt").read_text().splitlines():
        found[line[0], outcome(*line[2:].split(" // ")) == "contradicts"] += 1
    for mark, name in (("+", "disagree"), ("-", "do not")):
        print(
            f"conflicts where they {name}:",
            found[mark, True],
            "of",
            found[mark, True] + found[mark, False],
        )


def altered(sentence: str) -> str | None:
    match = next((match for match in NUMBER.finditer(sentence) if match[1]), None)
    if match is None:
        return None
    head, dot, last = match[1].rpartition(".")
    other = WORDS[WORDS.index(last) + 1] if last in WORDS else f"{head}{dot}{int(last) + 3}"
    return sentence[: match.start()] + other + sentence[match.end() :]


def second_source(genome: Path) -> None:
    pages = (parse_page(page.read_text()) for page in sorted(genome.glob("wiki/sources/*.md")))
    said = (s.plain for p in pages for s in p.statements if s.is_bots and s.form is Form.PROSE)
    sentences = list(dict.fromkeys(filter(None, (altered(s) for s in said if s.endswith(".")))))
    with TemporaryDirectory() as clone:
        subprocess.run(["git", "clone", "--quiet", genome, clone], check=True)
        Path(clone, "raw/articles/notes.md").write_text("\n\n".join(["# Notes", *sentences]))
        git = ["git", "-C", clone, "-c", "user.name=benchmark", "-c", "user.email=b@localhost"]
        subprocess.run([*git, "add", "raw"], check=True)
        subprocess.run([*git, "commit", "--quiet", "--message", "Add a source"], check=True)
        (source,) = kgbot("run", "--genome", clone)["sources"]
    print("in conflict:", source["statements"]["contested"], "of", len(sentences))
    print("the rest:", source["outcome"], source["reason"])


if __name__ == "__main__":
    second_source(Path(sys.argv[1])) if sys.argv[1:] else pairs()
