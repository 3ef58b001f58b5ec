"""Finding the policy that a change is gated under."""

from pathlib import Path

from kgbot.config.assets import find, shipped
from kgbot.config.home import Home, expanded
from kgbot.config.load import checked, read_toml
from kgbot.errors import UsageError
from kgbot.gate.policy import Policy
from kgbot.jobs.genome import Genome


def choose_policy(genome: Genome, home: Home, option: str | None) -> tuple[str, Policy]:
    name = option or genome.registered.policy or "default"
    name = str(expanded(name).absolute()) if name.endswith(".toml") else name
    return name, load_policy(home, name)


def load_policy(home: Home, name: str) -> Policy:
    """A name among the policies, or the path of a file. Keys left out keep their shipped values."""
    is_file = name.endswith(".toml")
    path = expanded(name) if is_file else find(home, f"policies/{name}.toml")
    if not path.is_file():
        folders = shipped("policies"), home.config / "policies"
        known = sorted({file.stem for folder in folders for file in folder.glob("*.toml")})
        raise UsageError(f"There is no policy '{name}'. Use {', '.join(known)} or a .toml file.")
    layers = [shipped("policies/default.toml"), find(home, "policies/default.toml")]
    layers += [] if is_file else [shipped(f"policies/{name}.toml")]
    values: dict[str, object] = {}
    for layer in filter(Path.is_file, [*layers, path]):
        values |= read_toml(layer.read_bytes(), str(layer))
        policy = checked(Policy, values, str(layer))
    return policy
