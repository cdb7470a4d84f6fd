"""Run a playbook through ansible-runner, and say what came of it on each host."""

import contextlib
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

import yaml
from ansible_runner import Runner, RunnerConfig

from patchcost import paths, store
from patchcost.errors import WorkError
from patchcost_analysis.errors import InputError

_COLOUR = re.compile(r"\x1b\[[\d;]*[A-Za-z]")


class Interrupted(Exception):
    """The campaign was told to stop."""


@dataclass(frozen=True)
class Failure:
    host: str  # where the task ran, which for a client is the load host
    task: str
    cause: str
    unreachable: bool = False
    waited: bool = False  # unreachable, for as long as a reboot may take
    rebooted: bool = False
    cannot_save: bool = False

    def __str__(self) -> str:
        return f'{self.host}, task "{self.task}": {self.cause}'


@dataclass
class Outcome:
    """By inventory host: what the playbook reported with set_stats, and its failures in order."""

    reports: dict[str, dict[str, Any]] = field(default_factory=dict)
    failures: dict[str, list[Failure]] = field(default_factory=dict)

    def failure(self, host: str) -> Failure | None:
        return next(iter(self.failures.get(host, [])), None)

    def require(self) -> Self:
        if self.failures:
            raise WorkError("\n".join(str(failures[0]) for failures in self.failures.values()))
        return self


def _failure(data: Mapping[str, Any]) -> Failure:
    result = data["res"]
    items = (item for item in result.get("results", []) if item.get("failed") or item.get("unreachable"))
    result = next(items, result)
    # Ansible wraps a filter's own message in where it happened.
    cause = re.sub(r"(?s)^.*The filter plugin '\w+' failed: ", "", str(result.get("msg", "failed")))
    return Failure(
        host=result.get("ran_on", data["host"]),
        task=data["task"],
        cause=cause.strip(),
        unreachable=bool(result.get("unreachable")),
        waited=bool(result.get("waited")),
        rebooted=bool(result.get("lost")),
        cannot_save=bool(result.get("cannot_save")),
    )


def _literal(value: object) -> yaml.Node:
    """Extra variables are templates to Ansible, and ours hold text from hosts and campaign files."""
    if isinstance(value, Mapping):
        pairs = [
            (yaml.ScalarNode("tag:yaml.org,2002:str", key), _literal(item)) for key, item in value.items()
        ]
        return yaml.MappingNode("tag:yaml.org,2002:map", pairs)
    if isinstance(value, list | tuple):
        return yaml.SequenceNode("tag:yaml.org,2002:seq", [_literal(item) for item in value])
    if isinstance(value, str) and "{" in value:
        return yaml.ScalarNode("!unsafe", value, style='"')
    return yaml.representer.SafeRepresenter().represent_data(value)


def _environment(scratch: Path) -> dict[str, str]:
    def ours_first(name: str, folder: Path, usual: str) -> str:
        return f"{folder}:{os.environ.get(name, usual)}"

    env = {
        name: ours_first(name, paths.ROOT / folder, f"~/.ansible/{folder}:/usr/share/ansible/{folder}")
        for name, folder in (
            ("ANSIBLE_ROLES_PATH", "roles"),
            ("ANSIBLE_ACTION_PLUGINS", "plugins/action"),
            ("ANSIBLE_FILTER_PLUGINS", "plugins/filter"),
        )
    }
    env |= {
        "ANSIBLE_SSH_CONTROL_PATH_DIR": str(scratch),
        "ANSIBLE_INVENTORY_ANY_UNPARSED_IS_FAILED": "true",
        "ANSIBLE_NOCOLOR": "true",
    }
    # In a checkout, our own ansible.cfg would hide the user's.
    if "ANSIBLE_CONFIG" not in os.environ and Path.cwd() == paths.ROOT:
        theirs = [
            path for path in (Path.home() / ".ansible.cfg", Path("/etc/ansible/ansible.cfg")) if path.exists()
        ]
        if theirs:
            env["ANSIBLE_CONFIG"] = str(theirs[0])
    return env


