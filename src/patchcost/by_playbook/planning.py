"""Before any host is changed: read the campaign, judge the preflight, and start the results folder."""

import os
import secrets
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from patchcost.ansible import inspection
from patchcost.ansible.actions.base import Action, Result
from patchcost.ansible.outcome import Outcome
from patchcost.ansible.variables import HostVariables
from patchcost.campaign import Loaded, load
from patchcost.host.outcomes import Failure
from patchcost.preflight import Host
from patchcost.runner import plan, records, schedule
from patchcost.runner.estimate import TimeEstimate
from patchcost.workloads import needs
from patchcost_analysis.inputs.errors import InputError, WorkError
from patchcost_analysis.results import events, store
from patchcost_analysis.results.folder import ResultsFolder
from patchcost_analysis.results.journal import PLAYBOOK_FILE, Journal, process_identity
from patchcost_analysis.results.models import ScheduleRecord


def load_plain(file: Path) -> Loaded:
    """With each load at its default and a boot for each trial, since anything else takes the runner."""
    loaded = load(file)
    campaign = loaded.campaign
    kernels = [one for kernel in campaign.kernels.values() for one in kernel.choices]
    runner_only = {
        "`blocks: auto`": campaign.blocks == "auto",
        "`bisect`": bool(campaign.bisect),
        "`screen`": campaign.screen,
        "`profile`": campaign.profile,
        "a kernel's `source`": any(kernel.source for kernel in kernels),
    }
    if used := [name for name, is_used in runner_only.items() if is_used]:
        raise InputError(f"{file}: site.yml cannot do {' or '.join(used)}. Use `patchcost run`")
    workloads = [replace(one, unsized=()) for one in loaded.workloads]
    return replace(loaded, campaign=campaign.model_copy(update={"share_boots": False}), workloads=workloads)


class PlainCampaign:
    def __init__(self, loaded: Loaded, reports: dict[str, dict[str, Any]]) -> None:
        """`reports` are the preflight's. That of a host which did not get through it has no `facts`."""
        if not any(report["target"] for report in reports.values()):
            raise InputError("the group `targets` has no hosts")
        failed = (name for name, report in reports.items() if "facts" not in report)
        failures = {name: [Failure(name, "Preflight", "Ansible's output above says why")] for name in failed}
        self.loaded, self.findings = loaded, inspection.findings_of(loaded, Outcome(reports, failures))
        self.findings.require()
        dealt = plan.make_schedule(loaded, self.findings)
        # No host takes over from another, so none is kept as a spare.
        busy = {name: blocks for name, blocks in dealt.hosts.items() if blocks}
        self.order = ScheduleRecord(seed=dealt.seed, hosts=busy)

    def describe(self) -> str:
        in_turn = self.loaded.campaign.model_copy(update={"max_parallel": 1, "each_host": True})
        return plan.Plan.of(
            replace(self.loaded, campaign=in_turn), self.findings, self.order.hosts
        ).describe()

    def start(self, out: Path | None, inventory: Sequence[str], confirmed: bool) -> dict[str, Any]:
        """Make the results folder, and return what the role is to do on each host."""
        loaded, findings = self.loaded, self.findings
        path = records.choose_path(out, loaded.campaign.name)
        if loaded.campaign.boot != "none" and not confirmed:
            raise WorkError(
                f"{self.describe()} To agree, add `-e campaign_confirmed=true`. Nothing was changed."
            )
        targets = [findings.hosts[name] for name in self.order.hosts]
        # What can be slow or fail on the controller comes before any host is taken out of service.
        for workload in loaded.workloads:
            for host in targets:
                needs.archives(host.facts, workload, "target")
            for host in findings.load_hosts:
                needs.archives(host.facts, workload, "client")
        results = records.create(path, loaded, findings, self.order, inventory, {})
        # An action runs in a child of `ansible-playbook`.
        store.write_text(path / PLAYBOOK_FILE, process_identity(os.getppid()))
        with Journal(path) as journal:
            journal.write(events.CampaignStarted())
        secret = secrets.token_hex(16)
        return {
            "folder": str(path),
            "targets": list(self.order.hosts),
            "load_hosts": [host.name for host in findings.load_hosts],
            "hosts": {
                host.name: self._work(host, results, secret) for host in (*findings.load_hosts, *targets)
            },
        }

    def _work(self, host: Host, results: ResultsFolder, secret: str) -> dict[str, Any]:
        campaign = self.loaded.campaign
        variables = HostVariables(secret, host, self.loaded, self.findings, results)
        kernels = {name: kernel for name, kernel in host.kernels.items() if name in host.variants}
        variants_of: dict[object, list[str]] = {}
        for name, kernel in kernels.items():
            variants_of.setdefault(kernel.identity, []).append(name)
        trials = schedule.trials(self.order.hosts, host.name)
        return {
            **variables.common(),
            **variables.prepare(list(kernels.values()), TimeEstimate.of(self.loaded, host).hold_seconds),
            "kernels": [
                {"variants": names, "spec": kernels[names[0]].model_dump(exclude_defaults=True)}
                for names in variants_of.values()
            ],
            "microcode": [
                {"variant": name, "spec": microcode.model_dump(exclude_none=True)}
                for name in host.variants
                if (microcode := campaign.variants[name].microcode)
            ],
            "workloads": [variables.workload(one, campaign.runs) for one in self.loaded.workloads if trials],
            "trials": [{"block": trial.block, "variant": trial.variant} for trial in trials],
        }


class PlanCampaign(Action):
    """Check a campaign file, or judge its preflight and start its results folder."""

    _requires_connection = False

    def _reports(self, targets: list[str], loadgens: list[str]) -> dict[str, dict[str, Any]]:
        reports = {}
        for name in self.task_vars["ansible_play_hosts_all"]:
            if name in (*targets, *loadgens):
                task = self.task_vars["hostvars"][name].get("preflight_report", {})
                groups = {"target": name in targets, "loadgen": name in loadgens}
                reports[name] = {**task.get("ansible_stats", {}).get("data", {}), **groups}
        return reports

    def act(self, args: dict[str, Any]) -> Result:
        loaded = load_plain(Path(args["file"]))
        if not args["hosts"]:
            return dict(inspection.variables(loaded))
        campaign = PlainCampaign(loaded, self._reports(**args["hosts"]))
        shown = {"msg": campaign.describe(), "warnings": campaign.findings.notices()}
        if self._task.check_mode:
            return shown
        out = Path(args["results"]) if args["results"] else None
        started = campaign.start(out, list(self.task_vars["ansible_inventory_sources"]), args["confirmed"])
        return {**shown, **started, "changed": True}
