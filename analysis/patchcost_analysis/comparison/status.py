"""Whether a comparison may show a figure at all. A variant that breaks must never look harmless."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Literal

import numpy as np

from patchcost_analysis.comparison.model import Status
from patchcost_analysis.document import words
from patchcost_analysis.stats.intervals import Ints
from patchcost_analysis.study.model import Design, RunOutcome, Study
from patchcost_analysis.study.series import Boots, Losses, Series

# When one side loses this much more of its runs than the other, the runs that are left are a biased sample.
MAX_LOSS_GAP = Fraction(1, 3)
LOST = (RunOutcome.RUN, RunOutcome.BAD_BOOT)


@dataclass(frozen=True, eq=False)
class Side:
    name: str
    boots: Boots | None
    losses: Losses

    @classmethod
    def of(cls, series: Series, name: str) -> "Side":
        return cls(name, series.boots.get(name), series.losses.get(name) or Losses())

    @property
    def lost(self) -> int:
        return self.losses.count(*LOST)

    @property
    def invalid(self) -> int:
        """With the runs of failed attempts that were made again, which bias nothing but must be seen."""
        return self.losses.count(*LOST, RunOutcome.RETRIED) + self.spoilt

    @property
    def spoilt(self) -> int:
        """By the rig."""
        return self.losses.rig.total()

    @property
    def tried(self) -> int:
        return self.lost + self.spoilt + (int(self.boots.runs.sum()) if self.boots else 0)

    @property
    def skipped(self) -> bool:
        """Preflight found that there was nothing to measure."""
        return not self.tried and bool(self.losses.count(RunOutcome.SKIPPED))

    def loss_in_words(self) -> str:
        return (
            f"{self.lost} of {self.tried} runs of {self.name} were invalid ({self.losses.commonest(*LOST)})"
        )

    def spoilt_in_words(self) -> str:
        reason = self.losses.rig.most_common(1)[0][0]
        return f"the rig spoilt {self.spoilt} of {self.tried} runs of {self.name} ({reason})"


@dataclass(frozen=True, eq=False)
class Matched:
    """The boots that enter a comparison, as positions in each side's arrays."""

    baseline: Boots
    variant: Boots
    in_baseline: Ints
    in_variant: Ints
    same_state: int = 0  # blocks left out because the variant changed nothing there


def match(study: Study, baseline: Side, variant: Side) -> Matched | None:
    a, b = baseline.boots, variant.boots
    if a is None or b is None:
        return None
    if study.design == Design.UNPAIRED:
        return Matched(a, b, np.arange(len(a.slot)), np.arange(len(b.slot)))
    if study.design == Design.ONE_WAY:
        return on_shared_hosts(a, b)
    in_b = b.slot.searchsorted(a.slot)
    (in_a,) = (b.slot.take(in_b, mode="clip") == a.slot).nonzero()
    in_b = in_b[in_a]
    if {baseline.name, variant.name} & study.controls or not np.count_nonzero(a.state >= 0):
        return Matched(a, b, in_a, in_b)
    same = (a.state[in_a] == b.state[in_b]) & (a.state[in_a] >= 0)
    return Matched(a, b, in_a[~same], in_b[~same], int(same.sum()))


def on_shared_hosts(a: Boots, b: Boots) -> Matched:
    return Matched(a, b, np.flatnonzero(np.isin(a.host, b.host)), np.flatnonzero(np.isin(b.host, a.host)))


def reason_for_no_figure(baseline: Side, variant: Side, matched: Matched | None) -> tuple[Status, str] | None:
    """Why a case's primary metric, and with it the whole case, has no figure."""
    for side in (variant, baseline):
        if side.skipped:
            whose = "" if side is variant else f"the baseline {side.name} was skipped: "
            return Status.SKIPPED, whose + side.losses.commonest(RunOutcome.SKIPPED)
    if len(variant.losses.bad_boots) > len(baseline.losses.bad_boots):
        return Status.FAILED, _bad_boots(variant)
    for side, other in ((variant, baseline), (baseline, variant)):
        all_lost = side.boots is None and side.lost > side.spoilt
        if side.lost and (all_lost or far_more(side, other, "lost")):
            return Status.FAILED, _bad_boots(side) if side.losses.bad_boots else side.loss_in_words()
    paired = matched and len(matched.in_baseline)
    for side, other in ((baseline, variant), (variant, baseline)):
        unpaired = not paired and not (matched and matched.same_state)
        if side.spoilt and (unpaired or far_more(side, other, "spoilt")):
            return Status.SKIPPED, side.spoilt_in_words()
    if paired:
        return None
    if matched and matched.same_state:
        return Status.FAILED, (
            f"{variant.name} came up in the same state as {baseline.name}, so there was no change to measure"
        )
    for side in (variant, baseline):
        if side.losses.count(RunOutcome.NOT_RUN):
            return Status.SKIPPED, f"no block is complete ({side.losses.commonest(RunOutcome.NOT_RUN)})"
    for side in (variant, baseline):
        if side.boots is None:
            return Status.SKIPPED, f"{side.name} has no samples of it"
    return Status.FAILED, f"no host and block has valid runs of both {baseline.name} and {variant.name}"


def far_more(side: Side, other: Side, kind: Literal["lost", "spoilt"]) -> bool:
    """Whether one side had far more of such runs than the other."""
    own, theirs = getattr(side, kind), getattr(other, kind)
    return bool(own >= 2 and Fraction(own, side.tried) - Fraction(theirs, other.tried or 1) > MAX_LOSS_GAP)


def _bad_boots(side: Side) -> str:
    trials = words.count(len(side.losses.bad_boots), "trial")
    what = side.losses.commonest(RunOutcome.BAD_BOOT, unstated="did not boot, or came up in the wrong state")
    return f"in {trials}, {side.name} {what}"
