from kgbot.gate import secrets
from kgbot.gate.decision import Finding
from kgbot.gate.facts import FileChange
from tests.support.safety import PAGE, facts_of, findings


def test_only_a_scan_that_found_nothing_passes():
    found = Finding(PAGE, "This adds a credential.")
    assert findings(secrets, facts_of({PAGE: "a"}, credentials=())) == []
    assert findings(secrets, facts_of({PAGE: "a"}, credentials=(found,))) == [found]
    assert findings(secrets, facts_of({PAGE: "a"}, credentials=None))


def test_a_file_that_was_too_large_to_scan_is_held_even_in_a_commit_on_the_way():
    large = (FileChange("dump.sql", None, "100644", new_size=1 << 30),)
    assert findings(secrets, facts_of({}, credentials=(), files=large))
    interim = {"interim_files": large, "interim": (("dump.sql", ""),)}
    assert findings(secrets, facts_of({}, credentials=(), **interim))


def test_ciphertext_empty_files_and_private_files_are_not_this_rules_concern():
    files = (
        FileChange("raw/tax.md", None, "100644", is_ciphertext=True, new_size=9),
        FileChange("raw/empty.md", None, "100644"),
        FileChange("raw/private/pay.md", None, "100644", new_size=9),
    )
    assert not findings(secrets, facts_of({}, credentials=(), files=files))
