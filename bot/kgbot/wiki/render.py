"""Plays a change set on a wiki. The same change set, wiki and date always give the same text."""

import posixpath
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from kgbot.wiki import editing
from kgbot.wiki.changes import Add, Archive, ChangeSet, Recite, Relate, Retire, Revise, Topic
from kgbot.wiki.diff import PageChange, changed_pages
from kgbot.wiki.frontmatter import Value, read_frontmatter, set_key, write_frontmatter
from kgbot.wiki.history import is_history
from kgbot.wiki.index import updated_index
from kgbot.wiki.layout import PageType
from kgbot.wiki.links import page_link, targets_in
from kgbot.wiki.log import Deed, LogEntry, appended_log
from kgbot.wiki.markup import escape, markdown_words
from kgbot.wiki.names import file_stem, name_key, opaque_name, slug
from kgbot.wiki.page import FORMAT, Lines, Written
from kgbot.wiki.page_keys import dated, first_keys, with_derived_keys
from kgbot.wiki.page_paths import free_path
from kgbot.wiki.parse import parse_page, split_lines
from kgbot.wiki.provenance import credit_line, source_keys, source_line
from kgbot.wiki.relinking import with_listed_link
from kgbot.wiki.repeats import not_yet_said
from kgbot.wiki.revisable import revisable
from kgbot.wiki.snapshot import Snapshot, entry_of
from kgbot.wiki.source import Form
from kgbot.wiki.source_outline import later_sections, without_spent_headings
from kgbot.wiki.statement import Statement
from kgbot.wiki.typeset import HEADER_LINES, Typesetter, footnote_line, labels_of, marks


@dataclass(frozen=True)
class Rendering:
    files: Mapping[str, str]
    """Every file that changes, the index and the log included."""
    pages: tuple[PageChange, ...]
    slug: str
    origins: Mapping[tuple[str, str], Sequence[tuple[int, int]]]
    """For a page and a label that was added or removed, the edits and the positions in them."""


def render(base: Snapshot, changes: ChangeSet, domain: str, date: str) -> Rendering:
    pages = _Pages(base, changes, domain, date)
    pages.play()
    layout = base.linking
    changed = changed_pages(base, replace(base, texts={**base.texts, **pages.texts}))
    files = {change.path: pages.texts[change.path] for change in changed}
    subject = slug(posixpath.basename(pages.own).removesuffix(".md"))
    counts = sum(len(c.added) for c in changed), sum(len(c.removed) for c in changed)
    index = updated_index(layout, base.texts.get(layout.index), changed, date)
    reasoning = f"Added {counts[0]} and removed {counts[1]} statements from this source."
    read = [changes.provenance.source.path]
    created = sum(change.before is None for change in changed)
    deed = Deed(changes.run_id, changes.writer, read, list(files), reasoning, created)
    files[layout.log] = appended_log(
        layout, base.texts.get(layout.log), LogEntry(date, subject), deed
    )
    if index != base.texts.get(layout.index):
        files[layout.index] = index
    return Rendering(files, changed, subject, pages.origins)


