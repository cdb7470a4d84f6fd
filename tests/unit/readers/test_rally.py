import pytest

from patchcost_analysis.inputs.errors import InputError
from patchcost_analysis.readers import parse
from support.measurements import only, values
from support.outputs import markdown, race, rally_rows, separated


def in_laps(*laps):
    header, *rows = rally_rows()
    return markdown([("Lap", *header), *((lap, *row) for lap in laps for row in rows)])


@pytest.mark.parametrize(
    "text",
    [
        markdown(rally_rows()),
        separated(rally_rows()),
        separated(rally_rows(), ";").replace("5;", "50;").replace(".5", ",5"),
        in_laps("1", "2", "All"),
    ],
    ids=["markdown", "csv", "semicolons", "laps"],
)
def test_every_table_gives_the_median_and_exact_percentiles(text):
    load, search = parse(text)
    assert values(load) == {
        "throughput": 4100.5,
        "latency_p99": 80.5,
        "latency_p99.99": 700,
        "service_time_p99": 80.5,
    }
    assert (load.metrics[0].unit, load.primary) == ("docs/s", "throughput")
    assert (search.metrics[0].unit, search.primary) == ("ops/s", "service_time_p50")


def test_appended_reports_are_repeats_and_are_judged_apart():
    runs = parse(separated(rally_rows(load_errors="40")) + separated(rally_rows()))
    assert [(run.case, run.run, run.valid) for run in runs] == [
        ("load", 1, False),
        ("search", 1, False),
        ("load", 2, True),
        ("search", 2, True),
    ]
    assert "incomplete index" in runs[1].notes[0]


def test_error_rate_is_a_percentage_in_tables_and_a_fraction_in_json():
    assert parse(markdown(rally_rows(load_errors="0.05")))[0].valid
    assert only(race(error_rate=0.05)).notes == ("error rate 5%",)


def test_json():
    run = only(race(version="benchmark-version"))
    assert run.tool == "opensearch-benchmark"
    assert values(run) == {"throughput": 4100.5, "latency_mean": 45, "latency_p50": 40, "latency_p99.9": 300}


def test_a_one_off_task_has_a_time_but_no_rate():
    rows = [
        ("Median Throughput", "merge", "0", "ops/s"),
        ("100th percentile latency", "merge", "90000", "ms"),
        ("error rate", "merge", "0", "%"),
    ]
    run = parse(markdown(rally_rows() + rows))[-1]
    assert (run.valid, values(run)) == (True, {"latency_p100": 90000})


def test_a_task_that_wholly_failed_is_shown():
    rows = [("Median Throughput", "scroll", "", "ops/s"), ("error rate", "scroll", "100", "%")]
    run = parse(markdown(rally_rows() + rows))[-1]
    assert (run.valid, run.metrics, run.notes) == (False, (), ("error rate 100%",))


def test_a_backlog_gets_a_warning():
    assert "fell behind" in parse(markdown(rally_rows(search_latency="9000")))[1].notes[0]


def test_a_task_without_its_error_rate_is_cut_short():
    with pytest.raises(InputError, match="'search' has no error rate"):
        parse(markdown(rally_rows()[:-1]))


def test_a_comparison_of_two_races_is_refused():
    with pytest.raises(InputError, match="comparison"):
        parse("| Median Throughput | load | 10 | 12 | 2 | docs/s |\n")


def test_a_table_is_opensearch_benchmarks_when_the_reader_is():
    assert {run.tool for run in parse(markdown(rally_rows()), "opensearch-benchmark")} == {
        "opensearch-benchmark"
    }


@pytest.mark.parametrize(
    "text",
    [
        markdown(rally_rows()[:2]),
        separated([*rally_rows()[:1], ("Segment count", "", "7", "")]),
        '{"rally-version": "2.0.0", "results": {"op_metrics": []}}',
    ],
)
def test_a_whole_report_with_no_task_says_so(text):
    run = only(text)
    assert not run.valid
    assert run.notes[0].startswith("the report has no task")


def test_a_header_alone_is_cut_short():
    with pytest.raises(InputError, match="cut short"):
        parse(markdown(rally_rows()[:1]))
