"""A probe's output: named sections of raw text."""

import re
from collections.abc import Mapping

_HEADING = re.compile(r"^==patchcost== (.+)\n", re.MULTILINE)


def split(output: str) -> dict[str, str]:
    """Text before the first heading, such as a login banner, is dropped."""
    parts = _HEADING.split(output)[1:]
    return {name: text.removesuffix("\n") for name, text in zip(parts[::2], parts[1::2], strict=True)}


class Sections:
    def __init__(self, raw: Mapping[str, str]) -> None:
        self.raw = raw

    def text(self, name: str) -> str:
        return self.raw.get(name, "").strip()

    def lines(self, name: str) -> list[str]:
        return [line.strip() for line in self.text(name).splitlines() if line.strip()]

    def number(self, name: str) -> int | None:
        return int(self.text(name)) if self.text(name).isdigit() else None

    def pairs(self, name: str, separator: str = "=") -> dict[str, str]:
        found = (line.partition(separator) for line in self.lines(name) if separator in line)
        return {key.strip(): value.strip() for key, _, value in found}

    def under(self, prefix: str) -> dict[str, str]:
        """The sections named `PREFIX something`, by that something."""
        start = f"{prefix} "
        return {name.removeprefix(start): self.text(name) for name in self.raw if name.startswith(start)}
