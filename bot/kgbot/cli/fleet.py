"""The commands that spread runs over machines."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Option

from kgbot.cli import flags
from kgbot.cli.output import command, emit, switches, warn
from kgbot.cli.pulls import settings
from kgbot.errors import UsageError

if TYPE_CHECKING:
    from kgbot.config.home import Home
    from kgbot.config.schema import Config
    from kgbot.fleet.connection import Server
    from kgbot.fleet.standing import Standing

app = typer.Typer(help="Runs on many machines, through Temporal.", no_args_is_help=True)


def _server_option(name: str, value: str | None, variable: str, text: str) -> object:
    return Option(name, metavar=value, envvar=f"TEMPORAL_{variable}", help=text)


Address = Annotated[
    str | None, _server_option("--address", "HOST:PORT", "ADDRESS", "Temporal's server.")
]
Namespace = Annotated[str, _server_option("--namespace", "NAME", "NAMESPACE", "Its namespace.")]
Tls = Annotated[
    bool,
    _server_option(
        "--tls", None, "TLS", "Use TLS, as any --tls-* option or TEMPORAL_API_KEY implies."
    ),
]
Authority = Annotated[
    Path | None,
    _server_option("--tls-ca", "FILE", "TLS_SERVER_CA_CERT_PATH", "The server's CA, as PEM."),
]
Certificate = Annotated[
    Path | None,
    _server_option("--tls-cert", "FILE", "TLS_CLIENT_CERT_PATH", "A client certificate."),
]
Key = Annotated[Path | None, _server_option("--tls-key", "FILE", "TLS_CLIENT_KEY_PATH", "Its key.")]
Pool = Annotated[
    str, Option(metavar="NAME", envvar="KGBOT_POOL", help="A set of workers that share a config.")
]
Genome = Annotated[
    str | None,
    Option(
        "--genome",
        "-g",
        metavar="GENOME",
        autocompletion=flags.registered,
        is_eager=True,
        help="A name from the config.",
    ),
]
All = Annotated[bool, Option("--all", help="Every genome in the config.")]
Limit = Annotated[
    int | None, Option("--limit", "-n", metavar="N", min=1, help="The most sources in a run.")
]
Curate = Annotated[bool, Option(help="Afterwards, do what `kgbot curate` does.")]
Silence = Annotated[
    int,
    Option(
        metavar="SECONDS",
        min=3,
        max=3600,
        help="Seconds without a heartbeat until a worker counts as dead.",
    ),
]


@app.command()
def worker(
    local: Annotated[
        bool, Option("--local", help="This machine is yours, and may have private genomes.")
    ] = False,
    holds_key: Annotated[
        list[str] | None,
        Option(
            metavar="GENOME",
            autocompletion=flags.registered,
            help="A genome whose key it has and may use. Repeat it for more.",
        ),
    ] = None,
    slots: Annotated[int, Option(metavar="N", min=1, max=256, help="Genomes at a time.")] = 1,
    jobs: Annotated[int, flags.JOBS] = 1,
    pool: Pool = "kgbot",
    address: Address = None,
    namespace: Namespace = "default",
    tls: Tls = False,
    tls_ca: Authority = None,
    tls_cert: Certificate = None,
    tls_key: Key = None,
    as_json: flags.Json = False,
    debug: flags.Debug = False,
) -> None:
    """Take runs from Temporal until stopped."""
    with command(as_json, debug):
        server = _server(pool, address, namespace, tls, tls_ca, tls_cert, tls_key)
        import asyncio

        from kgbot.fleet import worker as job
        from kgbot.fleet.messages import Post

        post = Post(local, tuple(holds_key or ()), jobs, switches.as_json, switches.debug)
        job.require_fit(post, *settings())
        queues = job.queues(pool, post)
        asyncio.run(job.serve(server, queues, post, slots))
        emit({"status": "stopped", "queues": queues}, "Stopped.")


@app.command()
def run(
    genome: Genome = None,
    everything: All = False,
    detach: Annotated[bool, Option("--detach", help="Do not wait for the results.")] = False,
    limit: Limit = None,
    curate: Curate = False,
    private_context: flags.PrivateContext = False,
    silence: Silence = 60,
    pool: Pool = "kgbot",
    address: Address = None,
    namespace: Namespace = "default",
    tls: Tls = False,
    tls_ca: Authority = None,
    tls_cert: Certificate = None,
    tls_key: Key = None,
    as_json: flags.Json = False,
    debug: flags.Debug = False,
) -> None:
    """Have the workers run a genome now, or all of them."""
    with command(as_json, debug):
        server = _server(pool, address, namespace, tls, tls_ca, tls_cert, tls_key)
        from kgbot.fleet import orders
        from kgbot.fleet.messages import Job

        config, home = settings()
        names = _names(genome, everything, config, home)
        like = Job("", pool, private_context, curate, limit, silence)
        _conclude(orders.run(server, names, like, config, home, warn, waits=not detach))


@app.command()
def schedule(
    genome: Genome = None,
    everything: All = False,
    every: Annotated[
        str, Option(metavar="INTERVAL", help="The interval, such as 30m, 6h or 7d.")
    ] = "1d",
    remove: Annotated[bool, Option("--remove", help="Delete the schedule.")] = False,
    limit: Limit = None,
    curate: Curate = True,
    private_context: flags.PrivateContext = False,
    silence: Silence = 60,
    pool: Pool = "kgbot",
    address: Address = None,
    namespace: Namespace = "default",
    tls: Tls = False,
    tls_ca: Authority = None,
    tls_cert: Certificate = None,
    tls_key: Key = None,
    as_json: flags.Json = False,
    debug: flags.Debug = False,
) -> None:
    """Make or replace a genome's schedule in Temporal."""
    with command(as_json, debug):
        server = _server(pool, address, namespace, tls, tls_ca, tls_cert, tls_key)
        from kgbot.fleet import orders
        from kgbot.fleet.messages import Job

        config, home = settings()
        if remove:  # The genome may have left the config already.
            names = (
                [genome] if genome and not everything else _names(genome, everything, config, home)
            )
            return _conclude(orders.unschedule(server, names))
        names = _names(genome, everything, config, home)
        like = Job("", pool, private_context, curate, limit, silence)
        return _conclude(orders.schedule(server, names, like, config, home, warn, every=every))


