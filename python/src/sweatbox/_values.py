"""Writes Python's values as flags, and as TOML."""

from __future__ import annotations

import json
import numbers
import os
from collections.abc import Iterable, Mapping

# A list is written as one word with these separators, or else with commas.
_SEPARATORS = {"size": "x", "shard": "/"}
# These flags are repeated for a list, because a path may hold a comma.
_REPEATED = {"output", "report", "to"}


def flags(keyword: str, value: object) -> list[str]:
    """Gives the arguments for one keyword. Each holds its own value, which can therefore never be taken for a flag."""
    flag = "--" + keyword.rstrip("_").replace("_", "-")
    if keyword == "clip" and isinstance(value, bool):
        return [f"{flag}={toml(value)}"]
    if value is None or isinstance(value, bool):
        return [flag] if value else []
    if keyword == "frames" and isinstance(value, tuple):
        raise TypeError('a tuple of frames could be a range or a list: write "1001-1048", range(1001, 1049) or a list')
    if isinstance(value, Mapping):
        write = _override if keyword == "set" else _word
        return [f"{flag}={key}={write(item)}" for key, item in value.items() if item is not None]
    items = as_list(value)
    if keyword in _REPEATED or keyword == "set":
        return [f"{flag}={_word(item)}" for item in items]
    if not items and keyword in ("fail_on", "strict"):
        return []
    if not items and keyword == "overlay":
        return [f"{flag}=none"]
    return [f"{flag}={_SEPARATORS.get(keyword, ',').join(map(_word, items))}"]


def as_list(value: object) -> list[object]:
    """One item stands for a list of one, and None for an empty one."""
    if isinstance(value, Iterable) and not isinstance(value, (str, bytes, range)):
        return list(value)
    return [] if value is None else [value]


def _word(value: object) -> str:
    if isinstance(value, (str, bytes, os.PathLike)):
        return os.fsdecode(value)
    if isinstance(value, range):
        if not value:
            raise ValueError(f"{value} holds no frame")
        step = abs(value.step)
        return f"{min(value[0], value[-1])}-{max(value[0], value[-1])}" + (f"x{step}" if step > 1 else "")
    if isinstance(value, Iterable):
        return ",".join(map(_word, value))
    # Maya and Houdini give frame numbers as floats.
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def _override(value: object) -> str:
    """Text goes as it is typed after `--set`, where the key's type decides how it is read."""
    return value if isinstance(value, str) else toml(value)


def scene_text(scene: Mapping[str, object]) -> str:
    return "".join(f"{entry}\n" for entry in _entries(scene.items()))


def _entries(items: Iterable[tuple[object, object]]) -> list[str]:
    return [f"{toml(_word(key))} = {toml(value)}" for key, value in items if value is not None]


def toml(value: object) -> str:
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, numbers.Integral):
        return str(int(value))
    if isinstance(value, (str, bytes, os.PathLike, range, numbers.Rational)):
        # A JSON string is a TOML string too, once the one control character that JSON allows is escaped.
        return json.dumps(_word(value), ensure_ascii=False).replace("\x7f", "\\u007f")
    if isinstance(value, numbers.Real):
        return repr(float(value))
    if isinstance(value, Mapping):
        return "{" + ", ".join(_entries(value.items())) + "}"
    if isinstance(value, Iterable):
        return "[" + ", ".join(map(toml, value)) + "]"
    raise TypeError(f"a scene cannot hold {value!r}")
