import pytest

from kgbot.wiki.housekeeping import is_by_product, is_housekeeping
from kgbot.wiki.layout import GENOME
from tests.support.vaults import committed

LONG = "The pump lifts water. " * 60


@pytest.mark.parametrize(
    ("path", "text", "expected"),
    [
        ("raw/README.md", "Put clips here.", True),
        ("raw/inbox/Readme.md", "Unread things.", True),
        ("raw/AGENTS.md", f"Never edit `raw/`. {LONG}", True),
        ("raw/papers/_index.md", LONG, True),
        ("raw/clips/ingested.md", "What was read of `raw/clips/`.", True),
        ("raw/archive.md", "A page about archives.", False),
        ("raw/_queue.json", "[]", True),
        ("raw/sources.yaml", "[]", True),
        ("raw/manuals/pump/_picture-manifest.md", LONG, True),
        ("raw/papers/_metadata.json", "[]", True),
        ("raw/papers/price-index.md", LONG, False),
        ("raw/pumpd/README.md", f"Data goes in raw/. {LONG}", False),
        ("raw/code/pumpd/README.md", "A daemon.", False),
        ("raw/AGENTS.md", "Run the tests.", False),
        ("raw/index.md", "A saved home page.", False),
        ("raw/books/index.md", "# Raw Books\n\nNone yet.", True),
        ("raw/milk/index.md", f"# Raw milk\n\n{LONG}", False),
        ("raw/books/index.md", "# Books that I like", False),
        ("raw/papers/may/SHA256SUMS", f"{'0f' * 32}  pump.pdf\n", True),
        ("raw/pump.pdf.md5", f"MD5 (pump.pdf) = {'0f' * 16}\n", True),
        ("raw/sha256.txt", "How the hash works.", False),
        ("raw/papers/may/MANIFEST.csv", '\ufeff"title","sha256"\r\n', True),
        ("raw/ship/manifest.csv", "name,age,port\nfile,path\n", False),
        ("raw/notes.md", "See raw/ for more.", False),
        ("raw/README.md", f"# Raw sources\n\n{LONG}", True),
        ("raw/README.md", f"\ufeff# 原始资料\r\n{LONG}", True),
        ("raw/README.md", f"# Raw image decoder\n\n{LONG}", False),
        ("raw/pumpd/README.md", f"# Sources\n\n{LONG}", False),
    ],
)
def test_a_file_about_its_folder_is_told_from_a_source_of_the_same_name(path, text, expected):
    assert is_housekeeping(GENOME, path, len(text), lambda: text) == expected


@pytest.mark.parametrize(
    ("path", "names", "expected"),
    [
        ("raw/README.md", ["hose.md", "pump.pdf", "tank.txt"], True),
        ("raw/README.md", ["hose.md", "pump.pdf"], False),
        ("raw/README.md", ["hose.py", "pump.py", "tank.py"], False),
        ("raw/pumpd/README.md", ["hose.md", "pump.md", "tank.md"], False),
    ],
)
def test_a_readme_at_the_top_that_lists_the_documents_there_is_no_source(path, names, expected):
    text = f"{LONG} {', '.join(names)}"
    files = [path.replace("README.md", name) for name in names]
    assert is_housekeeping(GENOME, path, len(text), lambda: text, files) == expected


def test_the_contact_cards_of_a_chat_are_ignored_with_a_reason(tmp_path):
    files = {"raw/chat.txt": "Hello.", "raw/Plumber.VCF": "BEGIN:VCARD", "wiki/log.md": ""}
    listed = committed(tmp_path / "vault", files).kgbot("pending").json
    assert [row["path"] for row in listed["pending"]] == ["raw/chat.txt"]
    assert "contact card" in listed["not_pending"][0]["reason"]


