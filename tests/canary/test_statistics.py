"""The intervals of `canary` on series whose neighbouring points are not independent."""

import runpy
from pathlib import Path

import numpy as np
import pytest

from patchcost_analysis.canary.contrast import Group
from patchcost_analysis.canary.judge import judge
from patchcost_analysis.canary.panel import Panel, resample
from patchcost_analysis.monitoring.model import Trace

BENCHMARK = runpy.run_path(str(Path(__file__).parents[2] / "benchmarks" / "canary_false_alarms.py"))
Scene, simulate = BENCHMARK["Scene"], BENCHMARK["simulate"]


@pytest.mark.parametrize(
    "scene",
    [
        Scene(0.9),
        pytest.param(Scene(0.8, day_to_day=0.05, older=6), marks=pytest.mark.slow),
        pytest.param(Scene(0.8, day_to_day=0.05, controls=3), marks=pytest.mark.slow),
        pytest.param(Scene(0.8, host_to_host=0.05, controls=5, earlier=False), marks=pytest.mark.slow),
    ],
)
def test_false_alarms_stay_rare_where_a_t_test_raises_many(scene):
    alarms, naive_alarms, _ = simulate(scene, 200)
    assert alarms <= 8  # 5%, and two standard errors of the simulation
    assert naive_alarms > 40


def test_a_real_cost_is_found():
    assert simulate(Scene(0.5), 50, cost=1.2)[0] > 95


def steady(**levels):
    return Panel(["a"], {metric: np.full((1, 60), float(level)) for metric, level in levels.items()})


def test_overhead_spread_over_fewer_requests_is_not_a_cost():
    judgement = judge([Group([steady(cpu=10 + 10, requests=500), steady(cpu=10 + 20, requests=1000)])])
    found = judgement.find("cpu_per_request")
    assert found.change_pct == pytest.approx(100 / 3)
    assert found.low_pct < 0
    assert found.verdict == "inconclusive"


def test_a_quiet_sunday_is_no_guide_to_an_ordinary_day():
    weekday, sunday = steady(cpu=30, requests=1000), steady(cpu=20, requests=400)
    judgement = judge([Group([steady(cpu=33, requests=1000), weekday])], [weekday, sunday, weekday])
    assert judgement.older_windows == 2
    assert judgement.find("cpu_per_request").verdict == "worse"


def test_half_the_cpus_at_twice_the_use_cost_twice_the_hosts():
    panels = [steady(cpu=60, requests=1000, cpu_count=4), steady(cpu=30, requests=1000, cpu_count=8)]
    found = judge([Group(panels)]).find("cpu_per_request")
    assert (found.change_pct, found.unit) == (pytest.approx(100), "% per 1000/s")


def test_points_that_straddle_steps_are_shared_and_gaps_stay_gaps():
    trace = Trace.of([300, 900, 1500, 3900, 4500], [10, 20, 30, 40, 50])
    means = resample(trace, np.arange(0.0, 4300, 600))
    assert means == pytest.approx([15, 25, 30, np.nan, np.nan, 40, 45], nan_ok=True)
