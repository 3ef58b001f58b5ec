"""The addresses at which an assistant's chats are shown. What is saved from one is a model's."""

import re

_CHAT = re.compile(
    r"(?i)https?://(?:www\.)?(?:"
    r"(?:chatgpt\.com|chat\.openai\.com)/(?:c|g|s|share|canvas|chat)/"
    r"|claude\.ai/(?:chat|share|public/artifacts)/"
    r"|(?:gemini|bard)\.google\.com/(?:u/\d+/)?(?:app|share|gem|chat)\b|g\.co/(?:gemini|bard)/share/"
    r"|aistudio\.google\.com/(?:u/\d+/)?(?:app/)?prompts/|notebooklm\.google\.com/notebook/"
    r"|copilot\.microsoft\.com/(?:chats|shares)/|github\.com/copilot/(?:c|share)/"
    r"|perplexity\.ai/(?:search|page)/|grok\.com/(?:c|chat|share)/|x\.com/i/grok"
    r"|poe\.com/(?:chat|s)/|chat\.(?:deepseek\.com|mistral\.ai|qwen\.ai)/\w"
    r")"
)


def is_chat_page(address: str) -> bool:
    return bool(_CHAT.match(address.strip()))
