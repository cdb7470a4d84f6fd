"""A campaign that turns off, one at a time, the mitigations active on the targets."""

from collections.abc import Sequence

import yaml

from patchcost import mitigations, preflight
from patchcost.errors import WorkError
from patchcost.host.facts import Facts
from patchcost.host.state import State
from patchcost.mitigations import Mitigation
from patchcost.playbooks import Playbooks
from patchcost_analysis.errors import InputError

_HEADER = """\
---
# Which mitigation costs what: the targets as they are, everything off, and each active one off alone.
# Mitigations share code, so the single costs need not add up to the whole.
"""


def _is_active(mitigation: Mitigation, state: State) -> bool:
    if mitigation is mitigations.PTI:
        return bool(state.pti)
    status = state.vulnerabilities.get(mitigation.name, "")
    if not mitigation.shows_off:
        # These cost something only on a host that runs guests.
        return ("VMX: " in status and "flush" in status) or "Split huge pages" in status
    # Without microcode the kernel still pays for a flush that does nothing.
    return (
        status.startswith("Mitigation") and "TSX disabled" not in status
    ) or "Clear CPU buffers attempted" in status


def attribution_variants(states: Sequence[State]) -> dict[str, dict[str, list[str]]]:
    arm = {state.arch == "aarch64" for state in states}
    if len(arm) > 1:
        raise InputError("the targets mix x86 and arm64, whose switches differ; write a campaign for each")
    active = [m for m in mitigations.MITIGATIONS if any(_is_active(m, state) for state in states)]
    if arm == {True}:
        active = [mitigation for mitigation in active if mitigation.off_arm64]
    if not active:
        raise WorkError("no mitigation that can be switched off is active on these targets")
    variants: dict[str, dict[str, list[str]]] = {"stock": {}, "all-off": {"boot_args": [mitigations.ALL_OFF]}}
    flushers = [mitigation for mitigation in active if mitigation.shares_flush]
    for mitigation in active:
        name = "buffer-flush" if mitigation in flushers and len(flushers) > 1 else mitigation.name
        switch = mitigation.off_arm64 if arm == {True} and mitigation.off_arm64 else mitigation.off
        variants.setdefault(f"{name}-off", {"boot_args": []})["boot_args"].append(switch)
    return variants


def campaign(playbooks: Playbooks) -> str:
    outcome = preflight.gather(playbooks, {"preflight_target": False})
    targets = {host: report for host, report in outcome.reports.items() if report["target"]}
    states = []
    for host, report in targets.items():
        if "facts" not in report:
            raise WorkError(str(outcome.failure(host)))
        if record := Facts(report["facts"]).record:
            raise WorkError(f"{host} is in use by {record.owner}, so its mitigations may not be its own")
        states.append(Facts(report["facts"]).state)
    has_load_host = any(report["loadgen"] for report in outcome.reports.values())
    keys = {
        "name": "Mitigations",
        "attribution": True,
        "baseline": "stock",
        "variants": attribution_variants(states),
        "workloads": ["syscall", "http", "redis", "fio"] if has_load_host else ["syscall", "fio"],
        "blocks": 6,
        "runs": 1,
    }
    return _HEADER + yaml.safe_dump(keys, sort_keys=False, default_flow_style=None)
