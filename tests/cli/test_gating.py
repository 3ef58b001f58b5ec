"""`kgbot gate` and `kgbot eval gate`, on real commits."""

import re
from pathlib import Path
from unittest.mock import patch

import pytest

from kgbot.gate.tables import TABLES
from kgbot.wiki.changes import ChangeKind
from tests.support.genome import TANK, kgbot
from tests.support.scripted import careful

PATH = "wiki/concepts/rain-tank.md"
QUOTED = "The rain tank holds 200 litres of water."
SAID = "A rain tank stores 200 litres."


def page(title, body, keys=""):
    kind = "domain: garden\ntags: []\nmaturity: draft\nlast_updated: 2026-05-05\nprivate: false"
    return f"---\ntitle: {title}\ntype: concept\n{kind}\n{keys}---\n\n# {title}\n\n{body}\n"


HUB = page("Water", "I water at dawn.\n\n## Related\n\n- [[concepts/rain-tank]]")
ENTRY = """
## [2026-05-05] INGEST | The rain tank

- run_id: `5f0c`
- model: `a-person`
- context_read: `[[raw/tank.md]]`
- output_written: `[[concepts/rain-tank]]`
- reasoning: Started a page on the tank.
"""


@pytest.fixture
def propose(genome):
    """Commits a page by hand on a branch, and leaves that branch checked out."""

    def commit(said=SAID, quoted=QUOTED, keys="", base=None, more=None):
        genome.commit({"raw/tank.md": TANK, "wiki/concepts/water.md": HUB, **(base or {})})
        genome.git("switch", "-qc", "theirs")
        body = f'{said}[^1]\n\n[^1]: [[raw/tank.md]] L3: "{quoted}"' if quoted else said
        genome.commit(
            {
                PATH: page("Rain tank", body, keys),
                "wiki/index.md": genome.read("wiki/index.md") + "\n- [[concepts/rain-tank]]\n",
                "wiki/log.md": genome.read("wiki/log.md") + ENTRY,
                **(more or {}),
            }
        )

    return commit


@pytest.fixture
def gate(genome, server):
    server.reviewer = careful({SAID: "200 litres"})
    return lambda *flags: genome.kgbot("gate", "--base", "main", "--reviewer", server.spec, *flags)


def held_by(result):
    assert (result.status, result.json["decision"]) == (3, "hold")
    return {rule["id"] for rule in result.json["rules"] if rule["status"] != "pass"}


def test_a_sound_commit_by_a_person_merges_and_nothing_is_changed(genome, propose, gate):
    propose()
    before = genome.refs()
    result = gate("--head", "theirs", "--explain")
    assert (result.status, result.json["decision"], result.json["kind"]) == (0, "merge", "ingest")
    assert [rule["id"] for rule in result.json["rules"] if rule["exemption"]] == ["coverage"]
    (statement,) = result.json["facts"]["statements"]
    assert (statement["text"], statement["kind"]) == (SAID, "paraphrased")
    assert statement["citations"][0]["is_true"]
    assert statement["judgement"]["ruling"] == "supported"
    assert (genome.refs(), genome.git("status", "--porcelain")) == (before, "")


def test_an_invented_quotation_is_held_and_the_text_shows_why(genome, propose):
    propose(quoted="The rain tank stores 200 litres.")
    result = kgbot("gate", "--genome", genome.path, "--base", "main", "--explain")
    assert result.status == 3
    assert "FALSE quotation" in result.out and "Decision: hold" in result.out
    assert f"{PATH}:13: A footnote of" in result.out


def test_a_page_cannot_exempt_itself_from_citations(propose, gate):
    propose(quoted="", keys="citations: false\n")
    assert {"citations", "schema"} <= held_by(gate())


def test_the_policy_comes_from_the_base_and_can_only_tighten(genome, propose, gate):
    tight = "[policy]\nmax_files = 2\nauto_merge = true\n"
    propose(base={"kgbot.toml": tight}, more={"kgbot.toml": ""})
    assert {"paths", "size", "policy"} <= held_by(gate("--policy", "manual"))


def test_a_change_that_must_not_be_published_is_shown_to_no_model(propose, gate, server):
    propose(more={"wiki/private/salary.md": "I earn 41,000."})
    result = gate("--explain")
    assert "privacy" in held_by(result)
    assert not server.requests
    assert "salary" not in result.out + result.err and "41,000" not in result.out + result.err


