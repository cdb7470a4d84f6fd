import pytest

from patchcost_analysis.inputs.errors import InputError
from patchcost_analysis.readers import parse
from support.measurements import only, values
from support.outputs import FIO_2_TEXT, FIO_PLAN, fio_job, fio_json, fio_report


def test_json_after_notes():
    run = only("disk: Saving output of prerun in disk.prerun.txt\nnote: {capped}\n" + fio_json())
    assert (run.case, run.operations, run.seconds) == ("disk read rw=randread bs=4k depth=1", 25000, 10)
    assert values(run) == {
        "throughput": 2500,
        "bandwidth": 9.765625,
        "latency_mean": 0.4,
        "latency_p50": 0.35,
        "latency_p99": 0.9,
    }


def test_version_2_is_in_microseconds_and_its_settings_are_not_guessed():
    clat = {"mean": 250.0, "percentile": {"99.000000": 800, "0.00": 0}}
    flow = {"io_bytes": 20480, "bw": 2048, "iops": 512, "runtime": 10000, "clat": clat}
    run = only(fio_json({"jobname": "old", "groupid": 0, "error": 0, "write": flow}))
    assert run.case == "old write"
    assert values(run) == {"throughput": 512, "bandwidth": 2, "latency_mean": 0.25, "latency_p99": 0.8}


def test_like_jobs_of_a_group_are_added_without_percentiles():
    run = only(fio_json(fio_job("a", iops=1000.0), fio_job("b", iops=4000.0)))
    assert run.case == "a+b read rw=randread bs=4k depth=1 jobs=2"
    assert values(run) == {"throughput": 5000, "bandwidth": 19.53125, "latency_mean": 0.4}


@pytest.mark.parametrize(
    "other", [fio_job(group=1), fio_job(options={"iodepth": "32"}), fio_job(direction="write")]
)
def test_groups_and_unlike_jobs_stay_apart(other):
    first, second = parse(fio_json(fio_job(), other))
    assert first.case != second.case
    assert values(first)["throughput"] == values(second)["throughput"] == 2500


def test_running_totals_give_one_run_and_repeats_give_several():
    totals = fio_json(fio_job(seconds=5, iops=900.0), at=995) + fio_json(at=1000) + fio_json(at=1000.2)
    assert values(only(totals))["throughput"] == 2500
    assert [run.run for run in parse(totals + fio_json(at=1010.5))] == [1, 2]


def test_servers_are_added_once_each():
    entries = [
        fio_job(hostname="a", seconds=5, iops=10.0),
        fio_job(hostname="b"),
        fio_job("All clients", iops=2510.0),
        fio_job(hostname="a"),
        fio_job(hostname="a"),
    ]
    assert values(only(fio_json(*entries, key="client_stats")))["throughput"] == 5000


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("fio: terminating on signal 2\n" + fio_json(), "interrupted"),
        (fio_json(fio_job(error=5)), "error 5"),
        (fio_json(fio_job(total_err=7)), "7 I/O errors"),
        (fio_json(fio_job(options={"time_based": "", "runtime": "1m"})), "10 s of a planned 60 s"),
        (fio_json(fio_job(read={"io_bytes": 0, "iops": 0})), "no I/O"),
        (FIO_PLAN + "fio: terminating on signal 2\n" + fio_report(), "interrupted"),
        (FIO_PLAN + fio_report().replace("err= 0", "err=28 (error=No space)"), "error 28 (error=No space)"),
        (FIO_PLAN + "verify: bad header offset 1, wanted 2 at file /x\n", "data verification failed"),
    ],
)
def test_a_broken_run_is_invalid(text, reason):
    run = only(text)
    assert not run.valid
    assert reason in run.notes[0]


def test_a_job_that_reached_its_size_before_its_time_limit_is_sound():
    assert only(fio_json(fio_job(options={"runtime": "60"}))).valid


def test_a_failed_job_spoils_its_group_alone():
    jobs = fio_job("a"), fio_job("b", direction="write", error=28), fio_job("c", group=1)
    assert [run.valid for run in parse(fio_json(*jobs))] == [False, False, True]


def test_a_rate_limit_makes_latency_the_result():
    assert only(fio_json(fio_job(options={"rate_iops": "2500"}))).primary == "latency_p99"


