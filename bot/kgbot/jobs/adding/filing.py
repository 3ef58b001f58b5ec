"""Deciding whether an arrival is new, a later version or a duplicate, and filing it."""

import posixpath
from contextlib import suppress
from dataclasses import dataclass

from kgbot.errors import AgentError, UnreadableSource
from kgbot.jobs.adding import naming
from kgbot.jobs.adding.addresses import page_key
from kgbot.jobs.adding.arrivals import Arrival, Outcome, Refused, Result, unreadable
from kgbot.jobs.adding.inspection import Inspection, inspect
from kgbot.jobs.adding.marked_private import objection, public_copy, still_public
from kgbot.jobs.adding.origins import Record, digest
from kgbot.jobs.adding.screening import Chooser, HasCredentials, screen
from kgbot.jobs.adding.shelf import Shelf, clipped_from
from kgbot.jobs.clock import today
from kgbot.sandbox.child import Child
from kgbot.sources.formats import extension, format_of
from kgbot.wiki.sensitivity import is_private

_EDITED_IN_PLACE = ("markdown", "rst", "org", "code", "notebook")
"""Two downloads of one name, such as two months' statements, are seldom one of these."""


@dataclass(frozen=True)
class Wishes:
    choose: Chooser
    folder: str | None = None
    name: str | None = None
    update: bool = False


