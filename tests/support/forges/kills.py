"""One run with most kinds of step in it, and what must hold however it is cut short."""

from tests.support.forges.world import World
from tests.support.genome import PUMP, TANK
from tests.support.processes import Started
from tests.support.writers import quoting


class Scenario:
    """The run withdraws a pull request, merges a source, holds one and replays an earlier hold."""

    def __init__(self, world: World, server):
        self.world, self.server = world, server
        server.writer = quoting
        world.commit(
            {"raw/gone.md": "# Gone\n\nThe old hose is in the shed.\n", "raw/held.md": PUMP}
        )
        world.hold()
        long = "# Weeds\n\n" + "\n\n".join(
            f"Weed {name} grows by the fence." for name in "ABCDEFGHIJKLMNOPQRST"
        )
        policy = world.clone.read("kgbot.toml") + "\n[policy]\nmax_added_lines = 50\n"
        world.commit(
            {"raw/gone.md": None, "raw/tank.md": TANK, "raw/weeds.md": long, "kgbot.toml": policy}
        )
        server.requests.clear()

    def start(self, **options):
        return Started("run", "--genome", "garden", "--json", *self.server.both, **options)

    def writer_calls(self):
        return [prompt.partition("\n")[0] for prompt in self.server.prompts("writer")]

    def ending(self):
        """Everything that a person can see, without what differs between two good runs."""
        world, tip = self.world, self.world.refs()["main"]
        pulls = world.site.pulls()
        behind = [
            p.branch
            for p in pulls
            if p.state == "open" and world.synced(p.branch).git("rev-parse", "HEAD^") != tip
        ]
        headings = [[line for line in p.body.splitlines() if line.startswith("## ")] for p in pulls]
        gates = [
            world.is_hosted and p.state == "open" and world.site.gate_status(world.refs()[p.branch])
            for p in pulls
        ]
        seen = [(p.branch, p.state, sorted(p.labels), p.comments) for p in pulls]
        return world.pages(), world.branches(), seen, headings, gates, behind
