"""Ranking mitigations from boots that switch off two at a time, through the real scheduler."""

import json
import math
import re
from collections import Counter
from dataclasses import replace

import pytest

from patchcost.campaign import Mode, load
from patchcost.runner import status
from patchcost.runner.dispatch import Dispatcher
from patchcost_analysis.comparison import analyse
from patchcost_analysis.inputs.errors import InputError
from patchcost_analysis.results.folder import ResultsFolder
from support import mitigations
from support.cli import write_campaign
from support.fake_hosts import AGREED, failure
from support.in_process import command, flowed
from support.mitigations import NAMES, VARIANTS, rank, switched_off

pytestmark = pytest.mark.usefixtures("scratch_controller")

GAINS = {("m5-off",): 0.2, ("m2-off",): 0.1, ("m7-off",): 0.05}
SCREEN = {"attribution": True, "screen": True}


def cost_pct(gain):
    return pytest.approx(100 * math.expm1(-gain), abs=0.6)


def top(out):
    return [(cost.variant, cost.change_pct) for cost in analyse(out).ranking if cost.rank]


def test_eight_are_ranked_in_30_boots_and_the_two_costliest_are_confirmed_alone(tmp_path, capsys):
    hosts, plans = mitigations.hosts(GAINS, 0.003), []
    assert rank(hosts, tmp_path, options=replace(AGREED, consent=plans.append)) == []
    assert hosts.machines["web1"].boots == 30 + 2
    assert "web1 (32 times)" in plans[0]
    assert set(re.findall(r"Trial \d+ of (\d+)", capsys.readouterr().err)) == {"30"}
    assert top(tmp_path / "out") == [(names[0], cost_pct(gain)) for names, gain in GAINS.items()]
    analysis = analyse(tmp_path / "out")
    assert {(c.variant, c.n, c.outcome) for c in analysis.primaries} == {
        ("m5-off", 3, "better"),
        ("m2-off", 3, "better"),
    }
    assert [(one.variant, one.differs) for one in analysis.screening.overlaps] == [("all-off", False)]
    assert not analysis.warnings
    assert not any(c.flags for c in analysis.primaries)


def test_a_cost_that_two_share_is_reported_as_an_overlap_and_given_to_neither(tmp_path, capsys):
    assert rank(mitigations.hosts(GAINS | {("m0-off", "m1-off"): 0.3}, 0.003), tmp_path) == []
    assert top(tmp_path / "out") == [(names[0], cost_pct(gain)) for names, gain in GAINS.items()]
    pair, whole = json.loads(command(capsys, "report", tmp_path / "out", "--format", "json"))["overlaps"]
    assert (pair["parts"], pair["together_pct"]) == (["m0-off", "m1-off"], pytest.approx(35, abs=1.5))
    assert (whole["variant"], whole["differs"]) == ("all-off", True)
    for form in ("text", "markdown", "html"):
        assert "m0-off and m1-off overlap." in flowed(
            command(capsys, "report", tmp_path / "out", "--format", form)
        )


def test_an_overlap_that_no_pair_shows_is_seen_in_the_whole(tmp_path, capsys):
    assert rank(mitigations.hosts(GAINS | {tuple(NAMES[:3]): 0.3}, 0.003), tmp_path) == []
    assert "The costs do not add up" in command(capsys, "report", tmp_path / "out")


def test_a_switch_that_fails_is_named_and_the_others_are_still_ranked(tmp_path):
    hosts = mitigations.hosts(GAINS, 0.003)
    hosts.is_ignored = lambda machine: "m3-off" in switched_off(machine)
    assert rank(hosts, tmp_path) == []
    assert [name for name, _ in top(tmp_path / "out")] == ["m5-off", "m2-off", "m7-off"]
    assert [(c.variant, c.outcome) for c in analyse(tmp_path / "out").ranking][-1] == ("m3-off", "failed")


def test_another_host_takes_over_from_one_that_dies_among_the_pairs(tmp_path):
    def before(operation, machine, detail):
        machine.down |= machine.name == "web1" and machine.boots > 5

    problems = rank(mitigations.hosts(GAINS, 0.003, targets=2, before=before), tmp_path)
    assert problems[0].startswith("web1")
    assert top(tmp_path / "out") == [(names[0], cost_pct(gain)) for names, gain in GAINS.items()]
    assert {c.n for c in analyse(tmp_path / "out").primaries} == {3}


