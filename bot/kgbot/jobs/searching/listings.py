"""A page or a source as the index lists it."""

import posixpath
import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import date, timedelta
from itertools import accumulate, groupby

from kgbot.evidence.disowned import sets_aside
from kgbot.evidence.wording import sentences_in
from kgbot.jobs.searching.cautions import headings_of
from kgbot.jobs.searching.lines import MAX_SENTENCE, paragraphs_in, pieces_of
from kgbot.jobs.searching.linking import key_of
from kgbot.jobs.searching.masking import masked_lines, masked_paragraph
from kgbot.jobs.searching.terms import terms_in
from kgbot.store.catalogue import WITHHELD, Asides, Listing, Part
from kgbot.wiki.cards import Card, FileKind, Mention, Naming, Paragraph
from kgbot.wiki.decay import ENDED, days_overdue, last_updated, stage_of
from kgbot.wiki.history import is_history
from kgbot.wiki.layout import Layout
from kgbot.wiki.links import targets_in
from kgbot.wiki.markup import fold, markdown_words
from kgbot.wiki.names import file_stem, name_key
from kgbot.wiki.notes import note_id_in
from kgbot.wiki.page import Page, Written
from kgbot.wiki.page_keys import SUMMARY
from kgbot.wiki.parse import parse_page, split_lines
from kgbot.wiki.provenance import source_line
from kgbot.wiki.relations import stated_relations
from kgbot.wiki.screening import Screen
from kgbot.wiki.sensitivity import for_agents
from kgbot.wiki.snapshot import entry_of
from kgbot.wiki.source import HEADING_JOINT, Document, Form, Origin
from kgbot.wiki.statement import opens_list, split_voice
from kgbot.wiki.supersession import short_name
from kgbot.wiki.voice import Role

PART_CHARACTERS = 900

_IDS = ("id", "uid", "source_id")
_UNSEEN = re.compile(r"<!--.*?-->|%%.*?%%|\*\*|^\[![\w-]+\][+-]?")
_SIGNS = re.compile(r"[\W_]+")


def page_listing(layout: Layout, path: str, text: str, screen: Screen) -> Listing:
    if path in screen.hidden:
        source = _line(entry_of(path, text).source_path)
        return Listing(Card(path, FileKind.PAGE, source_path=source), WITHHELD)
    text = masked_lines(text)
    entry, page = entry_of(path, text), parse_page(text)
    gone = screen.lines(path, text, page)
    derived = [s for s in page.statements if s.line in gone and screen.is_derived(s, path)]
    shown = tuple(s for s in page.statements if s.line not in gone)
    if derived and not shown:
        # Its title is that source's too.
        return Listing(Card(path, FileKind.PAGE), WITHHELD)
    links = tuple(link for link in page.links if link.line not in gone)
    page = replace(page, statements=shown, links=links)
    keys, updated = page.frontmatter, last_updated(page.frontmatter)
    overdue = days_overdue(keys, date.max)
    summary = "" if derived else next(filter(None, map(keys.text, SUMMARY)), "")
    tags = (tag.strip("# ") for listed in keys.texts("tags") for tag in listed.split(","))
    card = Card(
        path,
        FileKind.PAGE,
        _line(entry.title),
        _line(entry.type or layout.kind_at(path) or keys.text("category")),
        tuple(map(_line, entry.aliases)),
        tuple(map(_line, filter(None, tags))),
        _line(for_agents(summary, path)),
        str(updated or ""),
        _line(stage_of(keys)),
        _line(entry.source_status),
        _line(keys.text("source_origin")),
        _line(entry.source_path),
        _line(entry.source_hash),
        str(date.max - timedelta(overdue - 1)) if overdue else "",
        "resolved" in keys.keys,
        tuple(sorted(gone)),
    )
    paragraphs = list(_paragraphs_on(layout, card, page, split_lines(text)))
    mentions = [(key_of(mention.target), mention) for mention in _mentions(path, page, paragraphs)]
    names = _names(card, [*(_line(keys.text(key)) for key in _IDS), note_id_in(card.source_path)])
    parts, asides = _parts(card, paragraphs), _asides(card, paragraphs)
    return Listing(card, names=names, links=mentions, parts=parts, asides=asides)


def source_listing(path: str, document: Document | None, state: str) -> Listing:
    if document is None:
        card = Card(path, FileKind.SOURCE, posixpath.basename(path), FileKind.SOURCE)
        return Listing(card, state, {} if state == WITHHELD else _names(card, [note_id_in(path)]))
    title = masked_lines(document.title)
    card = Card(path, FileKind.SOURCE, title, FileKind.SOURCE, updated=document.date)
    card = replace(card, status=document.status, origin=document.origin.value)
    paragraphs = list(map(masked_paragraph, paragraphs_in(document)))
    parts, asides = _parts(card, paragraphs), _asides(card, paragraphs)
    return Listing(card, state, _names(card, [note_id_in(path)]), parts=parts, asides=asides)


def _asides(card: Card, paragraphs: Sequence[Paragraph]) -> Asides:
    headings = {heading for paragraph in paragraphs for heading in headings_of(paragraph)}
    return Asides(card.stage in ENDED, sorted(filter(sets_aside, headings)))


