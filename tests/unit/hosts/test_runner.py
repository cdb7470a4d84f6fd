"""Whole campaigns on fake hosts: the runner's decisions, with the real preflight, journal and analysis."""

import contextlib
import copy
import os
import shutil
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from types import SimpleNamespace

import pytest

from patchcost.runner import signals, status
from patchcost.runner.deadline import Deadline
from patchcost.workloads import choose
from patchcost_analysis.comparison import analyse
from patchcost_analysis.results import events, store
from patchcost_analysis.results.folder import ResultsFolder, read_state, run_files
from patchcost_analysis.results.journal import Journal
from support.fake_hosts import AGREED, ATOMIC, FakeHosts, failure, rack, usual_run
from support.results import Campaign, primary
from support.rig import PTI

ONE_CASE = {"use": "http", "params": {"cases": "json"}}
TWO_WORKLOADS = [ONE_CASE, {**ONE_CASE, "name": "again"}]
WITH_A_KERNEL = {"nopti": PTI["nopti"], "pti": {**PTI["pti"], "kernel": "linux-image-6.1.0-10-amd64"}}


pytestmark = pytest.mark.usefixtures("scratch_controller")


def happened(out, kind):
    return ResultsFolder(out).replay().of(kind)


def assert_complete(out, hosts, blocks):
    """Each workload of each trial counts exactly once, from a boot in the variant's state."""
    results, finished = ResultsFolder(out), happened(out, events.WorkloadFinished)
    assert status.read(results).state == "finished"
    assert all(machine.is_as_found for machine in hosts.machines.values())
    counts = Counter((event.of_attempt.trial, event.workload) for event in finished)
    assert list(counts.values()) == [1] * (blocks * 2 * len(results.manifest.workloads))
    for event in finished:
        trial = results.trial_path(event.of_attempt)
        assert read_state(trial).pti is (event.variant == "pti")
        assert event.workload in (workload for workload, _, _ in run_files(trial))


def test_several_targets_share_the_blocks_and_no_more_than_allowed_are_out_of_service(tmp_path):
    hosts = FakeHosts(rack(4))
    assert hosts.start(tmp_path, WITH_A_KERNEL, [ONE_CASE], blocks=8, max_parallel=2) == []
    assert_complete(tmp_path / "out", hosts, blocks=8)
    assert hosts.most_held <= 2
    assert len({event.host for event in happened(tmp_path / "out", events.TrialFinished)}) > 1
    found = primary(analyse(tmp_path / "out"))
    assert (found.verdict, found.change_pct) == ("worse", pytest.approx(-20, abs=0.1))


def small_campaign(parent, hosts):
    return hosts.start(parent, WITH_A_KERNEL, TWO_WORKLOADS, blocks=2)


def test_a_controller_killed_before_or_after_any_journal_step_resumes(tmp_path, monkeypatch):
    hosts, killed, write, write_text = FakeHosts(rack(2)), [], Journal.write, store.write_text

    def leave_behind():
        out = shutil.copytree(tmp_path / "out", tmp_path / f"killed-{len(killed)}")
        killed.append((out, FakeHosts(copy.deepcopy(list(hosts.machines.values())))))

    def write_between_copies(journal, event):
        with ATOMIC:
            leave_behind()
            write(journal, event)
            leave_behind()

    def write_whole(path, text):
        with ATOMIC:
            write_text(path, text)

    with monkeypatch.context() as patched:
        patched.setattr(Journal, "write", write_between_copies)
        patched.setattr(store, "write_text", write_whole)
        assert small_campaign(tmp_path, hosts) == []
    assert len(killed) == 2 * len(happened(tmp_path / "out", events.Event)) > 100
    for out, left in killed:
        before = happened(out, events.WorkloadFinished)
        assert left.resume(out) == [], out
        assert_complete(out, left, blocks=2)
        assert happened(out, events.WorkloadFinished)[: len(before)] == before