class _Pages:
    def __init__(self, base: Snapshot, changes: ChangeSet, domain: str, date: str) -> None:
        self._base, self._changes, self._domain, self._date = base, changes, domain, date
        self._layout = base.linking
        self._names: dict[str, str] = {}
        self._placed: dict[str, dict[tuple[str, ...], Statement]] = {}
        """By page and labels. Their footnotes come last, so that they are not parsed each time."""
        self.texts: dict[str, str] = {}
        self.origins: dict[tuple[str, str], list[tuple[int, int]]] = {}
        self.own = self._own_page()

    def play(self) -> None:
        edits = self._changes.edits
        paths = {n: self._page_for(e.topic) for n, e in enumerate(edits) if isinstance(e, Add)}
        related = [pair for e in edits if isinstance(e, Relate) if (pair := self._pair(e))]
        pages = dict.fromkeys([*paths.values(), *(other for _, other in related)])
        named = [(name, path) for path in pages for name in entry_of(path, self._text(path)).names]
        named += [
            (a, paths[n])
            for n, e in enumerate(edits)
            if isinstance(e, Add)
            for a in e.topic.aliases
            if paths[n] not in self._base.texts and self._find([a]) == paths[n]
        ]
        self._linkable = {name: path for name, path in reversed(named) if path != self.own}
        for number, edit in enumerate(edits):
            match edit:
                case Add():
                    self._add(number, paths[number], edit)
                case Revise() | Retire():
                    self._alter(number, edit)
                case Recite():
                    self._recite(edit)
                case Archive():
                    self._archive(number, edit)
        for path, other in related:
            self._point(path, other)
            self._point(other, path)
        for path in (path for path in self._placed if path != self.own):
            self._point(self.own, path)
            self._point(path, self.own)
        for path, placed in self._placed.items():
            defined = {note.label for note in parse_page(self.texts[path]).footnotes}
            notes = [
                footnote_line(self._layout, citation, label, path)
                for labels, statement in placed.items()
                for label, citation in zip(labels, statement.citations, strict=True)
                if label not in defined
            ]
            if notes:
                self.texts[path] = editing.append_footnotes(self.texts[path], notes)
        self.texts[self.own] = without_spent_headings(self._base, self.own, self.texts[self.own])
        for path, text in self.texts.items():
            if text != self._base.texts.get(path):
                text = with_derived_keys(self._layout, self._base.texts.get(path), text)
                self.texts[path] = dated(self._layout, text, self._date)

    def _text(self, path: str) -> str:
        return self.texts[path] if path in self.texts else self._base.texts.get(path, "")

    def _own_page(self) -> str:
        provenance = self._changes.provenance
        keys = source_keys(provenance)
        entry = self._base.source_pages.get(provenance.source.path)
        if entry is None:
            is_titled = self._layout.titled_files
            name = provenance.title if is_titled else file_stem(provenance.source.path)
            topic = Topic(provenance.title, PageType.SOURCE)
            path = self._start(topic, name, provenance.source.path, keys)
            line = source_line(read_frontmatter(self.texts[path]), path)
            self.texts[path] += f"\n{line}\n"
            return path
        text = self._base.texts[entry.path]
        old_line = source_line(read_frontmatter(text), entry.path)
        for key, value in keys.items():
            text = set_key(text, key, value, add=True)
        line = source_line(read_frontmatter(text), entry.path)
        self.texts[entry.path] = text.replace(f"\n{old_line}", f"\n{line}", 1)
        return entry.path

    def _start(self, topic: Topic, name: str, salt: str, more: Mapping[str, Value]) -> str:
        if self._layout.is_private:
            own = self._changes.provenance.source.id if topic.type is PageType.SOURCE else ""
            name, salt = own or opaque_name(self._changes.salt, name), self._changes.salt
        path = free_path(self._layout, topic.type, name, salt, [*self._base.paths, *self.texts])
        keys = first_keys(
            self._layout, path, topic.type.value, topic.title, self._domain, self._date
        )
        block = write_frontmatter({**keys, **more, "kgbot_format": FORMAT})
        self.texts[path] = f"{block}\n# {escape(topic.title)}\n"
        return path

    def _find(self, names: Sequence[str]) -> str | None:
        for name in names:
            if path := self._names.get(name_key(name)):
                return path
            if entry := self._base.topic([name]):
                return entry.path
        return None

    def _page_for(self, topic: Topic) -> str:
        if topic.type is PageType.SOURCE:
            return self.own
        names = (topic.title, *topic.aliases)
        # Two topics may share an alias, so one counts only where it is the other's title.
        titled = (
            path
            for alias in topic.aliases
            if (path := self._find([alias]))
            and name_key(entry_of(path, self._text(path)).title) == name_key(alias)
        )
        found = self._find([topic.title]) or next(titled, None)
        path = found or self._start(topic, topic.title, topic.title, {})
        self._names |= {name_key(name): path for name in names if self._find([name]) is None}
        return path

    def _pair(self, edit: Relate) -> tuple[str, str] | None:
        path, other = self._find([edit.title]), self._find([edit.other])
        return (path, other) if path and other and path != other else None

    def _typesetter(self, path: str) -> Typesetter:
        targets = {link.target for link in parse_page(self._text(path)).links}
        linked = self._linked(path, targets, self._linkable.values())
        unlinked = {name: to for name, to in self._linkable.items() if to not in linked}
        return Typesetter(self._layout, path, unlinked)

    def _linked(self, path: str, targets: Collection[str], pages: Iterable[str]) -> set[str]:
        """Those of the pages, new ones included, that any of the links leads to."""
        found = {self._base.resolver.resolve(target, path) for target in targets}
        ours = {to: targets_in(page_link(self._layout, to, "page", path)) for to in pages}
        return {to for to, own in ours.items() if to in found or next(own) in targets}

    def _add(self, number: int, path: str, edit: Add, credit: str = "") -> None:
        if edit.credited and not credit:
            heading = edit.statements[0].citations[0].heading
            credit = credit_line(self._layout, self._changes.provenance, self.own, heading, path)
        page, placed = parse_page(self._text(path)), self._placed.get(path, {}).values()
        fresh = dict(not_yet_said(page, placed, edit, markdown_words(credit)))
        if not fresh:
            return
        text, columns = self._text(path), next(iter(fresh.values())).columns
        above = editing.last_in(page, edit.section)
        after = split_lines(text)[above.container.start] if above and not credit else ""
        block = self._typesetter(path).passage(list(fresh.values()), credit, after)
        if not credit and (end := editing.table_end(page, edit.section, columns)):
            self.texts[path] = editing.splice(text, Lines(end, end), block[HEADER_LINES:])
        else:
            history = self._layout.history_heading
            has_history = any(is_history(statement, history) for statement in page.statements)
            closing = (*self._layout.closing_headings, *[history] * has_history)
            later = later_sections(self._changes.outline, edit.section) if path == self.own else ()
            self.texts[path] = editing.append_to_section(text, edit.section, block, closing, later)
        for position, statement in fresh.items():
            self._cite(path, statement, markdown_words(credit), (number, position))
        self._name(path, edit.topic)

    def _cite(self, path: str, statement: Statement, credit: str, origin: tuple[int, int]) -> None:
        labels = labels_of(statement, credit)
        self._placed.setdefault(path, {})[labels] = statement
        self.origins.setdefault((path, labels[0]), []).append(origin)

    def _name(self, path: str, topic: Topic) -> None:
        """Gives the page those of a topic's names and tags that it lacks and that are free."""
        text = self.texts[path]
        entry = entry_of(path, text)
        known = {name_key(name) for name in entry.names}
        offered = () if path == self.own else (topic.title, *topic.aliases)
        names = {name_key(n): n for n in offered if self._find([n]) == path}
        aliases = [name for key, name in names.items() if key not in known]
        if aliases and read_frontmatter(text).is_flat("aliases"):
            text = set_key(text, "aliases", [*entry.aliases, *aliases])
        if topic.tags and path not in self._base.texts and not read_frontmatter(text).texts("tags"):
            text = set_key(text, "tags", topic.tags)
        self.texts[path] = text

    def _alter(self, number: int, edit: Revise | Retire) -> None:
        path, text = edit.path, self._text(edit.path)
        old = revisable(self._layout, path, parse_page(text)).get(edit.label)
        if old is None:
            return
        self.origins.setdefault((path, edit.label), []).append((number, 0))
        changed = self._in_place(path, old, edit.statement) if isinstance(edit, Revise) else None
        if isinstance(edit, Revise) and changed is not None:
            self.texts[path] = editing.remove_footnotes(changed, old.labels)
            self._cite(path, edit.statement, old.credit, (number, 0))
            return
        self.texts[path] = editing.remove_statement(text, old)
        if isinstance(edit, Revise):
            topic = Topic(entry_of(path, text).title, PageType.CONCEPT)
            self._add(number, path, Add(topic, old.section, (edit.statement,)))

    def _archive(self, number: int, edit: Archive) -> None:
        path, page = edit.path, self._base.source_pages.get(edit.provenance.source.path)
        if page is None or not parse_page(self._text(path)).by_label.keys() >= set(edit.labels):
            return
        for label in reversed(edit.labels):
            self._alter(number, Retire(label, path))
        heading = edit.statements[0].citations[0].heading
        credit = credit_line(self._layout, edit.provenance, page.path, heading, path)
        topic = Topic(entry_of(path, self._text(path)).title, PageType.CONCEPT)
        section = (self._layout.history_heading,)
        self._add(number, path, Add(topic, section, edit.statements, credited=True), credit)

    def _recite(self, edit: Recite) -> None:
        text = self._text(edit.path)
        page = parse_page(text)
        statement = page.by_label.get(edit.label)
        new = dict(zip(statement.labels, edit.citations, strict=False)) if statement else {}
        for note in reversed(page.footnotes):
            if note.label in new:
                line = footnote_line(self._layout, new[note.label], note.label, edit.path)
                text = editing.splice(text, note.lines, [line])
        if new:
            self.texts[edit.path] = text

    def _in_place(self, path: str, old: Written, new: Statement) -> str | None:
        """The page with `new` standing where `old` stood, if it can stand there."""
        text, labels = self._text(path), labels_of(new, old.credit)
        if old.credit or old.form is Form.CODE or (old.form is Form.ROW) != bool(new.cells):
            return None
        setter = self._typesetter(path)
        raw = setter.row(new, marks(labels)) if new.cells else setter.line(new, marks(labels))
        return editing.replace_within(text, old.lines, old.raw, raw)

    def _point(self, path: str, to: str) -> None:
        text = self._text(path)
        related, sources = self._layout.closing_headings
        if self._linked(path, {pointer.target for pointer in parse_page(text).pointers}, [to]):
            return
        item = f"- {page_link(self._layout, to, entry_of(to, self._text(to)).title, path)}"
        heading = sources if to == self.own else related
        self.texts[path] = with_listed_link(self._layout, text, heading, item)
