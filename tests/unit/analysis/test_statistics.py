import math

import numpy as np
import pytest
from scipy import stats

from patchcost_analysis.comparison import analyse
from patchcost_analysis.report.findings import findings
from patchcost_analysis.stats import diagnostics
from patchcost_analysis.stats.intervals import Estimate, paired, welch
from patchcost_analysis.stats.verdicts import hochberg, verdict
from support.results import primary, rows, write_csv

BASE = [100, 104, 98, 101, 97, 103]


@pytest.fixture
def judge(tmp_path):
    return lambda table, **options: analyse(write_csv(tmp_path / "s.csv", table), **options)


def scaled(*ratios):
    return {"nopti": BASE[: len(ratios)], "pti": [a * b for a, b in zip(BASE, ratios, strict=False)]}


def test_intervals_agree_with_scipy():
    random = np.random.default_rng(1)
    a, b, c = random.normal(0, 1, 7), random.normal(0.5, 3, 7), random.normal(1, 0.2, 4)
    for ours, theirs in [
        (paired(b - a), stats.ttest_rel(b, a)),
        (welch(a, c), stats.ttest_ind(c, a, equal_var=False)),
    ]:
        assert ours.interval(0.9) == pytest.approx(tuple(theirs.confidence_interval(0.9)))
        assert ours.p_value == pytest.approx(theirs.pvalue)


def test_runs_are_averaged_before_boots_are_paired(judge):
    first, second = (
        {"nopti": [100, 200, 50], "pti": [10, 150, 45]},
        {"nopti": [120, 200, 50], "pti": [170, 170, 37]},
    )
    c = primary(judge(rows(first) + rows(second)))
    expected = stats.ttest_1samp(np.log([90 / 110, 160 / 200, 41 / 50]), 0).confidence_interval()
    assert c.n == 3
    assert [c.low_pct, c.high_pct] == pytest.approx(100 * np.expm1(expected))
    assert c.variant_value / c.baseline_value == pytest.approx(1 + c.change_pct / 100)
    assert c.extra_capacity_high_pct == pytest.approx(100 * (100 / (100 + c.low_pct) - 1))


def test_a_block_is_a_host_and_a_number(judge):
    table = rows({"nopti": [100, 100], "pti": [90, 90]}) + rows(
        {"nopti": [500, 500], "pti": [450, 450]}, host="b"
    )
    c = primary(judge(table))
    assert (c.n, c.hosts, c.change_pct) == (4, 2, pytest.approx(-10))


@pytest.mark.parametrize(
    ("low", "high", "better", "expected"),
    [
        (-1.9, -0.5, "higher", "within-margin"),
        (-2.1, -0.5, "higher", "inconclusive"),
        (-3.7, -0.5, "higher", "worse"),
        (-3.7, -0.5, "lower", "better"),
        (0.1, 9, "lower", "worse"),
        (-0.1, 2.1, "higher", "inconclusive"),
    ],
)
def test_verdicts(low, high, better, expected):
    low, high = math.log1p(low / 100), math.log1p(high / 100)
    estimate = Estimate((low + high) / 2, 6, (high - low) / 2 / stats.t.ppf(0.975, 5), 5)
    assert verdict(estimate, better, 2, 0.95) == expected


def test_two_blocks_have_an_interval_but_no_verdict(judge):
    c = primary(judge(rows(scaled(0.5, 0.501))))
    assert c.high_pct < -40
    assert (c.verdict, c.adjusted_verdict, c.blocks_needed) == ("inconclusive", "inconclusive", 3)


def test_hochberg():
    assert hochberg([0.04, 0.01, 0.03, 0.5]) == pytest.approx([0.08, 0.04, 0.08, 0.5])
    assert hochberg([0.04, 0.04, 0.04]) == pytest.approx([0.04] * 3)
    assert hochberg([0.04, 1, 1]) == pytest.approx([0.12, 1, 1])


def test_a_marginal_loss_that_every_case_shows_is_worse_in_all(judge):
    table = [row for n in range(5) for row in rows(scaled(0.90, 0.95, 0.98, 0.93), workload=f"w{n}")]
    comparisons = judge(table).comparisons
    assert all(0.05 / 5 < c.p_value < 0.05 for c in comparisons)
    assert [c.adjusted_verdict for c in comparisons] == ["worse"] * 5


def test_a_lone_marginal_verdict_is_taken_back_within_its_own_family_only(judge):
    marginal, calm = scaled(0.90, 0.95, 0.98, 0.93), scaled(1.1, 0.9, 1.05, 0.95)
    table = rows(marginal, host_class="alone") + rows(marginal, host_class="crowd")
    table += [row for n in range(4) for row in rows(calm, host_class="crowd", workload=f"w{n}")]
    alone, crowd = (c for c in judge(table).comparisons if c.workload == "http")
    assert (alone.verdict, alone.adjusted_verdict) == ("worse", "worse")
    assert (crowd.verdict, crowd.adjusted_verdict) == ("worse", "inconclusive")
    assert crowd.blocks_needed > 4
    assert alone.interval == (alone.low_pct, alone.high_pct) == (crowd.low_pct, crowd.high_pct)
    assert crowd.interval[0] == crowd.low_pct < crowd.high_pct < 0 < crowd.interval[1]


