"""What an entailment model is shown, and what is made of its scores."""

import pytest

from kgbot.evidence.entailment import entailed
from kgbot.models.entailment import UNREAD, Scores
from kgbot.wiki.source import Form
from tests.support.entailer import SURE, ScriptedEntailer, claim, quotation

PUMP = "The pump lifts water to the upper beds."
RAISED = claim("Water is lifted to the upper beds by the pump.", PUMP)


def judged(one, *script, **keys):
    (answer,) = entailed([one], ScriptedEntailer(*script, **keys))
    return answer


def shown(one):
    entailer = ScriptedEntailer()
    entailed([one], entailer)
    (pair,) = entailer.pairs
    return pair


@pytest.mark.parametrize(
    ("scores", "reason"),
    [
        (Scores(1.0, 0.0, 0.0), ""),
        (Scores(0.96, 0.04, 0.0), ""),
        (Scores(0.94, 0.06, 0.0), "do not clearly say"),
        (Scores(0.997, 0.0, 0.003), "do not clearly say"),
        (Scores(0.0, 0.1, 0.9), "say otherwise"),
        (Scores(float("nan"), 0.0, 0.0), "do not clearly say"),
        (UNREAD, "Cite fewer sentences"),
    ],
)
def test_only_a_high_score_without_contradiction_holds(scores, reason):
    answer = judged(RAISED, scores)
    assert answer.holds == (not reason) == (not answer.reason)
    assert reason in answer.reason


def test_new_words_need_a_surer_model_and_new_names_most_of_all():
    fairly = Scores(0.96, 0.04, 0.0)
    same, word, name = (
        judged(claim(f"The {which}pump lifts water to the upper beds.", PUMP), fairly)
        for which in ("", "solar ", "Okafor ")
    )
    assert same.score > word.score > name.score
    assert same.holds and not word.holds
    assert judged(claim("The pump raises water to the higher beds.", PUMP), SURE).holds


def test_a_term_that_the_source_capitalises_may_not_be_renamed():
    def answer(ours, theirs):
        rest = "records the water that the pump lifts to the beds."
        return judged(claim(f"The {ours} {rest}", f"Our {theirs} {rest}"))

    assert "Smart Meter" in answer("clever meter", "Smart Meter").reason
    assert "Smart Meter" in answer("smart gauge", "Smart Meter").reason
    assert answer("smart meter", "Smart Meter").holds and answer("meter", "Smart Meter").holds
    assert answer("clever meter", "smart meter").holds


def test_answers_keep_the_order_of_the_claims_when_some_are_not_scored():
    claims = [
        claim("Насос качает воду.", PUMP),
        claim("The pump is dry.", PUMP),
        claim("X"),
        RAISED,
    ]
    entailer = ScriptedEntailer(lambda _, said: Scores(0, 0, 1) if "dry" in said else SURE)
    assert [answer.holds for answer in entailed(claims, entailer)] == [False, False, False, True]
    assert len(entailer.pairs) == 2


def test_the_setting_is_shown_only_for_words_that_the_quotation_lacks():
    setting = {"title": "Garden", "heading": "Pump", "before": "The pump is new."}
    cited = quotation("It runs at noon.", after="The shed is locked.", **setting)
    assert shown(claim("It runs at midday.", cited))[0] == "It runs at noon."
    assert shown(claim("The garden pump runs.", cited))[0] == "Garden: Pump: It runs at noon."


def test_the_text_before_a_quotation_is_shown_only_to_explain_a_pronoun():
    before = "The pump is new."
    leaning, whole = (quotation(f"{who} runs at noon.", before=before) for who in ("It", "A fan"))
    assert shown(claim("The pump runs at noon.", leaning))[0] == f"{before} It runs at noon."
    assert shown(claim("The pump runs at noon.", whole))[0] == "A fan runs at noon."


def test_an_item_is_judged_with_the_line_that_opens_its_list():
    cited = quotation("the valve", before="Never open:")
    item = claim("the valve", cited, form=Form.ITEM, lead_in="Always open:")
    assert shown(item) == ("Never open: the valve", "Always open: the valve")


def test_a_row_is_judged_with_its_header():
    cited = quotation("pump | 12", columns=("Part", "Price"))
    row = claim("pump | 12", cited, form=Form.ROW, columns=("Part", "Weight"))
    assert shown(row) == ("Part: pump; Price: 12.", "Part: pump; Weight: 12.")


POLISH = "Pompa to nowe urządzenie."
STRANGE = "pompa nowe urządzenie pumpen lyfter vatten varje morgon"
GERMAN = "Die Pumpe hebt das Wasser."


@pytest.mark.parametrize(
    "text", [GERMAN, "水泵把水抽到上面。", POLISH, POLISH.upper(), "Pumpen lyfter vatten."]
)
def test_an_unknown_language_is_never_passed_on_either_side(text):
    for one in (claim(text, PUMP), claim(PUMP, text), claim(text, text)):
        assert "language" in judged(one, strange=STRANGE).reason


def test_a_quotation_that_looks_english_is_told_by_the_text_around_it():
    cited = quotation("Tanken star full.", before="Pumpen lyfter vatten varje morgon.")
    assert "language" in judged(claim("Tanken star full.", cited), strange=STRANGE).reason


def test_a_foreign_quotation_among_english_ones_is_left_out():
    assert shown(claim(RAISED.text, GERMAN, PUMP))[0] == PUMP


@pytest.mark.parametrize(
    "text", ["Backups run nightly.", "Kraków | 800", "Price: $35 per month.", "Run `urządzenie`."]
)
def test_short_english_and_rows_can_pass(text):
    assert judged(claim(text, text), strange=STRANGE).holds


def test_a_model_of_several_languages_passes_only_what_is_surely_one_of_them():
    def holds(text):
        return judged(claim(text, text), languages=("en", "de")).holds

    assert holds(GERMAN) and holds(PUMP)
    assert not holds("La pompe est dans le jardin.") and not holds("Pumpen lyfter vatten.")
