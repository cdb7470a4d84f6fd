"""JSON as tools write it: among other lines, and several documents to a file."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from patchcost_analysis.readers.model import Unreadable
from patchcost_analysis.readers.scan import line_number

DEPTH_LIMIT = 64
TOO_DEEP = f"nested deeper than the limit of {DEPTH_LIMIT} levels"
_START = re.compile(r'^\{(?=\s*(?:"|\Z))', re.MULTILINE)


@dataclass(frozen=True)
class Node:
    """A JSON object that names the place when a value is missing or of the wrong type."""

    data: dict[str, Any]
    path: str = ""

    def __contains__(self, key: str) -> bool:
        return self.data.get(key) is not None

    def child(self, key: str) -> "Node":
        """An absent object is an empty one."""
        return Node(self._typed(key, dict, "an object") or {}, f"{self.path}{key}.")

    def children(self, key: str) -> list["Node"]:
        items = self._typed(key, list, "a list") or []
        listed = Node({f"{key}[{index}]": item for index, item in enumerate(items)}, self.path)
        return [listed.child(name) for name in listed.data]

    def text(self, key: str) -> str:
        value = self._typed(key, (str, int, float), "text")
        # JSON can spell half of a surrogate pair, which no terminal or file will take.
        return "" if value is None else str(value).encode(errors="replace").decode()

    def optional(self, key: str) -> float | None:
        value = self._typed(key, (int, float), "a number")
        if value is not None and not abs(value) < 1e30:
            raise Unreadable(f"{self.path}{key} is out of range")
        return None if value is None else float(value)

    def number(self, key: str) -> float:
        value = self.optional(key)
        if value is None:
            raise Unreadable(f"{self.path}{key} is missing")
        return value

    def _typed(self, key: str, kind: type | tuple[type, ...], name: str) -> Any:
        value = self.data.get(key)
        if value is not None and (not isinstance(value, kind) or isinstance(value, bool)):
            raise Unreadable(f"{self.path}{key} is not {name}")
        return value


def json_documents(text: str) -> Iterator[tuple[str, Node]]:
    """Each object that starts a line, with the text between it and the one before."""
    # C prints "nan" where JSON has no word; Python's NaN is as absent as that.
    decoder = json.JSONDecoder(parse_constant=lambda _: None, strict=False)
    text = re.sub(r'" : -?(?:nan|inf)\b', '" : null', text)
    end = 0
    while start := _START.search(text, end):
        before = text[end : start.start()]
        try:
            data, end = decoder.raw_decode(text, start.start())
            _check_depth(data)
        except json.JSONDecodeError as error:
            raise Unreadable(f"the JSON is cut short or damaged: {error.msg}", error.lineno) from error
        except RecursionError as error:
            raise Unreadable(TOO_DEEP, line_number(text, start.start())) from error
        except ValueError as error:
            raise Unreadable("a number in the JSON is too long", line_number(text, start.start())) from error
        yield before, Node(data)


def _check_depth(data: Any) -> None:
    level = [data]
    for _ in range(DEPTH_LIMIT):
        level = [
            value
            for item in level
            for value in (item.values() if isinstance(item, dict) else item)
            if isinstance(value, dict | list)
        ]
        if not level:
            return
    raise RecursionError
