import hashlib
import json
import os
import shutil

import pytest

from kgbot.forges.tokens import Token
from kgbot.store import lfs
from kgbot.store.git import Git, Server
from kgbot.store.lfs import NotFetched, Pointer
from tests.support.genome import TANK, git
from tests.support.website import Website

DATA = TANK.encode()
POINTER = Pointer(hashlib.sha256(DATA).hexdigest(), len(DATA))


def test_only_a_whole_pointer_is_one():
    assert Pointer.parse(POINTER.as_bytes().replace(b"\n", b"\r\n")) == POINTER
    assert Pointer.parse(POINTER.as_bytes() + b"A note about it.") is None


def test_the_store_gives_the_file_only_if_it_is_whole(tmp_path, monkeypatch):
    monkeypatch.setattr(lfs.shutil, "which", lambda program: None)
    git(tmp_path, "init", "-q")
    with pytest.raises(NotFetched, match=r"^raw/a\.md: .*Install git-lfs"):
        lfs.content(Git(tmp_path), "raw/a.md", POINTER)

    file = tmp_path / ".git/lfs/objects" / POINTER.oid[:2] / POINTER.oid[2:4] / POINTER.oid
    file.parent.mkdir(parents=True)
    file.write_bytes(DATA.swapcase())
    with pytest.raises(NotFetched, match="damaged"):
        lfs.content(Git(tmp_path), "raw/a.md", POINTER)
    file.write_bytes(DATA)
    assert lfs.content(Git(tmp_path), "raw/a.md", POINTER) == DATA


def test_a_mirror_fetches_once_and_gives_its_token_to_the_batch_call_alone(tmp_path, monkeypatch):
    if not shutil.which("git-lfs"):
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("git-lfs is missing")
    monkeypatch.setenv("GIT_LFS_SKIP_SMUDGE", "1")
    git(tmp_path, "init", "-q", "--bare")
    with Website() as site:
        url = f"{site.url}/garden"
        mirror = Git(tmp_path, True, Server(url, Token("T", "for-tests").for_git(url)))
        with pytest.raises(NotFetched, match="git lfs push"):
            lfs.content(mirror, "raw/a.md", POINTER)

        site.requests.clear()
        actions = {"download": {"href": site.serve("/file", DATA, "application/octet-stream")}}
        found = {"oid": POINTER.oid, "size": POINTER.size, "authenticated": True}
        batch = json.dumps({"objects": [found | {"actions": actions}]})
        site.serve("/garden.git/info/lfs/objects/batch", batch, "application/vnd.git-lfs+json")
        assert [lfs.content(mirror, "raw/a.md", POINTER) for _ in range(2)] == [DATA, DATA]
    assert ["Authorization" in headers for _, headers in site.requests] == [True, False]
    assert not list(tmp_path.glob("hooks/pre-push"))
