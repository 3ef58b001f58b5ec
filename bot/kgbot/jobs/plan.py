"""Who writes, who reviews and under which policy. All that can be refused is refused here."""

import re
from dataclasses import dataclass
from pathlib import PurePosixPath

from kgbot.config.home import Home
from kgbot.config.schema import Config
from kgbot.errors import UsageError
from kgbot.gate.policy import Policy
from kgbot.jobs.genome import Genome
from kgbot.jobs.policies import choose_policy
from kgbot.models.routing import require_route
from kgbot.models.spec import Backend, ModelChoice, choose_model
from kgbot.wiki.sensitivity import Sensitivity


@dataclass(frozen=True)
class Options:
    limit: int = 10
    source: str | None = None
    dry_run: bool = False
    writer: str | None = None
    reviewer: str | None = None
    policy: str | None = None
    private_context: bool = False
    no_sandbox: bool = False


@dataclass(frozen=True)
class Plan:
    writer: ModelChoice
    reviewer: ModelChoice
    policy_name: str
    policy: Policy


def make_plan(genome: Genome, config: Config, home: Home, options: Options) -> Plan:
    registered = genome.registered
    for option in ("writer", "reviewer", "policy", "source"):
        if getattr(options, option) == "":
            raise UsageError(f"--{option} is empty. Give it a value, or leave it out.")
    writer_name = options.writer or registered.writer or genome.settings.writer
    if writer_name is None:
        raise UsageError(
            f"kgbot did not make {genome.name}, so choose its writer first: pass --writer with a "
            "model, or --writer extractive for pages of quotations. `kgbot trial` shows the result "
            "and changes nothing."
        )
    writer = choose_model(writer_name, config.models)
    reviewer = choose_model(options.reviewer or registered.reviewer or "rules", config.models)
    for choice, role, own in (
        (writer, "writer", Backend.EXTRACTIVE),
        (reviewer, "reviewer", Backend.RULES),
    ):
        if not choice.is_language_model and choice.backend is not own:
            raise UsageError(
                f"'{choice.name}' cannot be the {role}. Use {own} or a language model."
            )
        require_route(
            choice, Sensitivity.PRIVATE if options.private_context else genome.sensitivity
        )
    if options.private_context:
        raise UsageError(
            "This version cannot read private/ directories yet. Run without --private-context."
        )
    if options.no_sandbox and genome.sensitivity is not Sensitivity.ORDINARY:
        raise UsageError(f"--no-sandbox is for public work only, and {genome.name} is private.")
    genome.require_embedded()
    return Plan(writer, reviewer, *choose_policy(genome, home, options.policy))


def public_name(choice: ModelChoice) -> str:
    """For the log and pull requests, which should not give away folders or hosts."""
    if not choice.is_language_model:
        return choice.backend.value
    model = PurePosixPath(choice.model).name if choice.backend is Backend.LLAMA else choice.model
    return re.sub(r"[^\w.:/+-]", "_", f"{choice.backend}:{model}")
