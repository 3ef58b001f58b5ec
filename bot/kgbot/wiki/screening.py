"""What a public page must not show, because it comes from a private file or names one."""

import hashlib
import re
from collections.abc import Collection, Iterable, Iterator
from functools import cached_property

from kgbot.wiki.layout import Layout
from kgbot.wiki.links import Resolver, targets_in
from kgbot.wiki.names import file_stem, name_key
from kgbot.wiki.page import Lines, Page, Written
from kgbot.wiki.page_keys import SUMMARY
from kgbot.wiki.parse import split_lines
from kgbot.wiki.sensitivity import is_private, names_private

_SUMMARY = re.compile(rf"""["']?(?:{"|".join(SUMMARY)})["']?\s*:""")


class Screen:
    def __init__(
        self, layout: Layout, paths: Iterable[str], hidden: Collection[str], names: Iterable[str]
    ) -> None:
        """`hidden` has the files that are marked private, and `names` their titles and aliases."""
        self._layout, self._paths = layout, {*paths, *hidden}
        self.hidden, self._names = frozenset(hidden), set(map(name_key, names))

    @cached_property
    def digest(self) -> str:
        """A page that was listed under another has to be read again."""
        if not self.hidden:
            return ""
        # Whether a link means a hidden file depends on the other files of its name.
        names = self._names | {name_key(file_stem(path)) for path in self.hidden}
        public = (path for path in self._paths if not is_private(path))
        rivals = sorted(path for path in public if name_key(file_stem(path)) in names)
        layout = self._layout.public or self._layout
        places = layout.root, layout.wiki, layout.raws, layout.links, layout.index_links
        facts = ascii((sorted(self.hidden), sorted(self._names), rivals, places))
        return hashlib.sha256(facts.encode()).hexdigest()[:16]

    def is_derived(self, statement: Written, on_page: str) -> bool:
        return any(self._is_hidden(citation.path, on_page) for citation in statement.citations)

    def lines(self, path: str, text: str, page: Page) -> set[int]:
        """Counted from 1. Whole paragraphs go, with what leans on them or only heads them."""
        if not self.hidden and (is_private(path) or not names_private(text)):
            return set()
        lines = split_lines(text)
        naming = {at for at, line in enumerate(lines, 1) if self._names_hidden(line, path)}
        derived = [s for s in page.statements if self.is_derived(s, path)]
        gone = {at for s in derived for at in _numbers(s.lines)}
        said = {s.words for s in derived}
        headed = {
            heading.section
            for heading in page.headings
            if heading.lines.start + 1 in naming and not names_private(heading.words)
        }
        for s in page.statements:
            own = {*_numbers(s.lines)}
            is_headed = not headed.isdisjoint(_sections([s]))
            is_headed |= bool(s.columns) and s.container.start + 1 in naming
            is_credited = bool(s.credit) and self._is_credited(s, lines, naming)
            is_leaning = any(words in s.lead_in for words in said if words and s.lead_in)
            if own & (naming | gone) or is_headed or is_credited or is_leaning:
                gone |= own
                said.add(s.words)
        cut = [s for s in page.statements if s.line in gone]
        kept = [s for s in page.statements if s.line not in gone]
        emptied = {s.container for s in cut} - {s.container for s in kept}
        bare = _sections(cut) - _sections(kept)
        unused = {x for s in cut for x in s.labels} - {x for s in kept for x in s.labels}
        spans = [*emptied, *(heading.lines for heading in page.headings if heading.section in bare)]
        spans += [
            note.lines
            for note in page.footnotes
            if note.label in unused or naming.intersection(_numbers(note.lines))
        ]
        summary = _summary(page.frontmatter.raw) if derived else ()
        return {*naming, *gone, *summary, *(at for span in spans for at in _numbers(span))}

    @cached_property
    def _resolver(self) -> Resolver:
        return Resolver(self._layout, self._paths)

    def _names_hidden(self, line: str, on_page: str) -> bool:
        if names_private(line) and not is_private(on_page):
            return True
        is_written = "/" in line and any(path in line for path in self.hidden if "/" in path)
        return is_written or any(self._is_hidden(to, on_page) for to in targets_in(line))

    def _is_hidden(self, target: str, on_page: str) -> bool:
        if names_private(target) and not is_private(on_page):
            return True
        found = self._resolver.resolve(target, on_page)
        return found in self.hidden if found else name_key(target) in self._names

    @staticmethod
    def _is_credited(statement: Written, lines: list[str], naming: set[int]) -> bool:
        """Its credit is the last line of its quotation."""
        filled = (at for at in _numbers(statement.container) if lines[at - 1].strip("> \t\r\n"))
        return max(filled, default=0) in naming


def _numbers(lines: Lines) -> range:
    return range(lines.start + 1, lines.end + 1)


def _sections(statements: Iterable[Written]) -> set[tuple[str, ...]]:
    return {s.section[: depth + 1] for s in statements for depth in range(len(s.section))}


def _summary(frontmatter: str) -> Iterator[int]:
    """A summary is one of the page's sentences, and nothing says which source it is from."""
    is_inside = False
    for at, line in enumerate(split_lines(frontmatter), 1):
        is_inside = bool(_SUMMARY.match(line)) or (is_inside and line[0].isspace())
        yield from [at] * is_inside
