"""`blocks: auto`: look at a class's results at the planned points, and stop measuring what is decided."""

import threading

from patchcost.runner.campaign_run import CampaignRun
from patchcost.runner.dispatch import Dispatcher
from patchcost_analysis.comparison import looks
from patchcost_analysis.comparison.auto_plan import Effort, best_effort
from patchcost_analysis.document.words import count
from patchcost_analysis.results import events
from patchcost_analysis.results.models import LookPlan


def _describe(effort: Effort) -> str:
    shorter = f", cut to {effort.length:.0%} of its length where that can be done" * (effort.length < 1)
    return f" Later boots get {count(effort.runs, 'run')}{shorter}."


class EarlyStopping:
    """A planner. A workload goes only once it is decided for every variant, so that a block stays alike."""

    def __init__(self, run: CampaignRun) -> None:
        self._run, self._lock = run, threading.Lock()

    def __call__(self, dispatcher: Dispatcher, host: str) -> None:
        plan, hosts = self._run.results.manifest.looks, self._run.classmates(host)
        if not plan or len(self._run.loaded.campaign.variants) == 1:
            return
        with self._lock:
            last, complete = self._run.last_look(host), dispatcher.complete(hosts)
            if any((last.blocks if last else 0) < planned <= complete for planned in plan.points):
                last = self._look(host, plan) or last
            # Also after an interruption between the look and this.
            if last and last.variants:
                dispatcher.drop(hosts, last.variants)

    def _look(self, host: str, plan: LookPlan) -> events.Look | None:
        run, campaign, host_class = self._run, self._run.loaded.campaign, self._run.host_class(host)
        if not (seen := looks.take(run.results.path, host_class)):
            return None
        planned = {name for one in run.reachable_classmates(host) for name in one.variants}
        others = [name for name in campaign.variants if name in planned and name != campaign.baseline]
        workloads = [workload.name for workload in run.loaded.workloads]
        dropped = [w for w in workloads if all((v, w) in seen.decided for v in others)]
        left = [run.as_sized(host, one) for one in run.loaded.workloads if one.name not in dropped]
        estimate = run.estimate(host)

        def trial_seconds(effort: Effort) -> float:
            return estimate.before_trial + estimate.measuring(left, effort)

        effort = best_effort(seen.run_noise, campaign.runs, trial_seconds)
        earlier = run.effort(host)
        look = events.Look(
            **effort._asdict(),
            host_class=host_class,
            blocks=seen.blocks,
            variants=[v for v in others if all((v, w) in seen.decided for w in workloads)],
            workloads=dropped,
        )
        run.journal.write(look)
        decided = ", ".join([*look.variants, *look.workloads]) or "nothing"
        runs = _describe(effort) * (effort != earlier and bool(left))
        if seen.blocks in plan.blocks or runs:
            run.progress.say(f"After {count(seen.blocks, 'block')}, decided: {decided}.{runs} ({host_class})")
        return look
