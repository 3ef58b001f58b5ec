"""The literal check for a title, a heading or a table's header, which cites no one sentence."""

from collections.abc import Sequence

from kgbot.evidence.amounts import Amounts
from kgbot.evidence.dates import date_faults, split_dates
from kgbot.evidence.identifiers import address_faults, without_addresses
from kgbot.evidence.languages import language
from kgbot.evidence.literal import LONGEST_STATEMENT
from kgbot.evidence.quantities import Form, read_quantities
from kgbot.evidence.words import normalise, tokenise


def name_faults_in(label: str, texts: Sequence[str]) -> tuple[str, ...]:
    """The figures, versions, dates and addresses of a label that none of the texts has.

    Its words are the writer's own, and its capitals tell nothing, so neither is compared.
    """
    label = normalise(label).replace("`", "")
    if len(label) > LONGEST_STATEMENT:
        return (f"The label is longer than {LONGEST_STATEMENT} characters. Shorten it.",)
    dates, prose = split_dates(without_addresses(label))
    stated = read_quantities(prose, language(tokenise(prose)))
    # "First steps" and "Two ways to install" count the page's own parts.
    stated = [quantity for quantity in stated if quantity.form is Form.FIGURE]
    faults = list(address_faults(label, " \n ".join(texts)))
    if dates or stated:
        known, rest = split_dates(" ; ".join(map(normalise, texts)).replace("`", ""))
        quoted = read_quantities(rest, language(tokenise(rest)), generous=True)
        amounts = Amounts(quoted, (), known, set())
        faults += date_faults(dates, known, amounts.whole_numbers())
        faults += (f"The number {q.text} is not in the quotations." for q in amounts.lacks(stated))
    return tuple(dict.fromkeys(f.removesuffix("quotations.") + "sources." for f in faults))
