import json
import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

from patchcost_analysis.inputs.errors import InputError
from patchcost_analysis.readers import parse
from patchcost_analysis.readers.patterns import problems
from support.measurements import values

RATE = {"regex": r"^rate: (\S+)$"}


def read(text, metrics=None, **keys):
    (run,) = parse(text, "extract", spec={"metrics": metrics or {"throughput": RATE}, **keys})
    return run


def test_patterns_see_the_spaces_as_printed_but_no_colours():
    run = read(
        "\x1b[1mrate:\x1b[0m 1.5e3\r\np99\t  250 us\r\ndone 3000 in 2000 ms, 0 failed\r\nrate: 1500\r\n",
        {"throughput": RATE, "latency_p99": {"regex": r"p99\t  (\d+) us", "scale": 0.001}},
        operations={"regex": r"done (\d+)"},
        seconds={"regex": r"in (\d+) ms", "scale": 0.001},
        errors={"regex": r"(\d+) failed"},
    )
    assert (run.valid, run.operations, run.seconds) == (True, 3000, 2)
    assert [(m.name, m.value, m.unit, m.better) for m in run.metrics] == [
        ("throughput", 1500, "ops/s", "higher"),
        ("latency_p99", 0.25, "ms", "lower"),
    ]


@pytest.mark.parametrize("path", ["a.b[1].c", "$.a.b[-1].c", ".a.b[1].c", 'a["x.y"]', "a.text"])
@pytest.mark.parametrize("indent", [None, 2])
def test_json_among_log_lines(path, indent):
    document = json.dumps({"a": {"b": [{"c": 1}, {"c": 7.5}], "x.y": 7.5, "text": "7.5"}}, indent=indent)
    run = read(f'[INFO] go\n[1] done\n{{"level": 1}}\n{document}\nbye\n', {"throughput": {"json": path}})
    assert values(run) == {"throughput": 7.5}


@pytest.mark.tools
def test_a_real_tool_agrees_with_its_own_reader(tmp_path):
    command = ["fio", f"--directory={tmp_path}", "--name=a", "--size=1m", "--output-format=json"]
    text = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    metrics = {
        "throughput": {"json": "jobs[0].read.iops"},
        "latency_p99": {"json": 'jobs[0].read.clat_ns.percentile["99.000000"]', "scale": 1e-6},
    }
    run = read(text, metrics, operations={"regex": r'"total_ios" : ([1-9]\d*)'})
    (own,) = parse(text)
    assert run.operations == own.operations == 256
    assert values(run) == pytest.approx({name: values(own)[name] for name in metrics})


@pytest.mark.parametrize(
    ("text", "source", "reason"),
    [
        ("refused\n", RATE, "its last line is 'refused'"),
        ("rate: 5\nrate: 6\n", RATE, "2 different values (5, 6)"),
        ("rate: 0\n", RATE, "0 is not a positive"),
        ("rate: -4\n", RATE, "-4 is not a positive"),
        ("rate: 1e999\n", RATE, "inf is not a positive"),
        ("rate: nan\n", RATE, "'nan' is not a plain number"),
        ("rate: 1,234\n", RATE, "tr -d ,"),
        ('{"a": {"rps": 1}}', {"json": "a.rate"}, "it has the keys rps"),
        ('{"a": []}', {"json": "a[0]"}, "a list of 0"),
        ('{"a": true}', {"json": "a"}, "'true' is not a plain number"),
        ('{"a": 1}\n{"a": 2}', {"json": "a"}, "2 different values"),
        ('[\n{"a": 1}\n,\n{"a": ', {"json": "a"}, "no whole JSON"),
    ],
)
def test_what_cannot_be_read_is_invalid_with_a_reason(text, source, reason):
    run = read(text, {"throughput": source})
    assert (run.valid, run.metrics) == (False, ())
    assert run.notes[0].startswith("throughput: ")
    assert reason in run.notes[0]


def test_errors_must_be_found_unless_they_are_optional():
    errors = {"regex": r"failed: (\d+)"}
    assert read("rate: 5\nfailed: 1", errors=errors).notes == ("the output reports 1 error",)
    assert not read("rate: 5", errors=errors).valid
    assert read("rate: 5", errors=errors | {"optional": True}).valid


def test_a_percentile_needs_its_sample():
    run = read("rate: 99", {"throughput": RATE, "latency_p99": RATE}, operations=RATE)
    assert (list(values(run)), run.notes) == (["throughput"], ("99 operations are too few for latency_p99",))


@pytest.mark.parametrize(
    ("spec", "place", "cause"),
    [
        ({"metrics": {}}, "metrics", "at least one"),
        ({"metrics": {"score": RATE}}, "metrics.score", "better: higher"),
        ({"metrics": {"cpu_per_op": RATE | {"better": "lower"}}}, "metrics.cpu_per_op", "another name"),
        ({"metrics": {"throughput": RATE | {"json": "a"}}}, "metrics.throughput", "not both"),
        ({"metrics": {"throughput": {"regex": "(a"}}}, "metrics.throughput.regex", "not a regular"),
        ({"metrics": {"throughput": {"regex": "(a)(b)"}}}, "metrics.throughput.regex", "has 2"),
        ({"metrics": {"throughput": {"json": "a..b"}}}, "metrics.throughput.json", "a path"),
        ({"metrics": {"throughput": RATE | {"scale": 0}}}, "metrics.throughput.scale", "above 0"),
        ({"metrics": {"throughput": RATE}, "error": RATE}, "error", "did you mean errors"),
        ({"metrics": {"throughput": RATE}, "seconds": "x"}, "seconds", "a mapping"),
    ],
)
def test_a_bad_spec_is_refused_with_its_place(spec, place, cause):
    ((where, sentence),) = problems(spec)
    assert (".".join(where), cause in sentence) == (place, True)
    with pytest.raises(InputError, match=f"extract.{place}"):
        parse("rate: 1", "extract", spec=spec)


def test_null_is_absent():
    source = RATE | dict.fromkeys(["json", "unit", "better", "scale"])
    assert values(read("rate: 2", {"throughput": source}, operations=None)) == {"throughput": 2}


KEYS = st.sampled_from(["metrics", "throughput", "regex", "json", "scale", "unit", "better", "errors"])


@given(st.recursive(st.none() | st.floats() | st.text("a.[]()0"), lambda part: st.dictionaries(KEYS, part)))
def test_any_spec_is_either_refused_or_usable(spec):
    assert problems(spec) or parse('{"a": 1}', "extract", spec=spec)
