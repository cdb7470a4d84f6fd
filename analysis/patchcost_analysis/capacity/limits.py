"""What a host's mean CPU use hides: one full core, a busy disk, and a latency limit. Each can veto "safe"."""

from dataclasses import dataclass, field
from fractions import Fraction

from patchcost_analysis.capacity.evidence import Evidence
from patchcost_analysis.capacity.fleet import Service
from patchcost_analysis.capacity.sizing import product
from patchcost_analysis.report.words import figure


@dataclass
class Limits:
    """Figures are at the bad end, on today's hosts."""

    busiest_core_after_pct: float | None = None
    disk_busy_after_pct: float | None = None
    latency_after_ms: float | None = None
    vetoes: dict[str, str] = field(default_factory=dict)  # which limit, and why
    notes: list[str] = field(default_factory=list)


def check_limits(service: Service, evidence: Evidence, disk: Evidence | None, hosts: int) -> Limits:
    """`hosts` will carry the load: those that the plan adds for CPU relieve cores and disks too."""
    limits = Limits()
    if evidence.core is None:
        return limits
    spread = Fraction(service.hosts, hosts)
    if service.busiest_core_pct is not None:
        _check_core(limits, service, service.busiest_core_pct, evidence.core.worst, spread)
    if service.disk_busy_pct is not None:
        factor = _disk_factor(limits, service, disk) or evidence.core.worst
        _check_disk(limits, service, service.disk_busy_pct, factor, spread)
    if service.latency_limit_ms is not None:
        _check_latency(limits, service, evidence, service.latency_limit_ms)
    return limits


def _check_core(
    limits: Limits, service: Service, today: Fraction, factor: Fraction, spread: Fraction
) -> None:
    limits.busiest_core_after_pct = product(today, factor)
    if rise := _breach(today, factor, spread, service.core_limit_pct):
        limits.vetoes["busiest-core"] = (
            f"Its busiest core {rise}. More hosts help only if that core's work can be split."
        )


def _disk_factor(limits: Limits, service: Service, disk: Evidence | None) -> Fraction | None:
    if disk and disk.slowness and not disk.doubts:
        return disk.slowness.worst
    if disk and service.disk_workload:
        why = disk.doubts[0] if disk.doubts else f"{disk.label} gave no top throughput."
        limits.vetoes["disk"] = f"Its disk could not be checked. {why}"
    else:
        limits.notes.append(
            "No disk was measured on its host class, so disk use is taken to grow as CPU does."
        )
    return None


def _check_disk(
    limits: Limits, service: Service, today: Fraction, factor: Fraction, spread: Fraction
) -> None:
    limits.disk_busy_after_pct = product(today, factor)
    if rise := _breach(today, factor, spread, service.disk_limit_pct):
        limits.vetoes["disk"] = f"Its disk use {rise}."


def _breach(today: Fraction, factor: Fraction, spread: Fraction, limit: Fraction) -> str:
    """What is over its limit today, and gets no worse, is not the patch's doing."""
    after = product(today, factor, spread)
    if after <= product(limit) or after <= product(today):
        return ""
    added = " even with the added hosts" * (spread < 1)
    return f"could go from {_shown(today)}% to {_shown(after)}%{added}, over the limit of {_shown(limit)}%"


def _check_latency(limits: Limits, service: Service, evidence: Evidence, limit: Fraction) -> None:
    metric, today = service.latency_metric, service.latency_ms
    factor = evidence.latency.get(metric)
    if factor and today is not None:
        after = product(today, factor.worst)
        if not evidence.near_load:
            limits.notes.append("Latency was not measured near the service's load, so its change is rough.")
    elif evidence.near_load and metric in evidence.latency_ms:
        after = product(evidence.latency_ms[metric])
        limits.notes.append("The row gives no latency_ms, so the evidence's own latency was used.")
    else:
        lack = "the row gives no latency_ms" if factor else f"{evidence.label} gives no {metric} latency"
        limits.vetoes["latency"] = f"Its latency limit could not be checked: {lack}."
        return
    limits.latency_after_ms = after
    if after > product(limit) and after > product(today or 0):
        start = f"go from {_shown(today)} ms to" if today else "reach"
        limits.vetoes["latency"] = (
            f"Its {metric} latency could {start} {_shown(after)} ms, over the limit of {_shown(limit)} ms."
        )


def _shown(value: Fraction | float) -> str:
    text = figure(float(value))
    return text.rstrip("0").rstrip(".") if "." in text and "e" not in text else text
