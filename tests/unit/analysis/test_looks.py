"""`blocks: auto`: what a look decides, and that later reports say the same."""

import math
import subprocess
import sys

import pytest

from patchcost_analysis import comparison, report
from patchcost_analysis.comparison import auto_plan, looks, stopping
from patchcost_analysis.comparison.analysis import analyse_study
from patchcost_analysis.comparison.auto_plan import RunNoise
from patchcost_analysis.inputs.errors import InputError
from patchcost_analysis.results.models import LookPlan
from patchcost_analysis.study.model import Study
from patchcost_analysis.study.samples.table import Sample, frame_of
from support.results import Campaign, primary, proc

CLASS = "2 x Xeon E5-2680 v4, Debian 12"

# As the first release stored it.
PLAN = {"blocks": [4, 6, 8, 12], "confidence": 0.99}


def auto(folder, speeds=None, *, blocks=12, **keys):
    return Campaign(folder, speeds, blocks=blocks, runs=1, looks=keys.pop("plan", PLAN), **keys)


def play(campaign, blocks, host="web1", **keys):
    for block in blocks:
        for variant in campaign.speeds:
            campaign.trial(host, block, variant, **keys)


def test_the_runner_can_import_the_plan_without_the_heavy_libraries():
    module = "patchcost_analysis.comparison.looks"
    code = f"import sys, {module}; print({{'numpy', 'pandas', 'scipy'}} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_a_look_is_taken_only_at_the_planned_points(tmp_path):
    campaign = auto(tmp_path)
    play(campaign, [1, 2, 3])
    campaign.trial("web1", 4, "nopti")
    assert looks.take(tmp_path, CLASS) is None
    campaign.trial("web1", 4, "pti")
    play(campaign, [5])
    assert looks.take(tmp_path, CLASS) == looks.LookResult(4, {("pti", "http")})
    assert looks.take(tmp_path, "another class") is None


def test_a_folder_is_analysed_by_its_own_plan(tmp_path):
    play(auto(tmp_path, plan={"blocks": [3, 5], "confidence": 0.98}), [1, 2, 3, 4])
    assert looks.take(tmp_path, CLASS).blocks == 3
    assert primary(comparison.analyse(tmp_path)).confidence == 0.98


def test_a_campaign_without_looks_cannot_be_looked_at(tmp_path):
    with pytest.raises(InputError, match="planned no looks"):
        looks.take(Campaign(tmp_path).play(), CLASS)


def look(campaign, blocks, variants=(), workloads=()):
    campaign.event("look", host_class=CLASS, blocks=blocks, variants=variants, workloads=workloads)


def reschedule(campaign, **blocks):
    campaign.write("schedule.json", {"seed": 7, "hosts": blocks})


def stopped_with_an_overrun(folder, **late):
    """web2 is slow: its first block ends fifth, and would take the verdict back."""
    campaign = auto(folder, hosts=("web1", "web2"), blocks=6)
    campaign.trial("web2", 1, "nopti")
    play(campaign, [1, 2, 3, 4])
    assert looks.take(folder, CLASS).decided == {("pti", "http")}
    campaign.speeds["pti"] = 2
    campaign.trial("web2", 1, "pti", **late)
    seen = looks.take(folder, CLASS)
    assert seen == looks.LookResult(4, {("pti", "http")})
    look(campaign, 4, ["pti"], ["http"])
    reschedule(campaign, web1=[["nopti", "pti"]] * 4, web2=[["nopti", "pti"]])
    return campaign.finish()


def test_the_report_and_its_csv_keep_to_the_blocks_that_the_look_saw(tmp_path):
    analysis = comparison.analyse(stopped_with_an_overrun(tmp_path))
    c = primary(analysis)
    assert (c.outcome, c.n, c.stopped_after, c.confidence, c.flags) == ("worse", 4, 4, 0.99, ())
    assert (math.log1p(c.high_pct / 100) - c.estimate.mean) / c.estimate.error == pytest.approx(
        5.841, abs=0.001
    )
    assert not analysis.warnings
    text = " ".join(report.render(analysis, "text").split())
    assert "Measuring stopped after 4 blocks, once the answer was known." in text
    assert "99% interval" in text
    assert "95%" not in text
    (tmp_path / "samples.csv").write_text(report.render(analysis, "csv"))
    again = primary(comparison.analyse(tmp_path / "samples.csv"))
    assert (again.n, again.stopped_after, again.high_pct) == (4, 4, pytest.approx(c.high_pct))


def test_a_variant_that_breaks_after_its_look_has_still_failed(tmp_path):
    assert primary(comparison.analyse(stopped_with_an_overrun(tmp_path, ending="boot"))).status == "failed"


def test_a_campaign_that_ends_between_looks_uses_every_block_at_the_wider_level(tmp_path):
    play(auto(tmp_path, {"nopti": 1, "pti": 1}, noise=0.05), [1, 2, 3, 4, 5])
    assert looks.take(tmp_path, CLASS) == looks.LookResult(4, set())
    analysis = comparison.analyse(tmp_path)
    c = primary(analysis)
    assert (c.n, c.confidence, c.stopped_after) == (5, 0.99, None)
    assert "unfinished" in analysis.warnings[0]


