import pytest

from support.measurements import only, values
from support.outputs import dd


def test_each_record_is_a_call():
    run = only("^C" + dd(reads="3001+0"))
    assert (run.case, run.valid, run.operations, run.seconds) == ("copy bs=1", True, 6001, 2)
    assert [(metric.value, metric.unit) for metric in run.metrics] == [(3000.5, "calls/s")]


@pytest.mark.parametrize(
    "copied",
    [
        "8388608 bytes (8.4 MB, 8.0 MiB) copied, 0.5 s, 16.8 MB/s",
        "8388608 bytes (8,4 MB) copied, 0,5 s, 16,8 MB/s",
        "8388608 bytes transferred in 0.500000 secs (16777216 bytes/sec)",
    ],
)
def test_larger_blocks_give_bandwidth_and_progress_is_skipped(copied):
    run = only("1048576 bytes (1.0 MB, 1.0 MiB) copied, 1 s, 1.0 MB/s\r" + dd("8+0", "8+0", copied))
    assert (run.case, values(run)) == ("copy bs=1m", {"throughput": 32, "bandwidth": 16})


def test_a_short_last_record_does_not_change_the_block_size():
    assert only(dd("10+1", "10+1", "41000 bytes copied, 4.1e-05 s, 1 GB/s")).case == "copy bs=4k"


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        (dd("0+0", "0+0", "0 bytes copied, 0.1 s, 0.0 kB/s"), "nothing was copied"),
        (dd(reads="3002+0"), "3002 records were read but 3000 written"),
        ("dd: error writing 'x': No space left on device\n" + dd(), "No space"),
        (dd() + "dd: closing output file 'x': Input/output error\n", "Input/output"),
        ("dd: failed to open 'x': Permission denied\n", "Permission denied"),
    ],
)
def test_a_broken_run_is_invalid(text, reason):
    run = only(text, "dd")
    assert not run.valid
    assert reason in run.notes[0]
