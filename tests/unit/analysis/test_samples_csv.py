import csv
import io
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from patchcost_analysis.comparison import analyse
from patchcost_analysis.inputs.cells import protect, unprotect
from patchcost_analysis.inputs.errors import CellError, InputError
from patchcost_analysis.inputs.numbers import parse_numbers
from patchcost_analysis.report import render
from support.results import primary, rows, write_csv

HEADER = "host,block,variant,workload,metric,value,unit,better\n"
CLEAN = HEADER + "".join(
    f"web1,{block},{variant},http,throughput,{value},req/s,higher\n"
    for block, pair in enumerate([(1200.5, 1100.25), (1210.5, 1090.75), (1190.5, 1105.5)], 1)
    for variant, value in zip(("nopti", "pti"), pair, strict=True)
)
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")
SAVED = {
    "semicolons": EUROPEAN.encode(),
    "grouped": re.sub(r";1(\d{3})", r";1.\1", EUROPEAN).encode(),
    "spaced groups": re.sub(r";1(\d{3})", ";1\u00a0\\1", EUROPEAN).encode("cp1252"),
    "quoted groups": re.sub(r",1(\d{3}\.\d+)", r',"1,\1"', CLEAN).encode(),
    "unicode text": CLEAN.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"),
    "bom and cr": CLEAN.replace("\n", "\r").encode("utf-8-sig"),
    "case": (HEADER.upper() + CLEAN.removeprefix(HEADER).replace("hi", "Hi").replace("thr", "Thr")).encode(),
    "spaces": CLEAN.replace(",", " , ").encode(),
    "empty rows": CLEAN.replace("higher\n", "higher\n\n,,,,,,,\n  \n").encode(),
    "title": f'sep=,\n"PTI, March",,\n\n{CLEAN}'.encode(),
    "more columns": CLEAN.replace("\n", ",note,\n").encode(),
    "header again": CLEAN.replace("web1,2,nopti", f"{HEADER}web1,2,nopti").encode(),
    "float blocks": CLEAN.replace(",1,pti", ",1.0,pti").encode(),
    "pasted from a chat": f"```csv\n{CLEAN}```\n".encode(),
    "no last newline": CLEAN.rstrip().encode(),
}
REFUSED = {
    "": "not a samples CSV",
    "Running 10s test @ http://x/\n": "patchcost read",
    HEADER: "no samples",
    CLEAN.replace(",better", ""): "row 1: the header lacks better",
    CLEAN.replace("better", "better,Value"): "two columns are named value",
    CLEAN[:-12]: "row 7: the file ends in the middle of a row",
    CLEAN.replace("1210.5", "fast"): "row 4: value 'fast' is not a number",
    CLEAN.replace("1210.5", "1_210"): "row 4: value '1_210' is not a number",
    CLEAN.replace("1210.5", "inf"): "row 4: value 'inf'",
    CLEAN.replace("1210.5", "1210,5"): "row 4: more fields",
    CLEAN.replace("1200.5", "1,200,5"): "row 2: more fields",
    CLEAN.replace("1210.5", "1,210,5"): "row 4: more fields",
    CLEAN.replace("1210.5", '"1210.5'): "row 4: a quote is never closed",
    CLEAN.replace("1210.5", '"1210,5"'): "different decimal marks",
    CLEAN.replace("1210.5,req/s", "1.2,kreq/s"): "row 4: unit is 'kreq/s', but 'req/s' in row 2",
    CLEAN.replace("1210.5,req/s,higher", "1,req/s,lower"): "row 4: better is 'lower'",
    CLEAN.replace("higher", "more"): "row 2: better 'more' must be higher or lower",
    CLEAN.replace(",2,pti", ",2,PTI"): "row 5: variant 'PTI' looks like 'pti'",
    CLEAN.replace("2,pti,http", "2,pti,http."): "row 5: workload 'http.' looks like 'http'",
    CLEAN.replace(",2,pti", ",,pti"): "row 5: block is empty",
    CLEAN.replace("better", "better,run")
    .replace("higher", "higher,1")
    .replace(",2,", ",1,"): "row 4: an earlier",
}


def comparisons(path, data):
    path.write_bytes(data)
    return analyse(path).comparisons


@pytest.mark.parametrize("form", SAVED)
def test_a_file_as_people_save_it(tmp_path, form):
    assert comparisons(tmp_path / "a.csv", SAVED[form]) == comparisons(tmp_path / "b.csv", CLEAN.encode())


@pytest.mark.parametrize("text", REFUSED, ids=REFUSED.values())
def test_a_bad_file_is_refused_with_its_place_and_cause(tmp_path, text):
    with pytest.raises(InputError, match=rf"bad\.csv.*{re.escape(REFUSED[text])}"):
        comparisons(tmp_path / "bad.csv", text.encode())