def test_a_value_of_the_wrong_type_is_named():
    with pytest.raises(InputError, match=r"jobs\[0\].read.iops is not a number"):
        parse(fio_json().replace("2500.0", '"fast"'))


def test_text_of_version_3():
    run = only(FIO_PLAN + fio_report())
    assert run.case == "disk read rw=randread bs=4k depth=8"
    assert values(run) == {
        "throughput": 2500,
        "bandwidth": 9.765625,
        "latency_mean": 0.395,
        "latency_p50": 0.35,
        "latency_p99": 0.9,
        "latency_p99.9": 2.1,
    }


def test_text_of_version_2():
    run = only(FIO_2_TEXT)
    assert (run.case, run.operations) == ("old write bs=1m depth=1", 3000)
    assert values(run) == {
        "throughput": 150,
        "bandwidth": 150,
        "latency_mean": 6.6,
        "latency_p50": 6,
        "latency_p99": 21,
    }


def test_text_with_a_dropped_carry_is_mended_from_the_counts():
    run = only(fio_report("IOPS=10.0k, BW=42.0MiB/s (45.1MB/s)(430MiB/10000msec)", count=109990))
    assert values(run)["throughput"] == 10999
    assert values(run)["bandwidth"] == pytest.approx(42.96, rel=0.002)


def test_text_below_one_iops_is_not_zero():
    run = only(fio_report("IOPS=0, BW=2048B/s (2048B/s)(20.0KiB/10000msec)", count=5))
    assert (run.valid, values(run)["throughput"]) == (True, 0.5)


def test_text_tells_running_totals_from_repeats():
    early = fio_report("IOPS=900, BW=3600KiB/s (3686kB/s)(3600KiB/1000msec)", count=900)
    runs = parse(FIO_PLAN + early + fio_report() + FIO_PLAN + fio_report())
    assert [(run.run, values(run)["throughput"]) for run in runs] == [(1, 2500), (2, 2500)]


def test_text_from_two_servers_needs_both_reports():
    plans = "".join(f"<{host}> {line}\n" for host in "ab" for line in FIO_PLAN.splitlines())
    total = fio_report().replace("disk:", "All clients:").partition("Run status")[0]
    assert values(only(plans + fio_report(pid=1) + fio_report(pid=2) + total))["throughput"] == 5000
    with pytest.raises(InputError, match="other servers"):
        parse(plans + fio_report())


def synced_json(count):
    times = {"mean": 5e6, "N": count, "percentile": {"50.000000": 4e6, "99.000000": 15e6}}
    return fio_json(fio_job(direction="write", sync={"total_ios": 0, "lat_ns": times}))


SYNCED_TEXT = (
    fio_report()
    .replace("read:", "write:")
    .replace("total=25000,0", "total=0,25000")
    .replace("    sync perc", "    sync (usec): min=900, max=20000, avg=5000.00, stdev=10.00\n    sync perc")
    .replace("50.00th=[   70]", "50.00th=[    4], 99.00th=[   15]")
)


@pytest.mark.parametrize("text", [synced_json(25000), SYNCED_TEXT], ids=["json", "text"])
def test_a_synced_write_is_judged_by_its_sync(text):
    run = only(text)
    names = ("sync_latency_mean", "sync_latency_p50", "sync_latency_p99", "latency_p99")
    assert ([values(run)[name] for name in names], run.primary) == ([5, 4, 15, 0.9], "sync_latency_p99")


def test_a_few_syncs_give_no_tail():
    run = only(synced_json(20))
    assert (run.primary, "sync_latency_p99" in values(run)) == ("throughput", False)


def both_ways(**options):
    write = fio_job(direction="write", iops=500.0)["write"]
    return parse(fio_json(fio_job(iops=2000.0, options=options, write=write)))


def test_a_mixed_job_has_a_total():
    *_, total = both_ways(rw="randrw")
    assert (total.case, total.operations) == ("disk total rw=randrw bs=4k depth=1", 25000)
    assert values(total) == {"throughput": 2500, "bandwidth": 9.765625, "latency_mean": 0.8}


def test_a_write_and_its_verify_pass_have_no_total():
    assert [run.case.split()[1] for run in both_ways(rw="write")] == ["read", "write"]


def test_a_mixed_job_that_stopped_early_is_invalid():
    assert [run.valid for run in both_ways(rw="randrw", time_based="", runtime="15")] == [False] * 3