def _paragraphs_on(
    layout: Layout, card: Card, page: Page, lines: Sequence[str]
) -> Iterator[Paragraph]:
    naming = source_line(page.frontmatter, card.path)
    shown = (s for s in page.statements if s.raw != naming)
    for _, group in groupby(shown, lambda s: s.lines):
        run = list(group)
        first = run[0]
        sentences, starts = _sentences(run, lines)
        voices = [split_voice(c.heading)[0] for s in run for c in s.citations]
        is_models = card.origin == Origin.MODEL or any(v and v.is_machine for v in voices)
        if any(sentences):
            yield Paragraph(
                sentences,
                starts,
                first.form.value,
                for_agents(HEADING_JOINT.join(first.section), card.path),
                for_agents(" | ".join(first.columns) or _opener(first), card.path),
                for_agents(first.credit, card.path),
                next((c.path for s in run for c in s.citations), ""),
                None,
                is_models or any(role in first.credit for role in (Role.MODEL, Role.BOT)),
                is_history(first, layout.history_heading),
            )


def _opener(statement: Written) -> str:
    return " ".join(filter(opens_list, statement.lead_in.split(" … ")))[-MAX_SENTENCE:]


def _sentences(run: Sequence[Written], lines: Sequence[str]) -> tuple[list[str], list[int]]:
    """In a wrapped paragraph, a sentence's line is found by counting letters."""
    span, first = run[0].lines, run[0].line
    if run[0].form is Form.CODE:
        first += bool(re.search("```|~~~", lines[span.start]))
        rows = enumerate(run[0].words.split("\n"), first)
        code = [(piece, line) for line, row in rows for piece in pieces_of(row)]
        return [piece for piece, _ in code], [line for _, line in code]
    texts = [
        piece
        for s in run
        for text in ([s.words] if s.labels or s.form is Form.ROW else sentences_in(_seen(s.words)))
        for piece in pieces_of(text)
    ]
    if span.end - span.start == 1:
        return texts, [first] * len(texts)
    ends = list(accumulate(_letters(markdown_words(x)) for x in lines[span.start : span.end]))
    offsets = list(accumulate(map(_letters, texts), initial=0))[:-1]
    return texts, [first + min(bisect_right(ends, at), len(ends) - 1) for at in offsets]


def _seen(text: str) -> str:
    return fold(_UNSEEN.sub("", text)) if len(text) < 20 * MAX_SENTENCE else text


def _letters(text: str) -> int:
    return len(_SIGNS.sub("", text))


def _mentions(path: str, page: Page, paragraphs: Sequence[Paragraph]) -> Iterable[Mention]:
    """A footnote's link stands for the first statement that has the footnote."""
    said = {p.lines[0]: p.sentences[0] for p in paragraphs}
    linking = {s.line: s.words for s in reversed(page.statements) if any(targets_in(s.raw))}
    said |= {line: text for line, text in linking.items() if for_agents(text, path) == text}
    keys = page.frontmatter
    found = [(c.path, s.line, "") for s in page.statements for c in s.citations]
    found += [(link.target, link.line, "") for link in page.links]
    found += [
        (next(targets_in(name), name.partition("|")[0]), 1, relation)
        for relation, name in stated_relations(keys)
    ]
    found += [(to, 1, "") for key in keys.keys for x in keys.texts(key) for to in targets_in(x)]
    mentions: dict[tuple[str, str], Mention] = {}
    for target, line, relation in sorted(found, key=lambda link: (link[1] == 1, link[1])):
        if for_agents(target, path) == target:
            mention = Mention(_line(target), line, relation, said.get(line, "")[:300])
            mentions.setdefault((target, relation), mention)
    return mentions.values()


def _names(card: Card, ids: Iterable[str]) -> dict[str, Naming]:
    names = {name_key(name): Naming.ALIAS for name in (*card.aliases, short_name(card.title))}
    names[name_key(card.title)] = Naming.TITLE
    names |= {name_key(name): Naming.ID for name in ids if name}
    own = key_of(card.path), name_key(file_stem(card.path))
    return dict.fromkeys(own, Naming.FILE_NAME) | names


def _parts(card: Card, paragraphs: Sequence[Paragraph]) -> list[Part]:
    runs: list[list[Paragraph]] = [[]]
    size = 0
    for paragraph in (piece for whole in paragraphs for piece in _short(whole)):
        is_first = not runs[-1] or paragraph.heading != runs[-1][0].heading
        if runs[-1] and (size > PART_CHARACTERS or is_first):
            runs.append([])
            size = 0
        runs[-1].append(paragraph._replace(is_first=is_first))
        size += len(paragraph.text)
    names = terms_in(" ".join(dict.fromkeys((card.title, *card.aliases))))
    labels = terms_in(" ".join((card.summary, *card.tags, file_stem(card.path))))
    return [
        Part(
            (
                names,
                "" if number else labels,
                terms_in(" ".join(dict.fromkeys(x for p in run for x in (p.heading, p.credit)))),
                terms_in(" ".join([*{p.lead_in: 0 for p in run}, *(p.text for p in run)])),
            ),
            run,
        )
        for number, run in enumerate(runs)
    ]


def _short(paragraph: Paragraph) -> Iterator[Paragraph]:
    """A very long one is in pieces, so that no part costs a search much."""
    sizes = accumulate(map(len, paragraph.sentences))
    for _, group in groupby(enumerate(sizes), lambda one: one[1] // (4 * PART_CHARACTERS)):
        numbers = [number for number, _ in group]
        own = slice(numbers[0], numbers[-1] + 1)
        yield paragraph._replace(
            sentences=paragraph.sentences[own],
            lines=paragraph.lines[own],
            places=paragraph.places and paragraph.places[own],
        )


def _line(text: str) -> str:
    """YAML has escapes for characters that SQLite cannot store."""
    return fold(text.encode(errors="replace").decode().replace("\0", ""))
