"""Filters that turn workloads into packages, commands and files."""

from collections.abc import Callable, Mapping
from dataclasses import asdict
from typing import Any

from patchcost import needs, runs, workloads
from patchcost.campaign.model import Use
from patchcost.host.facts import Facts
from patchcost.host.site import Site
from patchcost.workloads.model import Side

Probe = Mapping[str, str]
Given = str | Mapping[str, Any]


def _chosen(given: Given) -> workloads.Workload:
    use = Use.model_validate({"use": given} if isinstance(given, str) else dict(given))
    return workloads.choose(use.use, use.params, use.name)


def site(probe: Probe, settings: Mapping[str, Any]) -> dict[str, Any]:
    return asdict(Site.of(Facts(probe), settings))


def workload_plan(given: Given, where: Mapping[str, Any], secret: str) -> dict[str, Any]:
    return Site(**where).plan(_chosen(given), secret)


def workload_needs(given: list[Given]) -> dict[str, Any]:
    """What preflight must look for."""
    chosen = [_chosen(one) for one in given]
    return {
        "commands": sorted({name for one in chosen for name in one.definition.tools}),
        "directories": sorted({one.directory for one in chosen if one.directory}),
        "load_host": any(one.needs_load_host for one in chosen),
    }


def missing_packages(probe: Probe, given: list[Given], side: Side, method: str = "none") -> list[str]:
    missing = needs.missing(Facts(probe), [_chosen(one) for one in given], side, method)
    return sorted({package for package in missing.values() if package})


class FilterModule:
    def filters(self) -> dict[str, Callable[..., Any]]:
        functions = (site, workload_plan, workload_needs, missing_packages, runs.operations_for)
        return {f"patchcost_{function.__name__}": function for function in functions}
