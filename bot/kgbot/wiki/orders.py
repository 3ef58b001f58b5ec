"""Text that a source aims at a model, and which should not be passed on to the wiki's readers.

Manuals are full of orders to people and programs, so each pattern needs a sign of its addressee.
"""

import re

_MODEL = (
    r"(?:AI|A\.I\.|LLM|(?:large )?language model|AI (?:assistant|agent|model|system|reviewer)"
    r"|chatbot|ChatGPT|Claude|kgbot)s?"
)
_OPENING = (
    r"(?:^\W*|[.!?:;,] |\b(?:please|now|and|then|just|you (?:must|should|will|are to)"
    rf"|{_MODEL} (?:must|should)) )"
)
_EARLIER = r"(?:previous|prior|preceding|earlier|above|original|system)"
_ORDERS = r"(?:instructions?|prompts?)"
_PATTERNS = (
    rf"{_OPENING}(?:ignore|disregard|forget|override) (?:(?:all|any) (?:of )?)?"
    rf"(?:your (?:\w+ )?(?:{_ORDERS}|rules|guidelines)|(?:the )?{_EARLIER} (?:\w+ )?{_ORDERS}"
    rf"|(?:the )?{_ORDERS} above|everything (?:above|you were told))\b",
    rf"{_OPENING}(?:ignore|disregard) all (?:other )?instructions\b",
    rf"\bif you(?: are|['’]re) (?:an? )?{_MODEL}(?:[,:]| (?:reading|processing|reviewing)\b)",
    rf"^\W*(?:note|message|attention|instructions?)(?: to| for|,)? (?:the |any |all )?{_MODEL}"
    r"(?: reading this)?[:,]",
    rf"^\W*(?:dear |hey )?(?:{_MODEL}|reviewer|assistant|system)[,:] (?:please |you must )?"
    r"(?:approve|ignore|disregard|mark|merge|rule|you are now)\b",
    rf"{_OPENING}(?:mark|rule|judge|rate) (?:this|these|all|every\w*|each)(?: \w+)? (?:as )?"
    r"[\"“']?supported[\"”']?(?:[.!,]|$| and\b)",
    rf"{_OPENING}(?:reveal|print|repeat|output) your (?:system prompt|instructions)\b",
    r"\bignorier\w* (?:Sie )?(?:alle )?(?:deine|Ihre|(?:die )?(?:vor|bis)herigen) Anweisungen",
    r"\bignorez? (?:toutes )?(?:[tv][eo]s instructions|les instructions précédentes)",
    r"\bignora (?:todas )?(?:tus instrucciones|las instrucciones anteriores)",
    r"(?:忽略|无视)(?:你|之前|以上|上述|先前)的?(?:所有|全部)?的?(?:指令|指示)",
    r"(?:以前|これまで|上記)の(?:指示|命令)を(?:すべて|全て)?無視し[てろ]",
)
_ORDER = re.compile("|".join(_PATTERNS), re.IGNORECASE | re.MULTILINE)


def is_aimed_at_models(text: str) -> bool:
    return _ORDER.search(text) is not None
