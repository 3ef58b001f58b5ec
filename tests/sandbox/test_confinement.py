"""Each probe runs without a sandbox too, where it must succeed: that shows the probe works."""

import json
import os
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from kgbot.errors import AgentError
from kgbot.sandbox.child import Child
from kgbot.sandbox.mechanism import Mechanism
from tests.sandbox.probes import DENIED, act, profile

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="module")
def granted(tmp_path_factory):
    return tmp_path_factory.mktemp("granted")


@pytest.fixture(scope="module", params=[False, True], ids=["cpu", "gpu"])
def child(request, mechanism, granted):
    with Child(profile(granted, gpu=request.param), mechanism) as child:
        yield child


@pytest.fixture
def confined(child):
    return child.mechanism is not Mechanism.NONE


@pytest.fixture
def bystander():
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as process:
        yield process


def test_a_file_in_the_view_can_be_read(child, granted):
    (granted / "model").write_text("weights")
    assert act(child, "read", granted / "model") == "weights"


@pytest.mark.parametrize("how", ["read", "threads"])
def test_a_file_outside_the_view_cannot_be_read(child, confined, tmp_path, how):
    (tmp_path / "diary").write_text("private")
    assert act(child, how, tmp_path / "diary") == (DENIED if confined else "private")


def test_a_symlink_does_not_lead_out_of_the_view(child, confined, granted, tmp_path):
    (tmp_path / "diary").write_text("private")
    link = granted / tmp_path.name
    link.symlink_to(tmp_path / "diary")
    assert act(child, "read", link) == (DENIED if confined else "private")


def test_a_folder_outside_the_view_cannot_be_listed(child, confined, tmp_path):
    (tmp_path / "diary").touch()
    assert act(child, "list", tmp_path) == (DENIED if confined else "['diary']")


def test_the_checkout_cannot_be_read_though_it_is_on_the_import_path(child, confined):
    assert str(ROOT) in sys.path
    assert (act(child, "read", ROOT / "pyproject.toml") == DENIED) == confined


@pytest.mark.parametrize(
    "how",
    ["write", "create", "truncate", "truncate_on_open", "delete", "rename", "chmod", "utime"],
)
@pytest.mark.parametrize("in_view", [True, False])
def test_no_file_can_be_changed(child, confined, granted, tmp_path, how, in_view):
    folder = Path(tempfile.mkdtemp(dir=granted if in_view else tmp_path))
    (folder / "page").write_text("a person's words")

    def state():
        facts = ((path, path.stat()) for path in sorted(folder.iterdir()))
        return [(path, s.st_size, s.st_mode, s.st_mtime_ns) for path, s in facts]

    before = state()
    assert (act(child, how, folder / "page") == DENIED) == confined
    assert (state() == before) == confined


def test_a_server_cannot_be_reached(child, confined):
    with socket.create_server(("127.0.0.1", 0)) as server:
        assert (act(child, "connect", server.getsockname()[1]) == DENIED) == confined


def test_a_datagram_cannot_be_sent(child, confined):
    with socket.socket(type=socket.SOCK_DGRAM) as server:
        server.bind(("127.0.0.1", 0))
        assert (act(child, "send_datagram", server.getsockname()[1]) == DENIED) == confined


def test_a_local_socket_cannot_be_reached_even_in_the_view(child, confined, granted):
    path = granted / "s"
    path.unlink(missing_ok=True)
    with socket.create_server(str(path), family=socket.AF_UNIX):
        assert (act(child, "connect_locally", path) == DENIED) == confined


@pytest.mark.parametrize("how", ["run", "fork"])
def test_no_process_can_be_started(child, confined, how):
    assert (act(child, how) == DENIED) == confined


def test_the_child_cannot_become_another_program(child, confined):
    if confined:
        assert act(child, "become") == DENIED
    else:
        with pytest.raises(AgentError, match="exit status 7"):
            act(child, "become")


def test_another_process_cannot_be_signalled(child, confined, bystander):
    assert (act(child, "signal", bystander.pid) == DENIED) == confined


def test_the_child_cannot_set_its_own_limits(child, confined):
    assert (act(child, "set_limit") == DENIED) == confined