@pytest.mark.parametrize("added", [0, 1])
def test_a_stop_while_the_confirming_blocks_are_added_resumes_to_the_same_plan(tmp_path, monkeypatch, added):
    hosts, add_block = mitigations.hosts(GAINS, 0.003), Dispatcher.add_block

    def add_or_fail(dispatcher, host, variants):
        if len(dispatcher.order[host]) > added:
            raise KeyboardInterrupt
        add_block(dispatcher, host, variants)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Dispatcher, "add_block", add_or_fail)
        rank(hosts, tmp_path)
    assert status.read(ResultsFolder(tmp_path / "out")).state == "stopped"
    assert top(tmp_path / "out")[0] == ("m5-off", cost_pct(0.2))
    assert hosts.resume(tmp_path / "out") == []
    blocks = ResultsFolder(tmp_path / "out").schedule.hosts["web1"]
    assert [sorted(block) for block in blocks[1:]] == [["m2-off", "m5-off", "stock"]] * 3


def test_each_is_in_as_many_pairs_and_a_pair_keeps_what_both_keep_of_the_baseline(tmp_path):
    variants = {
        name: {"boot_args": ["pti=on", *keys.get("boot_args", [])]}
        for name, keys in VARIANTS.items()
        if name != "all-off"
    }
    variants["m0-off"] = {"boot_args": ["nopti"]}
    campaign = load(write_campaign(tmp_path, variants, **SCREEN)).campaign
    assert (
        sorted(Counter(name for pair in campaign.pairs.values() for name in pair).values())
        == [4] * 2 + [5] * 6
    )
    assert campaign.variants["m0-off+m1-off"].boot_args == ["nopti", "guard.m1=off"]
    assert campaign.variants["m2-off+m3-off"].boot_args == ["pti=on", "guard.m2=off", "guard.m3=off"]


def test_a_switch_is_not_paired_with_one_that_it_includes(tmp_path):
    real = {"m0-off": "nospectre_v2", "m1-off": "spectre_bhi=off", "m2-off": "spectre_v2_user=off"}
    variants = VARIANTS | {name: {"boot_args": [word]} for name, word in real.items()}
    pairs = load(write_campaign(tmp_path, variants, **SCREEN)).campaign.pairs
    assert len(pairs) == 19
    assert pairs.keys().isdisjoint({"m0-off+m1-off", "m0-off+m2-off"})


@pytest.mark.parametrize("lost_boots", [0, 1])
def test_only_a_confirming_block_that_lacks_a_side_is_flagged(tmp_path, lost_boots):
    def before(operation, machine, _):
        if (operation, machine.boots, lost_boots) == ("measure", 32, 1):
            raise failure(machine, "the server did not start")

    variants = VARIANTS | {"again": {"control": True}}
    assert rank(mitigations.hosts(GAINS, 0.003, before=before), tmp_path, variants, blocks=4) == []
    flags = {flag for c in analyse(tmp_path / "out").primaries for flag in c.flags if "other side" in flag}
    assert flags == (
        {"boots left out because the other side of their block is missing: 1"} if lost_boots else set()
    )


def test_a_smoke_run_boots_each_alone(tmp_path):
    campaign = load(write_campaign(tmp_path, VARIANTS, **SCREEN), mode=Mode(smoke=True)).campaign
    assert campaign.first_block(campaign.variants) == list(VARIANTS)


@pytest.mark.parametrize(
    ("variants", "keys", "cause"),
    [
        (VARIANTS, {"screen": True}, "needs `attribution: true`"),
        (VARIANTS, {**SCREEN, "blocks": "auto"}, "does not go with"),
        (dict(list(VARIANTS.items())[:7]), SCREEN, "fewer than 6"),
        (VARIANTS | {"next": {"kernel": "latest"}}, SCREEN, "may differ only in"),
        (VARIANTS | {"m0-off+m1-off": {"boot_args": ["quiet"]}}, SCREEN, "needs this name"),
    ],
)
def test_what_cannot_be_screened_is_refused(tmp_path, variants, keys, cause):
    with pytest.raises(InputError, match=cause):
        load(write_campaign(tmp_path, variants, **keys))
