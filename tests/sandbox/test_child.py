import gc
import json
import os
import select
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import SimpleNamespace

import pytest

from kgbot import errors
from kgbot.errors import AgentError, ModelUnavailable, UsageError
from kgbot.sandbox import child as child_module
from kgbot.sandbox import pipe
from kgbot.sandbox.calls import Call
from kgbot.sandbox.child import Child
from kgbot.sandbox.mechanism import choose_mechanism
from tests.sandbox.probes import ASK, ECHO, Colour, Parcel, act, profile

ROOT = Path(__file__).parents[2]
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs /proc")


@pytest.fixture(scope="module")
def child():
    with Child(profile(), choose_mechanism()) as child:
        yield child


def descendants(pid):
    parents = {}
    for status in Path("/proc").glob("[0-9]*/stat"):
        try:
            parents[int(status.parent.name)] = int(
                status.read_bytes().rpartition(b")")[2].split()[1]
            )
        except (OSError, IndexError):
            continue
    found = [pid]
    for ancestor in found:
        found += [number for number, parent in parents.items() if parent == ancestor]
    return set(found[1:])


def test_a_value_comes_back_as_it_went(child):
    parcel = Parcel("é\ud800\0" * 50_000, b"\xff\0", (Colour.RED,), {"a": [None]}, Parcel("in"))
    assert child.call(ECHO, parcel, seconds=30) == parcel


def test_a_child_lives_from_the_first_call_until_it_is_closed(mechanism):
    with Child(profile(), mechanism) as child:
        assert [act(child, "count"), act(child, "count")] == ["1", "2"]
        child.close()
        assert act(child, "count") == "1"


def test_a_child_outlives_the_thread_that_first_called_it(mechanism):
    with Child(profile(), mechanism) as child:
        thread = threading.Thread(target=act, args=(child, "count"))
        thread.start()
        thread.join()
        child.call(ECHO, Parcel("x" * 1_000_000), seconds=30)
        assert act(child, "count") == "2"


def test_calls_from_several_threads_take_turns(child):
    parcels = [Parcel(str(number) * 70_000) for number in range(8)]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda p: child.call(ECHO, p, seconds=30), parcels)) == parcels


def test_the_child_may_call_only_what_this_call_serves(child):
    assert act(child, "ask", "quiet", serving=[ASK.handled_by(str.upper)]) == "QUIET"
    with pytest.raises(AgentError, match="tester asked for something that it may not have"):
        act(child, "ask", "quiet")


def test_the_entry_may_call_back():
    asks = profile(entry="tests.sandbox.probes:handlers_that_ask_first")
    with Child(asks, choose_mechanism()) as child:
        assert act(child, "", serving=[ASK.handled_by(str.upper)]) == "GREETING"


def test_an_argument_of_the_wrong_type_never_reaches_the_parents_handler(child):
    seen = []
    with pytest.raises(AgentError, match="malformed"):
        act(child, "ask_wrongly", serving=[ASK.handled_by(seen.append)])
    assert seen == []


def test_a_result_of_the_wrong_type_is_refused(child):
    with pytest.raises(AgentError, match="malformed"):
        child.call(Call("echo", Parcel, int), Parcel(), seconds=30)


def test_an_unknown_call_is_named(child):
    with pytest.raises(AgentError, match="no handler for the call 'ask'"):
        child.call(ASK, "", seconds=30)


def test_time_in_the_parents_handlers_is_not_the_childs(child, monkeypatch):
    skipped = []
    clock = SimpleNamespace(monotonic=lambda: time.monotonic() + sum(skipped))
    monkeypatch.setattr(child_module, "time", clock)
    monkeypatch.setattr(pipe, "time", clock)

    def take_an_hour(text):
        skipped.append(3600)
        return text

    assert act(child, "ask", "worth it", serving=[ASK.handled_by(take_an_hour)]) == "worth it"


@pytest.mark.parametrize("how", ["sleep", "ask_forever"])
def test_a_child_that_runs_on_is_replaced(child, how):
    act(child, "count")
    with pytest.raises(AgentError, match=r"tester ran past its limit of 0\.2 seconds"):
        act(child, how, seconds=0.2, serving=[ASK.handled_by(str)])
    assert act(child, "count") == "1"


def test_a_child_that_crashes_is_replaced(mechanism):
    with Child(profile(), mechanism) as child:
        with pytest.raises(AgentError, match=r"tester crashed \(signal SIGSEGV\)"):
            act(child, "crash")
        with pytest.raises(AgentError, match=r"tester crashed \(exit status 3\)"):
            act(child, "exit", 3)


@pytest.mark.parametrize("gpu", [False, True])
def test_a_child_that_hoards_memory_is_stopped(mechanism, gpu):
    with (
        Child(profile(memory_mb=150, gpu=gpu), mechanism) as child,
        pytest.raises(AgentError, match="tester ran past its limit of 150 MB"),
    ):
        act(child, "hoard", 200)


