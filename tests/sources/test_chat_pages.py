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


@pytest.mark.parametrize(
    ("name", "user", "model"),
    [
        ("a.md", "## You\n\n", "## ChatGPT\n\n"),
        ("a.md", "#### You:\n", "#### ChatGPT:\n## Summary\n"),
        ("a.md", "## 🧑 User (09:15)\n", "## 🤖 Assistant (gpt-4o)\n"),
        ("a.md", "## Prompt:\n", "## Response:\n"),
        ("a.md", "**Human:** ", "**Claude 3.5 Sonnet:** "),
        ("a.md", "> [!question] Me\n> ", "> [!note] Gemini\n> "),
        ("a.md", "**Ann:** ", "**ChatGPT:** "),
        ("a.md", "**Ann:** ", "**Claude:** "),
        ("a.md", "## Ann\n\n", "## Gemini\n\n"),
        ("a.txt", "Ann: ", "Assistant: "),
        ("a.md", "## You (Assistant (gpt-4o), 2)\n\n", "## Assistant 2 (You)\n\n"),
        ("a.md", "_**User**_\n\n", "_**Cursor**_\n\n"),
        ("a.txt", "You said:\n", "ChatGPT said:\n"),
        ("a.html", "<h2>You</h2><p>", "<h2>Claude</h2><p>"),
    ],
)
def test_a_chat_without_an_address_is_known_by_its_turns(name, user, model):
    text = f"{user}What does it need?\n\n{model}{TEXT}\n\n{user}Why?\n\n{model}It is heavy.\n"
    assert read_source(name, text.encode()).origin == "model"


def test_one_answer_to_a_question_is_a_chat():
    assert read_source("a.md", f"**Q:** Why?\n\n**Claude:** {TEXT}".encode()).origin == "model"


def test_a_chat_at_the_end_of_a_note_counts_unless_the_note_says_otherwise():
    text = f"{TEXT}\n\n" * 20 + f"## You\n\nWhy?\n\n## Claude\n\n{TEXT}"
    assert read_source("a.md", text.encode()).origin == "model"
    assert read_source("a.md", f"---\norigin: user\n---\n{text}".encode()).origin == "user"


@pytest.mark.parametrize(
    "text",
    [
        f"## ChatGPT\n\n{TEXT}\n\n## Claude\n\n{TEXT}\n\n" * 2,
        f"## User\n\n{TEXT}\n\n## Response\n\n{TEXT}\n\n" * 2,
        f"# Claude\n\n{TEXT}\n\n## Claude Code\n\n{TEXT}\n\n## Claude Opus\n\n{TEXT}",
        f"# Tools\n\n**Claude:** {TEXT}\n\n**Gemini:** {TEXT}\n\n**Claude:** {TEXT}",
        "User: ann\nModel: X200\n",
        "```\nUser: Hi\nAssistant: Hello\n```\n",
        "- User: who asks.\n- Assistant: who answers.\n",
        f"{TEXT}\n\n" * 20 + "User: Hi\n\nClaude: Hello\n",
    ],
)
def test_writing_about_assistants_is_a_document(text):
    assert read_source("a.md", text.encode()).origin == "document"
