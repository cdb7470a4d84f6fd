"""Judge a trial's boot: did it come up, can it get back, and is it in the variant's state?"""

from collections.abc import Mapping
from typing import Any

from patchcost.boot import proof, system_of
from patchcost.boot.system import System
from patchcost.boot.trial import BootPlan
from patchcost.campaign import Tuning, Variant
from patchcost.host.facts import Facts
from patchcost.host.outcomes import Proof
from patchcost.platforms import cmdline
from patchcost.workloads.site import Site
from patchcost_analysis.results.events import FailureKind
from patchcost_analysis.results.settings import SECTIONS


def _boot_failure(system: System, token: str, waited: Mapping[str, Any]) -> str | None:
    facts = system.facts
    if cmdline.token(facts.state.cmdline) != token:
        return system.why_normal_boot(waited)
    if facts.text("one_shot"):
        return system.why_still_armed()
    if not facts.text("timer"):
        return "the safety timer is not running, so nothing would bring the host back by itself"
    return None


def judge(
    facts: Facts, plan: BootPlan, variant: Variant, tuning: Tuning, waited: Mapping[str, Any], site: Site
) -> Proof:
    """Give the state that a boot came up in and, if the trial failed, its `kind` and `reason`."""
    system = system_of(facts)
    failure = _boot_failure(system, plan.token, waited) if plan.script else None
    reason = failure or "; ".join(system.mismatches(variant, tuning, plan.release, plan.revisions))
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
