"""Whether a page shows truly who said something: a model, the user or another speaker."""

import re

from kgbot.wiki.diff import PageChange
from kgbot.wiki.markup import words
from kgbot.wiki.page import Written
from kgbot.wiki.provenance import shown_credit
from kgbot.wiki.quoting import Sources, fitting_credits
from kgbot.wiki.source import Document, Origin, Sentence
from kgbot.wiki.statement import Citation

_USER = (
    r"\b(?:users?|owner|human|author|(?:be)?nutzer(?:in|s)?|utilisat(?:eur|rice)|usu[aá]ri[oa]"
    r"|utente|gebruiker|пользовател\w*)\b|用户|用戶|ユーザー|사용자"
)
_WORDS_FOR_THE_USER = (
    re.compile(_USER, re.IGNORECASE),
    re.compile(r"\b(?:I|[Mm][ey]|[Ww]e|[Oo]ur|[Ii]ch|[Ww]ir|[Jj]e|[Nn]ous)\b"),
)
_REPORTS_THE_USER = re.compile(
    rf"^\W*(?:the )?(?:user|owner|human|me|you)\W*(?:$|:)|(?:\baccording to|\bby) the (?:{_USER})"
    rf"|(?:{_USER})(?:['’]s (?:own|words?|views?|opinions?|decisions?|statements?)\b"
    r"| (?:(?:also|ha[sd]|then|later|\w+ly) )?"
    r"(?:sa(?:id|ys)|state[ds]|wr(?:ote|ites)|told|decided|confirm(?:ed|s)|agree[ds]"
    r"|believe[ds]|thinks|claim(?:ed|s)|report(?:ed|s)|mention(?:ed|s)|noted|explain(?:ed|s))\b)",
    re.IGNORECASE,
)


def why_misattributed(change: PageChange, statement: Written, sources: Sources) -> str:
    """Empty if it is sound, or has no true quotation. It goes on from the statement's words."""
    for citation, sentence in zip(statement.citations, sources.sentences(statement), strict=False):
        document = sources.documents[citation.path]
        at_home = citation.path == change.entry.source_path
        if fault := _wrong_credit(statement, document, sentence, at_home=at_home):
            return fault
        if document.origin_of(sentence) is Origin.MODEL and (
            _stands_under_the_user(change, statement, document, sentence)
            or _speaks_for_the_user(statement, sources)
        ):
            return "gives a model's words as the user's. Say only what the model said."
    return ""


def _wrong_credit(
    statement: Written, document: Document, sentence: Sentence, *, at_home: bool
) -> str:
    """A conversation's own page has several voices, so it too has to credit a model."""
    if document.origin is not Origin.CONVERSATION:
        return ""
    true = shown_credit(document, Citation.of("", sentence).heading, at_home=at_home)
    if not statement.credit:
        is_models = document.origin_of(sentence) is Origin.MODEL
        fault = f"rests on what a model said, and does not show it. Credit it: — {true}"
        return fault if is_models else ""
    if statement.credit in fitting_credits(document, sentence.voice, at_home=at_home):
        return ""
    return f"is credited to another than who said it. Cite one voice, and credit it: — {true}"


def _stands_under_the_user(
    change: PageChange, statement: Written, document: Document, sentence: Sentence
) -> bool:
    """A credit does not undo a heading "The user said". The source's own titles may be anything."""
    own = {words(title) for title in (document.title, *sentence.home)}
    new = (change.entry.title,) if change.before is None else ()
    return any(_REPORTS_THE_USER.search(h) for h in (*new, *statement.section) if h not in own)


def _speaks_for_the_user(statement: Written, sources: Sources) -> bool:
    """It may name the user, or say "I", only where its quotations do."""
    said = " ".join([statement.words, *statement.columns])
    quoted = words(" ".join(" ".join([s.plain, *s.columns]) for s in sources.sentences(statement)))
    signs = (_REPORTS_THE_USER, *_WORDS_FOR_THE_USER)
    is_new = any(sign.search(said) and not sign.search(quoted) for sign in signs)
    return is_new and not sources.is_verbatim(statement)
