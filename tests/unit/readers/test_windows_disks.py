import pytest

from patchcost_analysis.inputs.errors import InputError
from patchcost_analysis.readers import parse
from support.measurements import only, values
from support.outputs import CRYSTAL_8, crystal, diskspd_text, diskspd_xml


@pytest.mark.parametrize("size", ["8192", "8KiB"])
def test_diskspd_text_gives_the_total_and_each_direction(size):
    total, read, write = parse(diskspd_text(size=size))
    assert total.case == "random total bs=8k depth=4 threads=1 writes=25%"
    assert [values(run)["throughput"] for run in (total, read)] == [4000, 3000]
    assert values(write) == {
        "throughput": 1000,
        "bandwidth": 7.8125,
        "latency_mean": 2.5,
        "latency_p50": 2,
        "latency_p99.9": 9,
    }


def test_diskspd_does_not_take_another_column_for_latency():
    text = diskspd_text().replace("AvgLat", "IopsStdDev")
    assert "latency_mean" not in values(parse(text)[0])


def test_diskspd_xml_adds_the_threads():
    run = only(diskspd_xml())
    assert run.case == "random write bs=4k depth=2 threads=2"
    assert values(run) == {"throughput": 200, "bandwidth": 0.78125, "latency_mean": 1.25, "latency_p99": 6}


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        (diskspd_text(seconds="4.00"), "stopped after 4 s"),
        (diskspd_text().partition("Results")[0] + "Error generating I/O requests\n", "Error generating"),
        (diskspd_xml("<Error>The test was interrupted</Error>"), "interrupted"),
    ],
)
def test_a_broken_diskspd_run_is_invalid(text, reason):
    run = parse(text)[0]
    assert not run.valid
    assert reason in run.notes[0]


def test_crystaldiskmark_8_converts_megabytes_and_skips_tests_not_run():
    assert {run.case: values(run) for run in parse(CRYSTAL_8)} == {
        "sequential read bs=1m depth=8 threads=1": {"throughput": 500, "bandwidth": 500, "latency_mean": 16},
        "random write bs=4k depth=32 threads=16": {
            "throughput": 10000,
            "bandwidth": 39.0625,
            "latency_mean": 151.2,
        },
        "random mixed bs=4k depth=1 threads=1 writes=30%": {
            "throughput": 1000,
            "bandwidth": 3.90625,
            "latency_mean": 0.99,
        },
    }


@pytest.mark.parametrize(
    ("row", "case"),
    [
        ("Sequential Read :  4.096 MB/s", "sequential read depth=1 threads=1"),
        ("Random Write 512KB :  4.096 MB/s", "random write bs=512k depth=1 threads=1"),
        ("Random Read 4KB (QD=32) :  4.096 MB/s [ 1000.0 IOPS]", "random read bs=4k depth=32 threads=1"),
        ("Sequential Write (T= 2) :  4,096 MB/s", "sequential write depth=1 threads=2"),
        ("Random Read 4KiB (Q=  8,T= 8) : 4.096 MB/s [ 1000.0 IOPS]", "random read bs=4k depth=8 threads=8"),
        ("[Read]\nSequential 1MiB (Q=  8, T= 1): 4.096 MB/s", "sequential read bs=1m depth=8 threads=1"),
    ],
)
def test_crystaldiskmark_3_to_7(row, case):
    run = only(crystal(row))
    assert (run.case, values(run)["bandwidth"]) == (case, 3.90625)


def test_a_bandwidth_that_contradicts_the_iops_is_left_out():
    run = only("[Read]\nRandom 4 KiB (Q= 1, T= 1): 40.000 MB/s [ 10000.0 IOPS]\n")
    assert values(run) == {"throughput": 10000}


def test_two_results_side_by_side_are_refused():
    with pytest.raises(InputError, match="line 1"):
        parse("Sequential Read : 100.000 MB/s 200.000 MB/s\n")
