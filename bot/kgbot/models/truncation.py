"""Tells from a server's token counts that it dropped part of a prompt without saying so."""

import re

from kgbot.models.protocol import Prompt, Usage

_SLACK = 8
"""Servers keep a few tokens aside, so a cut lands near a limit rather than on it."""
_UNSPACED = re.compile("[\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff]")


def was_truncated(prompt: Prompt, usage: Usage, context_tokens: int | None) -> bool:
    """`context_tokens` is what the server or the config says, never a default."""
    text = prompt.text
    # Tokens rarely span a space, or more than three characters of a script without spaces.
    fewest = max(len(text.split()) * 0.8, len(_UNSPACED.findall(text)) / 3)
    if usage.input_tokens < fewest:
        return True
    if context_tokens is None:
        return False
    filled = usage.input_tokens >= context_tokens - _SLACK
    shifted = usage.input_tokens + usage.output_tokens > context_tokens + _SLACK
    # Some versions of Ollama make room by cutting an overlong prompt to half the context.
    halved = abs(usage.input_tokens - context_tokens // 2) <= _SLACK
    return filled or shifted or (halved and len(text) > 5 * usage.input_tokens)


def estimated_usage(prompt: Prompt, reply: str) -> Usage:
    """For a server that reports none, so that a run's token budget still runs out."""
    return Usage(1, len(prompt.text.encode()) // 3 + 1, len(reply.encode()) // 3 + 1)
