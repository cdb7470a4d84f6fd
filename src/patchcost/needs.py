"""The commands that a campaign needs on a host, and the packages that bring them."""

from collections.abc import Sequence

from patchcost import boot
from patchcost.host.facts import Facts
from patchcost.workloads import Workload
from patchcost.workloads.model import Side

# What the scripts themselves use. Any Linux server has these, from coreutils and util-linux.
BASICS = ("timeout", "setsid", "flock")


def missing(
    facts: Facts, workloads: Sequence[Workload], side: Side, method: str = "none"
) -> dict[str, str | None]:
    """Command → its package, or None where this distribution is not known to have one."""
    wanted: dict[str, str | None] = dict.fromkeys(BASICS)
    for workload in workloads:
        wanted |= {name: tool.packages.get(facts.family or "") for name, tool in workload.tools(side).items()}
    if chosen := boot.choose(method, facts):
        wanted |= {name: package if facts.family else None for name, package in chosen.tools.items()}
    return {name: package for name, package in wanted.items() if not facts.has(name)}