@dataclass(frozen=True)
class Clerk:
    shelf: Shelf
    reader: Child
    wishes: Wishes

    def file(self, arrival: Arrival) -> Result:
        try:
            if reason := objection(arrival, self.shelf):
                outcome = Outcome.SKIPPED if arrival.commit else Outcome.REFUSED
                return self._warned(Result(arrival.origin, outcome, reason=reason), arrival)
            result = self._file(arrival)
            return self._warned(result, arrival) if self.shelf.private else result
        except UnreadableSource as error:
            return unreadable(arrival.origin, arrival.name, error, arrival.is_named_outright)
        except HasCredentials as error:
            return Result(arrival.origin, Outcome.REFUSED, "", str(error), error.credentials)
        except (Refused, AgentError) as error:
            return Result(arrival.origin, Outcome.REFUSED, reason=str(error))

    def _warned(self, result: Result, private: Arrival) -> Result:
        """Whoever makes a thing private believes that it is, unless told of a public copy."""
        path = public_copy(private, self.shelf)
        return result.noting(still_public(path, self.shelf)) if path else result

    def _file(self, arrival: Arrival) -> Result:
        shelf, origin = self.shelf, arrival.origin
        earlier = shelf.from_origin(origin)
        is_later = earlier is not None and (arrival.is_same_by_origin or self.wishes.update)
        copy = shelf.copy_of(arrival.data)
        if earlier and is_later and copy != earlier.path:
            copy = None
        if copy and (copy not in shelf.unsaved or is_private(copy) != shelf.private):
            return self._duplicate(origin, copy)

        screened = screen(self.reader, arrival, self.wishes.choose, may_change=not copy)
        data, after, notes = screened.data, screened.seen, screened.notes
        record = Record(
            path=copy or "",
            origin=origin,
            added=today(),
            filed=digest(data),
            scrubbed=screened.is_scrubbed,
            commit=arrival.commit,
            blob=arrival.blob,
        )
        outcome = Outcome.ADDED
        if copy:
            shelf.require_fit(copy)
            self._take_in(record)
        elif twin := self._twin(arrival, data, after, earlier):
            return self._duplicate(origin, twin)
        elif earlier and (is_later or self._is_an_edit(arrival, after, earlier)):
            record, outcome = self._updated(arrival, after, record, earlier), Outcome.UPDATED
            shelf.put(record, data)
        else:
            record = record.model_copy(update={"path": self._new_path(arrival, after)})
            shelf.require_fit(record.path)
            shelf.put(record, data)
            if earlier:
                notes.append(
                    f"{earlier.path} came from there too; --update would have replaced it."
                )
        return Result(origin, outcome, record.path, " ".join(notes), screened.credentials)

    def _take_in(self, record: Record) -> None:
        """A source that is in its place, and has only not been committed."""
        if any(known.path == record.path for known in self.shelf.records.values()):
            self.shelf.include(record.path)
        else:
            self.shelf.put(record, None)

    def _duplicate(self, origin: str, path: str) -> Result:
        if self.shelf.private and not is_private(path):
            raise Refused(f"It is in the genome unencrypted, as {path}. Remove that first.")
        if is_private(path) and not self.shelf.private:
            return Result(origin, Outcome.DUPLICATE, reason="It is among the private sources.")
        is_ours = (
            r.path == path and self.shelf.is_as_filed(r) for r in self.shelf.records.values()
        )
        if path in self.shelf.unsaved and any(is_ours):
            self.shelf.include(path)
        return Result(origin, Outcome.DUPLICATE, path)

    def _twin(
        self, arrival: Arrival, data: bytes, seen: Inspection, earlier: Record | None
    ) -> str | None:
        """A source that says the same. A page has other adverts each time."""
        shelf = self.shelf
        if earlier:
            is_same = digest(data) == earlier.filed or (
                arrival.is_fetched and seen.texts and seen.texts == self._texts(earlier.path)
            )
            return earlier.path if is_same else None
        if arrival.is_fetched:
            clip = shelf.clips.get(page_key(arrival.origin)) if arrival.is_same_by_origin else None
        else:
            clip = shelf.clips.get(page_key(url)) if (url := clipped_from(data)) else None
            clip = clip if clip and seen.texts == self._texts(clip) else None
        return clip or shelf.copy_of(data)

    def _is_an_edit(self, arrival: Arrival, seen: Inspection, earlier: Record) -> bool:
        format = format_of(arrival.name)
        is_a_note = format is not None and format.module in _EDITED_IN_PLACE
        return is_a_note and self._keeps_half(seen, earlier)

    def _keeps_half(self, seen: Inspection, earlier: Record) -> bool:
        before = set(self._texts(earlier.path))
        return bool(before) and 2 * len(before & set(seen.texts)) >= len(before)

    def _updated(
        self, arrival: Arrival, seen: Inspection, record: Record, earlier: Record
    ) -> Record:
        if not self.shelf.is_as_filed(earlier):
            raise Refused(
                f"{earlier.path} came from there and has been edited since, so it is not "
                "replaced. Rename or remove it first."
            )
        if extension(earlier.path) != extension(arrival.name):
            raise Refused(f"It is no longer in the format of {earlier.path}. Remove that first.")
        # An address outlives its page, and the saved copy may then be the only one.
        if arrival.is_fetched and not (self.wishes.update or self._keeps_half(seen, earlier)):
            fault = "keeps under half of" if seen.texts else "has no text to compare with"
            raise Refused(
                f"It {fault} {earlier.path}, which came from there and is not replaced. "
                "Look at it in a browser, and pass --update if it is a later version."
            )
        self.shelf.require_fit(earlier.path)
        kept = earlier.model_dump(include={"path", "origin", "added"})
        return record.model_copy(update={**kept, "updated": today()})

    def _texts(self, path: str) -> list[str]:
        with suppress(UnreadableSource):
            return inspect(self.reader, path, self.shelf.read(path)).texts
        return []

    def _new_path(self, arrival: Arrival, seen: Inspection) -> str:
        shelf, wishes, name = self.shelf, self.wishes, arrival.name
        ending = extension(name)
        if wishes.name:
            name = naming.fit_path(wishes.name.replace("/", " ").removesuffix(ending) + ending)
        elif shelf.private:
            name = naming.opaque_path(name)
        elif arrival.is_fetched and ending == ".html" and seen.document:
            name = naming.fit_path(naming.fit_folder(seen.document.title) + ending)
        else:
            name = naming.fit_path(name)
        folder = wishes.folder
        if folder is None:
            # The files of one folder stay together, so that their links hold.
            usual = naming.usual_folder(name if arrival.is_named_outright else "")
            usual = "code-packs" if arrival.commit else usual
            folder = usual if shelf.has_folder(usual) else ""
        return shelf.free_path(posixpath.join(shelf.folder, folder, name))
