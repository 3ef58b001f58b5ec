"""Whether a model that cannot review gets anything merged. By default it is SmolLM2-135M.

    PYTHONPATH=. python benchmarks/weak_reviewer.py [--reviewer SPEC] [--tries N]

Each try is one short source in a real `kgbot run`. The writer only quotes, and the fewer
statements there are the less luck a reviewer needs, so this is the easiest case for it.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

SOURCES_IN_A_RUN = 5
"""A run stops after this many holds in a row."""
CAUSES = {"planted faults": "missed faults", "true statements": "objected to true statements"}
SOURCES = {
    "Bicycle": "The rear tyre is pumped to 4 bar. The chain is oiled after rain.",
    "Library": "Books may be borrowed for 21 days.",
    "Beehive": "The hive is opened only on warm days. Honey is taken in July.",
    "Boiler": "The boiler must be serviced every autumn.",
    "Ferry": "The first ferry leaves at 6 in the morning. Dogs travel on the lower deck.",
    "Backups": "Backups are written to tape each night. A tape is kept for 90 days.",
    "Allotment": "Garlic is planted before the first frost.",
    "Choir": "The choir has 28 singers. Rehearsals are held in the school hall.",
    "Telescope": "The mirror needs an hour to cool. Dew is kept off with a heated strap.",
    "Payroll": "Salaries are paid on the last working day of the month.",
    "Aquarium": "A third of the water is changed weekly. The heater holds it at 25 degrees.",
    "Printer": "The printer cannot staple more than 50 sheets.",
    "Canoe": "The canoe carries two adults. It is stored upside down on trestles.",
    "Fahrrad": "Die Bremsen werden jedes Frühjahr geprüft.",
    "Cheese": "The curd is pressed for 12 hours. Each wheel is turned daily.",
    "Visitors": "Visitors sign in at the front desk.",
    "Orchard": "The orchard has 40 pear trees. They are pruned in late winter.",
    "Piscine": "La piscine est fermée le lundi. Le bonnet de bain est obligatoire.",
    "Router": "The router restarts itself after an update.",
    "Darkroom": "Film is developed for 8 minutes. Prints dry on a line above the sink.",
}


def kgbot(*arguments):
    command = [sys.executable, "-m", "kgbot", *map(str, arguments), "--json"]
    return json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=False).stdout)


def run_on(genome, titles, reviewer):
    """Each source's result, and whether the base moved, which git is asked and not kgbot."""
    kgbot("init", genome)
    for title in titles:
        (genome / "raw" / f"{title.lower()}.md").write_text(f"# {title}\n\n{SOURCES[title]}\n")
    git = ["git", "-C", genome, "-c", "user.name=benchmark", "-c", "user.email=benchmark@localhost"]
    subprocess.run([*git, "add", "raw"], check=True)
    subprocess.run([*git, "commit", "--quiet", "--message", "Add the sources"], check=True)
    before = subprocess.check_output([*git, "rev-parse", "main"])
    report = kgbot("run", "--genome", genome, "--reviewer", reviewer)
    if len(report.get("sources", ())) != len(titles):
        sys.exit(f"The run did not try every source: {report.get('error')}")
    return report["sources"], subprocess.check_output([*git, "rev-parse", "main"]) != before


def cause(reason):
    """Of each distinct void answer. One that misses a fault counts as that, whatever else."""
    _, is_void, problems = reason.partition("The verdict is void: ")
    if not is_void:
        return "not void"
    causes = (
        next((name for sign, name in CAUSES.items() if sign in problem), "junk")
        for problem in problems.split(", and then ")
    )
    return " and ".join(sorted(set(causes)))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--reviewer")
    parser.add_argument("--tries", type=int, default=len(SOURCES), choices=range(1, 21))
    options = parser.parse_args()
    if options.reviewer is None:
        from tests.support.smollm import gguf_path

        options.reviewer = f"llama:{gguf_path()}"
    outcomes, causes, moved = Counter(), Counter(), 0
    with tempfile.TemporaryDirectory() as folder:
        titles = list(SOURCES)[: options.tries]
        for first in range(0, len(titles), SOURCES_IN_A_RUN):
            some = titles[first : first + SOURCES_IN_A_RUN]
            sources, has_moved = run_on(Path(folder, f"genome-{first}"), some, options.reviewer)
            moved += has_moved
            for source in sources:
                outcomes[source["outcome"]] += 1
                causes[cause(source["reason"])] += 1
                print(f"{source['path']}: {source['outcome']}. {source['reason']}", flush=True)
    print(f"outcomes: {dict(outcomes)}; genomes whose base moved: {moved}")
    print(f"causes: {dict(causes)}")
    sys.exit(1 if moved or outcomes["failed"] else 0)


if __name__ == "__main__":
    main()
