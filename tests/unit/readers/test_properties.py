"""What must hold for every tool's output, however it was saved or damaged."""

import contextlib
import math
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from patchcost_analysis.inputs.errors import InputError
from patchcost_analysis.readers import parse, read_file
from support.measurements import only, values
from support.outputs import EVERY_FORM, fio_job, fio_json, wrk

forms = st.sampled_from(sorted(EVERY_FORM))
SHELL_LINES = [
    "$ ./bench.sh | tee out",
    "PS C:\\> .\\bench.ps1",
    "```",
    "real\t0m10.012s",
    "Last login: today",
    "",
]
DAMAGE = ["", "0", "-1", "nan", "1e999", "9" * 400, "null", "[]", "{}", '"', ",", "|", "\n", "\\ud800", "٣"]


@given(
    name=forms,
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    newline=st.sampled_from(["\n", "\r\n", "\r", "\r\r\n"]),
    line=st.sampled_from(["{}", "    {}  ", "\x1b[1;32m{}\x1b[0m", "> {}", "2024-05-01T10:00:00.123Z {}"]),
    before=st.lists(st.sampled_from(SHELL_LINES), max_size=3),
    after=st.lists(st.sampled_from(SHELL_LINES), max_size=3),
)
def test_the_way_of_saving_changes_nothing(tmp_path_factory, name, encoding, newline, line, before, after):
    lines = [*before, *EVERY_FORM[name].splitlines(), *after]
    path = tmp_path_factory.getbasetemp() / "saved"
    path.write_bytes(newline.join(line.format(each) for each in lines).encode(encoding))
    assert read_file(path) == parse(EVERY_FORM[name])


@pytest.mark.parametrize("name", sorted(EVERY_FORM))
def test_no_cut_gives_a_figure_that_the_whole_file_lacks(name):
    def figures(text):
        return {(run.case, metric) for run in parse(text) if run.valid for metric in run.metrics}

    text = EVERY_FORM[name]
    whole = figures(text)
    assert whole
    for end in range(len(text)):
        with contextlib.suppress(InputError):
            assert figures(text[:end]) <= whole, text[:end]


@settings(max_examples=300)
@given(name=forms, edits=st.lists(st.tuples(st.integers(0, 999), st.sampled_from(DAMAGE)), max_size=3))
def test_damage_gives_a_message_or_a_well_formed_result(name, edits):
    tokens = re.findall(r"[\d.]+|\w+|\s+|.", EVERY_FORM[name])
    for position, replacement in edits:
        tokens[position % len(tokens)] = replacement
    with contextlib.suppress(InputError):
        for run in parse("".join(tokens)):
            assert run.metrics if run.valid else run.notes
            assert all(math.isfinite(metric.value) for metric in run.metrics)
            assert all(metric.value > 0 for metric in run.metrics) or not run.valid


@given(st.lists(st.integers(1, 10**6), min_size=1, max_size=8))
def test_a_group_s_rate_is_the_sum_of_its_jobs(rates):
    run = only(fio_json(*(fio_job(iops=float(rate)) for rate in rates)))
    assert values(run)["throughput"] == sum(rates)


@given(requests=st.integers(1000, 10**9), share=st.floats(0, 1))
def test_no_error_goes_unmentioned(requests, share):
    errors = max(1, int(requests * share))
    run = only(wrk(requests, requests / 10, f"  Non-2xx or 3xx responses: {errors}\n"))
    assert run.notes[0].startswith(f"{errors} of {requests}")
    assert run.valid == (errors * 1000 <= requests)
