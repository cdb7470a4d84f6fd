"""The runner's operations on one host (`patchcost.runner.hosts`), each as one playbook and its variables."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from patchcost.ansible import kernel_build
from patchcost.ansible.running import Playbooks
from patchcost.ansible.variables import HostVariables, boot_variables
from patchcost.campaign import Kernel, Variant
from patchcost.campaign.model import Microcode
from patchcost.host.facts import Facts
from patchcost.host.outcomes import HostError, Proof, Restored, TrialMicrocode
from patchcost.platforms import sysfs
from patchcost.preflight import Host
from patchcost.workloads import Workload, needs
from patchcost.workloads.model import Side
from patchcost.workloads.plan import idle_tags
from patchcost_analysis.results.events import Attempt

# Checks of arguments and hosts that the preflight has made.
_CHECKED_ALREADY = ("always", "by_hand")


@dataclass(frozen=True)
class AnsibleControl:
    playbooks: Playbooks
    variables: HostVariables
    on_task: Callable[[str], None]
    cancelled: Callable[[], bool]

    @property
    def host(self) -> Host:
        return self.variables.host

    def _play(
        self, name: str, variables: Mapping[str, object], idle: Sequence[str] = (), cancellable: bool = True
    ) -> dict[str, Any]:
        """What the playbook reported. `idle` are the tags of tasks that have nothing to do."""
        # The user's own tasks may have any tag.
        runs_users_tasks = name in ("prepare", "restore") and any(self.host.task_files.values())
        outcome = self.playbooks.run(
            name,
            {**self.variables.common(), **variables},
            [self.host.name],
            skip_tags=() if runs_users_tasks else [*_CHECKED_ALREADY, *idle],
            on_task=self.on_task,
            cancelled=lambda: cancellable and self.cancelled(),
        )
        if failures := [failure for found in outcome.failures.values() for failure in found]:
            raise HostError(failures)
        return outcome.reports.get(self.host.name, {})

    def build_kernel(self, kernel: Kernel, say: Callable[[str], None]) -> Kernel:
        return kernel_build.package(kernel, self.host.facts, self.playbooks, say, self.cancelled)

    def fetch_artifacts(self, workload: Workload, side: Side) -> None:
        needs.archives(self.host.facts, workload, side)

    def prepare(self, kernels: Sequence[Kernel], hold_seconds: int) -> None:
        campaign = self.variables.loaded.campaign
        idle = ["reboot"] * (campaign.boot == "none") + ["profile"] * (not campaign.profile)
        self._play("prepare", self.variables.prepare(kernels, hold_seconds), idle)

    def rehearse(self, token: str) -> Proof:
        return Proof(**self._play("boot", {"boot_token": token})["proof"])

    def install_kernel(self, kernel: Kernel) -> str:
        report = self._play("kernel", {"kernel_spec": kernel.model_dump(exclude_defaults=True)})
        self.host.facts = Facts({**self.host.facts.raw, "boot_files": report["boot_files"]})
        return str(report["release"])

    def remove_kernels(self, keep: Sequence[str]) -> None:
        self._play("prune", {"kernel_keep": list(keep)})

    def stage_microcode(self, microcode: Microcode) -> TrialMicrocode:
        report = self._play("microcode", {"microcode_spec": microcode.model_dump(exclude_none=True)})
        return TrialMicrocode(**report)

    def boot(
        self, variant: Variant, release: str | None, microcode: TrialMicrocode, token: str, is_shared: bool
    ) -> Proof:
        campaign = self.variables.loaded.campaign
        variables = {
            **boot_variables(campaign, variant, release, microcode, token),
            "boot_is_shared": is_shared,
        }
        return Proof(
            **self._play("boot", variables, ["reboot"] * (is_shared or campaign.boot == "none"))["proof"]
        )

    def put_back(self, boot_id: str, values: Mapping[str, str]) -> str:
        variables = {"boot_id": boot_id, "boot_writes": sysfs.writes(values)}
        return str(self._play("put-back", variables)["settings"])

    def measure(
        self, workload: Workload, runs: int, output: Path, boot: tuple[Attempt, str] | None, profile: bool
    ) -> None:
        variables = {
            **self.variables.workload(workload, runs),
            "workload_output": str(output),
            "workload_labels": boot[0]._asdict() if boot else {"sizing": True},
            **({"workload_boot_id": boot[1]} if boot else {}),
            "workload_profile": profile,
        }
        idle = idle_tags(variables["workload_plan"], profile, self.host.safety_seconds)
        self._play("measure", variables, idle)

    def wait(self, may_be_rebooting: bool) -> None:
        self._play("wait", {"boot_in_flight": may_be_rebooting})

    def restore(self, may_be_rebooting: bool) -> Restored:
        campaign_id = self.variables.results.manifest.id
        variables = {"restore_only_campaign": campaign_id, "boot_in_flight": may_be_rebooting}
        return Restored(**self._play("restore", variables, cancellable=False))