class Playbooks:
    """Runs playbooks against one inventory, from any thread, keeping SSH connections open between them."""

    def __init__(self, inventory: Sequence[str], log: Path | None = None) -> None:
        for source in inventory:
            if not Path(source).exists():
                raise InputError(f"{source}: no such inventory")
        others = [file.name for file in (paths.ROOT / "group_vars").glob("[!.]*") if file.name != "all.yml"]
        # Beside an inventory, Ansible reads the folder itself.
        if others and paths.ROOT not in (Path(source).resolve().parent for source in inventory):
            raise InputError(
                f"{paths.ROOT / 'group_vars' / others[0]}: only all.yml is read from this folder. "
                "Settings for a group go in a group_vars folder beside your inventory"
            )
        self.inventory = [str(Path(source).absolute()) for source in inventory]
        # Short, because it holds sockets.
        self._scratch = Path(tempfile.mkdtemp(prefix="patchcost-", dir="/tmp"))
        self.log = log or self._scratch / "ansible.log"

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for socket in filter(Path.is_socket, self._scratch.iterdir()):
            subprocess.run(["ssh", "-F", "/dev/null", "-S", socket, "-O", "exit", "-"], capture_output=True)
        shutil.rmtree(self._scratch, ignore_errors=True)

    def move_log(self, log: Path) -> None:
        if self.log.exists():
            self.log, earlier = log, self.log.read_text()
            self._write_log(earlier)
        self.log = log

    def _write_log(self, text: str) -> None:
        # A full disk must not keep a host from being restored.
        with contextlib.suppress(OSError), self.log.open("a", errors="replace") as file:
            file.write(text)

    def _config(
        self, name: str, folder: Path, variables: Mapping[str, object], hosts: Sequence[str]
    ) -> RunnerConfig:
        (folder / "variables.yml").write_text(yaml.serialize(_literal(variables)))
        (folder / "hosts").write_text("\n".join(hosts))
        config = RunnerConfig(
            private_data_dir=str(folder),
            project_dir=str(Path.cwd()),
            playbook=str(paths.PLAYBOOKS / f"{name}.yml"),
            inventory=self.inventory,
            limit=f"@{folder / 'hosts'}" if hosts else None,
            envvars=_environment(self._scratch),
            settings={"pexpect_timeout": 0.2},
            fact_cache_type="memory",
            quiet=True,
        )
        config.prepare()
        config.suppress_ansible_output = True
        config.command[:1] = [
            sys.executable,
            "-P",
            "-m",
            "patchcost.playbook_main",
            "-e",
            f"@{folder}/variables.yml",
        ]
        # ansible-runner turns host key checking off unless it is told otherwise.
        if "ANSIBLE_HOST_KEY_CHECKING" not in os.environ:
            del config.env["ANSIBLE_HOST_KEY_CHECKING"]
        return config

    def run(
        self,
        name: str,
        variables: Mapping[str, object],
        hosts: Sequence[str] = (),
        *,
        on_task: Callable[[str], None] = lambda _: None,
        cancelled: Callable[[], bool] = lambda: False,
        forks: int | None = None,
    ) -> Outcome:
        outcome, stray = Outcome(), []

        def on_event(event: dict[str, Any]) -> bool:
            kind, data = event["event"], event.get("event_data", {})
            text = _COLOUR.sub("", event.get("stdout", "")).replace("\r", "").strip()
            self._write_log("".join(f"{store.now()} {line}\n" for line in text.splitlines()))
            if kind in ("verbose", "error"):
                stray.append(text)
            elif kind == "playbook_on_task_start":
                on_task(data["task"])
            elif kind == "runner_on_ok" and "ansible_stats" in data["res"]:
                outcome.reports.setdefault(data["host"], {}).update(data["res"]["ansible_stats"]["data"])
            elif kind in ("runner_on_failed", "runner_on_unreachable") and not data.get("ignore_errors"):
                outcome.failures.setdefault(data["host"], []).append(_failure(data))
            return False

        if cancelled():
            raise Interrupted
        with tempfile.TemporaryDirectory(dir=self._scratch) as folder:
            config = self._config(name, Path(folder), variables, hosts)
            config.command += ["--forks", str(forks)] if forks else []
            status, _ = Runner(config, event_handler=on_event, cancel_callback=cancelled).run()
        if status == "canceled":
            raise Interrupted
        if status != "successful" and not outcome.failures:
            said = "\n".join(filter(None, stray))[-1500:]
            if "inventory" in said and not outcome.reports:
                raise InputError(f"{', '.join(self.inventory)}: Ansible cannot use this inventory:\n{said}")
            raise WorkError(f"Ansible could not run {name}.yml:\n{said}")
        return outcome
