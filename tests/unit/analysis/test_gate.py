"""A gate passes only what it could judge, and the headline says what the gate saw."""

import json
import re

import pytest

from patchcost_analysis.comparison import analyse, auto_plan, stopping
from patchcost_analysis.report import render
from patchcost_analysis.stats.metrics import guarded_tails
from support.results import Campaign, rows, write_csv

BASE = [500, 504, 498, 501, 497, 503]
JITTER = [1.001, 0.999, 1.002, 0.998, 1, 1]
CPU = {"metric": "cpu_per_op", "unit": "us", "better": "lower"}
P99 = {"metric": "latency_p99", "unit": "ms", "better": "lower"}


def ratios(*values, **columns):
    base = BASE[: len(values)]
    return rows({"old": base, "new": [a * b for a, b in zip(base, values, strict=True)]}, **columns)


def times(ratio, **columns):
    return ratios(*(ratio * x for x in JITTER), **columns)


@pytest.fixture
def gate(tmp_path, patchcost):
    def run(table, *flags, on="worse"):
        path = write_csv(tmp_path / "s.csv", table) if isinstance(table, list) else table
        status, out, err = patchcost("report", path, "--fail-on", on, "--format", "json", *flags)
        return status, json.loads(out)["findings"][0], err

    return run


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        (ratios(0.5), "1 sample a side"),
        (ratios(0.5, 0.502), "2 samples a side"),
        (ratios(1, 1.001), "2 samples a side"),
        (ratios(0.91, 0.8, 0.72), r"a loss of 39\.\d% is not ruled out"),
        (ratios(1.1, 1.25, 1.4, metric="seconds", better="lower"), "is not ruled out"),
        (times(1) + rows({"old": BASE}, workload="redis"), r"redis \(not judged: new has no samples"),
        (times(1) + rows({"new": BASE}, workload="redis"), r"redis \(not judged: old has no samples"),
        (rows({"old": [0, 0, 0], "new": [5, 5, 5]}, metric="retries", better="lower"), "no interval"),
        ([*times(1)[:-1], times(1)[-1] | {"outcome": "not-run", "value": ""}], "unfinished"),
    ],
)
def test_what_cannot_be_judged_trips_every_gate(gate, table, cause):
    for on in ("worse", "inconclusive"):
        status, finding, err = gate(table, on=on)
        assert (status, finding["outcome"]) == (3, "inconclusive")
        assert "not judged" in err
        assert re.search(cause, err), err


def test_a_campaign_that_was_cut_off_trips_the_gate_and_so_does_its_csv(gate, tmp_path):
    campaign = Campaign(tmp_path / "r", {"nopti": 1, "pti": 1}, runs=1)
    for trial in campaign.trials:
        campaign.trial(*trial)
    exported = tmp_path / "exported.csv"
    exported.write_text(render(analyse(campaign.folder), "csv"))
    for path in (campaign.folder, exported):
        status, finding, err = gate(path)
        assert status == 3
        assert "the campaign is unfinished" in err
        assert finding["headline"].endswith("but the campaign is unfinished.")
    assert gate(campaign.finish())[0] == 0


def test_a_variant_that_cannot_differ_does_not_stop_one_that_passes(gate, tmp_path):
    campaign = Campaign(tmp_path / "r", {"nopti": 1, "pti": 1, "nopcid": 1}, skipped={"nopcid": "no PCID"})
    assert gate(campaign.play())[0] == 0


def test_a_control_that_is_faster_shows_a_broken_rig(gate):
    status, _, err = gate([row | {"control": row["variant"] == "new"} for row in times(1.2)])
    assert status == 3
    assert "a control should not differ" in err


