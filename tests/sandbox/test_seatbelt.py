"""Only the command is tested here, since `sandbox-exec` exists only on macOS."""

import re
import sys
from pathlib import Path

import pytest

from kgbot.sandbox.seatbelt import wrapper
from kgbot.sandbox.view import View


def rules_for(*read, gpu=False):
    """The profile, and the paths that it gives to each set of operations."""
    *options, flag, text = wrapper(View(read, (Path("/dev/null"),)), gpu=gpu)
    assert (options[0], set(options[1::2]), flag) == ("/usr/bin/sandbox-exec", {"-D"}, "-p")
    values = dict(option.split("=", 1) for option in options[2::2])
    found = re.findall(r'\(allow ([^()]+) \((\w+) \(param "(\w+)"\)\)\)', text)
    return text, {(operations, extent, values[name]) for operations, extent, name in found}


@pytest.mark.parametrize("gpu", [False, True])
def test_everything_is_denied_unless_it_is_listed(gpu):
    text, _ = rules_for(gpu=gpu)
    assert text.startswith("(version 1)\n(deny default)\n")
    assert text.count("(") == text.count(")")
    assert not re.search(r"network|process-fork|file-write\*|allow default", text)
    assert ("iokit-open" in text) == ("mach-lookup" in text) == gpu


def test_only_the_view_is_opened_and_by_its_real_path(tmp_path):
    (tmp_path / "folder").mkdir()
    (tmp_path / "blob").touch()
    (tmp_path / "model").symlink_to("blob")
    _, grants = rules_for(tmp_path / "folder", tmp_path / "model")
    assert {grant for grant in grants if "Python.app" not in grant[2]} == {
        ("process-exec", "literal", str(Path(sys.executable).resolve())),
        ("file-read* file-map-executable", "subpath", str(tmp_path / "folder")),
        ("file-read* file-map-executable", "literal", str(tmp_path / "blob")),
        ("file-read* file-write-data", "literal", "/dev/null"),
    }


def test_a_files_name_cannot_become_a_rule(tmp_path):
    name = tmp_path / '")) (allow default) ;'
    text, grants = rules_for(name)
    assert "allow default" not in text
    assert str(name) in {path for _, _, path in grants}
