"""Whole bisections on fake hosts, from the command line to the report."""

import contextlib
import copy
import json
import shutil
import subprocess

import pytest

from patchcost.campaign import Kernel, load
from patchcost.cli import run as run_command
from patchcost.runner import status
from patchcost.search import candidates
from patchcost_analysis.comparison import analyse
from patchcost_analysis.inputs.errors import InputError, WorkError
from patchcost_analysis.results import events
from patchcost_analysis.results.folder import ResultsFolder
from patchcost_analysis.results.journal import Journal
from support.cli import write_campaign
from support.fake_hosts import FakeHosts, failure, rack
from support.in_process import command, flowed
from support.probes import RELEASE, facts
from support.results import Campaign

pytestmark = pytest.mark.usefixtures("scratch_controller")

HTTP = {"use": "http", "params": {"cases": "json"}}
PACKAGES = [f"linux-image-6.1.0-{number}-amd64" for number in range(10, 26)]
ENDS = {"good": {"kernel": PACKAGES[0]}, "bad": {"kernel": PACKAGES[-1]}}
BETWEEN = {"kernels": PACKAGES[1:-1]}


def slower_from(first):
    def run(machine, workload):
        number = int(machine.facts.state.kernel.split("-")[1])
        return Campaign.run((0.8 if number >= first else 1) + machine.boots % 7 / 1e3)

    return run


@pytest.fixture
def on(monkeypatch):
    """Has the command line reach these hosts."""
    return lambda hosts: monkeypatch.setattr(run_command, "reached", lambda *_: contextlib.nullcontext(hosts))


def test_the_culprit_is_named_past_kernels_that_do_not_install_or_boot(tmp_path, capsys):
    most_installed = []

    def watch(operation, machine, kernel):
        most_installed.append(len(machine.kernels))
        if operation == "install_kernel" and kernel.package in PACKAGES[7:9]:
            machine.kernels.add("half of one")
            raise failure(machine, "dpkg broke")
        assert operation != "install_kernel" or "half of one" not in machine.kernels

    hosts = FakeHosts(rack(2), slower_from(22), watch)
    hosts.panicking = ["6.1.0-19-amd64", "6.1.0-20-amd64"]
    assert hosts.start(tmp_path, ENDS, [HTTP], bisect=BETWEEN) == []

    assert all(machine.is_as_found for machine in hosts.machines.values())
    assert (hosts.machines["web2"].boots, max(most_installed)) == (0, 4)
    found = json.loads(command(capsys, "report", "out", "--format", "json"))["bisection"]
    assert (found["outcome"], found["last_good"], found["culprit"]) == (
        "found",
        "6.1.0-21-amd64",
        "6.1.0-22-amd64",
    )
    assert found["step"]["low_pct"] < -20 + 0.3 and found["step"]["high_pct"] > -20 - 0.3
    text = flowed(command(capsys, "report", "out"))
    assert "The loss in http json came with 6.1.0-22-amd64." in text
    assert "it did not install: dpkg broke" in text
    assert "did not boot: it panicked" in text
    assert "came with 6.1.0-22-amd64" in command(capsys, "report", "out", "--format", "html")
    assert "this is a bisection" in command(capsys, "report", "out", "--fail-on", "worse", status=2)
    for form in ("markdown", "csv", "junit"):
        assert command(capsys, "report", "out", "--format", form)


@pytest.mark.lengthy
def test_a_controller_killed_after_any_journal_step_resumes_to_the_same_answer(tmp_path, monkeypatch):
    hosts, killed, write = FakeHosts(rack(1), slower_from(13)), [], Journal.write

    def write_and_copy(journal, event):
        write(journal, event)
        if isinstance(event, events.KernelInstalled | events.KernelRemoved | events.TrialFinished):
            out = shutil.copytree(tmp_path / "out", tmp_path / f"killed-{len(killed)}")
            killed.append((out, FakeHosts(copy.deepcopy(list(hosts.machines.values())), slower_from(13))))

    with monkeypatch.context() as patched:
        patched.setattr(Journal, "write", write_and_copy)
        hosts.start(tmp_path, ENDS, [HTTP], bisect=BETWEEN)
    assert ResultsFolder(tmp_path / "out").replay().of(events.KernelRemoved)
    for out, left in killed:
        assert status.read(ResultsFolder(out)).state == "stopped"
        assert left.resume(out) == [], out
        assert analyse(out).bisection.culprit == "6.1.0-13-amd64"
        assert all(machine.is_as_found for machine in left.machines.values())


