"""Bad input: one clear message, the right exit status, and nothing changed."""

import json
import subprocess
import sys

import pytest

from tests.support.genome import TANK, git, kgbot
from tests.support.private import without_git_crypt


def refused(result, *words, status=2):
    assert result.status == status
    assert len(result.err.splitlines()) == 1 and all(word in result.err for word in words), (
        result.err
    )


@pytest.mark.parametrize("command", [["run"], ["trial"], ["pending"], ["review", "list"]])
def test_what_is_no_genome_is_refused(tmp_path, genome, command):
    plain, empty = tmp_path / "plain", tmp_path / "empty"
    plain.mkdir()
    git(tmp_path, "init", "-q", "empty")
    refused(kgbot(*command, "--genome", plain), "not a git repository", "kgbot init")
    refused(kgbot(*command, "--genome", genome.path / "wiki"), "inside")
    refused(kgbot(*command, "--genome", empty), "no commits")
    refused(kgbot(*command, "--genome", "finanse"), "finanse", "config.toml")
    assert list(plain.iterdir()) == [] and git(empty, "for-each-ref") == ""


@pytest.mark.parametrize(
    ("config", "words"),
    [
        ("[genomes", ["not valid TOML"]),
        ('[genomes.a]\nrepo = "x"\nprivte = true', ["genomes.a.privte", "did you mean private"]),
        ('[genomes.a]\nrepo = "x"\nprivate = "no"', ["genomes.a.private", "boolean"]),
        ("[models.a]\nlocal = true", ["models.a.spec is missing"]),
        ('[models.a]\nspec = "rules"\nkey_env = "sk-secret"', ["models.a.key_env", "variable"]),
        ("version = 2", ["version"]),
        ("models = 1", ["models must be a table"]),
    ],
)
def test_a_bad_config_is_refused_by_its_key(genome, home, config, words):
    (home / "config.toml").write_text(config)
    result = genome.run()
    refused(result, "config.toml", *words)
    assert "sk-secret" not in result.err and result.json["status"] == "failed"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_config_works_as_windows_saves_it(genome, home, encoding):
    (home / "config.toml").write_bytes(
        f"[genomes.mine]\r\nrepo = '{genome.path}'\r\n".encode(encoding)
    )
    assert kgbot("--json", "pending", "--genome", "mine").json["pending"] == []


def test_a_genome_cannot_name_a_model_for_the_operator(genome, server):
    genome.commit({"kgbot.toml": f'writer = "{server.spec}"'})
    refused(genome.run(), "kgbot.toml", "writer")


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["--writer", "anthropic:claude"], ["ANTHROPIC_API_KEY"]),
        (["--reviewer", "openai:gpt"], ["OPENAI_API_KEY"]),
        (["--writer", "llama:missing.gguf"], ["missing.gguf"]),
        (["--writer", "gpu"], ["No model is called 'gpu'"]),
        (["--writer", ""], ["--writer is empty"]),
        (["--writer", "rules"], ["cannot be the writer"]),
        (["--reviewer", "extractive"], ["cannot be the reviewer"]),
        (["--policy", "lax"], ["lax", "manual"]),
        (["--source", "raw/nothing.md"], ["--source", "pending"]),
        (["--private-context"], ["private/"]),
    ],
)
def test_a_missing_key_model_policy_or_source_is_refused(genome, flags, words):
    genome.commit({"raw/tank.md": TANK})
    refs = genome.refs()
    refused(genome.run(*flags), *words)
    assert genome.refs() == refs


@pytest.mark.parametrize(
    ("name", "text"), [("prompts/writer.md", "{% if"), ("policies/default.toml", "max_files = 0")]
)
def test_a_faulty_override_is_named_by_run_and_by_doctor(genome, home, name, text):
    (home / name).parent.mkdir()
    (home / name).write_text(text)
    refused(genome.run(), name)
    result = kgbot("doctor")
    assert result.status == 1 and name in result.out


def test_doctor_passes_on_a_sound_genome_and_names_a_missing_key(genome, home):
    assert genome.kgbot("doctor").json["ok"]
    (home / "config.toml").write_text('[models.cloud]\nspec = "anthropic:claude"')
    (failed,) = [check for check in genome.kgbot("doctor").json["checks"] if not check["ok"]]
    assert failed["name"] == "model cloud" and "ANTHROPIC_API_KEY" in failed["detail"]


def test_init_and_demo_overwrite_nothing(genome, tmp_path, monkeypatch):
    (tmp_path / "full").mkdir()
    (tmp_path / "full/notes.md").write_text("mine")
    refs = genome.refs()
    refused(kgbot("init", genome.path), "commits already")
    refused(kgbot("init", tmp_path / "full"), "not empty")
    refused(kgbot("demo", tmp_path / "full"), "not empty")
    without_git_crypt(monkeypatch, tmp_path / "bin")
    refused(kgbot("init", tmp_path / "new", "--encrypt"), "git-crypt", status=1)
    assert genome.refs() == refs and not (tmp_path / "new").exists()
    assert [path.name for path in (tmp_path / "full").iterdir()] == ["notes.md"]


def test_extract_gives_places_or_says_why_not(tmp_path):
    (tmp_path / "tank.md").write_text(TANK)
    (tmp_path / "empty.md").write_text("")
    last = kgbot("extract", tmp_path / "tank.md", "--json").json["sentences"][-1]
    assert (last["text"], last["place"]) == ("A brush is enough for the walls.", "L7")
    refused(kgbot("extract", tmp_path / "empty.md"), "empty", status=1)
    refused(kgbot("extract", tmp_path / "gone.md"), "not a file")


def test_an_unknown_pull_request_is_refused(genome):
    refused(genome.kgbot("review", "show", "7"), "no pull request 7")


def test_a_state_ref_from_a_later_release_is_refused(genome):
    genome.commit({"version.json": "2"})
    genome.git("update-ref", "refs/kgbot/state", "HEAD")
    refused(genome.run(), "format 2", "Upgrade", status=1)


def test_wrong_usage_still_prints_one_json_document():
    command = [sys.executable, "-m", "kgbot", "run", "--json", "--limit", "0"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, json.loads(done.stdout)["status"]) == (2, "failed")


def test_a_report_that_cannot_be_saved_is_still_printed(genome, home):
    genome.commit({"raw/tank.md": TANK})
    (home / "state").write_text("in the way")
    result = genome.run()
    assert (result.status, result.outcomes) == (
        1,
        ["merged"],
    ) and "could not be saved" in result.err


def test_a_branch_that_blocks_kgbots_own_is_named(genome):
    genome.git("branch", "feat")
    refused(genome.run(), "branch feat", "Rename")
