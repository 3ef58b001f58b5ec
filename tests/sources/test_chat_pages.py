import pytest

from kgbot.sources.read import read_source

CHAT = "https://chatgpt.com/c/12"
TEXT = "The tank needs a concrete base."


@pytest.mark.parametrize(
    ("keys", "origin"),
    [
        (f'source: "{CHAT}"', "model"),
        ("url: https://claude.ai/share/12", "model"),
        ("source:\n  - https://gemini.google.com/u/1/app/12", "model"),
        (f"source: {CHAT}\norigin: document", "document"),
        (f"source: {CHAT}\norigin: user", "user"),
        ("source: https://chatgpt.com/pricing", "document"),
        (f"source: https://example.org/?from={CHAT}", "document"),
    ],
)
def test_a_clip_of_a_chat_is_a_models_word_unless_it_says_otherwise(keys, origin):
    assert read_source("a.md", f"---\n{keys}\n---\n{TEXT}".encode()).origin == origin


@pytest.mark.parametrize(
    ("name", "start", "origin"),
    [
        ("a.html", f"<!-- saved from url=(0024){CHAT} -->", "model"),
        ("a.html", f'<link rel="canonical" href="{CHAT}">', "model"),
        ("a.html", '<div data-message-author-role="assistant">', "model"),
        ("a.mhtml", f"Content-Type: text/html\nContent-Location: {CHAT}\n\n", "model"),
        ("a.html", f'<a href="{CHAT}">A chat</a>', "document"),
    ],
)
def test_a_saved_chat_is_a_models_word(name, start, origin):
    assert read_source(name, f"{start}<p>{TEXT}".encode()).origin == origin
