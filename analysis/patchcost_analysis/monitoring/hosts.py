"""Find a host under the name that the monitoring gives it: web1 may be web1.example.com:9100 there."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from fnmatch import fnmatchcase

_PORT = re.compile(r"^\[(.*)\](?::\d+)?$|^([^:]*):\d+$")


class Directory:
    """The monitoring's names of hosts, each with any others that it is known by."""

    def __init__(self, known: Mapping[str, Sequence[str]]) -> None:
        self.names = sorted(known)
        # From the surest kind of match to the loosest.
        self._levels: list[dict[str, set[str]]] = [defaultdict(set) for _ in range(3)]
        for name, others in known.items():
            self._levels[0][name.casefold()].add(name)
            for alias in (name, *others):
                self._levels[1][bare(alias)].add(name)
                self._levels[2][short(alias)].add(name)

    def find(self, wanted: str) -> list[str]:
        """The hosts that a name, or a pattern with * or ?, could mean."""
        key = wanted.casefold()
        if is_pattern(wanted):
            spellings = (pair for level in self._levels for pair in level.items())
            return sorted({name for text, names in spellings if fnmatchcase(text, key) for name in names})
        for level in self._levels:
            if key in level:
                return sorted(level[key])
        # web1.example.com may be known as plain web1, but never as web1.example.org.
        plain = self._levels[1].get(short(key), set()) if bare(key) == key else set()
        return sorted(name for name in plain if short(name) == bare(name))


def is_pattern(name: str) -> bool:
    return "*" in name or "?" in name


def bare(name: str) -> str:
    return _PORT.sub(lambda found: found[1] or found[2] or "", name).casefold()


def short(name: str) -> str:
    host = bare(name)
    return host if re.fullmatch(r"[\d.]+|.*:.*", host) else host.partition(".")[0]
