"""Filters that read a host's facts and its undo record."""

from collections.abc import Callable, Mapping
from typing import Any

from patchcost import cmdline
from patchcost.host import managers, undo
from patchcost.host.facts import Facts, controller_boot_id
from patchcost.host.site import Site

Probe = Mapping[str, str]


def summary(probe: Probe) -> dict[str, Any]:
    facts = Facts(probe)
    return {
        "host_class": facts.host_class,
        "family": facts.family,
        "kernel": facts.state.kernel,
        "normal_release": facts.normal[0],
        "args": facts.state.args,
        "pti": facts.state.pti,
        "pcid": facts.state.pcid,
        "own_releases": facts.own_releases,
        "claimed_by": facts.record and facts.record.owner,
    }


def undo_plan(probe: Probe, only_campaign: str) -> dict[str, Any]:
    """What restoring has to do on a host. With `only_campaign`, another campaign's record is left alone."""
    facts = Facts(probe)
    record = facts.record
    if record is None or only_campaign not in ("", record.campaign):
        return {"needed": False}
    in_trial = cmdline.token(facts.state.cmdline) is not None and "timer" in record.entries
    return {
        "needed": True,
        "campaign": record.campaign,
        "owner": record.owner,
        "reboot": in_trial and facts.state.boot_id != controller_boot_id(),
        "methods": [
            {"script": f"{kind}.sh", "with": dict(zip(names, record.first(kind), strict=True))}
            for kind, names in undo.BOOT_FIELDS.items()
            if kind in record.entries
        ],
        "packages": "packages" in record.entries,
        "kernels": record.values("kernel"),
        "drained": "drained" in record.entries,
        "this_boot": "this-boot" in record.entries,
        "folders": record.values("folder")[::-1],
        "paths": record.values("path")[::-1],
    }


def package_changes(listing: Probe, probe: Probe) -> dict[str, list[str]]:
    """Our kernels' packages, to remove, and the other differences, to report."""
    lists, record = Facts(listing), Facts(probe).record
    new, changed = (
        undo.package_changes(lists.lines("before"), lists.lines("now")) if lists.text("before") else ([], [])
    )
    kernels = record.kernel_packages(new) if record else []
    others = {"installed": [name for name in new if name not in kernels], "upgraded": changed}
    return {
        "kernels": kernels,
        "left": [f"Packages left {how}: {', '.join(names)}." for how, names in others.items() if names],
    }


def boot_differences(probe: Probe) -> list[str]:
    facts = Facts(probe)
    release, line = facts.normal
    found = (
        [f"It runs {facts.state.kernel}, and ran {release} before."] if facts.state.kernel != release else []
    )
    if facts.state.args != cmdline.own_args(line):
        found.append(
            f"Its normal boot has the command line `{facts.state.cmdline}`; before, it ran with `{line}`."
        )
    return found


def manager_units(_: Probe) -> list[str]:
    return [unit for units in managers.UNITS.values() for unit in units]


def serving(probe: Probe, site: Mapping[str, Any]) -> str:
    return Site(**site).serving(Facts(probe)) or ""


class FilterModule:
    def filters(self) -> dict[str, Callable[..., Any]]:
        functions = (summary, undo_plan, package_changes, boot_differences, manager_units, serving)
        return {f"patchcost_{function.__name__}": function for function in functions}