@pytest.mark.parametrize(("cell", "point_is_usual"), [("1,234", True), ("1,234", False), ("1.234", False)])
def test_an_ambiguous_number_is_refused_unless_another_settles_it(cell, point_is_usual):
    with pytest.raises(CellError, match="could be a decimal or a number in the thousands"):
        parse_numbers(["12", cell], point_is_usual=point_is_usual)
    expected = 1.234 if "," in cell else 1234
    assert parse_numbers(["0,5", cell], point_is_usual=point_is_usual).tolist() == [0.5, expected]


def test_the_baseline(tmp_path):
    path = write_csv(tmp_path / "s.csv", rows({"pti": [80], "nopti": [100]}))
    assert "names no baseline, so pti was taken" in analyse(path).study.notes[0]
    chosen = analyse(path, "nopti")
    assert (primary(chosen).change_pct, chosen.study.notes) == (pytest.approx(-20), ())
    with pytest.raises(InputError, match="can be one of: pti, nopti"):
        analyse(path, "stock")


@pytest.mark.parametrize(
    ("metrics", "marked", "expected"),
    [(["a", "throughput"], None, "throughput"), (["b", "a"], None, "b"), (["throughput", "a"], "a", "a")],
)
def test_the_primary_metric(tmp_path, metrics, marked, expected):
    values = {"nopti": [1], "pti": [2]}
    table = [row for metric in metrics for row in rows(values, metric=metric, primary=metric == marked)]
    assert primary(analyse(write_csv(tmp_path / "s.csv", table))).metric == expected


def test_invalid_and_empty_rows_are_left_out(tmp_path):
    table = rows({"nopti": [100] * 4, "pti": [90, 90, 90, ""]}, valid="")
    table += rows({"pti": [9000]}, valid="FALSE", reason="errors")
    table += rows({"nopti": [9000]}, valid="no")
    analysis = analyse(write_csv(tmp_path / "s.csv", table))
    assert (primary(analysis).n, primary(analysis).change_pct) == (3, pytest.approx(-10))
    assert {item.reason for item in analysis.left_out} == {
        "the row has no value",
        "errors",
        "no reason given",
    }


def test_a_bad_boot_without_a_reason_is_still_told_in_a_sentence(tmp_path):
    table = rows({"nopti": [100]}, outcome="run") + rows({"pti": [""]}, outcome="bad-boot")
    found = primary(analyse(write_csv(tmp_path / "s.csv", table)))
    assert found.reason == "in 1 trial, pti did not boot, or came up in the wrong state"


def test_names_stay_text(tmp_path):
    names = ["NA", "=1+1", "@x", "-2", "'=y", "007"]
    analysis = analyse(write_csv(tmp_path / "s.csv", rows({protect(name): [1] for name in names})))
    assert list(analysis.study.baselines) == names
    cells = [cell for row in csv.reader(io.StringIO(render(analysis, "csv"))) for cell in row]
    assert not [cell for cell in cells if cell.startswith(("=", "+", "-", "@"))]


@given(st.text("'=+-@\t a"))
def test_protection_can_be_undone(text):
    assert unprotect(protect(text)) == text


@settings(max_examples=30)
@given(st.integers(0, len(CLEAN)), st.integers(0, 9), st.text(',;"\n .-0e', max_size=3))
def test_a_damaged_file_is_read_or_refused_but_never_crashes(tmp_path_factory, start, length, junk):
    path = tmp_path_factory.mktemp("damaged") / "s.csv"
    path.write_text(CLEAN[:start] + junk + CLEAN[start + length :])
    try:
        text = render(analyse(path), "json")
    except InputError as error:
        assert str(path) in str(error)
    else:
        assert '"comparisons"' in text


@pytest.mark.parametrize("title", ["HostClass", "hostclass", "Host class", "HOST-CLASS"])
def test_a_column_is_found_however_its_words_are_joined(tmp_path, title):
    text = CLEAN.replace("better", f"better,{title}").replace("higher", "higher,xeon")
    assert {each.host_class for each in comparisons(tmp_path / "s.csv", text.encode())} == {"xeon"}


@pytest.mark.parametrize("count", [498, 499, 500, 1200])
def test_rows_keep_their_numbers_in_a_long_file(tmp_path, count):
    text = HEADER + "\n" + "".join(f"h,{n},a,http,throughput,{n + 1},req/s,higher\n" for n in range(count))
    for last, cause in (
        ("h,0,b,http,throughput,x,req/s,higher", "value 'x'"),
        ('h,0,"b', "a quote is never"),
    ):
        with pytest.raises(InputError, match=f"row {count + 3}: {cause}"):
            comparisons(tmp_path / "s.csv", (text + last).encode())


def test_a_misspelt_column_is_pointed_out(tmp_path):
    (tmp_path / "s.csv").write_text(CLEAN.replace("better", "better,host_clas").replace("higher", "higher,x"))
    assert "If it is `host_class`, rename it" in analyse(tmp_path / "s.csv").study.notes[0]
