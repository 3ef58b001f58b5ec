"""Private sources go the same way as public ones, and stay encrypted."""

import re

import pytest

from tests.support.genome import PUMP, TANK, Genome, git, kgbot
from tests.support.private import (
    CONTEXT,
    LOAN,
    SOURCE,
    git_crypt,
    key_of,
    register,
    stored,
    unlocked_clone,
)
from tests.support.safety import GITHUB_TOKEN
from tests.support.scripted import block, careful, page, pages
from tests.support.smollm import gguf_path
from tests.support.writers import quoting

PARAPHRASE = "The rate of the house loan is fixed at 3 percent."
TOPICAL = pages(
    page("", block("quote", ("", 1), ("", 2)), type="source"),
    page("Mortgage", block("paragraph", (PARAPHRASE, 1))),
)


def pull(genome, number, *flags):
    return genome.kgbot("review", "show", number, *flags).json["pull_requests"][0]


def states(genome):
    return [p["state"] for p in genome.kgbot("review", "list", "--all").json["pull_requests"]]


def test_a_private_source_merges_as_ciphertext_and_reads_in_any_clone(
    vault, server, home, tmp_path
):
    server.writer, server.reviewer = TOPICAL, careful({PARAPHRASE: "fixed rate"})
    own, before = register(home, vault, server), vault.git("rev-parse", "main")
    assert vault.run(CONTEXT, *own).outcomes == ["merged"]
    changed = vault.git("diff", "--name-only", before, "main").split()
    names = r"wiki/private/(index|log|(sources/s|concepts/p)[0-9a-f]{12})\.md"
    assert len(changed) == 4 and all(re.fullmatch(names, path) for path in changed)
    assert all(stored(vault, f"main:{path}").startswith(b"\0GITCRYPT\0") for path in changed)
    assert vault.git("status", "--porcelain") == ""

    clone = unlocked_clone(vault.path, key_of(vault), tmp_path / "clone")
    assert 'title: "Mortgage"' in clone.wiki() and "fixed at 3 percent" in clone.wiki()
    assert clone.checked_quotations() == 3 and "private: true" in clone.read(changed[0])
    for target in re.findall(r"\[\[([^\]|]+)\|", clone.wiki()):
        assert (clone.path / f"wiki/{target}.md").exists()
    refs = vault.refs()
    assert (vault.run(CONTEXT, *own).json["status"], vault.refs()) == ("idle", refs)


@pytest.mark.slow
@pytest.mark.usefixtures("one_core")
def test_a_real_model_in_the_sandbox_writes_a_private_source(vault, tmp_path):
    result = vault.run(CONTEXT, "--writer", f"llama:{gguf_path()}")
    assert result.source["usage"]["output_tokens"] > 0 and result.json["sandbox"] != "none"
    assert result.outcomes == ["merged"], pull(vault, 1, CONTEXT)["description"]
    assert unlocked_clone(vault.path, key_of(vault), tmp_path / "clone").checked_quotations() > 0


def test_no_guess_at_a_topics_title_can_be_checked_against_its_file_name(tmp_path, server, home):
    server.writer, names = pages(page("Mortgage", block("quote", ("", 1)))), set()
    for name in ("one", "two"):
        genome = Genome.create(tmp_path / name, "--encrypt")
        genome.commit({SOURCE: LOAN})
        genome.run(CONTEXT, *register(home, genome, server))
        names |= {path.name for path in genome.path.glob("wiki/private/concepts/*")}
    assert len(names) == 2


def test_private_sources_share_topics_and_the_writer_sees_them(vault, server, home):
    server.writer, own = pages(page("Loan", block("quote", ("", 1)))), register(home, vault, server)
    vault.run(CONTEXT, *own)
    vault.commit({"raw/private/bank.md": "# Bank\n\nThe loan is with the village bank.\n"})
    assert vault.run(CONTEXT, *own).outcomes == ["merged"]
    (topic,) = vault.path.glob("wiki/private/concepts/*")
    assert "village bank" in topic.read_text() and "3 percent" in topic.read_text()
    assert "3 percent" in server.prompts("writer")[-1]


def test_a_public_source_is_written_from_the_public_view_in_a_private_run(vault, server, home):
    server.writer = quoting
    # No planted fault turns 3 into 40, or 40 into 3.
    vault.commit(
        {"raw/loan.md": "# House loan\n\nThe house loan has a fixed rate of 40 percent.\n"}
    )
    assert vault.run(CONTEXT, *register(home, vault, server)).outcomes == ["merged", "merged"]
    public = [repr(body) for _, body in server.requests if "40 percent" in repr(body)]
    assert public and not any("3 percent" in r or "notary" in r for r in public)


def test_a_locked_genome_ingests_its_public_sources_and_counts_the_rest(vault):
    vault.commit({"raw/tank.md": TANK, "raw/a/private/x.md": PUMP})
    git_crypt(vault.path, "lock")
    result = vault.run()
    assert (result.source["path"], result.outcomes) == ("raw/tank.md", ["merged"])
    assert result.json["private_sources"] == 2 and "loan" not in result.out + result.err


