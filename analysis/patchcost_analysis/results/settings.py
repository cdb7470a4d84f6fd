"""A boot's settings, from what the host printed of /proc/sys, /sys and its kernel's configuration."""

import hashlib
import re
from collections.abc import Mapping

from patchcost_analysis.results.models import BootSettings

SECTIONS = ("settings", "modules", "kernel_config")
SYSCTL, SYSFS, DEBUGFS = "/proc/sys/", "/sys/", "/sys/kernel/debug/"
# The second is its place before Linux 5.13.
SCHEDULER_FEATURES = (f"{DEBUGFS}sched/features", f"{DEBUGFS}sched_features")
# Any other value of a sysctl is a name, a path or a key, and may be a secret.
_PLAIN_SYSCTL = re.compile(r"(-?\d{1,20}|[a-z][a-z_]{1,19}\d?)( (-?\d{1,20}|[a-z][a-z_]{1,19}\d?))*")
# These sysctls count things.
COUNTERS = (
    r"fs\.(\w+-(nr|state)|quota\..*)|kernel\.(ns_last_pid|pty\.nr|tainted|perf_event_max_sample_rate"
    r"|sched_domain\..*|\w+_count)|net\.netfilter\.nf_conntrack_count"
)
_NAMES = ("hostname", "domainname")


def file_values(text: str) -> dict[str, str]:
    """From lines of FILE:VALUE."""
    found = re.findall(r"^(/\S+?):(?![^/\s]*/)(.*)$", text, re.MULTILINE)
    return {path: " ".join(value.split()) for path, value in found}


def selected(value: str) -> str:
    """`madvise` of `always [madvise] never`, and `full` of `none voluntary (full)`."""
    found = re.search(r"[\[(]([\w+-]+)[\])]", value)
    return found[1] if found else value


def changed(before: Mapping[str, str], now: Mapping[str, str]) -> list[str]:
    """The files that hold another setting. New ones, as a module brings them, do not count."""
    others = (path for path, value in before.items() if now.get(path) != value)
    return [
        path for path in others if not re.fullmatch(COUNTERS, path.removeprefix(SYSCTL).replace("/", "."))
    ]


def parse(printed: Mapping[str, str]) -> tuple[BootSettings, str]:
    """With the text of the kernel's configuration, which many boots share."""
    files, modules, config = (printed.get(name, "") for name in SECTIONS)
    kept = {
        path: value
        for path, value in file_values(files).items()
        if not path.startswith(SYSCTL) or (_PLAIN_SYSCTL.fullmatch(value) and not path.endswith(_NAMES))
    }
    digest = hashlib.sha256(config.encode()).hexdigest()[:16] if config else ""
    return BootSettings(files=kept, modules=sorted(modules.split()), config=digest), config
