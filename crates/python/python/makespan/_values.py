"""Python's values as the TOML of a scenario or of its changes."""

import datetime
import json
import os
import re
import zlib
from collections.abc import Iterable, Mapping
from typing import Any

from ._policy import Policies, is_custom


class Writer:
    """Writes values, and collects the policies and tables among them, which become names."""

    def __init__(self, policies: Policies) -> None:
        self.policies = policies
        self.data: list[tuple[str, bytes]] = []

    def document(self, scenario: Mapping[str, Any]) -> str:
        """A whole scenario, with a line for each entry of a list, so that errors can show one."""
        lines = []
        for key, value in _entries(scenario):
            if isinstance(value, list | tuple):
                items = "".join(f"  {self.value(item)},\n" for item in value)
                lines.append(f"{_key(key)} = [\n{items}]\n")
            else:
                lines.append(f"{_key(key)} = {self.value(value)}\n")
        return "".join(lines)

    def changes(self, changes: Mapping[str, Any]) -> list[str]:
        """Arguments of `--set`."""
        if not isinstance(changes, Mapping):
            raise TypeError('changes are a dict, as in {"hosts.node.count": 8}')
        return [f"{_for_table(key, it)}={self.argument(it)}" for key, it in changes.items()]

    def variations(self, vary: Mapping[str, Iterable[Any]]) -> list[str]:
        """Arguments of `--vary`."""
        arguments = []
        for key, given in vary.items():
            values = [] if isinstance(given, str) else list(given)
            text = given if isinstance(given, str) else ",".join(map(self.argument, values))
            arguments.append(f"{_for_table(key, values[0]) if values else key}={text}")
        return arguments

    def argument(self, value: Any) -> str:
        """A value as on the command line, where plain text needs no quotes."""
        if is_custom(value):
            value = self.policies.add(value)
        return value if isinstance(value, str) and _is_plain(value) else self.value(value)

    def value(self, value: Any) -> str:
        """A TOML value on one line."""
        if is_custom(value):
            return _text(self.policies.add(value))
        if _is_table(value):
            return self._file(value)
        if isinstance(value, datetime.timedelta):
            return repr(value.total_seconds())
        if isinstance(value, datetime.date):
            return _text(value.isoformat())
        if hasattr(value, "tolist"):
            # NumPy gives its finest times as bare counts.
            kind = getattr(getattr(value, "dtype", None), "kind", None)
            is_time = kind in ("m", "M") and not hasattr(value, "index")
            return self.value((value.astype(f"{kind}8[us]") if is_time else value).tolist())
        match value:
            case bool():
                return str(value).lower()
            case int() | float():
                return repr(value)
            case str():
                return _text(value)
            case os.PathLike():
                return _text(os.path.abspath(value))
            case Mapping():
                return "{ " + ", ".join(map(self._entry, _entries(value))) + " }"
            case list() | tuple() | range():
                return "[" + ", ".join(map(self.value, value)) + "]"
        advice = ": a policy is a subclass of makespan.Scheduler" if callable(value) else ""
        raise TypeError(f"a scenario cannot hold {value!r}{advice}")

    def _entry(self, entry: tuple[str, Any]) -> str:
        key, value = entry
        return f"{_key(_for_table(key, value))} = {self.value(value)}"

    def _file(self, table: Any) -> str:
        from ._tables import to_csv

        contents = to_csv(table)
        name = f"table-{len(contents):x}-{zlib.crc32(contents):08x}.csv"
        self.data.append((name, contents))
        return _text(name)


def _entries(table: Mapping[str, Any]) -> Iterable[tuple[str, Any]]:
    return ((key, value) for key, value in table.items() if value is not None)


def _is_table(value: object) -> bool:
    is_frame = hasattr(value, "columns") and hasattr(value, "__arrow_c_stream__")
    return is_frame or getattr(value, "ndim", None) == 2


def _for_table(path: str, value: object) -> str:
    """A table in place of a list of tasks is a file of them."""
    return re.sub(r"\b(tasks|flows)$", "file", path) if _is_table(value) else path


def _text(text: str) -> str:
    return json.dumps(text, ensure_ascii=False).replace("\x7f", r"\u007f")


def _key(key: str) -> str:
    return key if re.fullmatch(r"[A-Za-z0-9_-]+", key) else _text(key)


def _is_plain(text: str) -> bool:
    """Whether the command line takes it for this very text, and for no number, list or range."""
    if not re.fullmatch(r"\w([\w ./-]*\w)?", text) or ".." in text:
        return False
    import tomllib

    try:
        tomllib.loads(f"value = {text}")
    except tomllib.TOMLDecodeError:
        return True
    return False
