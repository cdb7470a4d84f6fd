"""How long a campaign will take, before any reboot has been timed."""

from patchcost.campaign import Loaded

REBOOT_SECONDS = 60
_STEP_SECONDS = 1.5  # around each warm-up and run


def trial_seconds(loaded: Loaded) -> float:
    runs = loaded.campaign.runs
    steps = sum(len(workload.cases) * (runs + 1) for workload in loaded.workloads)
    under_load = sum(workload.seconds(runs) for workload in loaded.workloads)
    return under_load + steps * _STEP_SECONDS + (0 if loaded.campaign.boot == "none" else REBOOT_SECONDS)


def reboots(loaded: Loaded, trials: int) -> int:
    """The rehearsal and the return to the normal boot are two more."""
    return 0 if loaded.campaign.boot == "none" else trials + 2


def host_seconds(loaded: Loaded, trials: int) -> float:
    profiled = min(trials, len(loaded.campaign.variants)) if loaded.campaign.profile else 0
    profiles = profiled * sum(workload.seconds(runs=1) for workload in loaded.workloads)
    return trials * trial_seconds(loaded) + profiles + min(2, reboots(loaded, trials)) * REBOOT_SECONDS
