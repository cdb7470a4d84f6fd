"""Limits and faults of the test rig. None of them is the variant's, and none may pass for a small cost."""

# How the reason of an invalid run begins. A samples CSV carries it, so its report comes out the same.
SATURATED = "saturated load host"
WARMING_UP = "still warming up"

# A target that is less busy than this waits for something else, which sets its throughput.
TARGET_LIMIT_PCT = 85
FULL_LINK_PCT = 85


def is_rig_fault(reason: str) -> bool:
    """Whether nothing else was wrong with the run."""
    return all(SATURATED in part or part.startswith(WARMING_UP) for part in reason.split("; "))


def remedy(fault: str) -> str:
    """What to do about a fault of the rig, from its description."""
    remedies = {
        "saturated": "Use a larger load host, `patchcost_more_loadgens`, or a smaller load",
        WARMING_UP: "Raise `warmup_seconds`",
        "link": "Use a faster link, or a smaller load",
        "hypervisor": "Use a target whose CPUs are its own",
        "settled": "Stop the target's other work, or raise `patchcost_settle_seconds`",
        "its limit": "Lengthen the runs, or raise the load",
    }
    return (
        next((text for key, text in remedies.items() if key in fault), "Mend the rig")
        + ", and measure again."
    )
