"""Plan a trial's boot: whether the host may be rebooted, and what the boot role's scripts are given."""

import shlex
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from patchcost import boot
from patchcost.campaign import Tuning, Variant
from patchcost.host import traffic, watchdog
from patchcost.host.facts import Facts, controller_boot_id
from patchcost.host.outcomes import TrialMicrocode
from patchcost.platforms import cmdline
from patchcost_analysis.inputs.errors import WorkError


@dataclass(frozen=True)
class BootSetup:
    # The loader's script, if the host has a loader that we know.
    script: str
    variables: dict[str, Any]
    normal_line: str
    init: str
    watchdog_module: str | None


@dataclass(frozen=True)
class BootPlan:
    # Empty when the host is not rebooted.
    script: str
    release: str
    token: str
    revisions: list[str]
    sysfs: list[str]  # the files that the variant sets
    variables: dict[str, Any]


def _method(facts: Facts, wanted: str, protected: Sequence[str]) -> boot.BootMethod:
    if wanted != "none" and facts.state.boot_id in (controller_boot_id(), *protected):
        raise WorkError("this is the controller or a load host, which patchcost never reboots")
    method = boot.choose(wanted, facts)
    if method is None:
        raise WorkError(f"no boot loader for the method `{wanted}` was found")
    return method


def setup(facts: Facts, method: str, installs: bool, protected: Sequence[str]) -> BootSetup:
    """Plan how to keep the normal boot as it is, or refuse a host where a trial would not be safe."""
    chosen, line = _method(facts, method, protected), facts.normal[1]
    if problems := chosen.problems(installs):
        raise WorkError("; ".join(problems))
    inits = [word.removeprefix("init=") for word in cmdline.own_args(line) if word.startswith("init=")]
    return BootSetup(
        script=chosen.loader.script if chosen.loader else "",
        variables=chosen.loader.setup(installs) if chosen.loader else {},
        normal_line=cmdline.without_loader_args(line),
        init=shlex.quote(inits[-1] if inits else "/sbin/init"),
        watchdog_module=found.module if (found := watchdog.find(facts)) else None,
    )


def plan(
    facts: Facts,
    method: str,
    variant: Variant,
    token: str,
    protected: Sequence[str],
    microcode: TrialMicrocode,
    tuning: Tuning,
) -> BootPlan:
    """Plan one boot of a variant, or refuse a host whose boot id is the controller's or a protected one."""
    chosen, system = _method(facts, method, protected), boot.system_of(facts)
    release = system.release(variant)
    variables: dict[str, Any] = {
        "GOVERNOR": tuning.governor,
        "TURBO": None if tuning.turbo is None else int(tuning.turbo),
        "CPU_COUNT": facts.state.cpu_count or 1,
        "QUIET_PACKETS": traffic.QUIET_PACKETS,
    }
    if chosen.script:
        variables |= {**system.trial(chosen, variant, token, microcode), "TOKEN": token}
    return BootPlan(
        chosen.script, release, token, list(microcode.revisions), list(variant.sys_files), variables
    )
