"""Rules that rest on a judgement: the reviewer's, the writer's or the operator's."""

from collections.abc import Iterator

from kgbot.gate.decision import Finding, excerpt
from kgbot.gate.facts import Facts
from kgbot.gate.policy import Policy
from kgbot.gate.verdict import Ruling
from kgbot.wiki.changes import ChangeKind
from kgbot.wiki.diff import PageChange
from kgbot.wiki.page import Written

_CHOOSE = "Decide which is right, then merge or reject the pull request."


def reviewer_passed_everything(facts: Facts, policy: Policy) -> Iterator[Finding]:
    """A contradiction is left to `conflicts`, which holds on it."""
    verdict, claims = facts.verdict, list(_claims(facts))
    if verdict is None:
        yield Finding("", "There is no verdict for this change. Have it reviewed.")
        return
    if verdict.void:
        yield Finding("", f"The verdict is void: {verdict.void} Use a more capable reviewer.")
        return
    if any(map(verdict.passes, verdict.judgements)) and not 0 < verdict.planted == verdict.caught:
        yield Finding("", "The reviewer has not shown that it catches faults. Review it again.")
    for change in facts.pages:
        if verdict.pages.get(change.path) != change.base_fingerprint:
            yield Finding(change.path, "The page has changed since the review. Review it again.")
    for change, statement, key in claims:
        judgement, said = verdict.judgements.get(key), excerpt(statement.words)
        if judgement is None:
            yield Finding(change.path, f"{said} was not reviewed.", statement.line)
        elif judgement.ruling not in (Ruling.SUPPORTED, Ruling.CONTRADICTS):
            message = f"The reviewer objects to {said} ({judgement.ruling}). {judgement.reason}"
            yield Finding(change.path, message, statement.line)


def nothing_is_contradicted(facts: Facts, policy: Policy) -> Iterator[Finding]:
    for change, statement, key in _claims(facts):
        judgement = facts.verdict.judgements.get(key) if facts.verdict else None
        if judgement and judgement.ruling is Ruling.CONTRADICTS:
            message = (
                f"{excerpt(statement.words)} contradicts the page. {judgement.reason} {_CHOOSE}"
            )
            yield Finding(change.path, message, statement.line)
    for conflict in facts.account.conflicts if facts.account else ():
        said = excerpt(" ".join(citation.quotation for citation in conflict.citations))
        other = excerpt(conflict.statement) if conflict.statement else "the wiki"
        message = (
            f"{said if conflict.citations else 'The source'} is at odds with {other}. {_CHOOSE}"
        )
        yield Finding(conflict.path, message)


def a_person_settles_conflicts(facts: Facts, policy: Policy) -> Iterator[Finding]:
    for change in facts.pages:
        yield Finding(change.path, f"Two statements cannot both be true. {_CHOOSE}")


def little_was_dropped(facts: Facts, policy: Policy) -> Iterator[Finding]:
    """A merge marks the source as done, so what was lost would never be tried again."""
    kept, dropped = len(list(facts.added())), facts.account.dropped if facts.account else 0
    if dropped > policy.max_dropped_share * (kept + dropped):
        message = f"{dropped} of {kept + dropped} statements were dropped as disputed."
        yield Finding("", f"{message} Read what is left, or use a more capable writer.")


def policy_allows_merging(facts: Facts, policy: Policy) -> Iterator[Finding]:
    if not policy.auto_merge:
        yield Finding("", "The policy leaves every merge to you. Read the change and merge it.")
    if facts.kind is ChangeKind.OTHER:
        what = "no ingest, upkeep or deposit" if facts.files else "empty"
        yield Finding("", f"The change is {what}, so it does not merge by itself.")


def _claims(facts: Facts) -> Iterator[tuple[PageChange, Written, str]]:
    for change in facts.pages:
        for statement in change.added:
            yield change, statement, change.key(statement)
        for statement in facts.sources.chosen_removals(change):
            yield change, statement, change.key(statement, removal=True)