@pytest.mark.parametrize(
    ("metric", "ratio", "words"),
    [(CPU, 2.1, "CPU for each operation rises 110%"), (P99, 3, "p99 latency rises 200%")],
)
@pytest.mark.parametrize("throughput", [1, 1.2, 0.95])
def test_cpu_and_tail_latency_reach_the_headline_and_the_gate(gate, throughput, metric, ratio, words):
    status, finding, err = gate(times(throughput) + times(ratio, **metric))
    assert (status, finding["outcome"]) == (3, "worse")
    assert finding["headline"].startswith("new is worse than old")
    assert words in finding["headline"]
    assert words.partition(" rises")[0] in err


def test_a_rise_in_cpu_that_is_not_ruled_out_is_in_the_headline(gate):
    status, finding, _ = gate(times(1) + ratios(0.9, 1.3, 1, 1.4, 0.95, 1.2, **CPU))
    assert (status, finding["outcome"]) == (0, "inconclusive")
    assert finding["headline"].endswith("but a rise in CPU for each operation is not ruled out.")


def test_tail_latency_has_its_own_margin(gate):
    table = times(1) + times(1.07, **P99)
    assert gate(table, on="inconclusive")[0] == 0
    assert gate(table, "--tail-margin", "5")[0] == 3
    assert gate(times(1) + times(1.2, **P99), "--margin", "25")[0] == 0


@pytest.mark.parametrize(
    ("metrics", "guarded"),
    [
        ("latency_p50 latency_p90 latency_p99 latency_p99.9 latency_p100", "latency_p99"),
        ("latency_p90 latency_p95 latency_p999", "latency_p95"),
        ("latency_mean latency_p99.99 latency_p99.9", "latency_p99.9"),
        ("latency_p99 sync_latency_p99 top99", "latency_p99 sync_latency_p99"),
    ],
)
def test_one_tail_of_each_latency_is_guarded(metrics, guarded):
    assert guarded_tails(metrics.split()) == set(guarded.split())


def test_the_margin_is_a_budget(gate):
    table = ratios(0.945, 0.975, 0.955, 0.97, 0.95, 0.978)  # -3.8%, from -5.2 to -2.3%
    status, finding, _ = gate(table, "--margin", "5")
    assert status == 0
    assert "by 3.8%, which is probably but not certainly within" in finding["headline"]
    assert gate(table, "--margin", "5", on="inconclusive")[0] == 3
    assert gate(table, "--margin", "3")[0] == 3


def test_a_gain_of_uncertain_size_passes_the_strict_gate(gate):
    assert gate(ratios(1, 1.04, 0.995, 1.03, 1, 1.02), on="inconclusive")[0] == 0


@pytest.mark.parametrize("form", ["text", "markdown", "html", "junit"])
def test_a_row_shows_one_interval_that_agrees_with_its_verdict(tmp_path, form):
    table = ratios(0.90, 0.95, 0.98, 0.93)
    table += [row for n in range(4) for row in ratios(1.1, 0.9, 1.05, 0.95, workload=f"w{n}")]
    analysis = analyse(write_csv(tmp_path / "s.csv", table))
    c, text = analysis.comparisons[0], render(analysis, form)
    assert (c.verdict, c.adjusted_verdict) == ("worse", "inconclusive")
    assert f"{c.low_pct:+.1f} to {c.adjusted_high_pct:+.1f}%" in text
    assert f"to {c.high_pct:+.1f}%" not in text
    assert not re.search(r"inconclusive\\?\*", text)


@pytest.mark.parametrize(("cpu", "decided"), [((1, 1, 1, 1), True), ((1.1, 1.5, 1.2, 1.9), False)])
def test_a_campaign_does_not_stop_early_while_cpu_could_still_show_a_cost(tmp_path, cpu, decided):
    table = [row | {"turn": row["block"]} for row in ratios(*JITTER[:4]) + ratios(*cpu, **CPU)]
    study = analyse(write_csv(tmp_path / "s.csv", [row | {"confidence": 0.99} for row in table])).study
    assert bool(stopping.decide(study, 4, auto_plan.PLAN)[""]) is decided