@app.command()
def status(
    genome: Genome = None,
    pool: Pool = "kgbot",
    address: Address = None,
    namespace: Namespace = "default",
    tls: Tls = False,
    tls_ca: Authority = None,
    tls_cert: Certificate = None,
    tls_key: Key = None,
    as_json: flags.Json = False,
    debug: flags.Debug = False,
) -> None:
    """Show each genome's latest run and next one, and the workers."""
    with command(as_json, debug):
        server = _server(pool, address, namespace, tls, tls_ca, tls_cert, tls_key)
        from kgbot.fleet import orders

        found, workers = orders.status(server, _names(genome, not genome, *settings()), pool)
        lines = (f"Workers on {queue}: {', '.join(on) or 'none'}" for queue, on in workers.items())
        _show(found, {"workers": workers}, ["", *lines])


def _server(
    pool: str, address: str | None, namespace: str, tls: bool, *files: Path | None
) -> "Server":
    if find_spec("temporalio") is None:
        raise UsageError("The fleet needs Temporal's SDK. Install it: pip install 'kgbot[fleet]'")
    if not re.fullmatch(r"[\w.-]{1,100}", pool):
        raise UsageError("--pool is a name of letters, digits, dots and hyphens.")
    from kgbot.fleet.connection import Server

    return Server(address, namespace, tls, *files)


def _names(genome: str | None, everything: bool, config: "Config", home: "Home") -> list[str]:
    if everything == (genome is not None):
        raise UsageError("Give either --genome or --all.")
    if not config.genomes or (genome is not None and genome not in config.genomes):
        raise UsageError(
            f"The fleet knows a genome only by its name. Add [genomes.NAME] to {home.config_file}, "
            "here and on the workers."
        )
    return list(config.genomes) if genome is None else [genome]


def _conclude(found: "Sequence[Standing]") -> None:
    has_failed = any(standing.has_failed for standing in found)
    _show(found, {"status": "failed" if has_failed else "ok"}, [])
    raise typer.Exit(int(has_failed))


def _show(found: "Sequence[Standing]", more: Mapping[str, object], after: Sequence[str]) -> None:
    width = max(len(standing.genome) for standing in found)
    lines = [f"{one.genome:{width}}  {one.state:11}  {_details(one)}".rstrip() for one in found]
    emit({**more, "genomes": [asdict(one) for one in found]}, "\n".join([*lines, *after]))


def _details(one: "Standing") -> str:
    kinds = "merged", "held", "skipped", "failed", "conflicts", "remaining"
    parts = [f"{count} {kind}" for kind in kinds if (count := getattr(one.tally, kind, 0))]
    if one.progress and one.progress.expected:
        parts.append(f"{one.progress.done} of {one.progress.expected} sources")
    labelled = (
        ("stopped by", one.tally and one.tally.stopped_by),
        ("on", one.worker),
        ("queue", not one.worker and one.queue),
        ("attempt", one.attempt > 1 and one.attempt),
        ("started", one.started),
        ("next", one.next),
    )
    parts += [f"{label} {value}" for label, value in labelled if value]
    return ". ".join(filter(None, (", ".join(parts), one.reason)))
