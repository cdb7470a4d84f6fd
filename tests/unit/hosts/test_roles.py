"""What the roles and the Python around them must agree on."""

import inspect
import re
import runpy

import pytest
import yaml

from patchcost import platforms, workloads
from patchcost.ansible.filters import FILTERS
from patchcost.by_playbook.recording import Recorder
from patchcost.host import changed_files, settings
from patchcost.support import paths
from patchcost.workloads import plan
from patchcost.workloads.site import Site

DEFAULTS = yaml.safe_load((paths.ROLES / "patchcost/defaults/main/defaults.yml").read_text())
SITE = Site("/var/lib/patchcost", "192.0.2.10", 18080, "192.0.2.10", 18080)


def planned(name):
    return SITE.plan(workloads.choose(name), "secret", "/var/lib/patchcost", "web1")


def test_a_task_is_left_out_by_the_step_that_would_skip_it():
    files = (paths.ROLES / "patchcost_workload/tasks").iterdir()
    tagged = [task for file in files for task in yaml.safe_load(file.read_text()) if "tags" in task]
    for task in tagged:
        [tag] = task["tags"]
        assert f"workload_steps.{tag}" in task.get("when", task.get("loop"))
    assert {task["tags"][0] for task in tagged} == plan.steps(planned("syscall"), False, 600).keys()


@pytest.mark.parametrize(
    ("tag", "conditions"),
    [
        ("profile", ["patchcost_profile"]),
        ("reboot", ["patchcost_boot != 'none'", "and not boot_is_shared", "boot_rebooted is not skipped"]),
    ],
)
def test_the_other_tasks_that_the_runner_leaves_out_would_be_skipped(tag, conditions):
    files = (paths.ROLES / f"patchcost_{role}/tasks/main.yml" for role in ("prepare", "boot"))
    tasks = [
        task for file in files for task in yaml.safe_load(file.read_text()) if tag in task.get("tags", ())
    ]
    assert tasks
    assert all(any(condition in task["when"] for condition in conditions) for task in tasks)


def test_a_workload_pays_only_for_its_own_steps():
    unused = ["profile", "background", "own_server", "renew_timer"]
    assert plan.idle_tags(planned("http"), False, 600) == [*unused, "more_clients"]
    assert plan.idle_tags(planned("syscall"), False, 600) == [
        *unused,
        "remote_client",
        "more_clients",
        "stop",
    ]
    assert plan.idle_tags(planned("http"), True, 30) == [
        "measure",
        "background",
        "own_server",
        "more_clients",
    ]


def test_the_roles_use_each_filter_and_no_other():
    files = [*paths.ROLES.rglob("*.yml"), *paths.PLAYBOOKS.glob("*.yml")]
    used = {name for file in files for name in re.findall(r"\| patchcost\.core\.(\w+)", file.read_text())}
    assert used == FILTERS.keys()


def test_the_filters_page_explains_every_argument():
    explained = re.findall(r"C\((\w+)\)(?=,| -)", (paths.ROOT / "plugins/filter/patchcost.py").read_text())
    assert {name for one in FILTERS.values() for name in inspect.signature(one).parameters} <= set(explained)


def test_the_action_record_step_offers_each_step_and_no_other():
    page = yaml.safe_load(runpy.run_path(paths.ROOT / "plugins/modules/record_step.py")["DOCUMENTATION"])
    assert page["options"]["step"]["choices"] == [name for name in vars(Recorder) if name[0] != "_"]


@pytest.mark.parametrize("script", sorted(paths.ROLES.glob("*/files/*.sh")), ids=lambda path: path.name)
def test_a_script_declares_each_path_that_it_takes_so_that_the_change_plan_lists_it(script):
    assert re.findall(r'\b(?:claim_path|replace_file) "?/.*', script.read_text()) == []


@pytest.mark.parametrize("family", platforms.FAMILIES.values(), ids=platforms.FAMILIES)
def test_a_family_has_every_function_that_the_roles_call(family):
    def functions(one):
        text = "".join(paths.role_file(script).read_text() for script in one.scripts)
        return set(re.findall(r"(?m)^(\w+)\(\)", text))

    theirs = {paths.role_file(script) for one in platforms.FAMILIES.values() for script in one.scripts}
    callers = "".join(file.read_text() for file in paths.ROLES.glob("*/files/*.sh") if file not in theirs)
    called = set().union(*map(functions, platforms.FAMILIES.values())) & set(re.findall(r"\w+", callers))
    assert called <= functions(family)
    assert "KERNEL_GUARD" in changed_files.declared(family.scripts[-1])


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("patchcost_state_dir", "/var"),
        ("patchcost_state_dir", "/var/my lib"),
        ("patchcost_bind_address", "a;b"),
        ("patchcost_load_address", "loadhost"),
        ("patchcost_drives", 0),
        ("patchcost_port", 80),
        ("patchcost_port", "65536"),
        ("patchcost_safety_seconds", "soon"),
    ],
)
def test_a_bad_setting_is_named(name, value):
    assert list(settings.problems(DEFAULTS.get)) == []
    assert [text.split()[0] for text in settings.problems({**DEFAULTS, name: value}.get)] == [name]
