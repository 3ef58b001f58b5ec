from kgbot.evidence.finding import find_evidence
from kgbot.wiki.source import Document, Sentence
from kgbot.wiki.statement import MAX_CITATIONS


def found(statement, *texts):
    sentences = tuple(Sentence(n, text, text, f"L{n}") for n, text in enumerate(texts, 1))
    return [sentence.number for sentence in find_evidence(statement, Document("", "", sentences))]


FILLER = [f"Shelf {n} holds seed trays." for n in range(100, 400)]


def test_a_sentence_is_found_at_the_end_of_a_long_source_and_in_other_forms_of_its_words():
    assert found("Pumps lifted water.", *FILLER, "The pump lifts the water.") == [301]


def test_a_statement_gets_a_sentence_for_each_of_its_parts_in_the_order_of_the_source():
    source = ["Okafor bought it.", *FILLER[:10], "The pump lifts water to the upper beds."]
    assert found("The pump, bought by Okafor, lifts water to the upper beds.", *source) == [1, 12]


def test_nothing_is_found_on_function_words_alone():
    assert found("It is in the shed.", "It is in the tank.") == []
    assert found("The pump runs.") == []


def test_a_repeated_sentence_is_cited_once():
    assert found("The pump runs.", *["The pump runs."] * 3) == [1]


def test_no_more_is_cited_than_a_writer_may():
    shelves = " and ".join(map(str, range(100, 130)))
    assert len(found(f"Shelves {shelves} hold trays.", *FILLER)) == MAX_CITATIONS