def test_a_stop_at_any_journal_step_restores_every_host_and_resumes(tmp_path, monkeypatch):
    stop, write = threading.Event(), Journal.write
    monkeypatch.setattr(signals, "stopping", lambda _: contextlib.nullcontext(stop))
    small_campaign(tmp_path, FakeHosts(rack(2)))
    stopped = 0
    for step in range(len(happened(tmp_path / "out", events.Event))):

        def write_and_stop(journal, event, step=step):
            write(journal, event)
            if len(journal.events) > step:
                stop.set()

        hosts, parent = FakeHosts(rack(2)), tmp_path / str(step)
        with monkeypatch.context() as patched:
            patched.setattr(Journal, "write", write_and_stop)
            stopped += bool(small_campaign(parent, hosts))
        assert all(machine.is_as_found for machine in hosts.machines.values()), step
        stop.clear()
        assert hosts.resume(parent / "out") == []
        assert_complete(parent / "out", hosts, blocks=2)
    assert stopped > 30


def test_a_planner_adds_trials_while_the_campaign_runs(tmp_path):
    wanted = [["pti", "nopti"], ["nopti", "pti"]]

    def plan(dispatcher, host):
        if wanted and not dispatcher.has_work(host):
            dispatcher.add_block(host, wanted.pop(0))

    hosts = FakeHosts(rack(1))
    assert hosts.start(tmp_path, PTI, [ONE_CASE], replace(AGREED, planners=[plan])) == []
    assert_complete(tmp_path / "out", hosts, blocks=3)
    booted = [event.variant for event in happened(tmp_path / "out", events.TrialBooted)]
    assert booted[2:] == ["pti", "nopti", "nopti", "pti"]
    assert primary(analyse(tmp_path / "out")).n == 3


def after_web1_is_lost(dispatcher, host):
    """A planner that holds the other targets back."""
    while host != "web1" and "web1" not in dispatcher.retired:
        time.sleep(0.01)


WEB1_FIRST = replace(AGREED, planners=[after_web1_is_lost])


def test_a_target_that_dies_hands_its_blocks_to_the_others(tmp_path):
    def die(operation, machine, _):
        machine.down |= (machine.name, operation) == ("web1", "measure") and machine.boots > 1

    hosts = FakeHosts(rack(2), before=die)
    problems = hosts.start(tmp_path, PTI, [ONE_CASE], WEB1_FIRST, blocks=4)
    assert "To restore the hosts: patchcost restore -i hosts.ini" in problems
    assert [one.is_as_found for one in hosts.machines.values()] == [False, True, True]
    assert primary(analyse(tmp_path / "out")).n == 4


def test_a_kernel_that_hangs_one_host_is_not_tried_on_its_class(tmp_path):
    def hang(operation, machine, variant):
        machine.down |= operation == "boot" and bool(variant.kernel) and machine.name == "web1"

    variants = {**WITH_A_KERNEL, "plain": PTI["pti"]}
    hosts = FakeHosts(rack(2), before=hang)
    hosts.start(tmp_path, variants, [ONE_CASE], WEB1_FIRST, blocks=4)
    started = happened(tmp_path / "out", events.TrialStarted)
    assert {event.variant for event in started if event.host == "web2"} == {"nopti", "plain"}
    assert hosts.machines["web2"].is_as_found


def test_a_failed_rehearsal_tries_no_variant_and_restores_the_host(tmp_path):
    def refuse(operation, machine, _):
        if operation == "rehearse":
            raise failure(machine, "the marker was not cleared")

    hosts = FakeHosts(rack(1), before=refuse)
    assert "no variant was tried" in hosts.start(tmp_path, WITH_A_KERNEL, [ONE_CASE])[0]
    assert not happened(tmp_path / "out", events.TrialStarted)
    assert all(machine.is_as_found for machine in hosts.machines.values())


@pytest.fixture
def clock(monkeypatch):
    """A time that passes only when a test says so."""
    found = SimpleNamespace(now=0)
    monkeypatch.setattr(time, "monotonic", lambda: found.now)
    return found


def warming_host(clock, made, first_run, targets=1):
    """PTI costs it a fifth. `made` counts each boot's runs, and `first_run` is the first's speed."""

    def run(machine, workload):
        clock.now += workload.params["seconds"]
        boot = machine.name, machine.boots
        made[boot] += 1
        speed = (1 if machine.trial and "nopti" in machine.trial[1] else 0.8) + machine.boots / 1e4
        return Campaign.run(speed * (first_run if made[boot] == 1 else 1))

    return FakeHosts(rack(targets), run)


