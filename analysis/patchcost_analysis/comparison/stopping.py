"""What is decided at a look: the variants and workloads that need no more blocks."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace

from patchcost_analysis.comparison.adjustment import LARGE_LOSS_MARGINS, changes_that_stand
from patchcost_analysis.comparison.auto_plan import MOST_BLOCKS
from patchcost_analysis.comparison.comparisons import compare_all
from patchcost_analysis.comparison.model import Comparison, Status
from patchcost_analysis.results.models import LookPlan
from patchcost_analysis.stats.grouping import grouped
from patchcost_analysis.stats.verdicts import Verdict, chance_of_verdict
from patchcost_analysis.study.model import RunOutcome, Study
from patchcost_analysis.study.samples.table import first_blocks
from patchcost_analysis.study.series import gather

Pair = tuple[str, str]  # variant, workload
# With less of a chance than this that the last block brings a verdict, a metric is given up.
LEAST_CHANCE = 0.15


def decide(study: Study, blocks: int, plan: LookPlan) -> dict[str, frozenset[Pair]]:
    """For each host class, from its first `blocks` complete blocks."""
    seen = replace(study, samples=first_blocks(study.samples, blocks))
    # A variant that was skipped on the hosts of these blocks may still get its turn on another.
    to_come = _planned(study) - _planned(seen)
    comparisons = compare_all(seen, gather(seen.samples))
    classes = grouped((c.host_class, c) for c in comparisons if c.guarded)
    return {
        host_class: _decided(guarded, _undecided(_worth_more_blocks(guarded, plan)), to_come)
        for host_class, guarded in classes.items()
    }


def _worth_more_blocks(guarded: Sequence[Comparison], plan: LookPlan) -> list[Comparison]:
    """Without those that the last block would hardly decide, and that a gate can pass as they are."""
    families = Counter(c.variant for c in guarded if c.status == Status.MEASURED)
    hidden_by_rig = {(c.key, c.variant) for c in guarded if c.rig_fault}

    def is_given_up(c: Comparison) -> bool:
        loss = c.largest_loss_pct
        if not plan.last_confidence or c.outcome != Verdict.INCONCLUSIVE or not c.estimate or loss is None:
            return False
        last = 1 - (1 - c.confidence) * (1 - plan.last_confidence) / (1 - plan.confidence)
        chance = chance_of_verdict(c.estimate, MOST_BLOCKS, c.margin_pct, last, families[c.variant])
        # Where a fault of the rig could hide a cost, no number of blocks shows that there is none.
        is_hidden = (c.key, c.variant) in hidden_by_rig and loss <= c.margin_pct
        return (is_hidden or chance < LEAST_CHANCE) and loss <= LARGE_LOSS_MARGINS * c.margin_pct

    return [c for c in guarded if not is_given_up(c)]


def _undecided(guarded: Sequence[Comparison]) -> set[Pair]:
    """CPU and tail latency keep a case open while they could still show a cost that its primary does not."""
    worse = {(c.variant, c.workload, c.case) for c in guarded if c.outcome == Verdict.WORSE}
    return {
        (c.variant, c.workload)
        for c in guarded
        if (c.primary and c.outcome == Verdict.INCONCLUSIVE)
        or (c.may_exceed_margin and (c.variant, c.workload, c.case) not in worse)
    }


def dropped(pairs: Collection[Pair], decided: Collection[Pair]) -> set[Pair]:
    """Those that get no more blocks: their variant is decided in every workload, or the reverse."""
    left = [pair for pair in pairs if pair not in decided]
    variants, workloads = {variant for variant, _ in left}, {workload for _, workload in left}
    return {pair for pair in pairs if pair[0] not in variants or pair[1] not in workloads}


def _planned(study: Study) -> set[tuple[str, str]]:
    rows = study.samples.loc[study.samples["outcome"] != RunOutcome.SKIPPED, ["host_class", "variant"]]
    return set(rows.drop_duplicates().itertuples(index=False, name=None))


def _decided(
    guarded: Sequence[Comparison], undecided: set[Pair], to_come: set[tuple[str, str]]
) -> frozenset[Pair]:
    waiting = {(c.variant, c.workload) for c in guarded if (c.host_class, c.variant) in to_come}
    undecided = undecided | waiting
    pairs = {(c.variant, c.workload) for c in guarded}
    stopped = {(c.variant, c.workload) for c in guarded if c.stopped_after}
    while True:
        decided = (pairs - undecided) | stopped
        final = dropped(pairs, decided) | stopped
        if not (dependent := _depending_on_open(guarded, final) - stopped):
            return frozenset(decided)
        undecided = undecided | dependent


def _depending_on_open(guarded: Sequence[Comparison], final: Collection[Pair]) -> set[Pair]:
    """An adjusted verdict depends on the others. One that stops must not need one that is still open."""
    dependent = set()
    for own in grouped((c.variant, c) for c in guarded).values():
        still_open = sum((c.variant, c.workload) not in final and c.status != Status.SKIPPED for c in own)
        stopping = [c for c in own if (c.variant, c.workload) in final and c.status == Status.MEASURED]
        for c, stands in zip(stopping, changes_that_stand(stopping, still_open), strict=True):
            if c.outcome in (Verdict.WORSE, Verdict.BETTER) and not stands:
                dependent.add((c.variant, c.workload))
    return dependent
