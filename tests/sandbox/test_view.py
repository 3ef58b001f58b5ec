import sys
from pathlib import Path

import pytest

from kgbot.sandbox.profile import Profile
from kgbot.sandbox.view import import_path, view_of

PROFILE = Profile("tester", "")


def readable(path):
    return any(path.resolve().is_relative_to(root.resolve()) for root in view_of(PROFILE).read)


def test_being_on_the_import_path_grants_nothing(monkeypatch, tmp_path):
    wide = [tmp_path, Path.cwd(), Path.home(), Path("/usr"), Path("/"), Path(sys.prefix)]
    monkeypatch.setattr(sys, "path", ["", ".", *map(str, wide), *sys.path])
    assert [path for path in wide if readable(path)] == []


def test_a_users_or_a_shared_folder_of_packages_is_in_the_view(monkeypatch, tmp_path):
    packages = tmp_path / ".local/lib/python3.11/site-packages"
    packages.mkdir(parents=True)
    monkeypatch.syspath_prepend(packages)
    assert packages in import_path()
    assert readable(packages)
    assert not readable(packages.parent)


@pytest.mark.parametrize("kind", ["home", "repository", "conda"])
def test_a_prefix_gives_its_libraries_and_none_of_a_persons_files(monkeypatch, tmp_path, kind):
    (tmp_path / "lib").mkdir()
    for name in ("lib/libpython3.so.1", "lib/notes.txt", "token"):
        (tmp_path / name).touch()
    if kind == "home":
        monkeypatch.setenv("HOME", str(tmp_path))
    if kind == "repository":
        (tmp_path / ".git").mkdir()
    monkeypatch.setattr(sys, "base_prefix", str(tmp_path))
    assert readable(tmp_path / "lib/libpython3.so.1")
    assert not readable(tmp_path / "token")
    assert readable(tmp_path / "lib/notes.txt") == (kind == "conda")
