"""Whether a page shows truly who said something, where its source has several voices."""

import re

from kgbot.wiki.diff import PageChange
from kgbot.wiki.page import Written
from kgbot.wiki.provenance import shown_credit
from kgbot.wiki.quoting import Sources, fitting_credits
from kgbot.wiki.source import Origin, Sentence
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
    r"| (?:\w+ )?(?:sa(?:id|ys)|state[ds]|wr(?:ote|ites)|told|decided|confirm(?:ed|s)|agree[ds]"
    r"|believe[ds]|thinks|claim(?:ed|s)|report(?:ed|s)|mention(?:ed|s)|noted|explain(?:ed|s))\b)",
    re.IGNORECASE,
)


def why_misattributed(change: PageChange, statement: Written, sources: Sources) -> str:
    """Empty if it is sound, or rests on no conversation. It goes on from the statement's words."""
    for citation, sentence in zip(statement.citations, sources.sentences(statement), strict=False):
        document = sources.documents[citation.path]
        if document.origin is not Origin.CONVERSATION:
            continue
        at_home = citation.path == change.entry.source_path
        true = shown_credit(document, Citation.of("", sentence).heading, at_home=at_home)
        is_models = document.origin_of(sentence) is Origin.MODEL
        if statement.credit and statement.credit not in fitting_credits(
            document, sentence.voice, at_home=at_home
        ):
            return f"is credited to another than who said it. Cite one voice, as: — {true}"
        if is_models and not statement.credit:
            return f"rests on what a model said, and does not show it. Credit it: — {true}"
        if is_models and _speaks_for_the_user(statement, sentence, sources, document.title):
            return "gives a model's words as the user's. Say only what the model said."
    return ""


def _speaks_for_the_user(
    statement: Written, sentence: Sentence, sources: Sources, title: str
) -> bool:
    """A credit does not undo "The user said …" in the statement, or in a heading above it."""
    own = (title, sentence.thread)
    if any(_REPORTS_THE_USER.search(h) for h in statement.section if h not in own):
        return True
    if sources.is_verbatim(statement):
        return False
    said = " ".join([statement.words, *statement.columns])
    quoted = " ".join(" ".join([s.plain, *s.columns]) for s in sources.sentences(statement))
    signs = (_REPORTS_THE_USER, *_WORDS_FOR_THE_USER)
    return any(sign.search(said) and not sign.search(quoted) for sign in signs)
