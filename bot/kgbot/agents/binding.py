"""From a draft to edits. Code copies every quotation here, so a writer cannot invent one."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import groupby

from kgbot.agents.draft import Block, Draft, Line, PageDraft, Revision, Shape
from kgbot.wiki.changes import Add, Conflict, Edit, Relate, Retire, Revise, Setback, Topic
from kgbot.wiki.layout import PageType
from kgbot.wiki.markup import INLINE, code_span, markdown_plain, spans, visible, words
from kgbot.wiki.names import slug
from kgbot.wiki.page import Written
from kgbot.wiki.parse import parse_page
from kgbot.wiki.snapshot import Snapshot
from kgbot.wiki.source import Document, Form, Origin, Sentence
from kgbot.wiki.statement import Citation, Statement
from kgbot.wiki.terms import Phrases

MAX_NAME = 120
MAX_NAMES = 5
MAX_STATEMENT = 1_000
MAX_CITATIONS = 12

_FORMS = {Shape.LIST: Form.ITEM, Shape.STEPS: Form.STEP, Shape.TABLE: Form.ROW}
_NOT_A_NAME = re.compile(r"://|www\.|[<>{}]|\]\(")


class Binder:
    def __init__(self, path: str, document: Document, wiki: Snapshot) -> None:
        self._path, self._document, self._wiki = path, document, wiki
        self.own = Topic(document.title, PageType.SOURCE)
        self.setbacks: list[Setback] = []

    def edits(self, draft: Draft) -> Iterator[Edit]:
        for page in draft.pages:
            topic = self._topic(page)
            for block in page.blocks:
                yield from self._block(topic, block)
            if topic.type is not PageType.SOURCE:
                yield from (Relate(topic.title, visible(name)) for name in page.related[:MAX_NAMES])
        for revision in draft.revisions:
            yield from self._revision(revision)
        for contradiction in draft.contradictions:
            cited = self._citations(contradiction.evidence)
            for path, _ in self._find(contradiction.label) if cited else ():
                yield Conflict(contradiction.label, path, cited)

    def sentences(self, evidence: Iterable[int]) -> list[Sentence]:
        return list(filter(None, map(self._document.sentence, sorted(set(evidence)))))

    def quotations(
        self, topic: Topic, section: tuple[str, ...] | None, sentences: Sequence[Sentence]
    ) -> Iterator[Add]:
        """Credited where they stand; or, with no `section`, on the source's page under its own."""
        for headings, run in groupby(sentences, key=lambda sentence: sentence.headings):
            statements: list[Statement] = []
            before: Sentence | None = None
            for sentence in run:
                joins = before and (before.block, before.number + 1) == (
                    sentence.block,
                    sentence.number,
                )
                statements.append(Statement.quoting(self._path, sentence, opens=not joins))
                before = sentence
            if section is None or (topic.type is PageType.SOURCE and section == headings):
                yield Add(self.own, headings, tuple(statements))
            else:
                yield Add(topic, section, tuple(statements), credited=True)

    def statement(self, line: Line, form: Form, columns: tuple[str, ...]) -> Statement | None:
        text, citations = _plain(line.text), self._citations(line.evidence)
        cells = _cells(text) if form is Form.ROW else ()
        if not (0 < len(words(text).strip("| ")) <= MAX_STATEMENT and len(cells) == len(columns)):
            return None
        if not 0 < len(citations) <= MAX_CITATIONS:
            return None
        return Statement(form, "" if cells else text, citations, False, 0, cells, columns)

    def _citations(self, evidence: Iterable[int]) -> tuple[Citation, ...]:
        return tuple(dict.fromkeys(Citation.of(self._path, s) for s in self.sentences(evidence)))

    def _topic(self, page: PageDraft) -> Topic:
        title = _name(page.title)
        if page.type is PageType.SOURCE or not title:
            return self.own
        aliases, tags = (
            tuple(dict.fromkeys(n for n in map(_name, names) if self._phrases.count(n)))[:MAX_NAMES]
            for names in (page.aliases, page.tags)
        )
        return Topic(title, page.type, aliases, tuple(dict.fromkeys(map(slug, tags))))

    @cached_property
    def _phrases(self) -> Phrases:
        sentences = self._document.sentences
        headings = {sentence.heading for sentence in sentences}
        return Phrases([self._document.title, *headings, *(s.plain for s in sentences)])

    def _block(self, topic: Topic, block: Block) -> Iterator[Add]:
        cited = self.sentences(number for line in block.lines for number in line.evidence)
        for line in block.lines:
            if not self.sentences(line.evidence):
                reason = "It names no sentence of the source."
                self.setbacks.append(
                    Setback(visible(line.text)[:MAX_STATEMENT], reason, dropped=True)
                )
        if block.shape is Shape.QUOTE and cited and block.section == cited[0].headings:
            yield from self.quotations(topic, block.section, cited)
            return
        section = tuple(filter(None, map(self._heading, block.section)))
        code = [sentence for sentence in cited if sentence.form is Form.CODE]
        # What a model said is always shown as such.
        credited = self._document.origin is Origin.MODEL and topic.type is not PageType.SOURCE
        if block.shape is Shape.QUOTE or (block.shape is Shape.CODE and not code):
            yield from self.quotations(topic, section, cited)
        elif block.shape is Shape.CODE:
            copied = tuple(Statement.quoting(self._path, sentence) for sentence in code)
            yield Add(topic, section, copied, credited)
        else:
            yield from self._prose(Add(topic, section, (), credited), block)

    def _heading(self, text: str) -> str:
        if text == self._document.title:
            return text
        name = _name(text.lstrip("# "))
        is_taken = name.casefold() in map(str.casefold, self._wiki.layout.closing_headings)
        return name if name and not is_taken else "Details"

    def _prose(self, passage: Add, block: Block) -> Iterator[Add]:
        form = _FORMS.get(block.shape, Form.PROSE)
        columns = tuple(map(_plain, block.columns)) if form is Form.ROW else ()
        lines = [line for line in block.lines if self.sentences(line.evidence)]
        made = [(line, self.statement(line, form, columns)) for line in lines]
        if statements := [statement for _, statement in made if statement]:
            first = replace(statements[0], opens=True)
            yield replace(passage, statements=(first, *statements[1:]))
        for line in (line for line, statement in made if statement is None):
            reason = "It is empty, too long, or does not fit its table."
            self.setbacks.append(Setback(visible(line.text)[:MAX_STATEMENT], reason, dropped=False))
            yield from self.quotations(
                passage.topic, passage.section, self.sentences(line.evidence)
            )

    def _revision(self, revision: Revision) -> Iterator[Edit]:
        if self._document.origin is Origin.MODEL:
            return
        for path, old in self._find(revision.label):
            if not revision.line.text.strip():
                yield Retire(revision.label, path)
                continue
            form = Form.PROSE if old.form is Form.CODE or old.credit else old.form
            new = self.statement(revision.line, form, old.columns if form is Form.ROW else ())
            if new is not None:
                kept = old.citations if revision.keeps_evidence else ()
                citations = tuple(dict.fromkeys((*kept, *new.citations)))
                yield Revise(revision.label, path, replace(new, citations=citations, opens=True))

    def _find(self, label: str) -> Iterator[tuple[str, Written]]:
        for entry in self._wiki.topics:
            text = self._wiki.texts[entry.path]
            if f"[^{label}]" in text and (statement := parse_page(text).by_label.get(label)):
                yield entry.path, statement


