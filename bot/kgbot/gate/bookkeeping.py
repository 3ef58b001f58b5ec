"""Rules on the files that keep the books: the log and the index."""

import re
from collections.abc import Iterator

from kgbot.gate.decision import Finding, excerpt
from kgbot.gate.facts import Facts
from kgbot.gate.keys import DATE
from kgbot.gate.links import linked_from, names_its_page
from kgbot.gate.policy import Policy
from kgbot.wiki.diff import only_in
from kgbot.wiki.frontmatter import read_frontmatter, set_key
from kgbot.wiki.index import updated_index
from kgbot.wiki.links import links_in
from kgbot.wiki.log import EMPTY_LOG
from kgbot.wiki.markup import INLINE, markdown_words
from kgbot.wiki.parse import parse_page, split_lines
from kgbot.wiki.shown import disguise

_ANY_DATE = "0001-01-01"
_PATH = r"(?:`\[\[[^`\n]+\]\]`)"
_ENTRY = re.compile(
    rf"\n+## \[{DATE.pattern}\] (?:INGEST|LINT|QUERY|CONFLICT|CONFIG|SECURITY) \| "
    r"[^\n<\[`]{1,120}\n\n?"
    r"- run_id: `[\w-]{1,80}`\n"
    r"- model: `[^`\n]{1,200}`\n"
    rf"- context_read: {_PATH}(?:, {_PATH})*\n"
    rf"- output_written: {_PATH}(?:, {_PATH})*\n"
    r"- reasoning: [^\n<\[]{1,200}\n"
)
_FORM = (
    "`## [YYYY-MM-DD] INGEST | subject`, then list items for run_id, model, context_read, "
    "output_written (values in backticks, paths as wikilinks) and one short line of reasoning"
)


def log_only_grows(facts: Facts, policy: Policy) -> Iterator[Finding]:
    """The log is the audit trail, so an entry is never edited."""
    log = facts.layout.log
    before, after = facts.versions(log)
    if not after.startswith(before):
        yield Finding(log, "An earlier entry changed. Restore it and append a new one.")
    elif _ENTRY.sub("", _appended(facts)).strip():
        line = len(split_lines(before)) + 1
        yield Finding(log, f"What is appended must be entries of the form {_FORM}.", line)


def change_is_logged(facts: Facts, policy: Policy) -> Iterator[Finding]:
    if not _appended(facts).strip():
        yield Finding(facts.layout.log, f"Append an entry: {_FORM}.")


def _appended(facts: Facts) -> str:
    before, after = facts.versions(facts.layout.log)
    gap = "\n" if before.endswith("\n") else ""
    return gap + after.removeprefix(before or EMPTY_LOG).replace("\r\n", "\n") + "\n"


def index_follows_the_pages(facts: Facts, policy: Policy) -> Iterator[Finding]:
    """It is derived again. Somebody else's wording may differ, but says no more than the pages."""
    layout = facts.layout
    before, after = facts.before.texts.get(layout.index), facts.versions(layout.index)[1]
    derived = updated_index(layout, before, facts.pages, _ANY_DATE)
    yield from _departures(facts, _lines(before or ""), _lines(derived), _lines(after))
    listed = linked_from(facts.after, [layout.index])
    for change in facts.pages:
        if change.before is None and change.path not in listed:
            yield Finding(change.path, f"The page is not in {layout.index}. Add a link to it.")


def _departures(
    facts: Facts, before: list[str], derived: list[str], after: list[str]
) -> Iterator[Finding]:
    index, rest = facts.layout.index, iter(after)
    lasting = _lasting(before, derived)
    if lost := next((line for line in lasting if line.strip() and line not in rest), None):
        yield Finding(index, f"The line {excerpt(lost)} is changed, moved or gone. Restore it.")
    fresh = only_in(derived, before, str)
    for number, line in only_in(enumerate(after, start=1), enumerate([*lasting, *fresh]), _text):
        if line.strip() and not _is_entry(facts, line):
            message = "An entry is a link that shows its page's title, and at most that page's"
            yield Finding(index, f"{excerpt(line)} is no entry. {message} first sentence.", number)


def _lasting(before: list[str], derived: list[str]) -> list[str]:
    gone = {number for number, _ in only_in(enumerate(before), enumerate(derived), _text)}
    return [line for number, line in enumerate(before) if number not in gone]


def _text(numbered: tuple[int, str]) -> str:
    return numbered[1]


def _lines(index: str) -> list[str]:
    """Without their ends, and with any true date in `last_updated` made the same."""
    updated = read_frontmatter(index).keys.get("last_updated")
    if updated == "" or DATE.fullmatch(str(updated)):
        index = set_key(index, "last_updated", _ANY_DATE)
    return [line.rstrip("\r\n") for line in split_lines(index)]


def _is_entry(facts: Facts, line: str) -> bool:
    index, match = facts.layout.index, INLINE.match(line, len("- "))
    if not (line.startswith(("- ", "* ")) and match) or disguise(line[len("- ") :]):
        return False
    links = list(links_in(match[0], 0))
    if (
        parse_page(line).asides
        or not links
        or match[0][0] != "["
        or not names_its_page(facts.after, links[0], index)
    ):
        return False
    page = parse_page(facts.after.texts[facts.after.resolver.resolve(links[0].target, index) or ""])
    summary = markdown_words(line[match.end() :]).lstrip(":—–- ")
    is_plain = page.lead and not (page.lead.credit or page.frontmatter.text("source_status"))
    return not summary or bool(is_plain and page.lead and summary == page.lead.words)
