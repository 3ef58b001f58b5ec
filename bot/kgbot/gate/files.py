"""Rules on the commit as a whole: where it stands, which files it touches, how large it is."""

import posixpath
from collections.abc import Iterator

from kgbot.gate.decision import Finding
from kgbot.gate.facts import Facts
from kgbot.gate.policy import Policy
from kgbot.wiki.diff import only_in
from kgbot.wiki.names import INSTRUCTION_STEMS
from kgbot.wiki.parse import split_lines

_PLAIN_FILE = "100644"


def head_descends_from_base(facts: Facts, policy: Policy) -> Iterator[Finding]:
    """Otherwise what lands would not be what was checked."""
    if not facts.descends:
        yield Finding("", "The base branch has moved. Replay the change on its tip.")


def only_wiki_markdown_changes(facts: Facts, policy: Policy) -> Iterator[Finding]:
    layout = facts.layout
    for file in facts.files:
        stem = posixpath.basename(file.path).casefold().removesuffix(".md")
        kept_mode = file.old_mode == file.new_mode == "100755"
        if not (layout.is_page(file.path) or file.path in (layout.index, layout.log)):
            yield Finding(file.path, "Only public pages, the index and the log may change.")
        elif (entry := facts.before.entries.get(file.path)) and entry.private:
            yield Finding(file.path, "The page is marked private. Leave it as it is.")
        elif file.is_filtered:
            yield Finding(
                file.path, "git filters or encrypts this path, which kgbot cannot do yet."
            )
        elif stem in INSTRUCTION_STEMS:
            yield Finding(file.path, "Agents take orders from a file of this name. Use another.")
        elif not kept_mode and not {file.old_mode, file.new_mode} <= {None, _PLAIN_FILE}:
            yield Finding(file.path, "This is a link, a submodule or a program. Use a plain file.")


def change_is_small(facts: Facts, policy: Policy) -> Iterator[Finding]:
    versions = (map(split_lines, facts.versions(file.path)) for file in facts.files)
    lines = sum(len(only_in(new, old, str)) for old, new in versions)
    for count, limit, what, key in (
        (len(facts.files), policy.max_files, "files change", "max_files"),
        (lines, policy.max_added_lines, "lines are added", "max_added_lines"),
    ):
        if count > limit:
            yield Finding("", f"{count} {what}, over {limit}. Split the source or raise {key}.")


def pages_stay_readable(facts: Facts, policy: Policy) -> Iterator[Finding]:
    for change in facts.pages:
        if change.new.length > max(policy.max_page_lines, change.old.length):
            yield Finding(
                change.path,
                f"The page grows to {change.new.length} lines, over {policy.max_page_lines}. "
                "Split it or raise max_page_lines.",
            )
