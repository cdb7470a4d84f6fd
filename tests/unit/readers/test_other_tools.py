"""sysbench, iperf3, stress-ng, hyperfine, memtier_benchmark, Phoronix, and a user's own patterns."""

import json

import pytest

from patchcost_analysis.inputs.errors import InputError
from patchcost_analysis.readers import parse
from support.cli import write_yaml
from support.in_process import command
from support.measurements import only, values
from support.outputs import hyperfine, iperf3, memtier, phoronix, stress_ng, sysbench

LIMITED = "$ memtier_benchmark --rate-limiting {}\n"


@pytest.mark.parametrize(
    ("text", "figures"),
    [
        (sysbench(), {"throughput": 500, "latency_mean": 16, "latency_p95": 25.25}),
        (iperf3(), {"bandwidth": 100}),
        (hyperfine(), {"latency_mean": 250, "latency_p50": 250}),
        (
            memtier(),
            {"throughput": 10000, "bandwidth": 1, "latency_mean": 2, "latency_p50": 1.95, "latency_p99": 5.5},
        ),
        (phoronix(), {"result": 12}),
    ],
)
def test_the_figures(text, figures):
    run = only(text)
    assert (run.valid, values(run)) == (True, pytest.approx(figures))


def test_each_stressor_is_a_case_and_counts_by_the_clock():
    assert [(run.case.split()[0], values(run)) for run in parse(stress_ng())] == [
        ("pipe", {"throughput": 5000}),
        ("fork", {"throughput": 200}),
    ]


def test_the_systems_of_a_phoronix_file_are_not_pooled():
    old, new = parse(phoronix(("old", "12"), ("new", "")))
    assert (old.case != new.case, old.valid, new.valid) == (True, True, False)
    assert old.metrics[0].better == "lower"


@pytest.mark.parametrize(
    "text",
    [
        sysbench(ignored=500),
        sysbench(rate="900"),
        iperf3(seconds=3),
        iperf3(limit=4 * 10**9),
        stress_ng("unsuccessful"),
        hyperfine((0, 1, 0)),
        hyperfine((0, None, 0)),
        memtier("server 10.0.0.1:6379 handle error response: -OOM\n"),
        memtier(LIMITED.format(1000)),
    ],
)
def test_a_run_that_failed_or_fell_behind_its_rate_is_invalid(text):
    assert not any(run.valid for run in parse(text))


@pytest.mark.parametrize("text", [sysbench(rate="500"), memtier(LIMITED.format(500))])
def test_a_run_at_a_fixed_rate_is_judged_by_its_latency(tmp_path, capsys, text):
    files = [tmp_path / name for name in ("before", "after")]
    for file in files:
        file.write_text(text)
    rows = json.loads(command(capsys, "compare", *files, "--format", "json"))["comparisons"]
    assert [row["metric"].split("_")[0] for row in rows if row["primary"]] == ["latency"]


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        ("[ ID] Interval           Transfer     Bitrate\n", "iperf3 --json"),
        ("  Time (mean \u00b1 \u03c3):  1.0 ms \u00b1 0.1 ms\n", "--export-json"),
        ("stress-ng: info:  [7] successful run completed in 1.00s\n", "--metrics-brief"),
    ],
)
def test_a_form_that_cannot_be_judged_says_what_to_run(text, advice):
    with pytest.raises(InputError, match=advice):
        parse(text)


def test_compare_takes_patterns_for_any_other_tool(tmp_path, capsys):
    patterns = write_yaml(tmp_path / "mine.yml", {"metrics": {"throughput": {"regex": r"score (\d+)"}}})
    for side, score in (("before", 1000), ("after", 800)):
        (tmp_path / side).mkdir()
        for run in range(3):
            (tmp_path / side / f"{run}.txt").write_text(f"score {score + run}\n")
    sides = tmp_path / "before", tmp_path / "after"
    shown = command(capsys, "compare", *sides, "--extract", patterns, "--format", "json")
    assert [row["change_pct"] for row in json.loads(shown)["comparisons"]] == [pytest.approx(-20, abs=0.1)]


def test_the_order_of_a_files_keys_changes_nothing():
    for text in (hyperfine(), iperf3()):
        reordered = json.loads(text, object_pairs_hook=lambda pairs: dict(reversed(pairs)))
        assert parse(json.dumps(reordered)) == parse(text)
