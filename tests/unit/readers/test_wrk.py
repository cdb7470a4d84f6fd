import pytest

from patchcost_analysis.inputs.errors import InputError
from patchcost_analysis.readers import parse
from support.measurements import only, values
from support.outputs import wrk, wrk2


def sockets(connect=0, read=0, timeout=0):
    return f"  Socket errors: connect {connect}, read {read}, write 0, timeout {timeout}\n"


def titled(title, report, options=""):
    return f"-----\n {title}\n wrk -H 'Host: x' -c 64 http://web1:8080/json {options}\n-----\n{report}"


def test_figures_are_in_the_standard_units():
    run = only(wrk(p99="1.25s"))
    assert (run.tool, run.case, run.valid, run.notes) == ("wrk", "/json connections=64", True, ())
    assert (run.operations, run.seconds, run.primary) == (200000, 10, "throughput")
    assert values(run) == {
        "throughput": 20000,
        "bandwidth": 3,
        "latency_mean": 0.85,
        "latency_p50": 0.7,
        "latency_p75": 0.95,
        "latency_p90": 2,
        "latency_p99": 1250,
    }


def test_cases_ignore_the_host_but_not_the_path_or_connections():
    log = wrk() + wrk(url="https://[::1]:9/json") + wrk(url="http://web1") + wrk(connections=8)
    assert [(run.case, run.run) for run in parse(log)] == [
        ("/json connections=64", 1),
        ("/json connections=64", 2),
        ("/ connections=64", 1),
        ("/json connections=8", 1),
    ]


@pytest.mark.parametrize("p99", ["0.00us", "1.00ms", "9.00s"], ids=["zero", "falling", "above the maximum"])
def test_an_impossible_percentile_is_left_out(p99):
    run = only(wrk(p99=p99))
    assert run.valid
    assert "latency_p99" not in values(run)
    assert values(run)["latency_p90"] == 2


@pytest.mark.parametrize(
    ("errors", "valid", "note"),
    [
        ("  Non-2xx or 3xx responses: 201\n", False, "201 of 200000 responses were errors"),
        ("  Non-2xx or 3xx responses: 200\n", True, "200 of 200000 responses were errors"),
        (sockets(read=900), False, "900 socket read or write errors"),
        (sockets(connect=3), False, "3 connect errors on 64 connections"),
        (sockets(timeout=2000), True, "2000 timeouts"),
        (sockets(timeout=2001), False, "2001 timeouts"),
    ],
)
def test_errors_are_always_noted_and_many_make_the_run_invalid(errors, valid, note):
    run = only(wrk(errors=errors))
    assert run.valid == valid
    assert note in run.notes[0]


def test_a_run_without_requests_is_invalid():
    assert only(wrk(requests=0, rate=0)).notes == ("no operation completed",)


def test_an_interrupted_run_is_invalid():
    assert only(wrk(requests=60000)).notes == ("stopped after 3 s of a planned 10 s",)


def test_a_length_that_the_heading_rounded_up_is_not_a_short_run():
    assert only(wrk(requests=90 * 20000).replace("Running 10s", "Running 2m")).valid


def test_techempower_skips_preparation_and_names_pipelining():
    log = (
        titled("Running Primer app", wrk(rate=19000))
        + titled("Running Warmup app", wrk(rate=19500))
        + titled("Concurrency: 64 for app", wrk(), "-s pipeline.lua -- 16")
        + titled("Concurrency: 64 for app", "unable to connect to web1:8080 Connection refused\n")
    )
    pipelined, refused = parse(log)
    assert (pipelined.case, values(pipelined)["throughput"]) == ("/json connections=64 pipeline=16", 20000)
    assert (refused.case, refused.valid, refused.metrics) == ("/json connections=64", False, ())
    assert "Connection refused" in refused.notes[0]


def test_a_warm_up_alone_is_no_result():
    assert not only(titled("Running Warmup app", wrk())).valid


def test_a_log_that_ends_under_a_title_is_cut_short():
    with pytest.raises(InputError, match="cut short"):
        parse(wrk() + titled("Concurrency: 128 for app", ""))


def test_a_run_that_died_does_not_hide_the_next():
    died, sound = parse(wrk().partition("  Thread Stats")[0] + wrk())
    assert (died.valid, sound.valid) == (False, True)


def test_wrk2_is_judged_by_its_corrected_latency():
    run = only(wrk2())
    assert (run.tool, run.valid, run.primary) == ("wrk2", True, "latency_p99")
    assert (values(run)["latency_p99"], values(run)["latency_p99.9"]) == (8, 52800)
    assert "latency_p99.99" not in values(run), "6,000 requests do not reach that far"


def test_wrk2_must_reach_the_rate_on_its_command_line():
    assert only("$ wrk -c8 -R 100 http://web1/\n" + wrk2()).valid
    missed = only("$ ./wrk2 -c8 \\\n  -R2k http://web1/\n" + wrk2())
    assert (missed.case, missed.valid) == ("/ connections=8 rate=2000", False)
    assert "reached 5% of the 2000" in missed.notes[0]


def test_wrk2_shows_a_missed_rate_by_its_backlog():
    assert "missed its rate" in only(wrk2(mean="20.00s")).notes[0]


def test_wrk2_without_calibration_gets_a_warning():
    run = only(wrk2(calibrated=False))
    assert run.valid
    assert "calibration" in run.notes[0]
