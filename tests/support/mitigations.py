"""A fake target with eight mitigations, whose costs and overlaps the caller chooses."""

import math
import random

from support.fake_hosts import FakeHosts, rack
from support.results import Campaign

NAMES = [f"m{number}-off" for number in range(8)]
VARIANTS = {
    "stock": {},
    "all-off": {"boot_args": ["mitigations=off"]},
    **{name: {"boot_args": [f"guard.{name[:2]}=off"]} for name in NAMES},
}
ONE_CASE = [{"use": "http", "params": {"cases": "json", "threads": 1, "connections": 1}}]


def switched_off(machine):
    words = machine.trial[1] if machine.trial else ()
    return {name for name in NAMES if {"mitigations=off", f"guard.{name[:2]}=off"} & set(words)}


def hosts(gains, noise, seed=1, targets=1, **keys):
    """`gains` has the log ratio that each set of variants adds once all of them are switched off."""

    def run(machine, workload):
        gain = sum(size for names, size in gains.items() if set(names) <= switched_off(machine))
        boot = random.Random(f"{seed}/{machine.name}/{machine.boots}").gauss(0, noise)
        return Campaign.run(math.exp(gain + boot))

    return FakeHosts(rack(targets), run, **keys)


def rank(fakes, folder, variants=VARIANTS, **keys):
    """Return what went wrong."""
    keys = {"attribution": True, "screen": True, "blocks": 3, "runs": 1, "seed": 1, **keys}
    return fakes.start(folder, variants, ONE_CASE, **keys)
