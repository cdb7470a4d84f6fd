"""A campaign that turns off, one at a time, the mitigations active on the targets."""

import re
from collections import Counter
from collections.abc import Sequence

import yaml

from patchcost.ansible import inspection
from patchcost.ansible.running import Playbooks
from patchcost.boot import proof
from patchcost.campaign.screening import FEWEST_MITIGATIONS
from patchcost.host.facts import Facts
from patchcost.platforms import mitigations, switches
from patchcost.platforms.mitigations import Mitigation
from patchcost_analysis.inputs.errors import InputError, WorkError

_HEADER = """\
---
# Which mitigation costs what: all of them on, all off, and each one off alone.
# Mitigations share code, so the single costs need not add up to the whole.
"""
# What a mitigation that a switch has turned off says, where that is not plain "Vulnerable".
_SWITCHED_OFF = {
    "spectre_v2_user": "IBPB: disabled",
    "spectre_bhi": "BHI: Vulnerable|but not BHB",
    "l1tf": "VMX: vulnerable",
    "itlb_multihit": "KVM: Vulnerable",
}


def _runs(mitigation: Mitigation, facts: Facts, off_switches: Sequence[str]) -> bool:
    """Whether it runs, or would without the host's own off switches, and can be switched off."""
    state, found = facts.state, proof.status(mitigation.name, facts)
    if found is None or not switches.off_switch(mitigation, state.arch):
        return False
    if not mitigation.is_off(found):
        return True
    if mitigation.name not in switches.weakened_by(off_switches) or (
        mitigation.needs and not set(mitigation.needs) & set(state.cpu_flags)
    ):
        return False
    if mitigation.name == "retbleed" and "ibrs_enhanced" in state.cpu_flags:
        return False
    if mitigation is mitigations.PTI:
        found = state.vulnerabilities.get("meltdown", "")
    return re.search(_SWITCHED_OFF.get(mitigation.name, "^Vulnerable(?!: No microcode)"), found) is not None


def attribution_variants(hosts: Sequence[Facts]) -> dict[str, dict[str, list[str]]]:
    """The first is the baseline."""
    if len(kinds := sorted({facts.architecture.name for facts in hosts}, reverse=True)) > 1:
        raise InputError(
            f"the targets mix {' and '.join(kinds)}, whose switches differ; write a campaign for each"
        )
    own = [list(filter(switches.weakens, facts.state.args)) for facts in hosts]
    active = [
        mitigation
        for mitigation in mitigations.MITIGATIONS
        if any(_runs(mitigation, facts, off) for facts, off in zip(hosts, own, strict=True))
    ]
    if not active:
        raise WorkError("no mitigation that can be switched off is active on these targets")
    inherited = list(dict.fromkeys(word for words in own for word in words))
    variants: dict[str, list[str]] = {"all-on" if inherited else "stock": [], "all-off": [switches.ALL_OFF]}
    flushers = [mitigation for mitigation in active if mitigation.shares_flush]
    for mitigation in active:
        name = "buffer-flush" if mitigation in flushers and len(flushers) > 1 else mitigation.name
        variants.setdefault(f"{name}-off", []).append(
            str(switches.off_switch(mitigation, hosts[0].state.arch))
        )
    keys = {
        name: {"boot_args": args, "remove_args": [word for word in inherited if word not in args]}
        for name, args in variants.items()
    }
    return {name: {key: words for key, words in one.items() if words} for name, one in keys.items()}


def campaign(playbooks: Playbooks) -> str:
    outcome = inspection.gather(playbooks, {"preflight_target": False})
    targets = {host: report for host, report in outcome.reports.items() if report["target"]}
    hosts = []
    for host, report in targets.items():
        if "facts" not in report:
            raise WorkError(str(outcome.failure(host)))
        if record := Facts(report["facts"]).record:
            raise WorkError(f"{host} is in use by {record.owner}, so its mitigations may not be its own")
        hosts.append(Facts(report["facts"]))
    has_load_host = any(report["loadgen"] for report in outcome.reports.values())
    variants = attribution_variants(hosts)
    # A screening has one target of each class to itself, and three would share the single boots sooner.
    is_large_class = max(Counter(facts.host_class for facts in hosts).values()) >= 3
    screens = len(variants) - 2 >= FEWEST_MITIGATIONS and not is_large_class
    keys = {
        "name": "Mitigations",
        "attribution": True,
        "baseline": next(iter(variants)),
        "variants": variants,
        "workloads": ["syscall", "http", "redis", "fio"] if has_load_host else ["syscall", "fio"],
        **({"screen": True, "blocks": 3} if screens else {"blocks": 6}),
        "runs": 1,
    }
    return _HEADER + yaml.safe_dump(keys, sort_keys=False, default_flow_style=None)
