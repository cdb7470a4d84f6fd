"""A run that several load hosts drove together."""

import pytest

from patchcost_analysis.results import rig
from patchcost_analysis.results.models import Run
from patchcost_analysis.results.runs import judge
from support.results import Campaign, threads, wrk


def judged(**second):
    other = Campaign.run(3) | {"client": "load2"} | second
    return judge(Run(**Campaign.run(1), more_clients=[other]), "throughput")


def figures(run):
    return {metric.name: metric.value for metric in run.metrics}


def test_rates_add_up_and_the_targets_time_is_shared_among_all_requests():
    run, alone = judged(), figures(judge(Run(**Campaign.run(1)), "throughput"))
    assert not run.faults
    assert figures(run)["throughput"] == 40_000
    assert figures(run)["cpu_per_op"] == pytest.approx(alone["cpu_per_op"] / 4)
    assert figures(run)["latency_mean"] == pytest.approx((1.6 + 3 * 0.53) / 4)
    assert figures(run)["latency_p99"] == alone["latency_p99"]


@pytest.mark.parametrize(
    "second",
    [
        {"exit_status": 1},
        {"stdout": ""},
        {"stdout": wrk(30_000, errors=9000)},
        {"stdout": wrk(30_000, seconds=2)},
    ],
    ids=["exit status", "no output", "errors", "short"],
)
def test_a_fault_on_any_load_host_spoils_the_run(second):
    run = judged(**second)
    assert run.faults[0].endswith("(on load2)")
    assert not run.only_pace_lost


def test_one_that_is_saturated_is_a_fault_of_the_rig():
    run = judged(client_threads=threads(0.99, 0))
    assert rig.is_rig_fault("; ".join(run.faults))
    assert figures(run)["client_cpu"] == pytest.approx(99)
