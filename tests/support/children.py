"""Keeps kgbot's own sandboxed children from one command to the next.

They are confined as ever. Starting three of them is most of the time that a small run takes.
"""

from collections import defaultdict

from kgbot.agents.children import REVIEWER, WRITER
from kgbot.sandbox.child import Child
from kgbot.sources.confined import PROFILE as READER


class Nursery:
    def __init__(self):
        self._idle = defaultdict(list)

    def install(self, monkeypatch):
        start, close = Child._start, Child.close

        def take(child):
            idle = self._idle[child.profile.role, child.mechanism]
            if not idle or child.profile not in (READER, WRITER, REVIEWER):
                return start(child)
            child._process, child._stop = idle.pop()
            return child._process

        def keep(child):
            is_sound = child._process and not child._in_call
            if not (is_sound and child.profile in (READER, WRITER, REVIEWER)):
                return close(child)
            if detached := getattr(child._stop, "detach", None):
                detached()
            self._idle[child.profile.role, child.mechanism].append(
                (child._process, child._process.stop)
            )
            child._process = child._stop = None
            return None

        monkeypatch.setattr(Child, "_start", take)
        monkeypatch.setattr(Child, "close", keep)

    def close(self):
        for _, stop in (entry for idle in self._idle.values() for entry in idle):
            stop()
