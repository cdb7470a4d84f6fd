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
from functools import cache, cached_property
from pathlib import Path
from typing import Any, Self

import yaml
from ansible_runner import Runner, RunnerConfig

from patchcost import paths, store
from patchcost.access import Access
from patchcost.errors import WorkError
from patchcost_analysis.errors import InputError

_COLOUR = re.compile(r"\x1b\[[\d;]*[A-Za-z]")
_ASKS = {
    "DEFAULT_ASK_PASS": "ask_pass",
    "DEFAULT_BECOME_ASK_PASS": "ask_become_pass",
    "DEFAULT_ASK_VAULT_PASS": "ask_vault_pass",
}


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


def _failure(data: Mapping[str, Any], access: Access) -> Failure:
    result = data["res"]
    items = (item for item in result.get("results", []) if item.get("failed") or item.get("unreachable"))
    result = next(items, result)
    # Ansible wraps a filter's own message in where it happened.
    cause = re.sub(r"(?s)^.*The filter plugin '\w+' failed: ", "", str(result.get("msg", "failed")))
    return Failure(
        host=result.get("ran_on", data["host"]),
        task=data["task"],
        cause=access.scrub(cause.strip()),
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


def _their_config() -> str | None:
    """In a checkout, our own ansible.cfg would hide the user's."""
    if "ANSIBLE_CONFIG" in os.environ or Path.cwd() != paths.ROOT:
        return None
    usual = (Path.home() / ".ansible.cfg", Path("/etc/ansible/ansible.cfg"))
    return next((str(path) for path in usual if path.exists()), None)


def _setting(name: str) -> Any:
    """From the user's ansible.cfg or environment."""
    return _settings().get_config_value(name)


@cache
def _settings() -> Any:
    from ansible.config.manager import ConfigManager
    from ansible.errors import AnsibleError

    try:
        return ConfigManager(_their_config())
    except AnsibleError as error:
        raise InputError(f"Ansible cannot use its configuration: {error.message}") from None


def configured_prompts() -> dict[str, Any]:
    """The options that the user's ansible.cfg turns on, of those that ask for a password."""
    return {option: True for name, option in _ASKS.items() if _setting(name)}


def _environment(scratch: Path) -> dict[str, str]:
    env = {
        name: ":".join([str(paths.ROOT / folder), *_setting(setting)])
        for name, setting, folder in (
            ("ANSIBLE_ROLES_PATH", "DEFAULT_ROLES_PATH", "roles"),
            ("ANSIBLE_ACTION_PLUGINS", "DEFAULT_ACTION_PLUGIN_PATH", "plugins/action"),
            ("ANSIBLE_FILTER_PLUGINS", "DEFAULT_FILTER_PLUGIN_PATH", "plugins/filter"),
        )
    }
    env |= {
        "ANSIBLE_SSH_CONTROL_PATH_DIR": str(scratch),
        "ANSIBLE_INVENTORY_ANY_UNPARSED_IS_FAILED": "true",
        "ANSIBLE_NOCOLOR": "true",
    }
    # What is to be asked for has been, and is on the command line.
    env |= dict.fromkeys((f"ANSIBLE_{name.removeprefix('DEFAULT_')}" for name in _ASKS), "false")
    return env | ({"ANSIBLE_CONFIG": theirs} if (theirs := _their_config()) else {})


class Playbooks:
    """Runs playbooks against one inventory, from any thread, keeping SSH connections open between them."""

    def __init__(
        self, inventory: Sequence[str], log: Path | None = None, access: Access | None = None
    ) -> None:
        self.access = access or Access()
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
            passwords={
                rf"{re.escape(prompt)}(\[.*\])?:\s*$": text for prompt, text in self.access.answers.items()
            },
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
            *self.access.ansible_words,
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
        limit: str = "",
    ) -> Outcome:
        outcome, stray = Outcome(), []

        def on_event(event: dict[str, Any]) -> bool:
            kind, data = event["event"], event.get("event_data", {})
            text = self.access.scrub(_COLOUR.sub("", event.get("stdout", "")).replace("\r", "").strip())
            self._write_log("".join(f"{store.now()} {line}\n" for line in text.splitlines()))
            if kind in ("verbose", "error"):
                stray.append(text)
            elif kind == "playbook_on_task_start":
                on_task(data["task"])
            elif kind == "runner_on_ok" and "ansible_stats" in data["res"]:
                outcome.reports.setdefault(data["host"], {}).update(data["res"]["ansible_stats"]["data"])
            elif kind in ("runner_on_failed", "runner_on_unreachable") and not data.get("ignore_errors"):
                outcome.failures.setdefault(data["host"], []).append(_failure(data, self.access))
            return False

        if cancelled():
            raise Interrupted
        with tempfile.TemporaryDirectory(dir=self._scratch) as folder:
            config = self._config(name, Path(folder), variables, hosts)
            config.command += ["--forks", str(forks)] if forks else []
            config.command += [f"--limit={limit}"] if limit else []
            status, _ = Runner(config, event_handler=on_event, cancel_callback=cancelled).run()
        if status == "canceled":
            raise Interrupted
        if status != "successful" and not outcome.failures:
            said = "\n".join(filter(None, stray))[-1500:]
            if "inventory" in said and not outcome.reports:
                raise InputError(f"{', '.join(self.inventory)}: Ansible cannot use this inventory:\n{said}")
            if re.search("vault secrets|Decryption failed", said):
                raise InputError(
                    f"{said}\nGive the vault's password: --ask-vault-pass or --vault-password-file"
                )
            raise WorkError(f"Ansible could not run {name}.yml:\n{said}")
        return outcome

    @cached_property
    def _listed(self) -> dict[str, list[str]]:
        outcome = self.run("inventory", {}, limit=self.access.limit).require()
        return next(iter(outcome.reports.values()), {"matched": [], "targets": [], "loadgens": []})

    def matched(self) -> list[str]:
        """The hosts that `--limit` leaves."""
        return self._listed["matched"]

    def groups(self) -> tuple[list[str], list[str]]:
        """The targets that `--limit` leaves, and the load hosts. No host is contacted."""
        targets = [name for name in self._listed["targets"] if name in self.matched()]
        if not targets:
            within = f" that match `{self.access.limit}`" if self.access.limit else ""
            raise InputError(f"{', '.join(self.inventory)}: the group `targets` has no hosts{within}")
        return targets, self._listed["loadgens"]
