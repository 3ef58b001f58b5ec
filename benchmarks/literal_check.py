"""How often the literal check rejects a true claim, and how often it catches a false one.

    KGBOT_CORPUS=path/to/corpus python benchmarks/literal_check.py [--half even] [--show]

The check was tuned on the even items of each set, so the odd ones are reported by default.
"""

import argparse
import json
import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from kgbot.evidence.finding import find_evidence
from kgbot.evidence.literal import literal_faults
from kgbot.evidence.wording import sentences_in
from kgbot.wiki.source import Document, Sentence

Item = dict[str, Any]
Check = Callable[[Item], list[str]]
HALVES = {"even": slice(0, None, 2), "odd": slice(1, None, 2), "all": slice(None)}


def as_found(item: Item) -> list[str]:
    """As in `kgbot eval claims`: each sentence against the evidence found for it, with no title.

    A sentence for which none is found never reaches the check. It counts as rejected here.
    """
    source = (Sentence(n, text, text, f"L{n}") for n, text in enumerate(item["source"], 1))
    document = Document("", "", tuple(source))
    faults: list[str] = []
    for statement in sentences_in(item["claim"]):
        quotations = [sentence.plain for sentence in find_evidence(statement, document)]
        faults += literal_faults(statement, quotations) if quotations else ["It has no evidence."]
    return faults


def as_labelled(item: Item) -> list[str]:
    """Against the sentences that the set's makers marked, with the source's title and date."""
    quotations = [item["source"][index] for index in item["evidence"]] or item["source"]
    context = [line for line in item["source"] if line.startswith("(meta data)")]
    return list(literal_faults(item["claim"], quotations, context))


def measure(items: list[Item], check: Check, show: bool) -> str:
    rejected: dict[bool, list[bool]] = {True: [], False: []}
    for item in items:
        faults = check(item)
        true = item["label"] == "supported"
        rejected[true].append(bool(faults))
        if show and true and faults:
            print(f"{item['id']}: {item['claim']}\n    {' '.join(faults)}", file=sys.stderr)
    return " | ".join(
        f"{sum(group)}/{len(group)} ({sum(group) / max(len(group), 1):.1%})"
        for group in rejected.values()
    )


def main() -> None:
    parser = argparse.ArgumentParser(description="Measure the literal check on labelled claims.")
    parser.add_argument("--half", choices=HALVES, default="odd")
    parser.add_argument("--show", action="store_true", help="list the true claims rejected")
    arguments = parser.parse_args()
    corpus = os.environ.get("KGBOT_CORPUS")
    files = sorted(Path(corpus, "claims").glob("*.jsonl")) if corpus else []
    if not files:
        parser.error("Set KGBOT_CORPUS to a folder that has claims/*.jsonl.")
    print("| Set | Evidence | True claims rejected | False claims caught |")
    print("| --- | --- | --- | --- |")
    for file in files:
        with file.open(encoding="utf-8") as lines:
            items = [json.loads(line) for line in lines][HALVES[arguments.half]]
        labelled = any(item["evidence"] for item in items)
        for check in [as_found, as_labelled] if labelled else [as_found]:
            name = check.__name__.replace("_", " ")
            print(f"| {file.stem} | {name} | {measure(items, check, arguments.show)} |")


if __name__ == "__main__":
    main()
