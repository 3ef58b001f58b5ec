"""A source's numbered lists, which a page may retell only whole and in order."""

from collections.abc import Sequence
from itertools import groupby

from kgbot.agents.draft import Line
from kgbot.wiki.source import Document, Form, Sentence


class Procedures:
    def __init__(self, document: Document) -> None:
        blocks = [list(b) for _, b in groupby(document.sentences, key=lambda s: s.block)]
        runs = groupby(blocks, key=lambda block: (_is_in_list(block[0]), block[0].headings))
        lists = [[s for block in run for s in block] for (is_in, _), run in runs if is_in]
        self._lists = [{s.number for s in run} for run in lists if run[0].form is Form.STEP]
        self._steps = {s.number for s in document.sentences if s.form is Form.STEP and not s.depth}

    def around(self, lines: Sequence[Line]) -> set[int]:
        """The lines' evidence, and all of any numbered list that some of it is in."""
        cited = {number for line in lines for number in line.evidence}
        return cited.union(*(numbers for numbers in self._lists if numbers & cited))

    def are_whole(self, lines: Sequence[Line]) -> bool:
        steps = self._steps & self.around(lines)
        cited = [steps.intersection(line.evidence) for line in lines]
        order = [max(numbers) for numbers in cited if numbers]
        return steps == set().union(*cited) and order == sorted(order)


def _is_in_list(sentence: Sentence) -> bool:
    return sentence.form is Form.STEP or sentence.depth > 0
