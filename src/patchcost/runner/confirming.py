"""`screen`: once the pairs are measured, add the blocks that confirm the costliest mitigations alone."""

import random
import threading

from patchcost.campaign.screening import CONFIRMED
from patchcost.runner.campaign_run import CampaignRun
from patchcost.runner.dispatch import Dispatcher
from patchcost_analysis import comparison


class Confirming:
    """A planner."""

    def __init__(self, run: CampaignRun) -> None:
        self._run, self._campaign, self._lock = run, run.loaded.campaign, threading.Lock()

    def __call__(self, dispatcher: Dispatcher, host: str) -> None:
        if not self._campaign.screen or host in dispatcher.retired:
            return
        pool = dispatcher.pools[host]
        with self._lock:
            blocks = (block for name in pool for block in dispatcher.order[name])
            added = [block for block in blocks if self._campaign.pairs.keys().isdisjoint(block)]
            if not added and any(map(dispatcher.has_work, pool)):
                return
            # An interruption may have come between two of them.
            variants = added[0] if added else self._choose(host)
            for number in range(len(added), self._campaign.most_blocks - 1):
                shuffler = random.Random(f"{self._run.results.schedule.seed}/{host}/{number}")
                dispatcher.add_block(host, shuffler.sample(sorted(variants), len(variants)))

    def _choose(self, host: str) -> list[str]:
        """With any that the pairs gave no figure for, so that the report can say why."""
        from patchcost_analysis.report.microbenchmarks import services_first

        run, own = self._run, self._run.findings.hosts[host].variants
        ranking = services_first(comparison.analyse(run.results.path)).ranking
        costs = [cost for cost in ranking if cost.host_class == run.host_class(host) and cost.variant in own]
        chosen = [cost.variant for cost in costs if cost.change_pct is not None][:CONFIRMED]
        chosen += [cost.variant for cost in costs if cost.change_pct is None]
        run.progress.say(f"{host}: the pairs are measured. Next, each alone: {', '.join(chosen) or 'none'}")
        return [
            self._campaign.baseline,
            *chosen,
            *(name for name in own if self._campaign.variants[name].control),
        ]