def test_with_a_key_a_locked_checkout_stays_locked(vault, home, tmp_path):
    (tmp_path / "key").write_bytes(key := key_of(vault))
    git_crypt(vault.path, "lock")
    register(home, vault, key=f"file:{tmp_path}/key")
    assert vault.run(CONTEXT).outcomes == ["merged"]
    files = b"".join(path.read_bytes() for path in vault.path.rglob("*") if path.is_file())
    assert b"notary" not in files and key not in files and not vault.git("status", "--porcelain")


def test_a_repository_that_git_crypt_alone_encrypted_works(tmp_path):
    git(tmp_path, "init", "-q", "-b", "main", "theirs")
    genome = Genome(tmp_path / "theirs")
    git_crypt(genome.path, "init")
    rules = "*.md text eol=lf\n**/private/** filter=git-crypt diff=git-crypt -text\n"
    diary = "---\ntitle: House loan\ntype: private\nprivate: true\n---\n# House loan\n\nMy note.\n"
    genome.commit(
        {".gitattributes": rules, "raw/private/.gitkeep": "", "wiki/private/.gitkeep": ""}
    )
    genome.commit({SOURCE: LOAN.replace("\n", "\r\n"), "wiki/private/diary.md": diary})
    genome.commit({"raw/tank.md": TANK})
    assert genome.run(CONTEXT, "--writer", "extractive").outcomes == ["merged", "merged"]
    clone = unlocked_clone(genome.path, key_of(genome), tmp_path / "clone")
    assert "My note." in clone.read("wiki/private/diary.md") and "notary" in clone.wiki()
    assert genome.kgbot("keys", "rotate").status == 0


def test_a_held_one_gives_counts_and_replays_when_the_base_moves(make_world, tmp_path):
    world = make_world("github", "--encrypt")
    (tmp_path / "key").write_bytes(key_of(world.clone))
    world.configure(key=f"file:{tmp_path}/key")
    world.commit({SOURCE: LOAN, "raw/private/tank.md": TANK})
    first, second = world.hold(CONTEXT)
    listed = world.site.pulls()[0]
    assert listed.title.startswith("[PRIVATE]") and "Statements added" in listed.body
    assert "**policy**" in listed.body and "loan" not in repr(listed)

    world.site.press_merge(first, squash=True)
    world.commit({"raw/pump.md": PUMP})
    world.lose_home()
    assert (world.run().outcomes, world.states()) == (["merged"], ["merged", "open", "merged"])
    assert world.run(CONTEXT).json["status"] == "idle"
    world.site.press_merge(second)
    assert world.wiki().count("INGEST |") == 3 and "notary" in world.wiki()


def test_it_can_be_rejected_without_the_key_and_stays_rejected(vault):
    vault.run(CONTEXT, "--policy", "manual")
    assert "--private-context" in vault.kgbot("review", "approve", 1).err
    assert vault.kgbot("review", "reject", 1).status == 0
    assert (vault.run(CONTEXT).json["status"], states(vault)) == ("idle", ["closed"])


def test_show_decrypts_it_under_a_heading(vault):
    vault.run(CONTEXT, "--policy", "manual")
    shown = kgbot("review", "show", 1, "--genome", vault.path, CONTEXT).out
    assert shown.startswith("[PRIVATE DATA INCLUDED]\n") and re.search(
        r"(?m)^\+.*runs for 20 years", shown
    )


def test_only_the_section_that_changed_is_written_again(vault, server, home):
    server.writer, own = quoting, register(home, vault, server)
    vault.run(CONTEXT, *own)
    vault.commit({SOURCE: LOAN.replace("20 years", "25 years")})
    assert vault.run(CONTEXT, *own).outcomes == ["merged"]
    window = server.prompts("writer")[-1].partition("<source>")[2]
    assert "25 years" in window and "joint account" not in window and "20 years" not in vault.wiki()


def test_a_contradiction_of_a_public_page_is_a_private_conflict(vault):
    vault.commit({"raw/tank.md": TANK})
    vault.run()
    public = vault.git("rev-parse", "main:wiki/sources", "main:wiki/index.md", "main:wiki/log.md")
    vault.commit({"raw/private/tank.md": TANK.replace("200", "300")})
    (conflict,) = vault.run(CONTEXT).json["conflicts"]
    assert vault.kgbot("review", "approve", conflict["pull_request"]["number"], CONTEXT).status == 0
    (made,) = vault.path.glob("wiki/private/queries/*")
    assert "200 litres" in made.read_text() and "300 litres" in made.read_text()
    assert public == vault.git(
        "rev-parse", "main:wiki/sources", "main:wiki/index.md", "main:wiki/log.md"
    )


def test_a_credential_stays_off_a_private_page_too(vault):
    vault.commit({SOURCE: LOAN.replace("the deed.", f"the token {GITHUB_TOKEN} safe.")})
    assert vault.run(CONTEXT).outcomes == ["merged"] and GITHUB_TOKEN not in vault.wiki()


