"""What differs between two variants in every boot, and not between the boots of either."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

from patchcost_analysis.causes import known
from patchcost_analysis.results.settings import COUNTERS, DEBUGFS, SCHEDULER_FEATURES, SYSCTL, selected
from patchcost_analysis.stats.grouping import grouped
from patchcost_analysis.study.model import ProvenBoot

# Where a setting was read → its name → its value. A source that a boot could not read is left out.
Sources = dict[str, Mapping[str, str]]
KERNEL = "kernel"
# These count things, or say again which kernel it is.
_NOT_SETTINGS = re.compile(rf"sysctl ({COUNTERS})|CONFIG_(BUILD_SALT|LOCALVERSION|CMDLINE)")
# Many limits are worked out from the free memory at boot, and so differ a little by chance.
_FROM_MEMORY_SHARE, _FROM_MEMORY_LEAST = 0.02, 100


@dataclass(frozen=True)
class Difference:
    """docs/reference/outputs.md describes each field."""

    name: str
    baseline: str | None
    variant: str | None
    suspect: bool
    title: str
    why: str


@lru_cache(maxsize=8)
def _config(text: str) -> Mapping[str, str]:
    return dict(line.partition("=")[::2] for line in text.splitlines())


def _features(listed: str) -> dict[str, str]:
    words = listed.split()
    return {
        f"scheduler feature {w.removeprefix('NO_')}": "off" if w.startswith("NO_") else "on" for w in words
    }


def sources_of(boot: ProvenBoot) -> Sources:
    state, (found, config) = boot.state, boot.read_settings()
    on_off = {True: "on", False: "off", None: ""}
    facts = {
        KERNEL: state.kernel,
        "CPU": state.cpu_model,
        "CPU count": str(state.cpu_count or ""),
        "microcode": state.microcode,
        "page-table isolation": on_off[state.pti],
        "governor": state.governor,
        "turbo": on_off[state.turbo],
        **{f"CPU flag {flag}": "present" for flag in state.cpu_flags},
        **{f"mitigation {name}": text for name, text in state.vulnerabilities.items()},
    }
    arguments = grouped(word.partition("=")[::2] for word in state.args)
    sources: dict[str, dict[str, str]] = {"sysctl": {}, "sysfs": {}, "debugfs": {}}
    for path, value in (found.files | state.sysfs).items():
        if path.startswith(SYSCTL):
            sources["sysctl"]["sysctl " + path.removeprefix(SYSCTL).replace("/", ".")] = value
        elif path in SCHEDULER_FEATURES:
            sources["debugfs"] |= _features(value)
        else:
            sources["debugfs" if path.startswith(DEBUGFS) else "sysfs"][path] = selected(value)
    return {
        **{name: settings for name, settings in sources.items() if settings},
        **({"config": _config(config)} if config else {}),
        **({"modules": {f"module {name}": "loaded" for name in found.modules}} if found.files else {}),
        "state": {name: value for name, value in facts.items() if value},
        "arguments": {f"argument {key}": " ".join(values) or "given" for key, values in arguments.items()},
        "campaign": {f"sysctl {name}": value for name, value in state.sysctl.items()},
    }


def _alike(source: str, one: str | None, other: str | None) -> bool:
    if one == other or source != "sysctl" or one is None or other is None:
        return one == other
    try:
        pairs = [(int(a), int(b)) for a, b in zip(one.split(), other.split(), strict=True)]
    except ValueError:
        return False
    return all(a == b or (a >= _FROM_MEMORY_LEAST and abs(a - b) <= _FROM_MEMORY_SHARE * a) for a, b in pairs)


def _on_one_host(
    baseline: Sequence[ProvenBoot], variant: Sequence[ProvenBoot]
) -> Iterator[tuple[str, tuple[str | None, str | None]]]:
    sides = [[sources_of(boot) for boot in side] for side in (baseline, variant)]
    for source in sides[0][0]:
        if all(source in boot for side in sides for boot in side):
            old, new = (side[0][source] for side in sides)
            for name in (name for name in {**old, **new} if not _alike(source, old.get(name), new.get(name))):
                seen = [[boot[source].get(name) for boot in side] for side in sides]
                if all(_alike(source, values[0], value) for values in seen for value in values):
                    yield name, (old.get(name), new.get(name))


def _judged(name: str, old: str | None, new: str | None, is_chosen: bool) -> tuple[int, Difference]:
    # A kernel that reports on one more vulnerability does nothing more about it for that.
    is_idle = all(
        not text or text.startswith(("Not affected", "Vulnerable", "Unknown")) for text in (old, new)
    )
    found = None if is_idle and None in (old, new) else known.look_up(name, None in (old, new))
    last = len(known.KNOWN)
    if not found and (is_chosen or name.startswith("argument ")):
        found = last, name, "The variants set it differently."
    elif name == KERNEL:
        found = last + 1, name, "Most changes to the kernel's code show in no setting."
    rank, title, why = found or (last + 2, name, "")
    return rank, Difference(name, old, new, bool(found), title, why)


def differences(baseline: Sequence[ProvenBoot], variant: Sequence[ProvenBoot]) -> list[Difference]:
    """The suspects first. Hosts differ, so each is compared with itself where it ran both variants."""
    old, new = (grouped((boot.host, boot) for boot in side) for side in (baseline, variant))
    pairs = [(old[host], new[host]) for host in old if host in new] or [(list(baseline), list(variant))]
    hosts = [dict(_on_one_host(*pair)) for pair in pairs]
    chosen = {*variant[0].state.sysfs, *(f"sysctl {name}" for name in variant[0].state.sysctl)}
    found = []
    for name in sorted(set(hosts[0]).intersection(*hosts)):
        values = ([host[name][side] for host in hosts] for side in (0, 1))
        before, after = (" | ".join(dict.fromkeys(filter(None, own))) or None for own in values)
        if name in chosen or not _NOT_SETTINGS.fullmatch(name):
            found.append(_judged(name, before, after, name in chosen))
    return [difference for _, difference in sorted(found, key=lambda item: item[0])]
