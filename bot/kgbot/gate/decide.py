"""The decision: merge only on a positive pass from every rule."""

from collections.abc import Callable, Iterable, Mapping

from kgbot.gate import bookkeeping, files, judgement, pages, statements
from kgbot.gate.decision import Action, Decision, Finding, RuleResult, Status
from kgbot.gate.facts import Facts
from kgbot.gate.policy import Policy
from kgbot.wiki.changes import ChangeKind

Check = Callable[[Facts, Policy], Iterable[Finding]]

RULES: Mapping[str, tuple[Check, ...]] = {
    "base": (files.head_descends_from_base,),
    "paths": (files.only_wiki_markdown_changes,),
    "size": (files.change_is_small, files.pages_stay_readable),
    "log": (bookkeeping.log_only_grows,),
    "preservation": (
        pages.no_page_goes,
        pages.human_text_stays,
        pages.human_text_keeps_its_setting,
        pages.human_keys_stay,
    ),
    "schema": (pages.frontmatter_is_valid, pages.source_keys_are_true),
    "links": (bookkeeping.links_resolve, bookkeeping.no_new_orphan, bookkeeping.index_is_derived),
    "citations": (statements.statements_are_cited, statements.nothing_rides_along),
    "conflicts": (judgement.nothing_is_contradicted,),
    "review": (judgement.reviewer_passed_everything,),
    "support": (statements.statements_are_supported,),
    "coverage": (judgement.little_was_dropped,),
    "policy": (judgement.policy_allows_merging,),
}

NEVER_PUBLISHED = frozenset({"paths"})
"""A commit that fails one of these gets no branch: a forge never forgets a commit."""


def decide(facts: Facts, policy: Policy) -> Decision:
    results = tuple(_apply(name, checks, facts, policy) for name, checks in RULES.items())
    passed = all(result.status is Status.PASS for result in results)
    try:
        kind = facts.kind
    except Exception:
        kind, passed = ChangeKind.OTHER, False
    return Decision(Action.MERGE if passed else Action.HOLD, kind, results)


def _apply(name: str, checks: tuple[Check, ...], facts: Facts, policy: Policy) -> RuleResult:
    try:
        findings = tuple(finding for check in checks for finding in check(facts, policy))
    except Exception as error:
        message = f"The rule crashed with {type(error).__name__}. Review the change yourself."
        return RuleResult(name, Status.ERROR, (Finding("", message),))
    return RuleResult(name, Status.FAIL if findings else Status.PASS, findings)