def test_a_source_that_was_committed_unencrypted_is_refused(vault):
    vault.write({"raw/Private/tank.md": TANK})
    vault.git("add", "--all")
    vault.git("commit", "-qm", "Past the hook", "--no-verify")
    assert sorted(vault.run(CONTEXT).outcomes) == ["merged", "skipped"]
    assert "committed unencrypted" in vault.kgbot("pending", CONTEXT).out


def test_a_folder_whose_filter_is_turned_off_gets_no_page(vault):
    vault.commit({"wiki/.gitattributes": "private/sources/** -filter\n"})
    refs, result = vault.refs(), vault.run(CONTEXT)
    assert (result.status, vault.refs()) == (2, refs) and "does not encrypt" in result.err


def test_a_page_that_the_key_does_not_open_is_never_written_over(vault):
    key = key_of(vault)
    git_crypt(vault.path, "lock")
    vault.commit({"wiki/private/log.md": stored(vault, "main:wiki/private/log.md")[:-1]})
    (vault.path / ".git/git-crypt/keys/default").write_bytes(key)
    refs, result = vault.refs(), vault.run(CONTEXT)
    assert (result.status, vault.refs()) == (1, refs) and "is damaged" in result.err


def test_a_merge_waits_for_uncommitted_private_work_and_names_none(vault):
    vault.write({"wiki/private/log.md": "Mine.\n"})
    assert vault.run(CONTEXT).outcomes == ["held"]
    assert "(wiki/private/…)" in pull(vault, 1)["reason"]
    assert vault.read("wiki/private/log.md") == "Mine.\n"


def test_a_validation_script_runs_but_is_given_no_private_page(vault):
    table = '[validation]\nscript = "check.sh"\n'
    script = "[ $# = 0 ] && [ ! -e wiki/private ] && [ ! -e raw/private ] && [ ! -e frozen ]\n"
    vault.commit({"kgbot.toml": vault.read("kgbot.toml") + table, "check.sh": script})
    assert vault.run(CONTEXT).outcomes == ["merged"]
    vault.commit({"frozen": "", "raw/private/tank.md": TANK})
    assert vault.run(CONTEXT).source["reason"] == "validation"


def test_the_gate_needs_no_key_for_privacy_and_the_key_for_the_rest(vault):
    head = vault.run(CONTEXT, "--policy", "manual").source["pull_request"]["head"]
    rules = vault.kgbot("gate", "--base", "main", "--head", head).json["rules"]
    statuses = {rule["id"]: rule["status"] for rule in rules}
    assert (statuses["privacy"], statuses["paths"]) == ("pass", "fail")
    assert vault.kgbot("gate", "--base", "main", "--head", head, CONTEXT).status == 0


@pytest.mark.parametrize(
    ("files", "message", "words"),
    [
        ({"wiki/concepts/loan.md": "# Loan\n"}, "Add", "touches a public file"),
        ({"wiki/private/concepts/mortgage.md": "# Debt\n"}, "Add", "path can be read"),
        ({}, "Say that the LOAN runs for years", "commit message"),
        ({}, "About the house loan", "commit message"),
    ],
)
def test_a_private_change_that_gives_itself_away_fails_privacy(vault, files, message, words):
    head = vault.run(CONTEXT, "--policy", "manual").source["pull_request"]["head"]
    vault.git("switch", "-q", "--detach", head)
    vault.write(files)
    vault.git("add", "--all")
    vault.git("commit", "-qm", message, "--allow-empty")
    rules = vault.kgbot("gate", "--base", "main", CONTEXT).json["rules"]
    assert words in str(next(rule for rule in rules if rule["id"] == "privacy")["findings"])


@pytest.mark.parametrize(
    "content", [LOAN.encode(), LOAN.encode("utf-16"), "Ссуда на дом".encode() * 4]
)
def test_plaintext_behind_a_forged_header_fails_privacy(vault, content):
    git_crypt(vault.path, "lock")
    vault.commit({"raw/private/forged.md": b"\0GITCRYPT\0" + content})
    rules = vault.kgbot("gate", "--base", "main^").json["rules"]
    assert next(rule["status"] for rule in rules if rule["id"] == "privacy") == "fail"


@pytest.mark.parametrize(
    "arguments",
    [
        ("run", "--writer"),
        ("run", "--reviewer"),
        ("review", "approve", 1, "--reviewer"),
        ("gate", "--base", "main", "--reviewer"),
    ],
)
def test_a_cloud_model_is_refused_before_any_request_or_key(vault, server, home, arguments):
    register(home, vault, key="command:false")
    result = vault.kgbot(*arguments, server.spec, CONTEXT)
    assert (result.status, server.requests, server.probes) == (2, [], 0)
    assert "local models only" in result.err


def test_the_context_is_for_one_named_genome_in_a_sandbox(vault, home, monkeypatch):
    monkeypatch.chdir(vault.path)
    assert "--genome must name" in " ".join(kgbot("run", CONTEXT).err.replace("│", "").split())
    assert "public work only" in vault.run(CONTEXT, "--no-sandbox").err
    (home / "config.toml").write_text(f'[genomes.v]\nrepo = "{vault.path}"\nprivate_context = true')
    assert (vault.run().status, vault.git("for-each-ref", "refs/kgbot")) == (2, "")
