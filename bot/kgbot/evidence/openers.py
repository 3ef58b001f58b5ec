"""Telling an ordinary word from a name where both take a capital: at the start of a sentence."""

import re

from kgbot.evidence.words import stem, vocabulary

_ORDINARY_ENDING = re.compile(
    r"...(?:ing|ed|ly|tion|sion|ment|ness|ity|ance|ence|ive|ous|able|ible|ful|less|ical|ure|ize|ise"
    r"|ify|ers|ors|ies|ts|ks|ps|ds|gs|ms|ls|ns|ges|ses|ces|tes|ules|iles|ines|ues|pes|ws|ys)$"
)
_ORDINARY = frozenset(
    map(
        stem,
        vocabulary("""
            about above accept access according across add after again against all allow almost
            along already always among another anyone anything apply around ask assume author
            avoid bad before begin below besides best better between beyond blank build call
            case certain change check child choose class close code comment common compare
            consider content cost count create current data date default define delete despite
            detail different due during each early else empty end enough error even every
            everyone everything example except expect explicit extra false few field file final
            find first five fix follow form format four free full further future general give
            good half help hence high include indent index input inside install instead item keep
            key large last late later latest lead leave length let level like limit line list
            local long look low main make many maximum maybe metadata method minimum money most
            much multiple name need neither never new next no nobody none normal not note nothing
            now number often old omit once one only open optional order otherwise output outside
            over overall part pass people per perhaps pick place plain please power prefer
            present previous price prior private public put rather raw read recent regular remove
            replace result return revenue rule run safe second security see separate set several
            short similar simple single size skip small software some someone something sometimes
            soon sort source space special staff standard start state status stay step stick stop
            store style support syntax tab take test text therefore third three through thus time
            today together tool total treat true try turn two type under unknown unless unlike
            until upon usage use user valid value various version water whatever whenever whether
            whitespace within without work wrap write yes
            der die das ein eine es er sie wir im am le la les un une il el los las
        """),
    )
)


def is_ordinary_opener(word: str) -> bool:
    return stem(word) in _ORDINARY or bool(_ORDINARY_ENDING.search(word))
