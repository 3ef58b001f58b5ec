"""The facts behind a decision, as plain data for a person or a script to read."""

from dataclasses import asdict

from kgbot.gate.facts import Facts
from kgbot.gate.files import public_part
from kgbot.gate.policy import Policy
from kgbot.wiki.diff import PageChange
from kgbot.wiki.page import Written


def explain(facts: Facts, policy: Policy) -> dict[str, object]:
    verdict = facts.verdict
    return {
        "descends": facts.descends,
        "policy": dict(policy),
        "files": [asdict(file) | {"path": public_part(file.path)} for file in facts.files],
        "sources": dict(facts.source_hashes),
        "statements": [
            _statement(facts, change, statement, is_removal)
            for change in facts.pages
            for is_removal, statements in ((False, change.added), (True, change.removed))
            for statement in statements
        ],
        "verdict": verdict
        and {
            key: getattr(verdict, key) for key in ("reviewer", "judge", "planted", "caught", "void")
        },
        "credentials": None if facts.credentials is None else len(facts.credentials),
        "validation": facts.validation and asdict(facts.validation),
    }


def _statement(
    facts: Facts, change: PageChange, statement: Written, is_removal: bool
) -> dict[str, object]:
    key, sources = change.key(statement, removal=is_removal), facts.sources
    judgement = facts.verdict.judgements.get(key) if facts.verdict else None
    kind = "quoted" if sources.is_verbatim(statement) else "paraphrased"
    return {
        "path": change.path,
        "line": statement.line,
        "change": "removed" if is_removal else "added",
        "kind": "inferred" if statement.is_inferred else kind if statement.labels else "uncited",
        "section": statement.section,
        "text": statement.words,
        "citations": [
            asdict(citation) | {"is_true": bool(sources.sentence(citation))}
            for citation in statement.citations
        ],
        "literal_faults": facts.literal_faults.get(key),
        "judgement": judgement and asdict(judgement),
    }
