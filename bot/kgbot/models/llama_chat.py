"""Turns a prompt into tokens with the model's own chat template. Runs in the sandbox."""

import re

import llama_cpp
from jinja2 import TemplateError
from llama_cpp.llama_chat_format import Jinja2ChatFormatter

from kgbot.errors import AgentError
from kgbot.models.protocol import Prompt

_BREAK = "\ufdd0"
"""A Unicode noncharacter. It marks where the text is cut before it is tokenized."""


class ChatTemplate:
    """Only the template's control tokens are special. One in a message is cut after its first
    character, so the model reads the same characters as ordinary text."""

    def __init__(self, llama: llama_cpp.Llama, template: str) -> None:
        self._llama = llama
        vocab = llama_cpp.llama_model_get_vocab(llama.model)
        assert vocab is not None
        self._adds_bos = bool(llama_cpp.llama_vocab_get_add_bos(vocab))
        self._formatter = Jinja2ChatFormatter(
            template,
            eos_token=_text(vocab, llama.token_eos()),
            bos_token=_text(vocab, llama.token_bos()),
        )
        special = [
            _text(vocab, token) for token in range(llama.n_vocab()) if _is_special(vocab, token)
        ]
        starts = "|".join(re.escape(text) for text in special if len(text) > 1) or "(?!)"
        self._special_start = re.compile(f"(?={starts}).", re.DOTALL)

    def tokens(self, prompt: Prompt) -> list[int]:
        tokens: list[int] = []
        for piece in self._render(prompt).split(_BREAK):
            data = piece.encode(errors="replace")
            tokens += self._llama.tokenize(data, add_bos=False, special=True)
        bos = self._llama.token_bos()
        return [bos, *tokens] if self._adds_bos and tokens[:1] != [bos] else tokens

    def _render(self, prompt: Prompt) -> str:
        system = self._inert(prompt.system)
        turns = [(str(message.role), self._inert(message.text)) for message in prompt.messages]
        rendered = self._apply([("system", system), *turns] if system else turns)
        if system and turns and system.strip() not in rendered:
            # Some templates refuse a system message, and some drop it.
            (role, text), *later = turns
            rendered = self._apply([(role, f"{system}\n\n{text}"), *later])
        if not rendered:
            raise AgentError("The model's chat template refused the prompt. Try another model.")
        return rendered

    def _apply(self, turns: list[tuple[str, str]]) -> str:
        messages = [{"role": role, "content": text} for role, text in turns]
        try:
            # The grammar allows nothing but JSON, so there is no room to think aloud.
            return self._formatter(messages=messages, enable_thinking=False).prompt  # type: ignore[arg-type]
        except (TemplateError, ValueError, TypeError):
            return ""

    def _inert(self, text: str) -> str:
        return self._special_start.sub(rf"\g<0>{_BREAK}", text.replace(_BREAK, "\ufffd"))


def _text(vocab: llama_cpp.llama_vocab_p, token: int) -> str:
    if token < 0:
        return ""
    return str(llama_cpp.llama_vocab_get_text(vocab, token).decode(errors="replace"))


def _is_special(vocab: llama_cpp.llama_vocab_p, token: int) -> bool:
    """Tags such as `<think>` are user-defined tokens, but so are some models' runs of spaces."""
    attributes = llama_cpp.llama_vocab_get_attr(vocab, token)
    if attributes & llama_cpp.LLAMA_TOKEN_ATTR_USER_DEFINED:
        return _text(vocab, token).startswith(("<", "["))
    return bool(
        attributes & (llama_cpp.LLAMA_TOKEN_ATTR_CONTROL | llama_cpp.LLAMA_TOKEN_ATTR_UNKNOWN)
    )
