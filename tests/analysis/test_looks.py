"""`blocks: auto`: what a look decides, and that later reports say the same."""

import subprocess
import sys

import pytest

from analysis.builders import Campaign, primary
from patchcost_analysis import looks, report
from patchcost_analysis.errors import InputError

CLASS = "2 x Xeon E5-2680 v4, Debian 12"


def auto(folder, speeds=None, *, blocks=12, **keys):
    return Campaign(folder, speeds, blocks=blocks, runs=1, looks=keys.pop("plan", looks.plan()), **keys)


def play(campaign, blocks, host="web1", **keys):
    for block in blocks:
        for variant in campaign.speeds:
            campaign.trial(host, block, variant, **keys)


def test_the_runner_can_import_the_plan_without_the_heavy_libraries():
    code = "import sys, patchcost_analysis.looks; print({'numpy', 'pandas', 'scipy'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_a_look_is_taken_only_at_the_planned_points(tmp_path):
    campaign = auto(tmp_path)
    play(campaign, [1, 2, 3])
    campaign.trial("web1", 4, "nopti")
    assert looks.take(tmp_path, CLASS) is None
    campaign.trial("web1", 4, "pti")
    play(campaign, [5])
    assert looks.take(tmp_path, CLASS) == looks.Look(4, {("pti", "http")})
    assert looks.take(tmp_path, "another class") is None


def test_a_folder_is_analysed_by_its_own_plan(tmp_path):
    play(auto(tmp_path, plan={"blocks": [3, 5], "confidence": 0.98}), [1, 2, 3, 4])
    assert looks.take(tmp_path, CLASS).blocks == 3
    assert primary(report.analyse(tmp_path)).confidence == 0.98


def test_a_campaign_without_looks_cannot_be_looked_at(tmp_path):
    with pytest.raises(InputError, match="planned no looks"):
        looks.take(Campaign(tmp_path).play(), CLASS)
