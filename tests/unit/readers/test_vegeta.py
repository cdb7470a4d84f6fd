import json
import math
from bisect import bisect
from collections import Counter

import pytest

from patchcost_analysis.readers import parse
from support.measurements import only, values
from support.outputs import vegeta, vegeta_json


@pytest.mark.parametrize("text", [vegeta(), vegeta().replace("µ", "┬╡"), vegeta_json()])
def test_text_and_json_agree(text):
    run = only(text)
    assert (run.case, run.valid, run.primary) == ("attack rate=100", True, "latency_p99")
    expected = {"throughput": 100.01, "latency_mean": 0.9505, "latency_p50": 0.8, "latency_p99": 1250}
    assert expected.items() <= values(run).items()


def test_an_early_version_without_throughput():
    run = only(
        "Requests\t[total]\t601\nDuration\t[total, attack, wait]\t1m0.1s, 1m0s, 100ms\n"
        "Latencies\t[mean, 50, 95, 99, max]\t2ms, 1ms, 3ms, 4ms, 5ms\nBytes In\t[total, mean]\t0, 0.00\n"
        "Success\t[ratio]\t100.00%\nStatus Codes\t[code:count]\t200:601\n"
    )
    assert (values(run)["throughput"], values(run)["latency_p95"]) == (10, 3)


@pytest.mark.parametrize("text", [vegeta(codes="0:60  200:5880  503:60"), vegeta_json(success=0.98)])
def test_failed_requests_make_the_run_invalid(text):
    run = only(text)
    assert (run.valid, run.notes[0]) == (False, "120 of 6000 requests failed (2%)")


def test_the_rate_on_the_command_line_must_be_reached():
    run = only('$ echo "GET http://web1/cart" | vegeta attack -rate=500 | vegeta report\n' + vegeta())
    assert (run.case, run.valid) == ("/cart rate=500", False)


def test_an_unlimited_attack_is_judged_by_throughput():
    run = only(vegeta(requests=74077))
    assert (run.case, run.primary) == ("attack", "throughput")


def test_running_totals_give_one_run_and_repeats_give_several():
    assert only(vegeta(3000, "29.99s", slowest="2s") + vegeta()).operations == 6000
    assert only(vegeta_json(3000) + vegeta_json()).operations == 6000
    assert len(parse(vegeta() + vegeta())) == 2
    assert len(parse(vegeta_json() + vegeta_json(began="2020-01-02T00:00:00Z"))) == 2


def with_buckets(requests, step):
    """Every request but one takes from 1 to 2 ms, evenly, and that one a second."""
    times = [1e6 + 1e6 * n / (requests - 1) for n in range(requests - 1)] + [1e9]
    bounds = [0, *(round(1e5 * step**n) for n in range(round(math.log(2e4, step))))]
    counts = Counter(bounds[bisect(bounds, time) - 1] for time in times)
    report = json.loads(vegeta_json(requests)) | {"buckets": {bound: counts[bound] for bound in bounds}}
    report["latencies"] = {"min": 1e6, "mean": 1.5e6, "50th": 1.5e6, "99th": 1.99e6, "max": 1e9}
    return json.dumps(report) + "\n"


def test_the_tail_is_counted_from_fine_buckets_as_far_as_the_sample_goes():
    tail = {"latency_p75": 1.75, "latency_p99.9": 1.999, "latency_p99.99": 2}
    found = values(only(with_buckets(20_000, 1.02)))
    assert {name: found[name] for name in tail} == pytest.approx(tail, rel=0.02)
    assert values(only(with_buckets(9_999, 1.02))).keys() & tail.keys() == {"latency_p75", "latency_p99.9"}
    assert not values(only(with_buckets(20_000, 2))).keys() & tail.keys()


def test_an_hdrplot_table_is_passed_over():
    plot = "Value(ms)  Percentile  TotalCount  1/(1-Percentile)\n900.000000  0.999023  5994  1023.541453\n"
    run = only(vegeta_json() + plot)
    assert (run.valid, values(run)) == (True, values(only(vegeta_json())))
    assert "-buckets" in run.notes[0]
