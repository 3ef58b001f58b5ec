"""Taking statements out of a passage, together with whatever cannot stand without them."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from kgbot.wiki.changes import Add
from kgbot.wiki.history import Outlives, leans_back
from kgbot.wiki.page import Written
from kgbot.wiki.source import Form
from kgbot.wiki.statement import Statement, opens_list


def dependants(statements: Sequence[Statement], position: int) -> range:
    """A procedure that lacks a step misleads, and so does a list without the line that opens it."""
    if statements[position].form is Form.STEP:
        steps = [at for at, statement in enumerate(statements) if statement.form is Form.STEP]
        fresh = [at for at, s in enumerate(statements) if s.form is Form.PROSE and s.opens]
        start = steps[0] - (steps[0] > 0 and opens_list(statements[steps[0] - 1].words))
        return range(start, next((at for at in fresh if at > steps[-1]), len(statements)))
    end = position + 1
    while opens_list(statements[position].words) and end < len(statements):
        if statements[end].form is Form.PROSE and statements[end].opens:
            break
        end += 1
    return range(position + 1, end)


def take_out(
    edit: Add, positions: Collection[int], outlives: Outlives
) -> tuple[Add, tuple[Statement, ...]]:
    """What is left, which may be nothing, and what went."""
    old = edit.statements
    gone = {
        n for at in positions for n in (at, *dependants(old, at), *_followers(old, at, outlives))
    }
    for at, statement in enumerate(old):
        if opens_list(statement.words) and gone.issuperset(dependants(old, at) or [at]):
            gone.add(at)
    return replace(edit, statements=left_of(old, gone)), tuple(old[at] for at in sorted(gone))


def left_of(statements: Sequence[Statement], gone: Collection[int]) -> tuple[Statement, ...]:
    """What is left of a paragraph does not run on in the one above."""
    kept, opens = [], False
    for at, statement in enumerate(statements):
        if at in gone:
            opens = opens or statement.opens
        else:
            kept.append(replace(statement, opens=opens or statement.opens))
            opens = False
    return tuple(kept)


def _followers(statements: Sequence[Statement], position: int, outlives: Outlives) -> range:
    """The rest of a list item and those under it; or the sentences that go on with "It"."""
    first, end = statements[position], position + 1
    before = "" if first.opens or not position else statements[position - 1].words
    for later in statements[end:]:
        if (
            first.form is Form.PROSE
            and end == position + 1
            and outlives(later.words, first.words, before)
        ):
            break
        runs_on = later.form is Form.PROSE and not later.opens
        is_under = later.form in (Form.ITEM, Form.STEP) and later.depth > first.depth
        if not (
            runs_on or is_under if first.form is Form.ITEM else runs_on and leans_back(later.words)
        ):
            break
        end += 1
    return range(position + 1, end)


def statement_of(written: Written) -> Statement:
    """Ready to be set again elsewhere, on its own."""
    cells = tuple(written.words.split(" | "))
    if written.form is Form.ROW and len(cells) == len(written.columns):
        return Statement(Form.ROW, "", written.citations, cells=cells, columns=written.columns)
    form = Form.CODE if written.form is Form.CODE else Form.PROSE
    return Statement(form, written.plain if written.is_bots else written.words, written.citations)
