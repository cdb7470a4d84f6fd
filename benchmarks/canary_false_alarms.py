"""How often `canary` finds a cost where there is none, in seeded simulations put through the real analysis.

.venv/bin/python benchmarks/canary_false_alarms.py
"""

from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import NDArray
from scipy import signal

from patchcost_analysis.canary.contrast import Group
from patchcost_analysis.canary.judge import judge
from patchcost_analysis.canary.panel import Panel
from patchcost_analysis.monitoring import model
from patchcost_analysis.stats.intervals import paired

Floats = NDArray[np.float64]

CANARIES = 1000
NOISE = 0.05  # of CPU for each request, from step to step
COST = 1.2


@dataclass(frozen=True)
class Scene:
    correlation: float  # between neighbouring steps
    steps: int = 60
    hosts: int = 1
    controls: int = 0
    earlier: bool = True
    older: int = 0
    independent: float = 0  # further noise with no memory
    heavy_tails: bool = False
    gaps: float = 0  # the share of steps that are missing
    day_to_day: float = 0  # a shift that lasts a whole window, on every host
    host_to_host: float = 0
    load: float = 1  # in the patched window, on hosts whose CPU is one third overhead


SCENES = {
    "independent": Scene(0),
    "correlation 0.5": Scene(0.5),
    "correlation 0.8": Scene(0.8),
    "correlation 0.9": Scene(0.9),
    "correlation 0.95": Scene(0.95),
    "correlation 0.9, with as much independent noise": Scene(0.9, independent=NOISE),
    "correlation 0.8, heavy tails": Scene(0.8, heavy_tails=True),
    "correlation 0.8, a tenth of the steps missing": Scene(0.8, gaps=0.1),
    "correlation 0.5, 6 steps": Scene(0.5, steps=6),
    "correlation 0.8, 4% less traffic": Scene(0.8, load=0.96),
    "correlation 0.98": Scene(0.98),
    "... over 240 steps": Scene(0.98, steps=240),
    "... or with 6 older windows": Scene(0.98, older=6),
    "correlation 0.8, days differ by 5%": Scene(0.8, day_to_day=0.05),
    "... with 6 older windows": Scene(0.8, day_to_day=0.05, older=6),
    "... or with 3 control hosts": Scene(0.8, day_to_day=0.05, controls=3),
    "correlation 0.8, hosts differ by 5%, 1 control host only": Scene(
        0.8, host_to_host=0.05, controls=1, earlier=False
    ),
    "... 5 control hosts only": Scene(0.8, host_to_host=0.05, controls=5, earlier=False),
}


def noise(random: np.random.Generator, scene: Scene, hosts: int) -> Floats:
    shape = hosts, scene.steps + 300  # the first steps let the process forget its start
    shocks = random.standard_t(3, shape) / np.sqrt(3) if scene.heavy_tails else random.standard_normal(shape)
    slow = signal.lfilter([np.sqrt(1 - scene.correlation**2)], [1, -scene.correlation], shocks)[:, 300:]
    return np.asarray(NOISE * slow + scene.independent * random.standard_normal(slow.shape), dtype=float)


def panel(random: np.random.Generator, scene: Scene, speeds: Floats, level: float, load: float = 1) -> Panel:
    traffic = load * np.tile(1 + 0.1 * np.sin(np.arange(scene.steps) / 10), (len(speeds), 1))
    cpu = (10 + 20 * traffic) * level * speeds[:, None] * np.exp(noise(random, scene, len(speeds)))
    cpu[random.random(cpu.shape) < scene.gaps / 2] = np.nan
    return Panel([str(n) for n in range(len(speeds))], {model.CPU: cpu, model.REQUESTS: 1000 * traffic})


def simulate(scene: Scene, canaries: int, cost: float = 1) -> tuple[float, float, float]:
    """In percent: intervals that exclude no change, the same for a t test on steps, and the half-width."""
    random = np.random.default_rng(1)
    draw = partial(panel, random, scene)
    alarms, naive_alarms, widths = 0, 0, []
    for _ in range(canaries):
        today, yesterday, *before = np.exp(scene.day_to_day * random.standard_normal(2 + scene.older))
        speeds = [
            np.exp(scene.host_to_host * random.standard_normal(n)) for n in (scene.hosts, scene.controls)
        ]
        groups = [
            Group([draw(own, today * factor, scene.load), *([draw(own, yesterday)] * scene.earlier)])
            for own, factor in zip(speeds, (cost, 1), strict=True)
            if len(own)
        ]
        judgement = judge(groups, [draw(speeds[0], level) for level in before])
        found = judgement.find(judgement.basis)
        if found is None or found.low_pct is None or found.high_pct is None:
            raise RuntimeError(f"no interval in {scene}")
        alarms += not found.low_pct <= 0 <= found.high_pct
        widths.append((found.high_pct - found.low_pct) / 2)
        naive_alarms += naive_alarm(groups)
    return 100 * alarms / canaries, 100 * naive_alarms / canaries, float(np.median(widths))


def naive_alarm(groups: list[Group]) -> bool:
    logs = [
        [np.log(p.cells[model.CPU] / p.cells[model.REQUESTS]).mean(axis=0) for p in g.panels] for g in groups
    ]
    changes = [group[0] - group[1] if len(group) == 2 else group[0] for group in logs]
    steps = changes[0] - changes[1] if len(changes) == 2 else changes[0]
    return (paired(steps[np.isfinite(steps)]).p_value or 0) < 0.05


def main() -> None:
    print("| noise | false alarms | with a t test on steps | half-width | a 20% cost is found |")
    print("| --- | ---: | ---: | ---: | ---: |")
    for name, scene in SCENES.items():
        alarms, naive, width = simulate(scene, CANARIES)
        found, _, _ = simulate(scene, CANARIES // 5, COST)
        print(f"| {name} | {alarms:.1f}% | {naive:.0f}% | \u00b1{width:.1f}% | {found:.0f}% |", flush=True)


if __name__ == "__main__":
    main()
