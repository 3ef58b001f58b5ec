import os
from pathlib import Path

import pytest

from kgbot.agents.extractive.select import select
from kgbot.agents.view import View
from kgbot.sources.read import read_source
from kgbot.store.search import SearchIndex
from kgbot.wiki.terms import Phrases
from tests.support.extractive import Wiki


def test_a_hyphen_does_not_start_a_second_page():
    note = (
        "# Birds\n\nAn {0} is a warbler of the woods. It walks.\n\nThe {0} nests on the ground.\n"
    )
    assert list(Wiki(note.format("ovenbird"), note.format("oven-bird")).topics) == ["Ovenbird"]


def test_an_irregular_plural_shares_the_page_of_its_singular():
    wiki = Wiki(
        "# Beds\n\nA tomato is a tender plant.\n\nTomatoes need six hours of sun.\n",
        "# Feed\n\nTomatoes like a spadeful of compost.\n",
    )
    assert wiki.said("Tomato")[-1] == "Tomatoes like a spadeful of compost."


@pytest.mark.skipif("KGBOT_CORPUS" not in os.environ, reason="KGBOT_CORPUS is not set")
def test_on_real_documents_every_new_topic_is_named_in_its_source():
    view = View(Wiki().snapshot, SearchIndex())
    named = []
    for path in sorted(Path(os.environ["KGBOT_CORPUS"], "peps").iterdir())[2::4]:
        document = read_source(path.name, path.read_bytes())
        phrases = Phrases(sentence.plain for sentence in document.sentences)
        topics = select(document, view).pages[1:]
        named += [phrases.count(name) for page in topics for name in (page.title, *page.aliases)]
    assert named
    assert all(named)
