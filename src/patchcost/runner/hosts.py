"""All that the runner asks of hosts. `patchcost.ansible.hosts` does it for real, and the tests have a fake.

An operation raises `HostError` when it fails, and `Interrupted` when it is cancelled.
"""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, Protocol

from patchcost.campaign import Kernel, Loaded, Variant
from patchcost.campaign.model import Microcode
from patchcost.host.outcomes import Failure, Proof, Restored, TrialMicrocode
from patchcost.host.undo import UndoRecord
from patchcost.preflight import Findings, Host, Pinned
from patchcost.workloads import Workload
from patchcost.workloads.model import Side
from patchcost_analysis.results.events import Attempt
from patchcost_analysis.results.folder import ResultsFolder


class HostControl(Protocol):
    """One host, in one campaign."""

    def build_kernel(self, kernel: Kernel, say: Callable[[str], None]) -> Kernel:
        """The kernel with any source built into package files. The host is not touched."""

    def fetch_artifacts(self, workload: Workload, side: Side) -> None:
        """Into the controller's cache. The host is not touched."""

    def prepare(self, kernels: Sequence[Kernel], hold_seconds: int) -> None:
        """Lock and drain it, hold its managers for that long, and set up the workloads and trial boots."""

    def rehearse(self, token: str) -> Proof:
        """Boot its own kernel and command line once, as a trial would."""

    def install_kernel(self, kernel: Kernel) -> str:
        """Return its release. The normal boot stays as it is."""

    def remove_kernels(self, keep: Sequence[str]) -> None:
        """Those that we installed, but for these releases and the running one."""

    def stage_microcode(self, microcode: Microcode) -> TrialMicrocode: ...

    def boot(
        self, variant: Variant, release: str | None, microcode: TrialMicrocode, token: str, is_shared: bool
    ) -> Proof:
        """Boot the variant once, with that installed kernel or else the host's own.

        With `is_shared` the boot of that token is running already, and only the settings are applied.
        """

    def put_back(self, boot_id: str, values: Mapping[str, str]) -> str:
        """Write these files in that boot. Return its settings afterwards, as lines of FILE:VALUE."""

    def measure(
        self, workload: Workload, runs: int, output: Path, boot: tuple[Attempt, str] | None, profile: bool
    ) -> None:
        """Save the runs under `output`. `boot` is the attempt and its boot id; None sizes a load."""

    def wait(self, may_be_rebooting: bool) -> None:
        """Until it answers, and renew its safety timer. Only a rebooting host has its power cut."""

    def restore(self, may_be_rebooting: bool) -> Restored:
        """Undo this campaign's changes. It cannot be cancelled."""


class Hosts(Protocol):
    """The hosts of an inventory."""

    inventory: list[str]
    access_options: dict[str, Any]  # what `resume` needs to reach them again, without secrets

    def restore_command(self, names: Sequence[str] = ()) -> str: ...

    def log_to(self, path: Path) -> None:
        """With all that was logged so far."""

    def inspect(self, loaded: Loaded, campaign_id: str = "", pinned: Pinned | None = None) -> Findings:
        """The preflight, which changes nothing."""

    def wait_for_reboots(self, names: Sequence[str]) -> None:
        """A host that does not come back is no error here."""

    def control(
        self,
        host: Host,
        loaded: Loaded,
        findings: Findings,
        results: ResultsFolder,
        on_task: Callable[[str], None],
        cancelled: Callable[[], bool],
    ) -> HostControl: ...

    def undo_records(self) -> dict[str, UndoRecord | None]:
        """Of each host that the user's options choose; None where there is none to be read."""

    def restore(self, names: Sequence[str], on_task: Callable[[str], None]) -> dict[str, Restored | Failure]:
        """After `undo_records`: undo what any campaign left."""