def framed(value):
    body = json.dumps(value).encode()
    return len(body).to_bytes(4) + body


@pytest.mark.parametrize(
    ("junk", "message"),
    [
        (b"llama_model_load: loading", "over 64 MB"),
        (b"\0\0\0\1{", "malformed"),
        (framed(["ready", "", None]), "malformed"),
        (framed(["result", "another call", ""]), "malformed"),
        (framed(["error", "SystemExit", ""]), "malformed"),
    ],
)
def test_junk_on_the_pipe_stops_the_child(child, junk, message):
    with pytest.raises(AgentError, match=message):
        act(child, "scribble", junk.hex())


def test_half_a_frame_does_not_hang_the_parent(child):
    with pytest.raises(AgentError, match="seconds"):
        act(child, "scribble", b"\0\0\0\x09[".hex(), seconds=0.5)


def test_an_oversized_result_is_refused(child):
    with pytest.raises(AgentError, match="over 64 MB"):
        act(child, "flood", 65)


@pytest.mark.parametrize(
    ("raised", "seen"),
    [
        ("UnreadableSource", errors.UnreadableSource),
        ("ModelUnavailable", errors.ModelUnavailable),
        ("UsageError", errors.UsageError),
        ("OwnError", errors.UnreadableSource),
    ],
)
def test_kgbots_own_errors_cross_over_and_the_child_lives_on(child, raised, seen):
    before = int(act(child, "count"))
    with pytest.raises(seen) as caught:
        act(child, "refuse", raised)
    assert type(caught.value) is seen
    assert str(caught.value) == "No \ufffd[2Jgood."
    assert int(act(child, "count")) == before + 1


def test_other_errors_give_their_type_and_place_but_no_text(child):
    with pytest.raises(AgentError, match=r"tester failed with ValueError at probes\.py:\d+") as got:
        act(child, "fail", "my salary")
    assert "salary" not in str(got.value)
    assert got.value.__context__ is None


@pytest.mark.parametrize("error", [ModelUnavailable("down"), KeyboardInterrupt(), OSError()])
def test_an_error_in_the_parents_handler_ends_the_child_and_propagates(child, error):
    def fail(_):
        raise error

    act(child, "count")
    with pytest.raises(type(error)) as caught:
        act(child, "ask", serving=[ASK.handled_by(fail)])
    assert caught.value is error
    assert act(child, "count") == "1"


def test_a_handler_cannot_call_the_child_that_is_waiting_for_it(child):
    with pytest.raises(RuntimeError, match="while it was calling back"):
        act(child, "ask", serving=[ASK.handled_by(lambda _: act(child, "count"))])


def test_what_the_child_prints_goes_nowhere(mechanism, capfd):
    with Child(profile(), mechanism) as child:
        assert act(child, "print", "my salary") == "None"
    assert capfd.readouterr() == ("", "")


def test_a_missing_model_is_named(tmp_path):
    with pytest.raises(UsageError, match=r"tester needs .*gone\.gguf"):
        act(Child(profile(tmp_path / "gone.gguf"), choose_mechanism()), "count")


def test_an_entry_that_cannot_be_imported_says_why():
    with pytest.raises(AgentError, match=r"could not start.*No module named 'kgbot\.gone'"):
        act(Child(profile(entry="kgbot.gone:handlers"), choose_mechanism()), "count")


@linux_only
def test_a_forgotten_child_leaves_no_process_or_descriptor():
    def held():
        return descendants(os.getpid()), len(list(Path("/proc/self/fd").iterdir()))

    child = Child(profile(), choose_mechanism())
    gc.collect()
    before = held()
    act(child, "count")
    assert held() != before
    del child
    assert held() == before


BUSY = """
import signal, sys
from kgbot.sandbox.child import Child, Mechanism
from tests.sandbox.probes import ASK, act, profile

signal.signal(signal.SIGINT, signal.default_int_handler)
tell = ASK.handled_by(lambda text: print("busy", flush=True) or text)
try:
    act(Child(profile(), Mechanism(sys.argv[1])), "ask_then_sleep", seconds=600, serving=[tell])
except KeyboardInterrupt:
    pass
"""


@linux_only
@pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGINT])
def test_a_busy_child_dies_quietly_with_its_parent(mechanism, ending):
    with subprocess.Popen(
        [sys.executable, "-c", BUSY, mechanism],
        cwd=ROOT,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        start_new_session=True,
    ) as parent:
        assert parent.stdout.readline() == b"busy\n"
        children = [os.pidfd_open(pid) for pid in descendants(parent.pid)]
        os.killpg(parent.pid, ending)
        assert parent.stderr.read() == b""
    assert children
    for descriptor in children:
        assert select.select([descriptor], [], [], 30)[0]
        os.close(descriptor)
