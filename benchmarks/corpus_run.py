"""Runs kgbot on a folder of sources in a new genome, and counts what comes of it.

    python benchmarks/corpus_run.py GENOME SOURCE... [-- RUN OPTIONS]

The genome is left in place, to be read.
"""

import json
import shutil
import subprocess
import sys
from collections import Counter
from pathlib import Path
from typing import Any


def kgbot(*arguments: str) -> dict[str, Any]:
    command = [sys.executable, "-m", "kgbot", *arguments, "--json"]
    document: dict[str, Any] = json.loads(subprocess.run(command, stdout=subprocess.PIPE).stdout)
    if document.get("error"):
        sys.exit(1)
    return document


def main() -> None:
    split = sys.argv.index("--") if "--" in sys.argv else len(sys.argv)
    if split < 3:
        sys.exit(__doc__)
    genome, *sources = sys.argv[1:split]
    kgbot("init", genome)
    for source in sources:
        shutil.copy(source, Path(genome, "raw/articles"))
    git = ["git", "-C", genome, "-c", "user.name=benchmark", "-c", "user.email=benchmark@localhost"]
    subprocess.run([*git, "add", "raw"], check=True)
    subprocess.run([*git, "commit", "--quiet", "--message", "Add the sources"], check=True)

    run = ["run", "--genome", genome, "--limit", str(len(sources)), *sys.argv[split + 1 :]]
    report = kgbot(*run)
    statements: Counter[str] = Counter()
    for result in report["sources"]:
        statements.update(result["statements"])
    topics = [p for p in Path(genome).glob("wiki/*/*.md") if p.parent.name != "sources"]
    fed = Counter(page.read_text().count("\n- [[sources/") for page in topics)
    print("outcomes:", dict(Counter(source["outcome"] for source in report["sources"])))
    print("statements:", dict(statements))
    print("topic pages, by how many sources feed them:", dict(sorted(fed.items())))
    print("usage:", report["usage"], "seconds:", report["seconds"])
    print("second run:", kgbot(*run)["status"])


if __name__ == "__main__":
    main()
