"""Facts for the rules that need only a change's files, and credentials made on the spot."""

import random
import string
from dataclasses import replace

from kgbot.gate.facts import Facts, FileChange
from kgbot.wiki.layout import GENOME
from kgbot.wiki.quoting import Sources
from kgbot.wiki.snapshot import Snapshot

PAGE = "wiki/concepts/tank.md"


def facts_of(after, before=None, sources=(), **more):
    """`after` has the texts that change, and `None` for a file that goes."""
    before = before or {}
    texts = {path: text for path, text in {**before, **after}.items() if text is not None}
    files = tuple(
        FileChange(
            path,
            "100644" if path in before else None,
            None if text is None else "100644",
            is_ciphertext=(text or "").startswith("\0GITCRYPT\0"),
            new_size=len(text or ""),
            is_sealed=(text or "").startswith("\0GITCRYPT\0"),
        )
        for path, text in after.items()
    )
    others = {path: (before.get(path, ""), text or "") for path, text in after.items()}
    read = Sources({filed.path: filed.document for filed in sources})
    facts = Facts(True, files, _wiki(before), _wiki(texts), "garden", read, {}, {}, None, None)
    return replace(facts, others=others, **more)


def _wiki(texts):
    public = {path: text for path, text in texts.items() if "private/" not in path.lower()}
    return Snapshot(GENOME, frozenset(public), public)


def findings(rule, facts):
    return [finding for check in rule.CHECKS for finding in check(facts, None)]


def noise(length, alphabet=string.ascii_letters + string.digits):
    return "".join(random.Random(length).choices(alphabet, k=length))


GITHUB_TOKEN = "ghp" + "_" + noise(36)
