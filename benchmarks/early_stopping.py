"""False alarms and boots saved by `blocks: auto`, in seeded simulations through the real decision code.

.venv/bin/python benchmarks/early_stopping.py
"""

import math
import sys
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from patchcost_analysis.comparison import auto_plan, stopping
from patchcost_analysis.comparison.comparisons import compare_all
from patchcost_analysis.study.model import Study
from patchcost_analysis.study.samples.table import Sample, first_blocks, settle
from patchcost_analysis.study.series import gather

BOOT_NOISE = 0.03
BLOCK_NOISE = math.sqrt(2) * BOOT_NOISE  # of a block's log ratio, which has two boots in it
HOST_SPEEDS = np.array([1.0, 1.3, 0.7])


@dataclass(frozen=True)
class Scene:
    name: str
    effect: float  # on the logarithm of throughput
    campaigns: int = 2000
    workloads: int = 1
    last_block: int = auto_plan.MOST_BLOCKS
    shared: float = 0  # the part of a boot's variance that all its workloads have in common


@dataclass(frozen=True)
class Tally:
    alarms_pct: float  # campaigns whose final report calls any workload worse or better
    covered_pct: float
    mean_blocks: float
    within_half_pct: float
    mean_change_pct: float


NO_EFFECT = (
    Scene("no effect", 0, campaigns=4000),
    Scene("no effect, three workloads", 0, campaigns=1000, workloads=3),
    Scene("no effect, three workloads that share 90% of the noise", 0, workloads=3, shared=0.9),
    Scene("no effect, a deadline after 7 blocks", 0, last_block=7),
)
THREE_DEVIATIONS = (
    Scene("3 standard deviations of a block's ratio", -3 * BLOCK_NOISE),
    Scene("3 standard deviations of one boot", -3 * BOOT_NOISE),
)
SMALL = Scene("1 standard deviation of a block's ratio", -BLOCK_NOISE, campaigns=1000)


def _study(scene: Scene) -> Study:
    """Each campaign is a host class of its own, whose blocks take turns on hosts of unequal speed."""
    shape = scene.campaigns, scene.workloads, scene.last_block, 2
    campaign, workload, block, variant = np.indices(shape).reshape(4, -1)
    host = block % len(HOST_SPEEDS)
    chance = np.random.default_rng(list(scene.name.encode()))
    own, of_boots = chance.standard_normal((2, *shape))
    noise = (
        BOOT_NOISE * (math.sqrt(1 - scene.shared) * own + math.sqrt(scene.shared) * of_boots[:, :1]).ravel()
    )
    columns = Sample("", "", "", "", "", "throughput", confidence=auto_plan.PLAN.confidence)._asdict()
    columns |= {"value": 1000 * HOST_SPEEDS[host] * np.exp(noise + scene.effect * variant), "turn": block + 1}
    labels = {"host_class": campaign, "workload": workload, "host": host, "block": block, "variant": variant}
    columns |= {name: pd.Categorical(codes).rename_categories(str) for name, codes in labels.items()}
    return Study("simulation", settle(pd.DataFrame(columns)), {"0": "0", "1": "0"})


def _run(study: Study, points: Sequence[int]) -> Study:
    """As the runner would: at each look, what is decided gets no more blocks."""
    samples = study.samples
    for blocks in points:
        going = samples.loc[samples["stopped_after"] == 0, "host_class"].unique()
        if not len(going):
            break
        seen = first_blocks(samples[samples["host_class"].isin(going)], blocks)
        decided = stopping.decide(replace(study, samples=seen), blocks, auto_plan.PLAN)
        names = [(name, workload) for name, pairs in decided.items() for _, workload in pairs]
        stops = pd.MultiIndex.from_frame(samples[["host_class", "workload"]]).isin(names)
        stops &= samples["stopped_after"].to_numpy() == 0
        samples = samples.assign(stopped_after=samples["stopped_after"].mask(stops, blocks))
        samples = samples[(samples["stopped_after"] == 0) | (samples["turn"] <= samples["stopped_after"])]
    levels = samples["confidence"].where(samples["stopped_after"] > 0, auto_plan.PLAN.last_confidence)
    return replace(study, samples=samples.assign(confidence=levels))


def simulate(scene: Scene) -> Tally:
    study = _run(_study(scene), [blocks for blocks in auto_plan.PLAN.blocks if blocks < scene.last_block])
    final = compare_all(study, gather(study.samples))
    if any(c.stopped_after and c.not_judged for c in final):
        raise AssertionError("a look stopped what the final report cannot judge")
    truth = 100 * math.expm1(scene.effect)
    blocks = study.samples.groupby("host_class", observed=True)["turn"].max()
    return Tally(
        100 * len({c.host_class for c in final if c.outcome in ("worse", "better")}) / scene.campaigns,
        100 * float(np.mean([(c.low_pct or 0) <= truth <= (c.high_pct or 0) for c in final])),
        float(blocks.mean()),
        100 * float((blocks <= auto_plan.MOST_BLOCKS / 2).mean()),
        100 * math.expm1(float(np.mean([c.estimate.mean for c in final if c.estimate]))),
    )


def main() -> int:
    print(
        "| true effect | campaigns | called worse or better | interval holds the truth | mean blocks "
        "| share of 12 blocks' boots | done by block 6 | mean estimate (truth) |\n" + "| --- " * 8 + "|"
    )
    missed = []
    for scene in (*NO_EFFECT, *THREE_DEVIATIONS, SMALL):
        tally = simulate(scene)
        share = 100 * tally.mean_blocks / auto_plan.MOST_BLOCKS
        print(
            f"| {scene.name} | {scene.campaigns:,} | {tally.alarms_pct:.1f}% | {tally.covered_pct:.1f}% "
            f"| {tally.mean_blocks:.1f} | {share:.0f}% | {tally.within_half_pct:.0f}% "
            f"| {tally.mean_change_pct:+.1f}% ({100 * math.expm1(scene.effect):+.1f}%) |",
            flush=True,
        )
        if (scene in NO_EFFECT and tally.alarms_pct > 5) or (scene in THREE_DEVIATIONS and share > 50):
            missed.append(scene.name)
    for name in missed:
        print(f"missed its target: {name}", file=sys.stderr)
    return int(bool(missed))


if __name__ == "__main__":
    sys.exit(main())
