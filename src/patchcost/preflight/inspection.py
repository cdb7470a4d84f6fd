"""Judge the hosts as the preflight found them."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path

from patchcost import boot
from patchcost.campaign import Kernel, Loaded
from patchcost.host.facts import controller_boot_id
from patchcost.platforms.windows import NEVER_BOOTED
from patchcost.preflight import (
    boot_checks,
    differ,
    kernel_choice,
    site_checks,
    windows_checks,
    workload_checks,
)
from patchcost.preflight.findings import Findings, Host
from patchcost_analysis.inputs.errors import WorkError

Pinned = Mapping[str, Mapping[str, Kernel]]


def _access_problems(host: Host, reboots: bool) -> Iterator[str]:
    if host.probe_error:
        hint = ". Pass --ask-become-pass or --become-password-file" * ("Missing" in host.probe_error)
        yield f"cannot become root: {host.probe_error}{hint}"
    elif host.facts.is_windows and (host.is_loadgen or not host.facts.root):
        yield "a load host must run Linux" if host.is_loadgen else "log in to it as an administrator"
    elif reboots and not host.facts.root:
        yield "rebooting takes root; do not set `ansible_become: false` for it"
    elif not host.facts.text("state_writable"):
        yield f"{host.site.state_dir} cannot be written; allow `become`, or set `patchcost_state_dir`"
    if record := host.facts.record:
        yield f"it is locked by {record.owner}. If that campaign is over, `patchcost restore` frees it"


def _identity_problems(host: Host, findings: Findings, reboots: bool) -> Iterator[str]:
    boot_id = host.facts.state.boot_id
    same = [other for other in findings.hosts.values() if other.facts.state.boot_id == boot_id]
    aliases = [other.name for other in same if other.is_target and other is not host]
    protected = ["the controller"] * (boot_id == controller_boot_id())
    protected += [f"the load host {other.name}" for other in same if other.is_loadgen]
    if reboots and protected:
        yield (
            f"it has the boot id of {protected[0]}, which patchcost never reboots. `boot: none` measures it "
            "as it stands"
        )
    elif reboots and aliases:
        yield f"it is the same machine as {aliases[0]}"


def _target_problems(loaded: Loaded, host: Host, findings: Findings) -> Iterator[str]:
    campaign, reboots = kernel_choice.campaign_on(loaded.campaign, host), loaded.campaign.boot != "none"
    identity = list(_identity_problems(host, findings, reboots))
    yield from identity
    yield from _access_problems(host, reboots)
    if host.facts.is_windows:
        yield from windows_checks.problems(loaded.campaign, host.facts)
    elif reboots and host.facts.root and not identity:
        yield from boot_checks.problems(campaign, host)
    yield from workload_checks.target_problems(
        host,
        [findings.hosts[name] for name in host.load_hosts if name in findings.hosts],
        loaded.workloads,
        campaign.boot,
    )
    yield from site_checks.problems(campaign.tuning, host)
    for name, path in host.task_files.items():
        if path and not Path(path).is_file():
            yield f"its {name} tasks, {path}, do not exist"


def _plan_target(loaded: Loaded, host: Host) -> None:
    campaign = kernel_choice.campaign_on(loaded.campaign, host)
    method = boot.choose(campaign.boot, host.facts)
    host.boot_method = method.name if method else None
    host.warnings += [*workload_checks.warnings(host, loaded.workloads), *site_checks.warnings(host)]
    if campaign.boot != "none" and host.facts.is_windows:
        host.skipped = windows_checks.skipped(campaign, host.facts)
        host.warnings += windows_checks.warnings(host.facts)
    elif campaign.boot != "none":
        host.skipped = differ.skipped(campaign, host.facts)
        host.warnings += [*differ.warnings(campaign, host.facts), *boot_checks.warnings(campaign, host.facts)]
    for name in loaded.campaign.variants:
        if name not in campaign.variants:
            host.skipped[name] = "it names no kernel for any of this host's groups"
        elif name in host.skipped and name in host.kernels and host.up_to_date:
            host.skipped[name] = f"it runs the latest kernel already, {host.facts.normal[0]}"
    host.variants = [name for name in loaded.campaign.variants if name not in host.skipped]


def _keep_one_target(findings: Findings, wanted: Collection[str]) -> None:
    """Single boots on different hosts do not compare, so a bisection leaves all other targets alone."""
    kept = next((host for host in findings.targets if host.name in wanted or not wanted), None)
    for host in findings.targets:
        host.is_target = host is kept
    findings.hosts = {
        name: host for name, host in findings.hosts.items() if host.is_target or host.is_loadgen
    }


def judge(loaded: Loaded, findings: Findings, campaign_id: str = "", pinned: Pinned | None = None) -> None:
    """Hosts that `campaign_id` holds already were judged when it took them."""
    if loaded.campaign.bisect:
        _keep_one_target(findings, pinned or ())
    on_linux = [host for host in findings.targets if not host.facts.is_windows]
    findings.problems += kernel_choice.choose(loaded.campaign, on_linux, pinned or {})
    for host in findings.hosts.values():
        problems: list[str] = []
        try:
            if host.is_target:
                _plan_target(loaded, host)
            if host.is_target and not host.held_by(campaign_id):
                problems += _target_problems(loaded, host, findings)
            if host in findings.load_hosts and not host.held_by(campaign_id):
                problems += _access_problems(host, reboots=False)
                problems += workload_checks.load_host_problems(host, loaded.workloads)
        except WorkError as error:
            problems.append(str(error))
        findings.problems += [(host.name, problem) for problem in dict.fromkeys(problems)]
    if loaded.campaign.boot != "none":
        alike = defaultdict(list)
        for host in findings.targets:
            alike[boot_checks.hang_recovery(host)].append(host.name)
        findings.advice += [f"{', '.join(names)}: {text}" for text, names in alike.items()]
    if any(host.facts.is_windows for host in findings.targets):
        findings.caution = NEVER_BOOTED
    untested = [host.name for host in findings.targets if not site_checks.is_tested_platform(host)]
    if untested and loaded.campaign.boot != "none" and not loaded.mode.rehearse:
        findings.advice.append(
            f"patchcost's own tests have never booted a platform like that of {untested[0]}. "
            "Try `patchcost run --rehearse` first, on one host whose console you can reach."
        )
    for host in findings.targets if loaded.campaign.bisect else ():
        for name in loaded.campaign.up_front(host.skipped):
            findings.problems.append(
                (host.name, f"{name} cannot be the slow kernel of the bisection: {host.skipped[name]}")
            )
    others = len(loaded.campaign.variants) - 1
    if others and findings.targets and all(len(host.skipped) == others for host in findings.targets):
        first = findings.targets[0]
        reasons = "; ".join(f"{name}: {why}" for name, why in first.skipped.items())
        findings.problems.append(
            (first.name, f"no variant can differ from the baseline on any target ({reasons})")
        )
