"""An agent's way to its language model, which runs through the parent."""

from dataclasses import dataclass, field, replace

from kgbot.agents import calls
from kgbot.agents.windows import MAX_REPLY_TOKENS
from kgbot.config.assets import Template
from kgbot.errors import AgentError
from kgbot.models.protocol import Model, Prompt, Reply, Request, Usage
from kgbot.sandbox.calls import Handler
from kgbot.wiki.sensitivity import Sensitivity
from kgbot.wiki.snapshot import Snapshot
from kgbot.wiki.source import Document


@dataclass
class Access:
    """Marks each request with the sensitivity of what its agent was given, and counts usage."""

    model: Model
    language: str
    usage: Usage = field(default_factory=Usage)

    def briefing(self, prompts: tuple[Template, Template]) -> calls.Briefing:
        return calls.Briefing(*prompts, self.language, self.model.context_tokens())

    def handler(self, budget: int, document: Document, wiki: Snapshot) -> Handler:
        return self.serving(budget, max(document.sensitivity, wiki.sensitivity))

    def serving(self, budget: int, sensitivity: Sensitivity) -> Handler:
        """Serves at most `budget` calls, whatever the child goes on asking."""
        limit = self.usage.calls + budget

        def ask(prompt: Prompt) -> Reply:
            if self.usage.calls >= limit:
                raise AgentError(f"An agent used up its {budget} model calls for this source.")
            bounded = replace(prompt, max_tokens=min(prompt.max_tokens, MAX_REPLY_TOKENS))
            reply = self.model.complete(Request(bounded, sensitivity))
            self.usage += replace(reply.usage, calls=1)
            return reply

        return calls.ASK.handled_by(ask)
