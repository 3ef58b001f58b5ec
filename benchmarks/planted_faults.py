"""How often a reviewer that cheats gets through the first batch of a change, with both its tries.

    PYTHONPATH=. python benchmarks/planted_faults.py SOURCE... [--changes N]

Each change has 1, 2 or 12 statements from one of the sources, quoted or reworded.
"""

import argparse
from collections import Counter
from pathlib import Path
from random import Random

from kgbot.agents.hearing import TRIES
from kgbot.evidence.planted import EXAM
from kgbot.wiki.source import Form
from tests.support.review import CHEATS, exhibits, planter, sits_exam
from tests.support.wiki import Filed, add


def change(filed, size, random):
    prose = [s for s in filed.document.sentences if s.form is Form.PROSE]
    chosen = random.sample(prose, min(size, len(prose)))
    if random.random() < 0.5:
        quoted = (filed.quotes(sentence.number) for sentence in chosen)
        return exhibits(filed, *(add(filed.document.name, s, credited=True) for s in quoted))
    reworded = (filed.says(f"In short: {s.plain}", s.number) for s in chosen)
    return exhibits(filed, add(filed.document.name, *reworded))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sources", nargs="+", type=Path)
    parser.add_argument("--changes", type=int, default=300)
    options = parser.parse_args()
    sources = [Filed(path.read_text(), f"raw/{path.name}") for path in options.sources]
    random, through, kinds = Random(1), Counter(), Counter()
    for _ in range(options.changes):
        real = change(random.choice(sources), random.choice((1, 2, 12)), random)
        batch, planting = real[: (len(real) + 1) // 2], planter(real, random)
        tries = [planting.plant(EXAM, [e.claim for e in batch], ()) for _ in range(TRIES)]
        kinds.update(kind.value for planted in tries for kind in planted.kinds)
        for name, cheat in CHEATS.items():
            through[name] += not sits_exam(cheat, tries, batch, random).void
    for name in CHEATS:
        print(f"{through[name] / options.changes:6.1%}  {name}")
    print("faults:", dict(kinds.most_common()))


if __name__ == "__main__":
    main()
