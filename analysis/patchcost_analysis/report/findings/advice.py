"""What to do about a finding."""

from patchcost_analysis.comparison.model import Comparison
from patchcost_analysis.comparison.wording import case_names
from patchcost_analysis.document.words import amount
from patchcost_analysis.report.findings.outcomes import VariantOutcomes
from patchcost_analysis.results.rig import remedy
from patchcost_analysis.stats.intervals import MAX_SAMPLES
from patchcost_analysis.stats.metrics import extra_capacity_pct
from patchcost_analysis.stats.verdicts import MIN_SAMPLES
from patchcost_analysis.study.model import UNNAMED_HOSTS, Design


def advice(v: VariantOutcomes) -> str:
    fix_rig = remedy(v.rig_faults[0].rig_fault) if v.rig_faults else ""
    if v.outcome == "skipped":
        return fix_rig or "Measure it before rolling it out." * bool(v.not_judged)
    if v.unchanged:
        return "Do not read this as free. Find out why the change did not take effect, and measure again."
    if v.study.smoke:
        fix = "Fix the cause, then run" if v.outcome == "failed" or v.broke else "Run"
        return f"{fix} the campaign without --smoke to measure it."
    if v.outcome == "failed":
        return "Do not roll it out on this evidence. Fix the cause and measure again."
    if v.control:
        differs = v.by["worse"] or v.by["better"]
        return "A control should not differ. Check the rig before using any figure." if differs else fix_rig
    if v.name == v.study.remedies_for:
        return ""
    if v.analysis.emulated:
        return "Repeat the campaign on your own hardware before planning capacity."
    steps = ["First find out why runs were invalid."] if v.broke else []
    if v.only_microbenchmarks:
        steps.append("Measure a workload like your service: a microbenchmark does not show what that loses.")
    elif v.by["worse"] or v.other_costs:
        steps.append(_provision(v))
    if v.study.unfinished:
        steps.append("Finish the campaign.")
    elif doubtful := [c for c in v.by["inconclusive"] if not c.rig_fault] or v.other_doubts:
        steps.append(_more_samples(v, doubtful))
    missing = [c for c in v.not_judged if c.status != "measured" and not c.rig_fault]
    if missing and not v.study.unfinished:
        steps.append(f"Measure {case_names(missing)} on both sides.")
    if v.fewer_cpus:
        steps.append("Plan with `patchcost capacity`: a service below full load can lose more.")
    if fix_rig:
        steps.append(fix_rig)
    if v.study.exposes.get(v.name):
        steps.append("Weigh any gain against what it exposes.")
    margin = f"{v.study.margin_pct:g}%"
    return " ".join(steps) or f"For work and hosts like those measured, allow for a cost of at most {margin}."


def _provision(v: VariantOutcomes) -> str:
    costs = [c for c in (*v.by["worse"], *v.other_costs) if c.extra_capacity_pct]
    if not costs:
        return "Check the worse figures against your service's limits before rolling it out."
    c = max(costs, key=lambda c: c.extra_capacity_pct or 0)
    ends = (end for end in (c.low_pct, c.high_pct, c.host_low_pct, c.host_high_pct) if end is not None)
    most = max(extra_capacity_pct(c.metric, c.unit, c.better, 1 + end / 100) or 0 for end in ends)
    return (
        f"Where a service works like {c.label} and has no headroom, plan for "
        f"{amount(c.extra_capacity_pct or 0)} more capacity, or {amount(most)} to allow for "
        "the noise and for hosts that differ."
    )


def _more_samples(v: VariantOutcomes, doubtful: list[Comparison]) -> str:
    if v.study.design.before_and_after and not v.study.rebooted:
        if UNNAMED_HOSTS[0] not in v.analysis.dataset.hosts:
            return "For a firmer answer, measure with reboots: more runs in one boot cannot give it."
        return (
            "For a firmer answer, reboot between samples, save each boot's output in a file of its own, "
            f"{MIN_SAMPLES} or more a side, and add --boot-per-file. More runs in one boot will not do."
        )
    if v.study.design == Design.ONE_WAY:
        return "Before changing the next hosts, measure them: more hosts and boots narrow the interval."
    unit = "samples a side" if v.study.design == Design.UNPAIRED else "blocks in all"
    if max(c.n for c in doubtful) < MIN_SAMPLES:
        return f"Measure at least {MIN_SAMPLES} {unit}: fewer can give no verdict."
    if all(c.estimate is None for c in doubtful):
        return "Judge the open cases by their absolute figures."
    needed = sorted(c.blocks_needed for c in doubtful if c.blocks_needed)
    if not needed:
        return f"Reduce the noise or widen the margin: {MAX_SAMPLES:,} {unit} would not settle this."
    enough = needed[(len(needed) - 1) // 2]
    settled = sum(n <= enough for n in needed)
    what = "what is open" if settled == len(doubtful) else f"{settled} of the {len(doubtful)} open cases"
    return f"About {enough:,} {unit} would probably settle {what}."
