"""`blocks: auto`: look at a class's results at the planned points, and stop measuring what is decided."""

import threading

from patchcost.runner.campaign_run import CampaignRun
from patchcost.runner.dispatch import Dispatcher
from patchcost_analysis.comparison import looks
from patchcost_analysis.document.words import count
from patchcost_analysis.results import events


def last_look(run: CampaignRun, host: str) -> events.Look | None:
    return next(reversed(run.journal.of_class(run.host_class(host), events.Look)), None)


def runs_for(run: CampaignRun, host: str, block: int) -> int | None:
    """None for the campaign's own number. The trials of a block have the same."""
    begun = (one.runs for one in run.journal.host(host).of(events.TrialStarted) if one.block == block)
    return next(begun, look.runs if (look := last_look(run, host)) else None)


class EarlyStopping:
    """A planner. A workload goes only once it is decided for every variant, so that a block stays alike."""

    def __init__(self, run: CampaignRun) -> None:
        self._run, self._lock = run, threading.Lock()

    def __call__(self, dispatcher: Dispatcher, host: str) -> None:
        plan, hosts = self._run.results.manifest.looks, self._run.classmates(host)
        if not plan or len(self._run.loaded.campaign.variants) == 1:
            return
        with self._lock:
            last, complete = last_look(self._run, host), dispatcher.complete(hosts)
            if any((last.blocks if last else 0) < planned <= complete for planned in plan.points):
                last = self._look(host) or last
            # Also after an interruption between the look and this.
            if last and last.variants:
                dispatcher.drop(hosts, last.variants)

    def _look(self, host: str) -> events.Look | None:
        run, campaign, host_class = self._run, self._run.loaded.campaign, self._run.host_class(host)
        if not (seen := looks.take(run.results.path, host_class)):
            return None
        planned = {name for one in run.reachable_classmates(host) for name in one.variants}
        others = [name for name in campaign.variants if name in planned and name != campaign.baseline]
        workloads = [workload.name for workload in run.loaded.workloads]
        fixed = run.estimate(host).before_trial + sum(one.seconds(0) for one in run.loaded.workloads)
        each = sum(one.seconds(1) - one.seconds(0) for one in run.loaded.workloads)
        earlier = last.runs if (last := last_look(run, host)) else None
        look = events.Look(
            runs=looks.best_runs(seen.run_variance, campaign.runs, fixed, each),
            host_class=host_class,
            blocks=seen.blocks,
            variants=[v for v in others if all((v, w) in seen.decided for w in workloads)],
            workloads=[w for w in workloads if all((v, w) in seen.decided for v in others)],
        )
        run.journal.write(look)
        decided = ", ".join([*look.variants, *look.workloads]) or "nothing"
        runs = f" Later boots get {count(look.runs or 0, 'run')}." * (look.runs != (earlier or campaign.runs))
        if seen.blocks > 1 or runs:
            run.progress.say(f"After {count(seen.blocks, 'block')}, decided: {decided}.{runs} ({host_class})")
        return look
