"""Typed calls between the parent and a child, in either direction.

Values cross as JSON and are validated by whoever receives them. Unpickling would let a child run
code in the process that holds the keys.
"""

import base64
import dataclasses
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from enum import Enum
from functools import cache
from typing import TYPE_CHECKING, Any, Generic, Protocol, TypeVar, cast

if TYPE_CHECKING:
    from pydantic import TypeAdapter

A = TypeVar("A")
R = TypeVar("R")


class WrongType(Exception):
    """A value does not fit its call. It has no message, since that would quote the value."""


@dataclass(frozen=True)
class Call(Generic[A, R]):
    """A name and two types, declared once where both sides can import it.

    Dataclasses in a union are told apart by their fields, so two of one shape need a `Literal`.
    """

    name: str
    argument: type[A]
    result: type[R]

    def handled_by(self, function: Callable[[A], R]) -> "Handler":
        return Handler(self, function)

    def read_argument(self, data: object) -> A:
        return cast(A, _validate(self.argument, data))

    def read_result(self, data: object) -> R:
        return cast(R, _validate(self.result, data))


@dataclass(frozen=True)
class Handler:
    call: Call[Any, Any]
    function: Callable[[Any], Any]


class Parent(Protocol):
    """A child's only way out."""

    def call(self, call: Call[A, R], argument: A) -> R:
        """Asking for a call that the parent is not serving ends the child."""


def plain(value: object) -> object:
    """One level of a value that `json` cannot write. Pydantic's writer refuses lone surrogates."""
    if dataclasses.is_dataclass(value):
        return {f.name: getattr(value, f.name) for f in dataclasses.fields(value) if f.init}
    if isinstance(value, Enum):
        return value.value
    if isinstance(value, bytes):
        return base64.urlsafe_b64encode(value).decode()
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, frozenset):
        return list(value)
    raise TypeError(f"A {type(value).__name__} cannot be sent to or from a child.")


def _validate(kind: object, data: object) -> object:
    adapter = _adapter(kind)
    try:
        return adapter.validate_python((data,))[0]
    except (ValueError, TypeError, RecursionError):
        raise WrongType from None


@cache
def _adapter(kind: Any) -> "TypeAdapter[tuple[object]]":
    from pydantic import ConfigDict, TypeAdapter

    # A dataclass takes no config from its adapter, but inherits that of a tuple around it.
    return TypeAdapter(tuple[kind], config=ConfigDict(extra="forbid", val_json_bytes="base64"))
