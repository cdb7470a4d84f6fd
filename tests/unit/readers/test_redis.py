import pytest

from patchcost_analysis.inputs.errors import InputError
from patchcost_analysis.readers import parse
from support.measurements import only, values
from support.outputs import REDIS_CSV, REDIS_HEADER, REDIS_QUIET, redis_text

FIGURES = {
    "throughput": 81000.5,
    "latency_mean": 0.4,
    "latency_p50": 0.35,
    "latency_p95": 0.6,
    "latency_p99": 0.9,
}
BARE = REDIS_CSV.replace('"', "")


@pytest.mark.parametrize(
    "text",
    [REDIS_CSV, redis_text(), BARE, BARE.replace(",", "\t"), BARE.replace(",", ";").replace(".", ",")],
    ids=["csv", "text", "unquoted", "tabs", "semicolons"],
)
def test_every_full_form_gives_the_same_run(text):
    run = only(text)
    assert (run.case, run.notes, values(run)) == ("SET", (), FIGURES)


def test_quiet_skips_progress():
    assert values(only(REDIS_QUIET)) == {"throughput": 81000.5, "latency_p50": 0.35}


def test_old_text_has_bounds_but_no_percentiles():
    text = "====== GET ======\r  50000 requests completed in 5.00 seconds\r99.50% <= 1 milliseconds\r"
    runs = parse((text + "10000.00 requests per second\r") * 2)
    assert [(run.run, values(run)) for run in runs] == [
        (1, {"throughput": 10000}),
        (2, {"throughput": 10000}),
    ]


def test_old_csv_keeps_names_apart_and_follows_the_rename():
    text = '"PING_BULK","10.00"\n"LPUSH","20.00"\n"LPUSH (needed to benchmark LRANGE)","30.00"\n'
    assert [run.case for run in parse(text)] == ["PING_MBULK", "LPUSH", "LPUSH (needed to benchmark LRANGE)"]


def test_a_name_with_quotes_and_commas():
    name = 'set k ["1","2.50"]'
    run = only(REDIS_CSV.replace("SET", name))
    assert (run.case, values(run)) == (name, FIGURES)


def test_other_settings_are_another_case():
    assert only(redis_text(clients=200)).case == "SET clients=200"


@pytest.mark.parametrize(
    ("text", "warning"), [(redis_text(seconds="0.50"), "only 0.5 s"), (redis_text(threads="yes"), "250 ms")]
)
def test_a_coarse_timing_gets_a_warning(text, warning):
    run = only(text)
    assert run.valid
    assert warning in run.notes[0]


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        (REDIS_HEADER, "no rows"),
        (REDIS_HEADER + "Error from server: NOAUTH\n", "NOAUTH"),
        ("Could not connect to Redis at db:6379: Connection refused\n", "refused"),
        ("SET: inf requests per second\n", "too short"),
        ("Error from server: OOM\nSET: 90000.00 requests per second\n", "OOM"),
    ],
)
def test_a_broken_run_is_invalid(text, reason):
    run = only(text)
    assert not run.valid
    assert reason in run.notes[0]


def test_a_version_that_stops_at_an_error_keeps_its_earlier_tests():
    runs = parse(REDIS_QUIET + "GET: rps=0.0 (overall: 0.0)\rError from server: WRONGTYPE\n")
    assert [(run.case, run.valid) for run in runs] == [("SET", True), ("GET", False)]


def test_a_file_that_ends_in_progress_is_cut_short():
    with pytest.raises(InputError, match="cut short"):
        parse(REDIS_QUIET + "GET: rps=100.0 (overall: 100.0)\r")


def test_a_cut_header_is_not_an_empty_result():
    with pytest.raises(InputError, match="cut short"):
        parse(REDIS_HEADER[:40])


def test_a_spreadsheet_s_title_and_empty_column_are_skipped():
    assert values(only(REDIS_CSV.replace("\n", ',""\n'))) == FIGURES
    assert only('"After the patch",""\n"SET","81000.50"\n').case == "SET"


def test_a_grouped_number_is_refused_not_guessed():
    with pytest.raises(InputError, match="line 2: '81,000' is not a plain number"):
        parse(REDIS_CSV.replace("81000.50", "81,000"))


def at_a_fixed_rate(rate):
    table = "avg min p50 p95 p99 max\n" + " ".join([f"{rate}.000"] * 6)
    summary = f"RPS Summary:\n  target RPS: {rate}.00\n  RPS distribution (reqs/sec):\n{table}\n\nLatency by"
    return redis_text().replace("Latency by", summary)


def test_valkeys_table_of_rates_is_not_its_latency():
    run = only(at_a_fixed_rate(81000))
    assert (run.case, run.valid, run.primary, values(run)) == ("SET rate=81000", True, "latency_p99", FIGURES)


def test_a_missed_rate_is_invalid():
    run = only(at_a_fixed_rate(100000))
    assert not run.valid
    assert "reached 81%" in run.notes[0]


@pytest.mark.parametrize(("output", "primary"), [(REDIS_CSV, "latency_p99"), (REDIS_QUIET, "latency_p50")])
def test_other_forms_take_the_rate_from_their_own_echoed_command(output, primary):
    paced, free = parse(f"$ valkey-benchmark --rps 81000\n{output}$ valkey-benchmark -t set\n{output}")
    assert [(run.case, run.primary) for run in (paced, free)] == [
        ("SET rate=81000", primary),
        ("SET", "throughput"),
    ]


def test_valkey_without_a_server():
    assert not only("Could not connect to server at 127.0.0.1:6379: Connection refused\n").valid
