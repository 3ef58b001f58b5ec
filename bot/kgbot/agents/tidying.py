"""Text as models send it, made plain."""

import re

from kgbot.wiki.markup import INLINE, code_span, markdown_plain, spans, visible, words

MAX_NAME = 120
NOT_A_NAME = re.compile(r"://|www\.|[<>{}]|\]\(")


def plain_text(text: str) -> str:
    """Models add links, bold type, bullets and sentence numbers though they are asked not to."""

    def unlinked(match: re.Match[str]) -> str:
        is_link = match["target"] is not None or match["text"] is not None or match["label"]
        follows_word = match.start() and match.string[match.start() - 1] not in " (\"'"
        keeps = not is_link or (follows_word and not match["label"])
        return match[0] if keeps else markdown_plain(match[0])

    text = INLINE.sub(unlinked, visible(text))
    text = re.sub(r"^(?:[-*•]|\d{1,2}[.)]) |(?: \[\d+(?:, ?\d+)*\])+(?=\.?$)", "", text)
    return re.sub(r"(?<![\w`*])\*\*(?=[\w`])([^*]+)(?<=\S)\*\*(?![\w*])", r"\1", text)


def plain_name(text: str) -> str:
    name = words(plain_text(text))
    return name if len(name) <= MAX_NAME and not NOT_A_NAME.search(name) else ""


def cells_of(row: str) -> tuple[str, ...]:
    cells = [""]
    for text, is_code in spans(row.strip("| ")):
        first, *rest = (
            [code_span(text) if "`" in text else f"`{text}`"] if is_code else text.split("|")
        )
        cells[-1] += first
        cells += rest
    return tuple(cell.strip() for cell in cells)
