"""Blocks shared between hosts, and deadlines."""

import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from patchcost.runner import schedule
from patchcost.runner.deadline import Deadline
from patchcost.runner.dispatch import Dispatcher
from patchcost_analysis.inputs.errors import InputError
from patchcost_analysis.results import events
from patchcost_analysis.results.replay import Replay


class Rack:
    def __init__(self, hosts="abc", blocks=6, variants=("old", "new")):
        self.replay, self.saved = Replay(), []
        self.order = schedule.make(
            {host: [[name] for name in variants] for host in hosts}, [list(hosts)], blocks, seed=1
        )
        self.dispatcher = Dispatcher(
            self.order, [list(hosts)], blocks, self.replay, lambda: self.saved.append(True)
        )
        self.dispatcher.running.update(hosts)

    def step(self, host, **keys):
        if trial := self.dispatcher.next_trial(host, **keys):
            for kind in (events.TrialStarted, events.TrialFinished):
                self.replay.add(kind(**trial._asdict(), attempt=1))
        return trial

    def drain(self, host):
        while self.step(host):
            pass

    def sizes(self):
        return [len(blocks) for blocks in self.order.values()]


def test_six_blocks_on_three_hosts_are_two_each_and_a_spare_has_none():
    assert (Rack().sizes(), Rack(blocks=2).sizes()) == ([2, 2, 2], [1, 1, 0])


def test_a_fast_host_takes_what_slow_ones_have_not_begun_but_not_from_one_that_waits_its_turn():
    rack = Rack()
    rack.dispatcher.running.remove("c")
    rack.step("b")
    rack.drain("a")
    assert (rack.sizes(), len(rack.saved)) == ([3, 1, 2], 1)


def test_a_dead_host_s_blocks_move_and_its_half_block_is_replaced_once():
    rack = Rack()
    rack.step("c")
    for _ in range(2):
        rack.dispatcher.retire("c")
        assert (rack.sizes(), rack.dispatcher.has_work("c")) == ([3, 3, 1], False)


@given(st.lists(st.tuples(st.sampled_from("abcd"), st.integers(0, 9))), st.integers(1, 9))
def test_whatever_the_order_and_the_deaths_the_survivor_ends_with_the_blocks_asked_for(moves, blocks):
    rack = Rack("abcd", blocks)
    for host, luck in moves:
        if host not in rack.dispatcher.retired:
            rack.dispatcher.retire(host) if luck == 0 and host != "a" else rack.step(host)
    for host in sorted(set("abcd") - rack.dispatcher.retired):
        rack.drain(host)
    done = [event.of_attempt.trial for event in rack.replay.of(events.TrialFinished)]
    assert len(done) == len(set(done))
    assert all(variant in rack.order[host][block - 1] for host, block, variant in done)
    assert rack.dispatcher.complete("abcd") == blocks


def test_dropped_variants_leave_only_blocks_that_are_not_begun():
    rack = Rack("a", 4, ("old", "new", "other"))
    rack.step("a")
    rack.dispatcher.drop("a", ["new"])
    assert list(map(len, rack.order["a"])) == [3, 2, 2, 2]
    rack.dispatcher.drop("a", ["new", "other"])
    assert list(map(len, rack.order["a"])) == [3]


def test_out_of_time_a_block_is_finished_and_none_is_begun():
    rack = Rack("a")
    rack.step("a")
    assert [bool(rack.step("a", may_begin_block=False)) for _ in range(2)] == [True, False]


@pytest.mark.parametrize(
    ("text", "seconds"), [("4h", 14400), ("1h30m", 5400), ("1.5h", 5400), ("90min", 5400), ("45s", 45)]
)
def test_deadlines(text, seconds, monkeypatch):
    monkeypatch.setattr(time, "monotonic", lambda: 0)
    assert Deadline.parse(text).end == seconds


@pytest.mark.parametrize("text", ["", "4", "05:00", "-1h", "soon"])
def test_a_deadline_that_is_no_length_of_time(text):
    with pytest.raises(InputError, match="such as 4h"):
        Deadline.parse(text)