def test_a_folders_readme_is_listed_as_ignored_until_the_operator_asks_for_it(tmp_path):
    vault = committed(tmp_path / "vault", {"raw/README.md": "Put clips here.", "wiki/log.md": ""})
    [row] = vault.kgbot("pending").json["not_pending"]
    assert row["state"] == "ignored" and "--mode raw/README.md=page" in row["reason"]
    vault.commit({"kgbot.toml": '[modes]\n"raw/README.md" = "page"\n'})
    assert len(vault.kgbot("pending").json["pending"]) == 1


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("raw/code/graphify-out/graph.json", True),
        ("raw/code/node_modules/pump/README.md", True),
        ("raw/__MACOSX/manual.pdf", True),
        (f"raw/feeds/cache/{'0f' * 16}.json", True),
        ("raw/~$manual.docx", True),
        ("raw/manual.pdf.crdownload", True),
        ("raw/manual.pdf:Zone.Identifier", True),
        ("raw/code/skills-lock.json", True),
        ("raw/resources/Diagram 1.svg.xml", True),
        ("raw/lab/Debug/Src/main.d", True),
        ("raw/lab/Src/main.d", False),
        ("raw/feeds/svg.xml", False),
        ("raw/front-door-lock.json", False),
        ("raw/cache/eviction.md", False),
        (f"raw/cache/{'0f' * 16}.html", False),
        (f"raw/{'0f' * 16}.json", False),
        ("raw/why node_modules/grows.md", False),
    ],
)
def test_what_a_program_left_is_told_from_a_source(path, expected):
    assert is_by_product(GENOME, path) == expected


def test_pending_all_gives_the_reason_for_every_source(tmp_path):
    files = {
        "raw/cited.md": "A.",
        "raw/Rain Tank Care in Winter.md": "B.",
        "raw/code/__pycache__/pump.pyc": "C.",
        "raw/new.md": "D.",
        "wiki/concepts/pump.md": "See [[raw/cited]].",
        "wiki/sources/rain-tank-care-in-winter.md": "Drain it.",
    }
    vault = committed(tmp_path / "vault", files)
    usual, full = vault.kgbot("pending").json, vault.kgbot("pending", "--all").json
    assert usual["pending"] == full["pending"] and len(full["pending"]) == 1
    assert [row["state"] for row in usual["not_pending"]] == ["ignored"]
    assert [(row["state"], row["reason"].partition(" To ")[0]) for row in full["not_pending"]] == [
        ("done", "wiki/sources/rain-tank-care-in-winter.md has it by name."),
        ("done", "The wiki cites it already."),
        ("ignored", "A program left it there."),
    ]


ROWS = "- hose.md: on hoses\n- [[pump]]\n- [Tank](tank.txt)\n"


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("what we have.md", ROWS, True),
        ("stock.csv", "name\nhose.md\npump.md\ntank.txt\n", True),
        ("essay.md", ROWS + LONG, False),
        ("essay.md", "I prefer hose.md to pump.md and tank.txt.\n\nIt is short.\n", False),
        ("hose.json", '{"url": "https://example.org", "status": 200}', True),
        ("hose.meta.yaml", "fetched_at: 2025-01-01\n", True),
        ("hose.json", f'{{"url": "https://example.org", "text": "{LONG}"}}', False),
        ("hose.json", '{"length": 20}', False),
        ("rain.json", '{"url": "https://example.org"}', False),
        ("README.md", f"This folder feeds the wiki. {LONG}", True),
        ("README.md", f"This directory has the daemon. {LONG}", False),
        ("_about.md", "Drop clips here.", True),
        ("tank.txt.meta.md", "---\ntype: article\n---\n\nIt is on tanks.\n", True),
        ("tank.txt.processed", "\ufeffdone: true\r\ndate: 2025-01-01\r\n", True),
        ("tank.txt.notes.md", "---\ntype: note\n---\n\nI doubt its figures.\n", False),
        ("tank.txt.md", "Volume: 200 litres\n", False),
        ("lid.pdf.meta.md", "---\ntype: article\n---\n", False),
        ("README.md", f"{LONG}\n{ROWS}", True),
        ("README.md", f"{LONG * 2}\n{ROWS}", False),
        ("recipe.md", "Put the dough here.", False),
    ],
)
def test_a_file_about_those_beside_it_is_known_by_what_it_says(name, text, expected):
    files = [f"raw/a/b/{file}" for file in (name, "hose.md", "pump.md", "tank.txt")]
    assert is_housekeeping(GENOME, files[0], len(text), lambda: text, files) == expected


@pytest.mark.parametrize(("beside", "is_left"), [("raw/a.md", True), ("raw/b.md", False)])
def test_a_converters_record_is_known_by_the_text_beside_it(beside, is_left):
    path, text = "raw/a_meta.json", '{"table_of_contents": [], "page_stats": []}'
    assert is_housekeeping(GENOME, path, len(text), lambda: text, {path, beside}) == is_left
