"""Run the preflight playbook, and have what it brings back judged."""

from collections.abc import Iterator

from patchcost.ansible.outcome import Outcome
from patchcost.ansible.running import Playbooks
from patchcost.campaign import Loaded
from patchcost.host.facts import Facts
from patchcost.preflight import Findings, Host, Pinned, judge
from patchcost.workloads.site import Site
from patchcost_analysis.inputs.errors import InputError
from patchcost_analysis.inputs.suggestions import suggestion

_AS_REPORTED = (
    *("probe_error", "task_files", "safety_seconds", "groups", "drives"),
    *("hold_managers", "install_python", "keep_packages", "power"),
)


def _collect(outcome: Outcome, needs_load_host: bool) -> Findings:
    findings = Findings()
    for name, report in sorted(outcome.reports.items()):
        if "facts" in report:
            findings.hosts[name] = Host(
                name,
                is_target=report["target"],
                is_loadgen=report["loadgen"],
                facts=Facts(report["facts"]),
                site=Site(**report["site"]),
                load_host=report["load_host"] if needs_load_host else "",
                **{key: report[key] for key in _AS_REPORTED},
            )
        elif (failure := outcome.failure(name)) and (report["target"] or needs_load_host):
            what = "cannot be reached" if failure.unreachable else f'"{failure.task}" failed'
            findings.problems.append((name, f"{what}: {failure.cause}"))
            findings.unreachable.update([name] * failure.unreachable)
    return findings


def gather(playbooks: Playbooks, variables: dict[str, object]) -> Outcome:
    targets, load_hosts = playbooks.groups() if playbooks.access.limit else ([], [])
    outcome = playbooks.run("preflight", variables, [*targets, *load_hosts], skip_tags=["show"])
    for name, report in outcome.reports.items() if targets else ():
        report["target"] = name in targets
    if not any(report["target"] for report in outcome.reports.values()):
        raise InputError(f"{', '.join(playbooks.inventory)}: the group `targets` has no hosts")
    return outcome


def variables(loaded: Loaded) -> dict[str, object]:
    campaign = loaded.campaign
    # The commits of a bisection are many, and ask nothing of a host that its two ends do not.
    first = campaign.up_front(campaign.kernels)
    asked = [kernel for name, kernel in campaign.kernels.items() if not kernel.commit or name in first]
    kernels = [one for kernel in asked for one in kernel.choices]
    return {
        "patchcost_workloads": [workload.use for workload in loaded.workloads],
        "patchcost_kernels": [kernel.model_dump(exclude_defaults=True) for kernel in kernels],
        "patchcost_boot": campaign.boot,
        "facts_sysctls": campaign.sysctls,
        "facts_sysfs": campaign.sys_files,
        "facts_kernel_config": any(kernel.source and kernel.base_config == "target" for kernel in kernels),
    }


def _inventory_problems(loaded: Loaded, outcome: Outcome, findings: Findings) -> Iterator[tuple[str, str]]:
    driven = [workload.name for workload in loaded.workloads if workload.needs_load_host]
    loadgens = {name for name, report in outcome.reports.items() if report["loadgen"]}
    if driven and not loadgens:
        yield "inventory", f"{' and '.join(driven)} cannot run without a host in the group `loadgens`"
    for host in findings.targets:
        if host.load_host and host.load_host not in loadgens:
            yield host.name, f"its `patchcost_loadgen`, {host.load_host}, is not in `loadgens`"
        for name in host.load_hosts[1:]:
            if name not in loadgens or name == host.load_host:
                yield (
                    host.name,
                    f"its `patchcost_more_loadgens` has {name}, which is not another host of `loadgens`",
                )
    groups = {"all"}.union(*(report.get("all_groups", ()) for report in outcome.reports.values()))
    for name, kernel in loaded.campaign.kernels.items() if findings.hosts else ():
        for group in kernel.groups.keys() - groups:
            yield "inventory", f"{name} names the group `{group}`. {suggestion(group, sorted(groups))}"


def findings_of(
    loaded: Loaded, outcome: Outcome, campaign_id: str = "", pinned: Pinned | None = None
) -> Findings:
    findings = _collect(outcome, any(workload.needs_load_host for workload in loaded.workloads))
    findings.problems += _inventory_problems(loaded, outcome, findings)
    judge(loaded, findings, campaign_id, pinned)
    return findings
