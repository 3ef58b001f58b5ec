"""A genome on some forge, the operator's clone of it, and kgbot set up to work there."""

import re
import shutil
from pathlib import Path

from tests.support.forges.site import BOT, OPERATOR, Seen, with_token
from tests.support.genome import Genome, git, kgbot

TOKEN_ENV = "GARDEN_TOKEN"


class EmbeddedSite:
    """A bare repository, in which the operator does with git what a forge has buttons for."""

    kind, tokens = "embedded", None

    def __init__(self, folder):
        self.url = str(folder / "garden.git")
        self.world = None
        git(folder, "init", "-q", "--bare", "-b", "main", self.url)

    def pulls(self):
        listed = self.world.kgbot("review", "list", "--all").json["pull_requests"]
        states = {"withdrawn": "closed"}
        return [
            Seen(
                p["number"],
                states.get(p["state"], p["state"]),
                p["branch"],
                p["title"],
                self.world.shown(p["number"]),
                set(),
                0,
            )
            for p in listed
        ]

    def close(self, number):
        git(self.url, "branch", "-D", self._branch(number))

    def press_merge(self, number, squash=False):
        clone = self.world.synced()
        clone.git(
            "merge",
            "--squash" if squash else "--no-ff",
            "--no-commit",
            f"origin/{self._branch(number)}",
        )
        self.world.commit({})

    def request_changes(self, number, text):
        assert self.world.kgbot("review", "revise", number, text).status == 0

    def _branch(self, number):
        return self.world.kgbot("review", "show", number).json["pull_requests"][0]["branch"]


class World:
    def __init__(self, site, folder: Path, home: Path, monkeypatch, flags=()):
        self.site, self.home, self._monkeypatch = site, home, monkeypatch
        self.is_hosted = site.kind != "embedded"
        site.world = self
        self.clone = Genome.create(folder / "garden", *flags)
        url = with_token(site.url, site.tokens[OPERATOR]) if self.is_hosted else site.url
        self.clone.git("remote", "add", "origin", url)
        self._is_pushed = False
        self.configure()
        if self.is_hosted:
            self.use_token(site.tokens[BOT])

    def configure(self, models="", **more):
        """Keys of the genome's table, beside the usual ones. `None` leaves one out."""
        usual = {"repo": self.site.url, "forge": self.site.kind, "checks_wait_seconds": 0}
        self._models = models
        self._keys = usual | {"token_env": TOKEN_ENV} | more
        self.write_config(self.home)

    def write_config(self, home):
        keys = {key: value for key, value in self._keys.items() if value is not None}
        lines = [
            f"{key} = {str(value).lower() if value is True else repr(value)}"
            for key, value in keys.items()
        ]
        home.mkdir(exist_ok=True)
        (home / "config.toml").write_text("\n".join([self._models, "[genomes.garden]", *lines]))

    def use_token(self, token):
        self._monkeypatch.setenv(TOKEN_ENV, token)

    def lose_home(self):
        shutil.rmtree(self.home)
        self.write_config(self.home)

    def kgbot(self, *arguments):
        return kgbot(*arguments, "--genome", "garden", "--json")

    def run(self, *flags):
        return self.kgbot("run", *flags)

    def hold(self, *flags):
        """The numbers of the pull requests that a run holds."""
        result = self.run("--policy", "manual", *flags)
        assert set(result.outcomes) == {"held"}, result.out
        return [source["pull_request"]["number"] for source in result.json["sources"]]

    def shown(self, number):
        return self.kgbot("review", "show", number).json["pull_requests"][0]["description"]

    def standing(self, path):
        listed = self.kgbot("pending").json
        rows = listed["pending"] + listed["not_pending"]
        return next((row["state"] for row in rows if row["path"] == path), "done")

    def synced(self, branch="main"):
        """The operator's clone, as that branch now is on the forge."""
        if self._is_pushed:
            self.clone.git("fetch", "-q", "--prune", "origin")
            self.clone.git("checkout", "-qf", "-B", branch, f"origin/{branch}")
        return self.clone

    def commit(self, files, branch="main", message="By the operator"):
        """Gives the commit. `None` deletes a file. With no files, commits what is staged."""
        clone = self.synced(branch) if files else self.clone
        clone.write({name: text for name, text in files.items() if text is not None})
        for name in (name for name, text in files.items() if text is None):
            (clone.path / name).unlink()
        clone.git("add", "--all")
        clone.git("commit", "-qm", message)
        clone.git("push", "-q", "origin", branch)
        if self.site.kind == "gitea" and not self._is_pushed:
            self.site.await_first_push()
        self._is_pushed = True
        return clone.git("rev-parse", "HEAD")

    def refs(self):
        lines = self.clone.git("ls-remote", "origin", "refs/heads/*", "refs/kgbot/*").splitlines()
        return {ref.removeprefix("refs/heads/"): commit for commit, ref in map(str.split, lines)}

    def branches(self):
        return sorted(ref for ref in self.refs() if not ref.startswith("refs/"))

    def wiki(self):
        return self.synced().wiki()

    def pages(self):
        """Every file of the wiki, without what names the run that wrote it."""
        root = self.synced().path
        return {
            str(page.relative_to(root)): re.sub(r"run_id: `.*`", "run_id", page.read_text())
            for page in sorted(root.glob("wiki/**/*.md"))
        }

    def states(self):
        return [pull.state for pull in self.site.pulls()]
