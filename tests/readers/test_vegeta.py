import pytest

from patchcost_analysis.readers import parse
from readers.outputs import only, values, vegeta, vegeta_json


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
