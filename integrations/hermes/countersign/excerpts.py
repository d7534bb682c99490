"""Hermes's messages, cut down to what the console's checks read, and to what its JSON parser takes."""

import json

from .values import Fields, as_fields, as_list, as_text, storable

_SPEECH = 32_000
_ARGUMENT = 16_000
_RESULT_TEXT = 2_000
_RESULT_FIELD = 200
_DEPTH = 4
_ITEMS = 100
# Of an argument with any other name, such as a file's content, the start says enough.
_JUDGED_WHOLE = ("command", "code", "data", "query", "sql")


def speech(content: object) -> str:
    """Both ends of a long text: a question comes before or after what is pasted. No images."""
    parts = (as_text(as_fields(part).get("text")) for part in as_list(content))
    text = as_text(content) or "\n".join(part for part in parts if part)
    half = _SPEECH // 2
    return storable(text if len(text) <= _SPEECH else f"{text[:half]}\n…\n{text[-half:]}")


def call(call_id: str, tool: str, args: object) -> Fields:
    arguments = json.dumps(_cut(as_fields(_decoded(args)), _RESULT_TEXT, _DEPTH), ensure_ascii=False)
    return {"id": storable(call_id), "function": {"name": storable(tool), "arguments": arguments}}


def result(call_id: str, content: object) -> Fields:
    fields = as_fields(_decoded(content))
    short = json.dumps(_cut(fields, _RESULT_FIELD, _DEPTH), ensure_ascii=False) if fields else ""
    return {
        "role": "tool",
        "tool_call_id": storable(call_id),
        "content": short or speech(content)[:_RESULT_TEXT],
    }


def message(stored: object) -> Fields:
    """One of a session's history. The system prompt is no part of any check."""
    fields = as_fields(stored)
    role, content = as_text(fields.get("role")), fields.get("content")
    if role == "tool":
        return result(as_text(fields.get("tool_call_id")), content)
    calls: list[Fields] = []
    for each in map(as_fields, as_list(fields.get("tool_calls"))):
        function = as_fields(each.get("function"))
        calls.append(call(as_text(each.get("id")), as_text(function.get("name")), function.get("arguments")))
    return {"role": role, "content": "" if role == "system" else speech(content), "tool_calls": calls}


def _decoded(value: object) -> object:
    if not isinstance(value, str):
        return value
    try:
        # Hermes may add advice after the JSON.
        return json.JSONDecoder().raw_decode(value.lstrip())[0]
    except (ValueError, RecursionError):
        return None


def _cut(value: object, characters: int, depth: int) -> object:
    if isinstance(value, str):
        return storable(value[:characters])
    if value is None or isinstance(value, int):
        return value
    if isinstance(value, float):
        return value if abs(value) < float("inf") else None
    if depth == 0:
        return None
    if fields := as_fields(value):
        return {
            storable(str(name)[:_RESULT_FIELD]): _cut(
                fields[name], _ARGUMENT if name in _JUDGED_WHOLE else characters, depth - 1
            )
            for name in list(fields)[:_ITEMS]
        }
    return {} if value == {} else [_cut(each, characters, depth - 1) for each in as_list(value)[:_ITEMS]]