def test_a_confidence_column_widens_the_interval(judge):
    values = scaled(0.90, 0.95, 0.98, 0.93)
    usual, strict = primary(judge(rows(values))), primary(judge(rows(values, confidence="99%")))
    assert strict.low_pct < usual.low_pct
    assert (usual.verdict, strict.verdict, strict.confidence) == ("worse", "inconclusive", 0.99)


@pytest.mark.parametrize(("ratio", "expected"), [(1, "within-margin"), (0.9, "worse")])
def test_constant_values_are_judged_and_flagged(judge, ratio, expected):
    c = primary(judge(rows(scaled(ratio, ratio, ratio))))
    assert c.adjusted_verdict == expected
    assert c.low_pct == c.high_pct == pytest.approx(100 * (ratio - 1))
    assert "rounding" in c.flags[0]


@pytest.mark.parametrize(("before", "change"), [([0, 0, 0], None), ([0, 3, 3], 150), ([-1, -2, -3], None)])
def test_zeros_give_no_interval(judge, before, change):
    c = primary(judge(rows({"nopti": before, "pti": [5, 5, 5]}, metric="retries", better="lower")))
    assert (c.status, c.verdict, c.change_pct, c.low_pct) == ("measured", "inconclusive", change, None)


def test_a_variant_that_does_no_work_has_failed(judge):
    c = primary(judge(rows({"nopti": BASE, "pti": [100, 0, 0, 0, 97, 103]})))
    assert (c.status, c.change_pct, c.variant_invalid_runs) == ("failed", None, 3)


def test_a_missing_trial_loses_its_block_and_is_flagged(judge):
    c = primary(judge(rows({"nopti": [100, 900, 100, 101], "pti": [90, None, 91, 90]})))
    assert (c.n, c.verdict, round(c.baseline_value)) == (3, "worse", 100)
    assert "other side of their block is missing: 1" in c.flags[0]


def test_an_outlier_is_flagged_and_kept(judge):
    c = primary(judge(rows(scaled(0.99, 1.01, 0.5, 1, 1.005, 0.995))))
    assert c.flags == ("outlier, kept: block 3 on web1 shows -50.0%",)
    assert (c.n, round(c.change_pct)) == (6, -11)


def test_checks_rarely_flag_plain_noise():
    samples = np.random.default_rng(3).normal(size=(1500, 6))
    hosts = np.repeat([0, 1], 3)
    assert sum(bool(diagnostics.outliers(values, 0)) for values in samples) < 30
    assert sum(diagnostics.groups_differ(values, hosts) for values in samples) < 30
    assert sum(diagnostics.drift(values, np.arange(6.0), hosts) is not None for values in samples) < 30


def test_noise_between_boots_and_within_them(judge):
    means = [100 * math.exp(step) for step in (-0.05, 0.05, 0)]
    table = [row for run in (0.99, 1, 1.01) for row in rows({"nopti": [mean * run for mean in means]})]
    (noise,) = judge(table).noise
    assert (noise.between_boots_pct, noise.within_boots_pct) == pytest.approx((5, 1))


def test_drift_follows_the_blocks_in_numeric_order(judge):
    falling = [100 * 0.99**block + block % 2 / 10 for block in range(12)]
    (noise,) = judge(rows({"nopti": falling, "pti": falling})).noise
    assert noise.drift_pct == pytest.approx(100 * (0.99**11 - 1), abs=0.1)
    assert noise.flags[0].startswith("drift")


def test_hosts_that_disagree_are_named_and_widen_the_interval_over_hosts(judge):
    table = []
    for host, speed, ratio in [("a", 100, 0.95), ("b", 101, 0.95), ("c", 60, 0.7)]:
        values = {"nopti": [speed] * 4, "pti": [speed * (ratio + step) for step in (0, 0.01, -0.01, 0.005)]}
        table += rows(values, host=host)
    analysis = judge(table)
    c = primary(analysis)
    assert "hosts disagree, from -29.9% on c" in c.flags[0]
    assert c.host_low_pct < c.low_pct < c.high_pct < c.host_high_pct
    assert analysis.noise[0].flags == ("a host's baseline differs from its class: c -40%",)


def test_blocks_for_a_precision_is_the_least_that_suffices(judge):
    ratios = (0.90, 0.95, 0.98, 0.93)
    needed = primary(judge(rows(scaled(*ratios)), precision_pct=1)).blocks_for_precision
    widths = [
        stats.t.ppf(0.975, n - 1) * np.log(ratios).std(ddof=1) / math.sqrt(n) for n in (needed, needed - 1)
    ]
    assert widths[0] <= math.log(1.01) < widths[1]


def test_extra_capacity_by_metric(judge):
    values = {"nopti": [100, 100, 100], "pti": [125, 125, 125]}
    table = rows(values) + rows(values, metric="cpu_per_op", unit="us", better="lower")
    table += rows(values, metric="latency_p99", unit="ms", better="lower")
    capacity = [c.extra_capacity_pct for c in judge(table).comparisons]
    assert capacity == [pytest.approx(-20), pytest.approx(25), None]


def test_a_cost_that_only_cpu_shows_is_told(judge):
    table = rows(scaled(1, 1.001, 0.999)) + rows(scaled(1.3, 1.31, 1.29), metric="cpu_per_op", better="lower")
    (finding,) = findings(judge(table))
    assert "CPU for each operation rises 30.0%" in finding.details[0]
    assert "plan for 30.0% more capacity" in finding.advice
