import pytest

from kgbot.wiki.render import render
from tests.support.vaults import snapshot_of
from tests.support.wiki import TODAY, Filed, add

TANK = Filed("# Notes\n\nThe tank holds rain.\n", "raw/notes.md")
LEAD = "The tank holds rain."


def index_after(index):
    files = {f"wiki/concepts/{name}.md": f"# {name}\n" for name in ("ash", "vine", "well")}
    base = snapshot_of({**files, TANK.path: "", "wiki/index.md": index})
    changes = TANK.changes(add("Tank", TANK.says(LEAD, 1)))
    return render(base, changes, "garden", TODAY).files["wiki/index.md"]


@pytest.mark.parametrize(
    ("index", "expected"),
    [
        ("## Concepts\n- [[ash]]\n- [[vine]]\n- [[well]]\n", "[[ash]]\n- [[tank|Tank]]"),
        ("## Concepts\n- [[well]]\n- [[ash]]\n- [[vine]]\n", "[[vine]]\n- [[tank|Tank]]"),
        ("## Concepts\n\n- 2025 [[ash]]\n\n---\n", f"[[ash]]\n- [[tank|Tank]]: {LEAD}\n"),
        (
            "## Concepts\n\n| Seite | Art | Beschreibung |\n|-|-|-|\n| [[ash]] | a | b |\n",
            f"|  | {LEAD} |",
        ),
    ],
)
def test_an_entry_takes_its_place_in_the_lists_own_order_and_form(index, expected):
    assert expected in index_after(f"# Index\n\n{index}")


def test_an_index_without_sections_gets_none():
    index = index_after("# Index\n\n- [[ash]]\n- [[vine]]\n- [[well]]\n\n## About\n\nOurs.\n")
    assert index.count("##") == 1 and index.endswith("[[well]]\n\n## About\n\nOurs.\n")
    assert LEAD in index
