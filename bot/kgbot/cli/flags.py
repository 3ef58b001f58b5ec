"""Options that several commands share, so that they are spelt and explained alike."""

from typing import Annotated

from typer import BadParameter, Context, Option


def is_given(context: Context, option: str) -> bool:
    source = context.get_parameter_source(option)
    return bool(source and source.name == "COMMANDLINE")


def _for_a_named_genome(context: Context, wanted: bool) -> bool:
    if wanted and not context.resilient_parsing and not is_given(context, "genome"):
        raise BadParameter("It is for one genome, which --genome must name. For this one, use -g .")
    return wanted


def registered() -> list[str]:
    """For the shell to complete. A faulty config is for a command to explain."""
    from kgbot.cli.pulls import settings
    from kgbot.errors import KgbotError

    try:
        return sorted(settings()[0].genomes)
    except KgbotError:
        return []


Genome = Annotated[
    str,
    Option(
        "--genome",
        "-g",
        metavar="GENOME",
        is_eager=True,
        autocompletion=registered,
        help="A name from the config, or the path of a git repository.",
    ),
]
PrivateContext = Annotated[
    bool,
    Option(
        "--private-context",
        callback=_for_a_named_genome,
        help="Decrypt private/ in memory, for this command alone. Local models only.",
    ),
]
Limit = Annotated[
    int, Option("--limit", "-n", metavar="N", min=1, help="The most sources to ingest.")
]
Source = Annotated[
    str | None,
    Option(metavar="PATH", help="Only this source, even if it was skipped, held or rejected."),
]
Writer = Annotated[
    str | None,
    Option(
        metavar="MODEL", help="extractive, a model from the config, or a spec like ollama:MODEL."
    ),
]
Reviewer = Annotated[
    str | None,
    Option(metavar="MODEL", help="rules, entailment, a model from the config, or a spec."),
]
Entailment = Annotated[
    str | None,
    Option(metavar="MODEL", help="An entailment model, as a second judge beside a model reviewer."),
]
Policy = Annotated[
    str | None, Option(metavar="POLICY", help="default, strict, manual, your own, or a .toml file.")
]
NoSandbox = Annotated[
    bool, Option("--no-sandbox", help="Run agents unconfined. For public work only.")
]
Scrub = Annotated[bool, Option("--scrub", help="File a copy with any credentials masked.")]
KeepCredentials = Annotated[
    bool, Option("--keep-credentials", help="File it even with what looks like a credential.")
]
Private = Annotated[
    bool, Option("--private", help="Keep all of it from models that are not local.")
]
Encrypt = Annotated[bool, Option("--encrypt", help="Encrypt private/ directories with git-crypt.")]
AllowWrites = Annotated[
    bool, Option("--allow-writes", help="Offer the tools that write, through the gate.")
]
PROFILE = "full adds the graph, verification, history and change sets."
LANGUAGE = "The language that pages are written in."
Json = Annotated[bool, Option("--json", help="Print one JSON document; logs go to stderr.")]
Debug = Annotated[bool, Option("--debug", help="Show tracebacks.")]
JOBS = Option(
    "--jobs", "-j", metavar="N", min=1, max=64, help="A genome's sources to work on side by side."
)
