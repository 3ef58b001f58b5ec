import hashlib
import json

from tests.support.genome import PUMP, SHED, TANK
from tests.support.vaults import committed


def manifest(**hashed):
    digests = {name: hashlib.sha256(text.encode()).hexdigest() for name, text in hashed.items()}
    sources = {f"raw/{name}.md": {"hash": digest} for name, digest in digests.items()}
    return {".manifest.json": json.dumps({"sources": sources}), "wiki/log.md": ""}


def pending(vault):
    return [row["path"] for row in vault.kgbot("pending").json["pending"]]


def test_a_hash_that_does_not_fit_shows_an_edit_if_another_does_fit(tmp_path):
    files = {"raw/a.md": PUMP, "raw/b.md": TANK, **manifest(a=PUMP, b="An earlier text.")}
    assert pending(committed(tmp_path / "vault", files)) == ["raw/b.md"]


def test_hashes_of_another_kind_leave_it_to_git_to_show_an_edit(tmp_path):
    vault = committed(tmp_path / "vault", {"raw/a.md": "A draft.", "raw/b.md": TANK})
    vault.commit({"raw/a.md": PUMP, **manifest(a="1", b="2")})
    vault.commit({"raw/c.md": SHED})
    assert vault.run("--writer", "extractive").outcomes == ["merged"]
    assert "raw/c.md" in vault.read(".manifest.json") and pending(vault) == []
    vault.commit({"raw/b.md": TANK + "It leaks.\n"})
    vault.commit({".manifest.json": vault.read(".manifest.json") + "\n"})
    assert pending(vault) == ["raw/b.md"]
    vault.commit(manifest(a="1", b="3"))
    assert pending(vault) == []


def test_a_ledger_of_another_name_is_read_where_it_speaks_of_ingests_and_never_written(tmp_path):
    def entry(text, when):
        return {"sha256": hashlib.sha256(text.encode()).hexdigest(), "last_ingested": when}

    files = {"raw/a.md": PUMP, "raw/b.md": TANK, "raw/c.md": SHED, "wiki/log.md": ""}
    entries = entry(PUMP, "2026-01-01"), entry("Earlier.", "2026-01-01"), entry(SHED, None)
    ledger = json.dumps({"files": dict(zip(files, entries, strict=False))})
    vault = committed(tmp_path / "vault", {**files, ".build-manifest.json": ledger})
    assert sorted(pending(vault)) == ["raw/b.md", "raw/c.md"]
    assert vault.run("--writer", "extractive").outcomes == ["merged", "merged"]
    assert vault.read(".build-manifest.json") == ledger and pending(vault) == []


def test_the_copy_of_a_recorded_page_and_a_draft_that_was_put_away_are_not_pending(tmp_path):
    entry = {"content_hash": "0" * 64, "raw_source": "_raw/a.md (from an archive)"}
    files = {"_raw/a.md": PUMP, "_raw/_archived/b.md": TANK, "_raw/c/_archived/c.md": SHED}
    files[".manifest.json"] = json.dumps({"sources": {"https://example.org/a": entry}})
    assert pending(committed(tmp_path / "vault", files)) == ["_raw/c/_archived/c.md"]


def test_a_ledger_of_another_name_counts_only_successes_and_only_until_an_edit(tmp_path):
    good = {"ingested_at": "2026-01-01", "sha256": "a" * 64}
    failures = {"status": "skipped"}, {"error": "timeout"}, {"ok": False}, {"ingested_at": "never"}
    entries = {f"raw/{n}.md": good | one for n, one in enumerate(({}, *failures))}
    files = {path: f"On {path}." for path in entries} | {"wiki/log.md": ""}
    vault = committed(tmp_path / "v", {**files, "ingest.json": json.dumps({"sources": entries})})
    assert sorted(pending(vault)) == list(entries)[1:]
    vault.commit({"raw/0.md": PUMP})
    assert sorted(pending(vault)) == list(entries)