def test_with_no_step_it_says_so_and_tries_nothing_between(tmp_path, capsys):
    FakeHosts(rack(1), slower_from(99)).start(tmp_path, ENDS, [HTTP], bisect=BETWEEN)
    assert [one.variant for one in analyse(tmp_path / "out").bisection.tried] == ["good", "bad"]
    assert "No step was found in http json" in command(capsys, "report", "out")
    assert "confirmed no step" in command(capsys, "tune", "out", status=2)


def test_the_budget_is_shown_first_and_kept(tmp_path, capsys, on):
    on(hosts := FakeHosts(rack(1), slower_from(13)))
    words = [
        "bisect",
        write_campaign(tmp_path, {"any": {}}, [HTTP]),
        *PACKAGES,
        "-i",
        "hosts",
        "--max-boots",
        12,
    ]
    assert "REBOOTS web1 (at most 14 times)" in command(capsys, *words, status=2)
    assert not hosts.machines["web1"].boots
    said = flowed(command(capsys, *words, "--yes", "--out", "first"))
    assert hosts.machines["web1"].boots <= 14
    assert "confirmed no culprit" in said
    narrower = said.partition("on this folder with `")[2].partition("`")[0].split()
    assert narrower == ["--good", "6.1.0-12-amd64", "--bad", "6.1.0-13-amd64"]
    assert "came with 6.1.0-13-amd64." in command(capsys, "bisect", "first", *narrower, "--yes")


def test_a_metric_that_is_not_there_stops_it_after_one_boot(tmp_path):
    hosts = FakeHosts(rack(1), slower_from(13))
    problems = hosts.start(tmp_path, ENDS, [HTTP], bisect={**BETWEEN, "metric": "latency_p9"})
    assert "gives no `latency_p9` to bisect on. Did you mean" in problems[0]
    assert len(ResultsFolder(tmp_path / "out").replay().of(events.TrialStarted)) == 1
    assert hosts.machines["web1"].is_as_found


def test_a_rise_in_latency_is_bisected_too(tmp_path):
    FakeHosts(rack(1), slower_from(13)).start(
        tmp_path, ENDS, [HTTP], bisect={**BETWEEN, "metric": "latency_p99"}
    )
    found = analyse(tmp_path / "out").bisection
    assert (found.culprit, found.step.change_pct) == ("6.1.0-13-amd64", pytest.approx(25, abs=1))


@pytest.mark.parametrize(("broken", "said"), [("rehearse", "is unfinished"), ("boot", "gives no figure")])
def test_a_bisection_that_measured_nothing_has_a_report_and_fails(tmp_path, capsys, on, broken, said):
    def refuse(operation, machine, _):
        if operation == broken == "rehearse":
            raise failure(machine, "no way back")

    on(hosts := FakeHosts(rack(1), slower_from(13), refuse))
    hosts.panicking = ["6.1.0-25-amd64"]
    file = write_campaign(tmp_path, ENDS, [HTTP], bisect=BETWEEN)
    command(capsys, "run", file, "-i", "hosts", "--yes", "--out", "out", status=1)
    assert said in (tmp_path / "out/report.html").read_text()


def test_results_give_the_case_that_lost_and_the_slower_variants_settings(tmp_path, capsys, on):
    def only_redis(machine, workload):
        return slower_from(13 if workload.name == "again" else 99)(machine, workload)

    on(hosts := FakeHosts(rack(1), only_redis))
    variants = {"old": {}, "new": {"kernel": PACKAGES[5], "boot_args": ["skew_tick=1"]}}
    hosts.start(tmp_path, variants, [HTTP, {**HTTP, "name": "again"}], blocks=3, margin="5%")
    said = command(capsys, "bisect", "out", RELEASE, *PACKAGES[:6], "--yes", "--out", "search")
    assert "The loss in again json came with 6.1.0-13-amd64." in said
    manifest = ResultsFolder(tmp_path / "search").manifest
    assert {tuple(variant.boot_args) for variant in manifest.variants.values()} == {("skew_tick=1",)}
    assert manifest.margin_pct == 5


def git(tree, *words):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.org"]
    return subprocess.run(
        ["git", "-C", tree, *identity, *words], check=True, capture_output=True, text=True
    ).stdout.strip()


