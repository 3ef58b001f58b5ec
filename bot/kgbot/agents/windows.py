"""Cutting a source into windows that fit a model, and showing one with its numbers."""

from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from kgbot.wiki.source import HEADING_JOINT, Form, Sentence

T = TypeVar("T")

MAX_REPLY_TOKENS = 16_000


def tokens(text: str) -> int:
    """An estimate on the high side, in any script. The back end reports a true overflow."""
    return len(text.encode(errors="replace")) * 2 // 7 + 1


def reply_tokens(context_tokens: int) -> int:
    return min(MAX_REPLY_TOKENS, context_tokens // 3)


def clip(text: str, budget: int) -> str:
    """Whole lines from the start, with a word on what is left out."""
    if tokens(text) <= budget:
        return text
    kept = text.encode(errors="replace")[: budget * 7 // 2].decode(errors="ignore")
    return (kept.rpartition("\n")[0] or kept) + "\n(The rest is not shown.)"


def packed(items: Sequence[T], cost: Callable[[T], int], budget: int) -> Iterator[list[T]]:
    """Runs of items that each stay within the budget, unless one item alone is over it."""
    run: list[T] = []
    used = 0
    for item in items:
        if run and used + cost(item) > budget:
            yield run
            run, used = [], 0
        run.append(item)
        used += cost(item)
    if run:
        yield run


def windows(sentences: Sequence[Sentence], budget: int) -> Iterator[Sequence[Sentence]]:
    """Every sentence once. A window ends with a section, else with a paragraph, where it can."""
    start = 0
    while start < len(sentences):
        end, used = start, 0
        while end < len(sentences) and (end == start or used + _cost(sentences, end) <= budget):
            used += _cost(sentences, end)
            end += 1
        if end < len(sentences):
            late = range(end, (start + end) // 2, -1)
            sections = (n for n in late if sentences[n].headings != sentences[n - 1].headings)
            blocks = (n for n in late if sentences[n].block != sentences[n - 1].block)
            end = next(sections, next(blocks, end))
        yield sentences[start:end]
        start = end


def numbered(sentences: Sequence[Sentence]) -> str:
    return "\n".join(_shown(s, sentences[n - 1] if n else None) for n, s in enumerate(sentences))


def _cost(sentences: Sequence[Sentence], index: int) -> int:
    return tokens(_shown(sentences[index], sentences[index - 1] if index else None))


def _shown(sentence: Sentence, before: Sentence | None) -> str:
    lead = ""
    if sentence.setting and (before is None or before.setting != sentence.setting):
        lead = f"\n## {HEADING_JOINT.join(sentence.setting)}\n"
    elif before and before.block != sentence.block and sentence.form is Form.PROSE:
        lead = "\n"
    if sentence.form is Form.ROW and (before is None or before.block != sentence.block):
        lead += f"(table: {' | '.join(sentence.columns)})\n"
    if sentence.form is Form.CODE:
        code = "".join(f"\n    {line}" for line in sentence.plain.split("\n"))
        return f"{lead}[{sentence.number}] (code){code}"
    bullet = "  " * sentence.depth + "- " if sentence.form in (Form.ITEM, Form.STEP) else ""
    return f"{lead}[{sentence.number}] {bullet}{sentence.plain}"