def _plain(text: str) -> str:
    """Models add links, bold type, bullets and sentence numbers though they are asked not to."""

    def unlinked(match: re.Match[str]) -> str:
        is_link = match["target"] is not None or match["text"] is not None or match["label"]
        follows_word = match.start() and match.string[match.start() - 1] not in " (\"'"
        keeps = not is_link or (follows_word and not match["label"])
        return match[0] if keeps else markdown_plain(match[0])

    text = INLINE.sub(unlinked, visible(text))
    text = re.sub(r"^(?:[-*•]|\d{1,2}[.)]) |(?: \[\d+(?:, ?\d+)*\])+(?=\.?$)", "", text)
    return re.sub(r"(?<![\w`*])\*\*(?=[\w`])([^*]+)(?<=\S)\*\*(?![\w*])", r"\1", text)


def _name(text: str) -> str:
    name = words(_plain(text))
    return name if len(name) <= MAX_NAME and not _NOT_A_NAME.search(name) else ""


def _cells(row: str) -> tuple[str, ...]:
    cells = [""]
    for text, is_code in spans(row.strip("| ")):
        first, *rest = (
            [code_span(text) if "`" in text else f"`{text}`"] if is_code else text.split("|")
        )
        cells[-1] += first
        cells += rest
    return tuple(cell.strip() for cell in cells)
