"""Whether what a model needs is on this machine."""

import os
import shutil

from kgbot.config.credentials import secret
from kgbot.config.home import expanded
from kgbot.models.spec import Backend, ModelChoice


def is_at_hand(model: ModelChoice) -> tuple[bool, bool]:
    """Its key, and its program or file. Opening it would tell, but loads its SDK."""
    has_key = bool(secret(model.config.key_env or f"{model.backend.upper()}_API_KEY"))
    if model.backend is Backend.CLAUDE_CLI:
        return has_key, bool(shutil.which(expanded(model.config.program or "claude")))
    is_file = model.backend in (Backend.LLAMA, Backend.ENTAILMENT) and not model.hub_repo
    return has_key, is_file and os.access(expanded(model.model), os.R_OK)
