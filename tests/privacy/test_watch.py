"""The leak test's eyes: they must find private text that git has compressed."""

import shutil

import pytest

from tests.support.genome import Genome, git
from tests.support.leaks import NAME, TEXT, Watch


def _loose(repository):
    pass


def _packed(repository):
    git(repository, "repack", "-adq")


def _loose_without_a_repository(repository):
    (repository / "HEAD").unlink()


def _pack_without_an_index(repository):
    _packed(repository)
    next(repository.glob("objects/pack/*.idx")).unlink()
    _loose_without_a_repository(repository)


def _bundle(repository):
    git(repository, "bundle", "create", "-q", "../all.bundle", "--all")
    shutil.rmtree(repository)


@pytest.mark.parametrize(
    "store", [_loose, _packed, _loose_without_a_repository, _pack_without_an_index, _bundle]
)
@pytest.mark.parametrize("word", [TEXT, "public"])
def test_text_is_found_in_the_git_objects_of_a_temporary_folder(tmp_path, monkeypatch, store, word):
    watch, folder = Watch(monkeypatch, tmp_path / "tmp"), tmp_path / "tmp/scratch"
    git(tmp_path, "init", "-q", "work")
    (work := Genome(tmp_path / "work")).commit({f"{NAME}.md": f"The {word} loan runs on.\n" * 20})
    watch.operators_trees.add(work.git("rev-parse", "HEAD^{tree}"))
    git(tmp_path, "clone", "-q", "--bare", "work", folder / "clone.git")
    store(folder / "clone.git")
    assert not any(TEXT.encode() in p.read_bytes() for p in folder.rglob("*") if p.is_file())
    with watch.watching():
        shutil.rmtree(folder)
    watch.finish(tmp_path / "home")
    assert watch.found == ({("temporary files", TEXT)} if word == TEXT else set())
