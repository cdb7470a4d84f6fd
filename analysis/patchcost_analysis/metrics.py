"""What the metrics' names mean to the analysis."""

import re

# Where the client fixes the rate, these are what was asked for, and no result.
SET_BY_RATE = ("throughput", "bandwidth")

# These describe a run or split another metric. More of them is not worse, so they get no verdict.
CONTEXT = {
    "cpu_per_op_user": "user time",
    "cpu_per_op_kernel": "kernel time",
    "target_user": "target: user",
    "target_kernel": "target: kernel",
    "target_interrupt": "target: interrupts",
    "target_steal": "target: steal",
    "target_throttling": "target: throttled",
    "target_link": "target: fullest link",
    "context_switches": "context switches",
    "counter_window": "counters' window, as a share of the run",
    "load_host_cpu": "load host: CPU",
    "load_host_throttling": "load host: throttled",
    "load_host_link": "load host: fullest link",
    "client_cpu": "client thread: CPU",
    "client_wait": "client thread: waiting",
}


def usual_direction(metric: str) -> tuple[str, str]:
    """The unit and the better direction to show for a metric of which no figure was measured."""
    return "", "higher" if metric.startswith(("throughput", "bandwidth")) else "lower"


def operations_needed(metric: str) -> int:
    """The least sample in which a percentile has one operation beyond it; 1 for any other metric."""
    level = re.fullmatch(r"(?:latency|service_time)_p(\d\d?(?:\.\d{1,6})?)", metric)
    return round(100 / (100 - float(level[1]))) if level else 1


def capacity_factor(metric: str, unit: str, better: str, ratio: float) -> float | None:
    """By how much the hosts must grow to do the same work, where the metric tells that."""
    if metric == "cpu_per_op":
        return ratio
    if better == "higher" and unit != "%" and ratio > 0:
        return 1 / ratio
    return None


def in_words(metric: str) -> str:
    if metric == "cpu_per_op":
        return "CPU for each operation"
    if metric.startswith("latency_"):
        return f"{metric.removeprefix('latency_')} latency"
    return CONTEXT.get(metric, metric)
