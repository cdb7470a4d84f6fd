import pytest

from patchcost_analysis.readers import parse
from support.measurements import only, values
from support.outputs import PGBENCH_9, pgbench


def test_old_and_new_versions_give_the_same_case_and_rate():
    new, old = parse(pgbench() + PGBENCH_9)
    assert new.case == old.case == "tpcb-like scale=10 clients=8"
    assert values(new) == {"throughput": 500.125, "latency_mean": 16}
    assert values(old) == {"throughput": 500.125}


def test_figures_for_each_script_do_not_replace_the_total():
    scripts = (
        "SQL script 1: /a/buy.sql\n - latency average = 3.000 ms\nSQL script 2: <builtin: select only>\n"
    )
    run = only(pgbench() + scripts)
    assert (run.case, values(run)["latency_mean"]) == ("buy.sql+select-only scale=10 clients=8", 16)


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        (pgbench(more="number of failed transactions: 10000 (25.000%)\n"), "10000 of 40000"),
        (pgbench(more="number of transactions skipped: 900 (2.913%)\n"), "skipped"),
        (pgbench(more="rate limit schedule lag: avg 9000.000 (max 18000.000) ms\n"), "missed its rate"),
        (pgbench(processed="5001"), "of a planned 60 s"),
        (pgbench(processed="0").partition("latency")[0], "no transaction"),
        (pgbench() + "pgbench: error: Run was aborted; the above results are incomplete.\n", "aborted"),
        ("Client 3 aborted in state 4: ERROR: deadlock detected\n" + PGBENCH_9, "deadlock"),
        (PGBENCH_9.replace("800/800", "700/800"), "only 700 of 800"),
        ("pgbench: error: connection to server failed\n", "no run took place"),
    ],
)
def test_a_broken_run_is_invalid(text, reason):
    run = only(text)
    assert not run.valid
    assert reason in run.notes[0]


def test_a_fixed_rate_makes_latency_the_result():
    run = only("$ pgbench -R 500 -T 60\n" + pgbench(more="rate limit schedule lag: avg 0.2 (max 9.0) ms\n"))
    assert (run.case, run.valid, run.primary) == (
        "tpcb-like scale=10 clients=8 rate=500",
        True,
        "latency_mean",
    )