@pytest.mark.tools
def test_a_git_range_follows_first_parents_skips_what_does_not_build_and_goes_into_a_merge(
    tmp_path, capsys, on
):
    tree = tmp_path / "linux"
    git(tmp_path, "init", "-b", "main", "linux")

    def commit(subject):
        git(tree, "commit", "--allow-empty", "-m", subject)
        return git(tree, "rev-parse", "--short=12", "HEAD")

    main = [commit("first"), commit("second")]
    git(tree, "tag", "v1", main[0])
    git(tree, "checkout", "-b", "side")
    side = [commit("harmless"), commit("slow: add a lock"), commit("also harmless")]
    git(tree, "checkout", "main")
    main += [commit("does not compile"), commit("fourth")]
    git(tree, "merge", "--no-ff", "-m", "Merge side", "side")
    merge, last = git(tree, "rev-parse", "--short=12", "HEAD"), commit("last")

    def run(machine, workload):
        is_slow = machine.facts.state.kernel.split("-")[1] in (*side[1:], merge, last)
        return Campaign.run((0.7 if is_slow else 1) + machine.boots % 5 / 1e3)

    def build(operation, machine, kernel):
        if operation == "build_kernel" and kernel.commit == main[2]:
            raise WorkError("undefined reference")

    on(FakeHosts(rack(1), run, build))
    source = {"source": "linux", "base_config": "tinyconfig"}
    file = write_campaign(tmp_path, {"own": {}, "built": {"kernel": source}}, [HTTP])
    words = ["bisect", file, "--git", tree, "-i", "hosts", "--yes"]
    said = flowed(command(capsys, *words, "--good", "v1", "--bad", "main", "--out", "outer"))
    assert f"came with {merge}. {merge}: Merge side (a merge)." in said
    assert "it did not build: undefined reference" in said
    assert f"`--good {merge}^1 --bad {merge}^2`" in said
    said = flowed(command(capsys, "bisect", "outer", "--yes", "--good", f"{merge}^1", "--bad", f"{merge}^2"))
    assert f"came with {side[1]}. {side[1]}: slow: add a lock." in said
    assert "must be the older one" in command(capsys, *words, "--good", "main", "--bad", "v1", status=2)
    assert "git says" in command(capsys, *words, "--good", "v9", "--bad", "main", status=2)


def test_packaged_versions_are_those_of_the_hosts_flavour_between_the_ends():
    names = [
        *PACKAGES,
        "linux-image-6.1.0-12-cloud-amd64",
        "linux-image-6.1.0-12-amd64-dbg",
        "linux-image-amd64",
    ]
    host = facts(**{"package every-version": "\n".join([*names[::-1], f"{PACKAGES[1]}-unsigned"])})
    found = candidates.between(host, None, Kernel(release="6.1.0-13-amd64"))
    assert found == [Kernel(release=RELEASE), *(Kernel(package=name) for name in PACKAGES[:4])]
    with pytest.raises(InputError, match="is not newer than the good one"):
        candidates.between(host, Kernel(release="6.1.0-13-amd64"), None)
    with pytest.raises(InputError, match="neither installed nor on offer"):
        candidates.between(host, None, Kernel(release="6.1.0-99-amd64"))


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["10.deb", "11.deb", "9.deb"], "alphabetical order"),
        (["6.1.0-10"], "at least two"),
        (["6.1.0-10", "missing.deb"], "missing.deb: no such file"),
        (["6.1.0-10", "6.1.0-11", "6.1.0-11", "6.1.0-12"], "listed twice"),
        (["6.1.0-10", "6.1.0-11", "--good", "6.1.0-9"], "not both"),
        (["--git", "."], "give --good and --bad"),
        (["--workload", "htp"], "no such case. Known: http/json"),
        ([], "have the same kernel"),
    ],
)
def test_a_request_that_cannot_work_is_refused_with_its_cause(tmp_path, capsys, on, words, cause):
    on(FakeHosts(rack(1)))
    for number in (9, 10, 11):
        (tmp_path / f"{number}.deb").touch()
    assert cause in command(capsys, "bisect", write_campaign(tmp_path, {"any": {}}, [HTTP]), *words, status=2)


@pytest.mark.parametrize(
    ("variants", "workloads", "cause"),
    [
        ({**ENDS, "third": {"boot_args": ["nopti"]}}, [HTTP], "two variants"),
        ({**ENDS, "bad": {**ENDS["bad"], "boot_args": ["nopti"]}}, [HTTP], "in their kernel alone"),
        (ENDS, ["http"], "one case"),
    ],
)
def test_a_campaign_that_is_no_bisection_is_refused(tmp_path, variants, workloads, cause):
    with pytest.raises(InputError, match=cause):
        load(write_campaign(tmp_path, variants, workloads, bisect=BETWEEN))
