"""The literal check: what a paraphrase must carry over unchanged from its quotations.

No reviewer can overrule it, and a judge reads every paraphrase that it lets through. So each part
objects only to a plain difference, and leaves what is doubtful to the judge.
"""

from collections.abc import Iterator, Sequence

from kgbot.evidence.amounts import Amounts
from kgbot.evidence.clauses import Clause, read_clauses
from kgbot.evidence.dates import (
    EVERY_MONTH,
    date_faults,
    split_dates,
    weekday_faults,
    without_weekdays,
)
from kgbot.evidence.identifiers import identifier_faults, without_addresses, without_identifiers
from kgbot.evidence.languages import is_translation, language
from kgbot.evidence.names import name_faults
from kgbot.evidence.places import place_faults
from kgbot.evidence.quantities import read_quantities
from kgbot.evidence.stance import stance_faults
from kgbot.evidence.words import normalise, tokenise

LONGEST_STATEMENT = 4000
"""Characters. With the statement bounded, the work is linear in the size of the evidence."""


def literal_faults(
    statement: str, quotations: Sequence[str], context: Sequence[str] = ()
) -> tuple[str, ...]:
    """Tell the writer what to fix, a sentence for each fault. Empty means that it passes.

    `context` is source text around the quotations, such as its title, date and headings. It may
    supply names and code, and a number only as part of a name or a date.
    """
    statement = normalise(statement)
    quoted = [normalise(quotation) for quotation in quotations]
    if statement in quoted or statement == normalise(" ".join(quotations)):
        return ()
    if len(statement) > LONGEST_STATEMENT:
        return (f"The statement is longer than {LONGEST_STATEMENT} characters. Split it.",)
    return tuple(dict.fromkeys(_faults(statement, quoted, [normalise(line) for line in context])))


def _faults(statement: str, quotations: list[str], context: list[str]) -> Iterator[str]:
    evidence = " \n ".join([*quotations, *context])
    yield from identifier_faults(statement, evidence)

    prose = without_identifiers(statement)
    our_tokens = tokenise(prose)
    their_tokens = tokenise(without_identifiers(" ".join(quotations)))
    ours, theirs = language(our_tokens), language(their_tokens)
    translated = is_translation(our_tokens, their_tokens)

    stated_dates, prose = split_dates(prose)
    quoted_dates, quoted = split_dates(" ; ".join(quotations).replace("`", ""))
    context_dates, around = split_dates(" ; ".join(context).replace("`", ""))
    dates = quoted_dates + context_dates
    amounts = Amounts(
        read_quantities(quoted, theirs, generous=True),
        read_quantities(around, theirs),
        dates,
        {token.folded for token in tokenise(evidence)},
        theirs,
    )
    words = {token.folded for token in our_tokens}
    yield from amounts.faults(read_quantities(prose, ours), words, translated)

    numbers = amounts.whole_numbers()
    if translated and not quoted_dates:
        # The month may be there in a language that is not known here, but the figures must be.
        dates = [*dates, *EVERY_MONTH]
    yield from date_faults(stated_dates, dates, numbers)
    if translated:
        return
    yield from weekday_faults(statement, evidence, dates)
    yield from name_faults(
        without_weekdays(prose),
        [without_weekdays(split_dates(quotation)[1]) for quotation in quotations],
        evidence,
        theirs,
    )
    yield from place_faults(
        without_addresses(statement), [*map(without_addresses, quotations)], theirs
    )
    clauses: list[Clause] = []
    for quotation in quotations:
        next_sentence = clauses[-1].sentence + 1 if clauses else 0
        clauses += read_clauses(without_addresses(quotation), theirs, next_sentence)
    yield from stance_faults(read_clauses(without_addresses(statement), theirs), clauses)
