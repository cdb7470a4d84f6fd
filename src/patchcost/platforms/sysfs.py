"""Settings under /sys that a variant may change: those that tune the kernel, and end with the boot."""

import re
from collections.abc import Iterable, Iterator, Mapping

from patchcost_analysis.results.settings import DEBUGFS, SCHEDULER_FEATURES, SYSFS, selected

# Elsewhere a write can outlast the boot (firmware), lose data (write_cache) or cut the host off (unbind).
_ALLOWED = {
    SYSFS: {
        "kernel/mm/": r".+",
        "devices/system/clocksource/": r".+/current_clocksource",
        "devices/system/cpu/": r"(cpu[\d*]+/)?(cpufreq|cpuidle|power|\w+_pstate|smt)/.+",
        "block/*/queue/": r"(?!write_cache$)[\w/]+",
        "class/net/*/": r"queues/.+|gro_flush_timeout|napi_defer_hard_irqs|threaded",
        "module/*/parameters/": r"\w+",
    },
    DEBUGFS: {"sched/": r".+", "sched_features": "", "fault_around_bytes": ""},
}
# With the old value back, these leave memory, the CPUs' interrupts or a module as a boot would not have them.
_LEAVE_TRACES = re.compile(r"/(smt|ksm|hugepages|parameters)/|/nr_\w*hugepages")
_TRUTH = {"y": "1", "n": "0"}


def relative_path(root: str, path: str) -> str:
    """Check a path that is given whole, or from its root."""
    name = path.removeprefix(root)
    if root == SYSFS and f"{root}{name}".startswith(DEBUGFS):
        raise ValueError(f"`{path}` belongs under the key `debugfs`")
    is_plain = re.fullmatch(r"[\w*][\w*.:-]*(/[\w*][\w*.:-]*)*", name, re.ASCII)
    allowed = (start.replace("*", "[^/]+") + f"({rest})" for start, rest in _ALLOWED[root].items())
    if not is_plain or not any(re.fullmatch(pattern, name) for pattern in allowed):
        raise ValueError(
            f"{path!r:.80} is not a tuning setting that is known to be safe and to end with the boot. "
            f"Those are in {root}, under {', '.join(_ALLOWED[root])}"
        )
    return name


def writes(settings: Mapping[str, str]) -> list[str]:
    """Lines of PATH VALUE. The scheduler takes one feature at a time."""
    return [
        f"{path} {part}"
        for path, value in settings.items()
        for part in (value.split() if path in SCHEDULER_FEATURES else [value])
    ]


def leave_traces(paths: Iterable[str]) -> bool:
    return any(map(_LEAVE_TRACES.search, paths))


def _holds(path: str, wanted: str, found: str) -> bool:
    if path in SCHEDULER_FEATURES:
        return set(wanted.split()) <= set(found.split())
    shown, given = (_TRUTH.get(text.lower(), text.lower()) for text in (selected(found), wanted))
    return shown.split() == given.split()


def matching(pattern: str, found: Mapping[str, str]) -> dict[str, str]:
    expression = re.escape(pattern).replace(r"\*", "[^/]*")
    return {path: value for path, value in found.items() if re.fullmatch(expression, path)}


def mismatches(wanted: Mapping[str, str], found: Mapping[str, str]) -> Iterator[str]:
    for pattern, value in wanted.items():
        if not (files := matching(pattern, found)):
            yield f"{pattern} cannot be read"
        for path, text in files.items():
            if not _holds(path, value, text):
                yield f"{path} is `{text}`, not {value}"


def earlier_values(settings: Mapping[str, str], before: Mapping[str, str]) -> dict[str, str]:
    """What to write to undo the settings, the last first."""
    earlier = {}
    for pattern, value in reversed(list(settings.items())):
        for path, text in matching(pattern, before).items():
            features = {word.removeprefix("NO_") for word in value.split()}
            own = " ".join(word for word in text.split() if word.removeprefix("NO_") in features)
            earlier[path] = own if path in SCHEDULER_FEATURES else selected(text)
    return earlier


def as_arguments(settings: Mapping[str, str]) -> list[str]:
    """Module parameters as the command line would give them, since some are mitigation switches."""
    found = (
        (re.fullmatch(r"/sys/module/(.+)/parameters/(.+)", path), value) for path, value in settings.items()
    )
    return [f"{name[1]}.{name[2]}={value}" for name, value in found if name]
