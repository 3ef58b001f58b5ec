"""Loaded by the process that `Started` forks, so that no run has to do this for itself."""

import gc
from contextlib import suppress
from importlib import import_module

from kgbot.cli.startup import hasten
from kgbot.errors import KgbotError
from kgbot.sandbox.mechanism import choose_mechanism

_OURS = """
    cli.running evidence.neighbours forges.connect forges.gitea forges.github forges.gitlab
    forges.hosted jobs.landing.description jobs.running.filing jobs.running.job jobs.running.rounds
    models.openai sources.markdown sources.packs wiki.detection
"""
_LIBRARIES = "httpcore httpcore2 jinja2.sandbox openai.resources.chat structlog"

hasten()
for name in (*(f"kgbot.{name}" for name in _OURS.split()), *_LIBRARIES.split()):
    import_module(name)
with suppress(KgbotError):
    choose_mechanism()
gc.freeze()
