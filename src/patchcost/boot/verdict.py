"""Judge a trial's boot: did it come up, can it get back, and is it in the variant's state?"""

from collections.abc import Mapping
from typing import Any

from patchcost.boot import proof, windows
from patchcost.boot.trial import BootPlan
from patchcost.campaign import Tuning, Variant
from patchcost.host.facts import Facts
from patchcost.host.outcomes import Proof
from patchcost.platforms import cmdline
from patchcost.workloads.site import Site
from patchcost_analysis.results.events import FailureKind
from patchcost_analysis.results.settings import SECTIONS


def _boot_failure(facts: Facts, plan: BootPlan, waited: Mapping[str, Any]) -> str | None:
    if plan.script and facts.is_windows:
        return windows.boot_failure(facts, plan.token)
    if plan.script and cmdline.token(facts.state.cmdline) != plan.token:
        if waited.get("power_cycled"):
            return "it did not answer, and after a power cycle the host came back on its normal boot"
        return (
            f"the host came back on its normal boot after {waited.get('seconds')} s: the kernel "
            "panicked, could not be loaded, or was out of reach until the watchdog or safety timer reset it"
        )
    if facts.text("one_shot"):
        return "the boot loader did not clear its one-shot marker, so a trial that failed would boot for ever"
    if plan.script and not facts.text("timer"):
        return "the safety timer is not running, so nothing would bring the host back by itself"
    return None


def judge(
    facts: Facts, plan: BootPlan, variant: Variant, tuning: Tuning, waited: Mapping[str, Any], site: Site
) -> Proof:
    """Give the state that a boot came up in and, if the trial failed, its `kind` and `reason`."""
    failure = _boot_failure(facts, plan, waited)
    reason = failure or "; ".join(
        windows.mismatches(variant, plan.release, facts)
        if facts.is_windows
        else proof.mismatches(variant, plan.release, facts)
        + proof.microcode_mismatch(plan.revisions, facts.state)
        + proof.tuning_mismatches(tuning, facts.state)
    )
    return Proof(
        state=facts.state,
        settings={name: facts.text(name) for name in SECTIONS},
        settings_before=facts.text("settings_before"),
        kind=FailureKind.BOOT if failure else FailureKind.STATE if reason else "",
        reason=reason,
        serving=site.serving(facts),
        unsettled=facts.number("unsettled") is not None,
        unguarded=facts.text("unfed_watchdog") == "yes",
        unrecognised=proof.unrecognised(variant, facts.text("log")),
    )
