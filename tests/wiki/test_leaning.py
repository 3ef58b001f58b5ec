from dataclasses import replace

import pytest

from kgbot.wiki.diff import changed_pages
from kgbot.wiki.leaning import why_torn, with_setting
from kgbot.wiki.quoting import Sources
from kgbot.wiki.source import Form
from tests.support.wiki import EMPTY, Filed, add

SOURCE = Filed("""\
# Tank

The upper tap gives clean water. It is safe to drink. The lower tap drains sludge. It is poisonous.

Never do this:

- Pour in bleach. Mix it well.
- Climb in.

Always do this:

- Close the lid.

To empty it:

1. Stop the pump.
2. Open a tap:
   - Take the lower one.
3. Wait.

Run this:

```
drain
```

Never try the following.

- Drink the sludge.

Do not believe this:

The tank is endless.
""")
SENTENCES = SOURCE.document.sentences


def torn(*statements, title="Sludge"):
    head = SOURCE.played(EMPTY, add(title, *statements, credited=True))
    (page,) = (page for page in changed_pages(EMPTY, head) if page.added)
    sources = Sources({SOURCE.path: SOURCE.document})
    return [statement.words for statement in page.added if why_torn(page, statement, sources)]


def quoted(*numbers):
    return [SOURCE.quotes(n, opens=SENTENCES[n - 1].plain.endswith(":")) for n in numbers]


@pytest.mark.parametrize("sentence", SENTENCES, ids=lambda sentence: sentence.plain)
def test_any_sentence_can_be_quoted_with_what_it_leans_on(sentence):
    needed = with_setting(SOURCE.document, [sentence])
    assert not torn(*quoted(*(s.number for s in needed)))
    assert len(needed) <= 4


@pytest.mark.parametrize(
    ("numbers", "words"),
    [
        ((3, 2), "It is safe to drink."),
        ((2,), "It is safe to drink."),
        ((6,), "Pour in bleach."),
        ((7,), "Mix it well."),
        ((5, 6, 9, 8), "Climb in."),
        ((9, 1), "The upper tap gives clean water."),
        ((11, 13, 12), "Open a tap:"),
        ((11, 12, 15), "Wait."),
        ((17,), "drain"),
        ((19,), "Drink the sludge."),
        ((21,), "The tank is endless."),
    ],
)
def test_true_quotations_cannot_be_put_together_falsely(numbers, words):
    assert torn(*quoted(*numbers))[0] == words


def test_a_pronoun_may_stand_alone_on_the_page_of_what_it_means():
    assert not torn(*quoted(2), title="Upper tap")
    assert torn(*quoted(3, 2), title="Upper tap")
    assert torn(*quoted(2), title="Tap")


def test_joined_sentences_follow_each_other_in_the_source():
    assert not torn(SOURCE.says("The lower tap drains sludge. It is poisonous.", 3, 4))
    assert torn(SOURCE.says("The lower tap drains sludge. It is safe to drink.", 3, 2))


def test_a_paraphrase_needs_its_opening_line_only_if_that_warns():
    assert not torn(SOURCE.says("Shut the lid.", 10))
    assert torn(SOURCE.says("Add bleach.", 6))
    assert not torn(replace(SOURCE.says("Never add bleach.", 5, 6), form=Form.ITEM))


def test_an_item_does_not_stand_under_a_later_opening_line_in_a_passage_of_its_own():
    edits = [add("Sludge", *quoted(*run), credited=True) for run in ((5, 8), (9, 10), (6,))]
    (page,) = (page for page in changed_pages(EMPTY, SOURCE.played(EMPTY, *edits)) if page.added)
    sources = Sources({SOURCE.path: SOURCE.document})
    assert [s.words for s in page.added if why_torn(page, s, sources)] == ["Pour in bleach."]