def test_a_private_genomes_findings_go_only_to_standard_output(propose, gate, genome, server, home):
    propose(base={"kgbot.toml": "private = true\n"})
    refused = gate()
    assert refused.status == 2 and "local models only" in refused.err and not server.requests
    result = genome.kgbot("gate", "--base", "main", "--explain", "--debug")
    assert result.status == 3 and "litres" in result.out
    kept = "".join(path.read_text(errors="replace") for path in home.rglob("*") if path.is_file())
    assert not re.search("(?i)tank|litres", result.err + kept)


def test_the_validation_script_is_run_on_the_change(propose, gate):
    script = '! grep -l stores "$@"\n'
    propose(base={"kgbot.toml": '[validation]\nscript = "check.sh"\n', "check.sh": script})
    result = gate()
    assert held_by(result) == {"validation"}
    assert f"Its output ends: {PATH}" in result.out


def test_a_checkout_without_branches_will_do(genome, propose, server):
    propose()
    server.reviewer = careful({SAID: "200 litres"})
    genome.git("switch", "-q", "--detach")
    genome.git("branch", "-qD", "main", "theirs")
    assert genome.kgbot("gate", "--base", "HEAD~1", "--reviewer", server.spec).status == 0


def test_a_shallow_clone_that_hides_commits_is_refused(genome, propose, tmp_path):
    propose()
    genome.git("switch", "-qc", "merged", "main")
    genome.git("merge", "-q", "--no-ff", "-m", "Merge", "theirs")
    genome.git("clone", "-q", "--depth=2", f"file://{genome.path}", tmp_path / "shallow")
    result = kgbot("gate", "--genome", tmp_path / "shallow", "--base", "HEAD^1")
    assert result.status == 2 and "--unshallow" in result.err


def test_a_branch_that_is_behind_is_told_only_that(genome, propose, gate):
    propose()
    genome.git("switch", "-q", "main")
    genome.commit({"raw/later.md": "The shed is dry.\n"})
    assert held_by(gate("--head", "theirs")) == {"base"}


def test_the_manuals_example_merges_with_the_default_reviewer(genome):
    manual = (Path(__file__).parents[2] / "docs/gate.md").read_text()
    shown, _, entry = re.findall(r"(?s)```markdown\n(.*?)```", manual)
    genome.commit({"raw/articles/tank.md": TANK, "wiki/concepts/water.md": HUB})
    index, log = genome.read("wiki/index.md"), genome.read("wiki/log.md")
    genome.commit(
        {
            PATH: shown,
            "wiki/index.md": f"{index}- [[concepts/rain-tank]]\n",
            "wiki/log.md": f"{log}\n{entry}",
        }
    )
    assert genome.kgbot("gate", "--base", "HEAD~1").json["decision"] == "merge"


@pytest.mark.parametrize(
    "flags", [("--base", "nowhere"), ("--base=--all",), ("--base", "main", "--head", "main:wiki")]
)
def test_what_is_no_commit_is_wrong_usage(genome, flags):
    result = genome.kgbot("gate", *flags)
    assert result.status == 2 and "is no commit" in result.err


def test_an_empty_change_is_held(genome):
    assert "policy" in held_by(genome.kgbot("gate", "--base", "main"))


def test_a_genome_without_sources_cannot_be_evaluated(genome):
    result = genome.kgbot("eval", "gate")
    assert result.status == 2 and "no source" in result.err


@pytest.mark.slow
def test_no_mechanical_corruption_merges_and_untouched_changes_do(genome, corpus):
    peps = [corpus / f"peps/pep-0{number}.rst" for number in (503, 566, 722)]
    genome.commit({f"raw/{pep.name}": pep.read_bytes() for pep in peps})
    assert genome.run("--limit", 2).outcomes == ["merged"] * 2
    before = genome.refs()
    result = genome.kgbot("eval", "gate", "--changes", 160)
    rates = result.json
    assert (result.status, rates["changes"], genome.refs()) == (0, 160, before)
    assert rates["untouched"]["merged"] == rates["untouched"]["tried"] > 0
    assert (rates["mechanical"]["merged"], rates["judged"]["merged"]) == (0, 0)
    assert all(row["tried"] for row in rates["corruptions"] if row["group"] == "mechanical")


def test_the_evaluation_notices_a_gate_that_lets_corruptions_through(genome):
    genome.commit({"raw/tank.md": TANK})
    blind = dict.fromkeys(("citations", "links", "schema", "paths"), (lambda *_: (),))
    with patch.dict(TABLES[ChangeKind.INGEST], blind):
        result = kgbot("eval", "gate", "--genome", genome.path, "--changes", 12)
    assert result.status == 1
    assert re.search(r"passes everything: [1-9]\d* of", result.out)
