"""The roles' variables for one host in one campaign, for the runner and for site.yml alike."""

import getpass
import socket
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

from patchcost.campaign import Campaign, Kernel, Loaded, Variant
from patchcost.host.outcomes import TrialMicrocode
from patchcost.preflight import Findings, Host
from patchcost.workloads import Workload
from patchcost_analysis.results import store
from patchcost_analysis.results.folder import ResultsFolder


@dataclass(frozen=True)
class HostVariables:
    workload_secret: str
    host: Host
    loaded: Loaded
    findings: Findings
    results: ResultsFolder

    @property
    def _client_state_dir(self) -> str:
        return self.findings.hosts.get(self.host.load_host, self.host).site.state_dir

    def common(self) -> dict[str, Any]:
        everyone = self.findings.hosts.values()
        return {
            "patchcost_campaign_id": self.results.manifest.id,
            "patchcost_boot": self.loaded.campaign.boot,
            "patchcost_known": {self.host.name: self.host.facts.raw},
            # The roles would work this out again for every task.
            "patchcost_site": asdict(self.host.site),
            "patchcost_protected": [one.facts.state.boot_id for one in everyone if one.is_loadgen],
            "workload_secret": self.workload_secret,
            "workload_pin": self.loaded.campaign.tuning.pin or "",
        }

    def prepare(self, kernels: Sequence[Kernel], hold_seconds: int) -> dict[str, Any]:
        campaign, folder = self.loaded.campaign, self.results.path
        who = f"{getpass.getuser()}@{socket.gethostname()}"
        owner = f'the campaign "{campaign.name}" of {who}, since {store.now()[:16]} UTC, in {folder}'
        return {
            "claim_owner": owner,
            "claim_results": str(folder),
            "managers_units": self.host.held_units,
            "managers_seconds": hold_seconds,
            "drain_packages": self.host.python,
            "workload_client_state_dir": self._client_state_dir,
            "patchcost_workloads": [workload.use for workload in self.loaded.workloads],
            "patchcost_profile": campaign.profile,
            "patchcost_kernels": [kernel.model_dump(exclude_defaults=True) for kernel in kernels],
        }

    def workload(self, workload: Workload, runs: int) -> dict[str, Any]:
        # The role would work the plan out again for every task.
        plan = self.host.site.plan(workload, self.workload_secret, self._client_state_dir, self.host.name)
        return {"workload_use": workload.use, "workload_plan": plan, "workload_runs": runs}


def boot_variables(
    campaign: Campaign, variant: Variant, release: str | None, microcode: TrialMicrocode, token: str
) -> dict[str, Any]:
    settings = variant.model_dump(exclude={"kernel", "microcode"})
    return {
        "boot_variant": {**settings, "kernel": release and {"release": release}},
        "boot_token": token,
        "boot_sysctls": campaign.sysctls,
        "boot_sysfs": campaign.sys_files,
        "boot_microcode": {key: value for key, value in asdict(microcode).items() if value},
        "boot_tuning": campaign.tuning.model_dump(exclude={"pin"}),
    }