@pytest.mark.parametrize(
    ("first_run", "runs"), [(1, [2, 1, 1]), (0.93, [2, 3, 3])], ids=["steady", "climbing"]
)
def test_blocks_auto_makes_fewer_runs_only_where_they_are_steady_and_none_is_missed(
    tmp_path, clock, first_run, runs
):
    made = Counter()
    hosts = warming_host(clock, made, first_run)
    assert hosts.start(tmp_path, PTI, [ONE_CASE], blocks="auto", runs=3) == []
    assert [made["web1", boot] for boot in range(2, 8)] == [count for count in runs for _ in PTI]
    analysis = analyse(tmp_path / "out")
    assert not analysis.warnings
    assert bool(analysis.left_out) == (first_run != 1)


def test_a_free_patch_keeps_its_runs_until_enough_of_them_have_agreed(tmp_path, clock):
    def run(machine, workload):
        clock.now += workload.params["seconds"]
        return Campaign.run(1 + machine.boots / 1e4)

    assert FakeHosts(rack(1), run).start(tmp_path, PTI, [ONE_CASE], blocks="auto", runs=3) == []
    assert [look.runs for look in happened(tmp_path / "out", events.Look)][:2] == [3, 3]


def test_blocks_that_begin_together_have_the_runs_to_show_where_a_warm_up_ends(tmp_path, clock):
    hosts = warming_host(clock, Counter(), 0.93, targets=12)
    assert hosts.start(tmp_path, PTI, [ONE_CASE], blocks="auto", runs=3) == []
    assert {event.runs for event in happened(tmp_path / "out", events.TrialStarted)} == {3}
    assert primary(analyse(tmp_path / "out")).verdict == "worse"


@pytest.mark.parametrize(
    ("params", "later"),
    [({}, 10), ({"seconds": 30}, 30)],
    ids=["the workload's own length", "a given length"],
)
def test_blocks_auto_shortens_steady_runs_alike_in_a_block(tmp_path, clock, params, later):
    lengths = {}

    def run(machine, workload):
        lengths[machine.boots] = workload.params["seconds"]
        clock.now += workload.params["seconds"]
        return usual_run(machine, workload)

    workloads = [{"use": "http", "params": {"cases": "json", **params}}]
    assert FakeHosts(rack(1), run).start(tmp_path, PTI, workloads, blocks="auto", runs=3) == []
    assert [lengths[boot] for boot in range(2, 8)] == [30, 30, *[later] * 4]
    assert primary(analyse(tmp_path / "out")).verdict == "worse"


@pytest.mark.parametrize(("first_run", "blocks"), [(1, 3), (0.93, 1)], ids=["fewer runs", "more runs"])
def test_a_block_is_begun_if_it_fits_the_deadline_with_the_runs_that_it_will_get(
    tmp_path, clock, first_run, blocks
):
    """The first block takes 4,000 s, and a later one 2,000 s or 6,000 s."""
    hosts = warming_host(clock, Counter(), first_run)
    options = replace(AGREED, deadline=Deadline(8800))
    workloads = [{"use": "http", "params": {"cases": "json", "seconds": 1000}}]
    hosts.start(tmp_path, PTI, workloads, options, blocks="auto", runs=3)
    assert len(happened(tmp_path / "out", events.TrialStarted)) == 2 * blocks
    assert clock.now < 8800


def test_runs_are_not_shortened_against_a_workloads_rules_or_at_a_fixed_rate():
    chosen = [
        choose("redis", {"threads": 1}),
        choose("redis", {"threads": 2}),
        choose("postgres", {"rate": 50}),
    ]
    assert [one.at_length(0.5).params["seconds"] / one.params["seconds"] for one in chosen] == [0.5, 1, 1]


def test_two_threads_can_write_one_file_at_once(tmp_path, monkeypatch):
    both_writing = threading.Barrier(2)
    monkeypatch.setattr(os, "fsync", lambda _: both_writing.wait(10))
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(store.write_text, [tmp_path / "configs/one"] * 2, ["same"] * 2))
    assert [file.read_text() for file in (tmp_path / "configs").iterdir()] == ["same"]
