"""How often the 95% intervals hold the true change, in seeded simulations put through the real analysis.

.venv/bin/python benchmarks/interval_coverage.py
"""

from collections.abc import Callable, Sequence
from itertools import product

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from patchcost_analysis.comparisons import Comparison, compare_all
from patchcost_analysis.samples.table import Sample, settle
from patchcost_analysis.series import gather
from patchcost_analysis.study import Design, Study

Noise = Callable[[np.random.Generator, tuple[int, ...]], NDArray[np.float64]]

TRUE_CHANGE_PCT = -5
BOOT_NOISE = RUN_NOISE = 0.03
HOST_SPEEDS = np.array([1.0, 1.3, 0.7])
RUNS = 3


def normal(random: np.random.Generator, shape: tuple[int, ...]) -> NDArray[np.float64]:
    return BOOT_NOISE * random.standard_normal(shape)


def heavy_tails(random: np.random.Generator, shape: tuple[int, ...]) -> NDArray[np.float64]:
    return BOOT_NOISE * random.standard_t(3, shape)


def slow_boots(random: np.random.Generator, shape: tuple[int, ...]) -> NDArray[np.float64]:
    """One boot in ten is 30% slow. Centred, so that the true change stays what it is."""
    return np.asarray(
        normal(random, shape) + np.log(0.7) * ((random.random(shape) < 0.1) - 0.1), dtype=np.float64
    )


def slow_variant_boots(random: np.random.Generator, shape: tuple[int, ...]) -> NDArray[np.float64]:
    noise = normal(random, shape)
    noise[:, :, 1] = slow_boots(random, shape)[:, :, 1]
    return noise


def simulate(
    blocks: int, campaigns: int, noise: Noise = normal, design: Design = Design.BLOCKS
) -> list[Comparison]:
    """Each campaign is one case. Blocks take turns on hosts of unequal speed; unpaired samples share one."""
    random = np.random.default_rng(blocks)
    hosts = np.arange(blocks) % (1 if design == Design.UNPAIRED else len(HOST_SPEEDS))
    boots = np.exp(noise(random, (campaigns, blocks, 2, 1))) * HOST_SPEEDS[hosts].reshape(-1, 1, 1)
    boots[:, :, 1] *= 1 + TRUE_CHANGE_PCT / 100
    values = 1000 * boots * np.exp(RUN_NOISE * random.standard_normal((campaigns, blocks, 2, RUNS)))
    campaign, block, variant, run = np.indices(values.shape).reshape(4, -1)
    labels = {"host": hosts[block], "block": block, "variant": variant, "case": campaign, "run": run}
    columns = Sample("", "", "", "simulated", "", "throughput")._asdict() | {"value": values.ravel()}
    columns |= {name: pd.Categorical(codes).rename_categories(str) for name, codes in labels.items()}
    study = Study("simulation", settle(pd.DataFrame(columns)), {"0": "0", "1": "0"}, design=design)
    return compare_all(study, gather(study.samples), precision_pct=2)


def coverage_pct(comparisons: Sequence[Comparison]) -> float:
    held = [
        c.low_pct is not None and c.high_pct is not None and c.low_pct <= TRUE_CHANGE_PCT <= c.high_pct
        for c in comparisons
    ]
    return 100 * sum(held) / len(held)


def main() -> None:
    scenes = {
        "normal": (normal, Design.BLOCKS),
        "heavy tails (t, 3 degrees of freedom)": (heavy_tails, Design.BLOCKS),
        "one boot in ten 30% slow, on both sides": (slow_boots, Design.BLOCKS),
        "one boot in ten 30% slow, in the variant only": (slow_variant_boots, Design.BLOCKS),
        "normal, unpaired (`compare`), on one host": (normal, Design.UNPAIRED),
    }
    sizes = (3, 6, 12)
    cells = {}
    for (name, scene), blocks in product(scenes.items(), sizes):
        comparisons = simulate(blocks, 10_000, *scene)
        width = np.median([(c.high_pct or 0) - (c.low_pct or 0) for c in comparisons]) / 2
        cells[name, blocks] = f"{coverage_pct(comparisons):.1f}% (\u00b1{width:.1f})"
    print(
        "| boot noise |", " | ".join(f"{blocks} blocks" for blocks in sizes), "|\n| --- | --- | --- | --- |"
    )
    for name in scenes:
        print(f"| {name} |", " | ".join(cells[name, blocks] for blocks in sizes), "|")


if __name__ == "__main__":
    main()
