"""Where sentences and clauses end."""

from collections.abc import Iterator

from kgbot.evidence.words import Token, folded_at, vocabulary

_STOPS = frozenset(".!?。।؟")
_PAUSES = frozenset(",;:()—–、،")
_CONJUNCTIONS = vocabulary("""
    and but because while whereas although though if when whenever unless which so however since
    aber sondern und weil wenn mais et pero но 但
""")
_LONGEST_CLAUSE = 60  # Tokens. Text without punctuation is cut, to keep the work linear.


def split_clauses(tokens: list[Token]) -> Iterator[tuple[int, str, list[Token]]]:
    """Each clause with its sentence's number and the word or mark that leads into it."""
    tokens = _asides_last(tokens)
    sentence, link, in_code = 0, "", False
    clause: list[Token] = []
    for index, token in enumerate(tokens):
        if token.text == "`":
            in_code ^= folded_at(tokens, index - 1) != "`"
            continue
        touches = index + 1 < len(tokens) and tokens[index + 1].start == token.end
        inside = touches and token.text.isascii() and tokens[index + 1].text != '"'
        stop = token.text in _STOPS and not inside
        pause = token.text in _PAUSES or token.folded in _CONJUNCTIONS
        pause = pause or (token.text == "-" and not touches)
        if ((stop or pause) and not in_code) or len(clause) == _LONGEST_CLAUSE:
            if clause:
                yield sentence, link, clause
            sentence, link, clause = sentence + stop, token.folded, []
        if token.text[0].isalnum() and (not pause or token.folded == "unless"):
            # Code is only ever a thing spoken of, even `not` and `None`.
            clause.append(Token("`", token.folded, token.start) if in_code else token)
    if clause:
        yield sentence, link, clause


def _asides_last(tokens: list[Token]) -> list[Token]:
    """Move what is in brackets to the end of its sentence, so that it cuts no clause in two."""
    ordered: list[Token] = []
    asides: list[Token] = []
    depth = 0
    for index, token in enumerate(tokens):
        if depth or token.text == "(":
            depth += (token.text == "(") - (token.text == ")")
            asides.append(token)
            continue
        if token.text in _STOPS and not (
            index + 1 < len(tokens) and tokens[index + 1].start == token.end
        ):
            ordered += asides
            asides = []
        ordered.append(token)
    return ordered + asides
