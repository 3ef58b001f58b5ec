import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kgbot.sandbox.calls import Call, WrongType, plain
from tests.sandbox.probes import ECHO, Colour, Parcel

text = st.text(st.characters(exclude_categories=()))
parcels = st.builds(
    Parcel,
    text,
    st.binary(),
    st.lists(st.just(Colour.RED)).map(tuple),
    st.none() | st.dictionaries(text, st.none() | st.integers() | text),
    st.none() | st.builds(Parcel, text),
)


def written(value):
    return json.loads(json.dumps(value, default=plain, ensure_ascii=False))


@settings(derandomize=True, max_examples=50, deadline=None, database=None)
@given(parcels)
def test_any_value_survives_json(parcel):
    assert ECHO.read_argument(written(parcel)) == parcel


@pytest.mark.parametrize("value", [None, (), (Parcel("a"), None)])
def test_tuples_and_unions_need_no_wrapper(value):
    call = Call("find", str, tuple[Parcel | None, ...] | None)
    assert call.read_result(written(value)) == value


@pytest.mark.parametrize(
    "data",
    [
        "my salary",
        {"text": 5},
        {"my salary": ""},
        {"\ud800": ""},
        {"colours": ["\ud800"]},
        {"data": "not base64!"},
        {"data": "\ud800"},
        {"inner": {"unknown": 1}},
    ],
)
def test_a_wrong_value_is_refused_without_being_quoted(data):
    with pytest.raises(WrongType) as caught:
        ECHO.read_result(data)
    assert str(caught.value) == ""
    assert caught.value.__suppress_context__


def test_an_arbitrary_object_is_not_sent():
    with pytest.raises(TypeError, match="cannot be sent"):
        written(object())
