"""Variants that differ only in settings take turns in one boot, while each can be seen to be undone."""

from dataclasses import dataclass

from patchcost.host.outcomes import HostError, Proof
from patchcost.platforms import sysfs
from patchcost.runner.steps import HostSteps
from patchcost_analysis.results import settings
from patchcost_analysis.results.events import Attempt


@dataclass(frozen=True)
class RunningBoot:
    """A trial's boot, in the state of that trial's variant."""

    attempt: Attempt
    token: str
    proof: Proof

    def hand_over(self, steps: HostSteps, to: Attempt) -> bool:
        """Undo its variant's settings, if the next trial can do without a reboot. Return whether it can."""
        loaded, last = steps.run.loaded, self.attempt
        if to.block != last.block or len(loaded.boots([last.variant, to.variant])) > 1:
            return False
        before = settings.file_values(self.proof.settings_before)
        values = sysfs.earlier_values(loaded.campaign.variants[last.variant].files, before)
        steps.doing(f"putting back the settings of {last.variant}")
        try:
            with steps.step("put-back"):
                printed = steps.control.put_back(self.proof.state.boot_id, values)
        except HostError:
            # The reboot finds out what became of the host.
            return False
        # All of them, since writing one can change another, as vm.dirty_bytes does vm.dirty_ratio.
        if changed := settings.changed(before, settings.file_values(printed)):
            steps.note(f"After {last.variant}, {changed[0]} could not be put back, so the host was rebooted.")
        return not changed
