"""Narrowing for values that come from Hermes or the console, whose shapes are not ours to trust."""

import json
import re
from typing import TypeVar, cast

Fields = dict[str, object]
_Key = TypeVar("_Key")
_Value = TypeVar("_Value")

_REMEMBERED = 1024
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")


def as_fields(value: object) -> Fields:
    return cast(Fields, value) if isinstance(value, dict) else {}


def fields_in(result: object) -> Fields:
    """A tool's result is usually a JSON object in a string, after which Hermes may add advice."""
    try:
        return as_fields(json.JSONDecoder().raw_decode(as_text(result).lstrip())[0])
    except (ValueError, RecursionError):
        return {}


def as_list(value: object) -> list[object]:
    return list(cast(list[object], value)) if isinstance(value, list | tuple) else []


def as_text(value: object) -> str:
    return value if isinstance(value, str) else ""


def storable(text: str) -> str:
    """The console refuses a NUL, and half of a surrogate pair."""
    return _UNSTORABLE.sub("\ufffd", text)


def as_seconds(value: object) -> float | None:
    """A time limit. Hermes writes "no limit" as zero, a negative number or nothing."""
    try:
        seconds = float(value) if isinstance(value, int | float | str) else 0
    except ValueError:
        return None
    return seconds if 0 < seconds < float("inf") else None


def remember(table: dict[_Key, _Value], key: _Key, value: _Value) -> None:
    """Drops the oldest entry of a full table: Hermes does not announce the end of everything it starts."""
    table.pop(key, None)
    table[key] = value
    if len(table) > _REMEMBERED:
        table.pop(next(iter(table.copy())), None)