def test_a_dropped_workload_is_neither_missing_nor_failed(tmp_path):
    speeds = iter([0.7, 1.2] * 4)
    campaign = auto(
        tmp_path,
        {"nopti": 1, "pti": lambda workload, case: 0.8 if workload == "http" else next(speeds)},
        cases=(("http", "/json"), ("api", "/a")),
        blocks=6,
    )
    play(campaign, [1, 2, 3, 4])
    assert looks.take(tmp_path, CLASS).decided == {("pti", "http")}
    campaign.trial("web1", 5, "nopti")
    look(campaign, 4, workloads=["http"])
    campaign.cases = campaign.cases[1:]
    campaign.trial("web1", 5, "pti", ending="lost")
    campaign.trial("web1", 5, "pti", attempt=2)
    play(campaign, [6])
    assert looks.take(tmp_path, CLASS) == looks.LookResult(6, {("pti", "http")})
    analysis = comparison.analyse(campaign.finish())
    http, api = analysis.primaries
    assert (http.n, http.outcome, http.flags, http.variant_invalid_runs) == (4, "worse", (), 0)
    assert (api.n, api.stopped_after) == (6, None)
    assert [item.cases for item in analysis.left_out] == [("api /a",)]
    assert not any("planned runs" in warning for warning in analysis.warnings)


def test_failed_and_skipped_variants_are_decided(tmp_path):
    campaign = auto(tmp_path, {"nopti": 1, "pti": 1, "other": 1}, skipped={"other": "no PCID here"})
    for block in (1, 2, 3, 4):
        campaign.trial("web1", block, "nopti")
        campaign.trial("web1", block, "pti", ending="boot" if block < 3 else "abandoned")
    assert looks.take(tmp_path, CLASS).decided == {("pti", "http"), ("other", "http")}


@pytest.mark.parametrize(("second_case", "decided"), [(-0.5, {"leaning", "other"}), (0, set())])
def test_a_verdict_stops_only_if_what_it_leans_on_stops_too(second_case, decided):
    # The first has p = 0.004, which among three cases passes at 1% only after another has.
    effects = {("leaning", "a"): -0.105, ("other", "a"): -0.5, ("other", "b"): second_case}
    samples = [
        Sample("h", str(block), variant, *case, "throughput", value, confidence=0.99, turn=block)
        for case, effect in effects.items()
        for block, noise in enumerate([-0.03, -0.01, 0.01, 0.03], 1)
        for variant, value in {"base": 1, "v": math.exp(effect + noise)}.items()
    ]
    study = Study("", frame_of(samples), dict.fromkeys(["base", "v"], "base"))
    assert analyse_study(study).primaries[0].outcome == "worse"
    assert stopping.decide(study, 4, LookPlan(**PLAN))[""] == {("v", workload) for workload in decided}


def test_what_no_look_stopped_has_an_interval_at_most_15_percent_wider_than_a_fixed_plans(tmp_path):
    widths = []
    for name, plan in (("auto", auto_plan.PLAN.to_json()), ("fixed", None)):
        (tmp_path / name).mkdir()
        c = primary(comparison.analyse(auto(tmp_path / name, plan=plan, noise=0.03).play()))
        widths.append(math.log1p(c.high_pct / 100) - c.estimate.mean)
    assert 1.1 < widths[0] / widths[1] <= 1.15


@pytest.mark.parametrize(
    ("effect", "spread", "given_up"),
    [(0, 0.03, True), (-0.03, 0.03, False), (0, 0.014, False), (0, 0.08, False)],
    ids=["too noisy for a verdict", "may yet be worse", "may yet be within the margin", "a gate would trip"],
)
def test_a_case_is_given_up_only_if_it_has_little_chance_and_rules_a_large_loss_out(effect, spread, given_up):
    samples = [
        Sample("h", str(block), variant, "w", "", "throughput", value, confidence=0.992, turn=block)
        for block in range(1, 7)
        for variant, value in {"base": 1, "v": math.exp(effect + spread * (-1) ** block)}.items()
    ]
    study = Study("", frame_of(samples), dict.fromkeys(["base", "v"], "base"))
    assert bool(stopping.decide(study, 6, auto_plan.PLAN)[""]) == given_up


@pytest.mark.parametrize(
    ("noise", "boot_seconds", "effort"),
    [
        (RunNoise(0.01, False), 240, (1, 1 / 3)),
        (RunNoise(0.1, False), 240, (1, 2 / 3)),
        (RunNoise(0.1, False), 2400, (1, 1)),
        (RunNoise(1, False), 240, (2, 1)),
        (RunNoise(1, True), 240, (1, 1)),
        (RunNoise(1, True), 2400, (3, 1)),
        (None, 1, (3, 1)),
    ],
)
def test_runs_go_where_they_narrow_the_interval_most(noise, boot_seconds, effort):
    assert auto_plan.best_effort(noise, 3, lambda one: boot_seconds + 240 * one.runs * one.length) == effort


@pytest.mark.parametrize(("speed", "to_spare"), [(0.9, True), (0.98, False), (1, False)])
def test_only_a_clear_change_has_blocks_to_spare(tmp_path, speed, to_spare):
    play(
        Campaign(tmp_path, {"nopti": 1, "pti": speed}, blocks=12, runs=5, looks=auto_plan.PLAN.to_json()), [1]
    )
    assert looks.take(tmp_path, CLASS).run_noise.has_blocks_to_spare == to_spare


def test_a_case_that_a_fault_of_the_rig_keeps_open_is_given_up(tmp_path):
    campaign = auto(tmp_path, {"nopti": 1, "pti": 1}, plan=auto_plan.PLAN.to_json(), noise=0.0005)
    play(campaign, range(1, 4), target_after=proc(110, 400, 500, 600, softirq=100, steal=400))
    assert looks.take(tmp_path, CLASS).decided == {("pti", "http")}
    assert "stole" in primary(comparison.analyse(tmp_path)).rig_fault
