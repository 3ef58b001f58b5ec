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

from kgbot.evidence.literal import literal_faults

Item = dict[str, Any]
Evidence = tuple[list[str], list[str]]
HALVES = {"even": slice(0, None, 2), "odd": slice(1, None, 2), "all": slice(None)}


def cited(item: Item) -> list[str]:
    return [item["source"][index] for index in item["evidence"]] or item["source"]


def title_as_context(item: Item) -> Evidence:
    """What a run gives the check: quotations, with the source's title and date."""
    return cited(item), [line for line in item["source"] if line.startswith("(meta data)")]


def source_as_context(item: Item) -> Evidence:
    """Names and dates may come from anywhere in the source."""
    return cited(item), item["source"]


def whole_source(item: Item) -> Evidence:
    """As if the writer had cited everything. What fails here, no citation could have saved."""
    return item["source"], []


def measure(items: list[Item], evidence: Callable[[Item], Evidence], show: bool) -> str:
    rejected: dict[bool, list[bool]] = {True: [], False: []}
    for item in items:
        faults = literal_faults(item["claim"], *evidence(item))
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
        settings = [title_as_context, source_as_context] if labelled else []
        for evidence in [*settings, whole_source]:
            name = evidence.__name__.replace("_", " ")
            print(f"| {file.stem} | {name} | {measure(items, evidence, arguments.show)} |")


if __name__ == "__main__":
    main()