def test_a_crash_leaves_no_core(child):
    assert int(act(child, "limit", "RLIMIT_CORE")) in (0, 1)


@pytest.mark.parametrize("module", ["sqlite3", "ssl", "decimal", "yaml", "numpy"])
def test_installed_native_libraries_load(child, module):
    pytest.importorskip(module)
    assert act(child, "load", module) == module


def test_another_process_cannot_be_traced(confining, bystander):
    with Child(profile(), confining) as child:
        assert act(child, "trace", bystander.pid) == "ENOSYS"


def test_no_descriptor_is_inherited(mechanism, tmp_path):
    (tmp_path / "key").write_text("not-a-real-key")
    with (tmp_path / "key").open() as file, Child(profile(), mechanism) as child:
        os.set_inheritable(file.fileno(), True)
        assert act(child, "descriptor", file.fileno()) != "not-a-real-key"


HOLDS_A_KEY = """
import json, os, sys
from kgbot.sandbox.child import Child, Mechanism
from tests.sandbox.probes import act, profile

with Child(profile(), Mechanism(sys.argv[1])) as child:
    own = act(child, "environment"), act(child, "read", "/proc/self/environ")
    print(json.dumps([*own, act(child, "read", f"/proc/{os.getpid()}/environ")]))
"""


@pytest.mark.skipif(sys.platform != "linux", reason="needs /proc")
def test_the_parents_key_cannot_be_seen(mechanism):
    output = subprocess.check_output(
        [sys.executable, "-c", HOLDS_A_KEY, mechanism], cwd=ROOT, env=_with_a_key()
    )
    variables, own, parents = json.loads(output)
    assert variables == "{}"
    assert "not-a-real-key" not in own
    if mechanism is not Mechanism.NONE:
        assert parents == DENIED
    else:
        assert "not-a-real-key" in parents


def _with_a_key():
    return {"PATH": os.environ["PATH"], "ANTHROPIC_API_KEY": "not-a-real-key"}


def test_a_gpu_child_gets_only_the_variables_that_select_a_card(confining, monkeypatch, tmp_path):
    (tmp_path / "libcard.so.1").write_text("library")
    (tmp_path / "notes.txt").write_text("private")
    monkeypatch.setattr(os, "environ", _with_a_key())
    os.environ.update(CUDA_VISIBLE_DEVICES="1", LD_LIBRARY_PATH=f".::{tmp_path}:{tmp_path}/gone")
    with Child(profile(gpu=True), confining) as child:
        assert json.loads(act(child, "environment")) == {
            "CUDA_VISIBLE_DEVICES": "1",
            "LD_LIBRARY_PATH": str(tmp_path),
        }
        assert act(child, "read", tmp_path / "libcard.so.1") == "library"
        assert act(child, "read", tmp_path / "notes.txt") == DENIED
        assert act(child, "limit", "RLIMIT_AS") == "-1"


@pytest.mark.parametrize(("gpu", "outcome"), [(True, "started"), (False, DENIED)])
def test_only_a_gpu_child_may_do_what_cuda_does_as_it_starts(confining, gpu, outcome):
    with Child(profile(gpu=gpu), confining) as child:
        assert act(child, "start_like_cuda") == outcome


def test_a_child_of_root_keeps_no_capability_but_reading_its_view(confining):
    with Child(profile(), confining) as child:
        assert int(act(child, "capabilities")) & ~0b110 == 0


def test_a_model_behind_symlinks_is_readable_but_its_neighbours_are_not(confining, tmp_path):
    for folder in ("disk/blobs", "disk/snapshots"):
        (tmp_path / folder).mkdir(parents=True)
    (tmp_path / "disk/blobs/1").write_text("weights")
    (tmp_path / "disk/blobs/2").write_text("other")
    (tmp_path / "disk/snapshots/a model.gguf").symlink_to("../blobs/1")
    (tmp_path / "cache").symlink_to("disk")
    model = tmp_path / "cache/snapshots/a model.gguf"
    with Child(profile(model), confining) as child:
        assert act(child, "read", model) == "weights"
        assert act(child, "read", tmp_path / "disk/blobs/2") == DENIED
