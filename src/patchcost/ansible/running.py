"""Run a playbook through ansible-runner, and say what came of it on each host."""

import contextlib
import logging
import os
import re
import shutil
import socket
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import pexpect
import yaml
from ansible_runner import Runner, RunnerConfig

from patchcost.ansible.access import Access
from patchcost.ansible.outcome import Outcome, failure_of
from patchcost.ansible.settings import environment
from patchcost.host.outcomes import Interrupted
from patchcost.support import paths
from patchcost_analysis.inputs.errors import InputError, WorkError
from patchcost_analysis.results import store

# With Ansible's 5, a rack would be restored five reboots at a time.
_FORKS = 20
_LAST_OUTPUT_SECONDS = 120
_COLOUR = re.compile(r"\x1b\[[\d;]*[A-Za-z]")


class _Terminal(pexpect.spawn):  # type: ignore[misc]
    def expect(self, pattern: object, **options: Any) -> Any:
        """ansible-runner raises if a playbook's last output takes 5 s, as it can on a busy controller."""
        if pattern is pexpect.EOF:
            return super().expect([pexpect.EOF, pexpect.TIMEOUT], timeout=_LAST_OUTPUT_SECONDS)
        return super().expect(pattern, **options)

    def close(self, force: bool = True) -> None:
        """That comes after the playbook has ended, so pexpect need not pause for it."""
        self.ptyproc.delayafterclose = 0
        super().close(force)


pexpect.spawn = _Terminal


class Playbooks:
    """Runs playbooks against one inventory, from any thread, keeping SSH connections open between them."""

    def __init__(self, inventory: Sequence[str], access: Access | None = None) -> None:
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
        self.log = self._scratch / "ansible.log"
        self._socket, self._server_log = self._scratch / "server" / "socket", self._scratch / "server" / "log"
        self._socket.parent.mkdir()
        self._server: subprocess.Popen[bytes] | None = None
        self._starting = threading.Lock()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._server:
            self._server.communicate()
        shutil.rmtree(self._scratch, ignore_errors=True)

    def log_to(self, path: Path) -> None:
        if self.log.exists():
            self.log, earlier = path, self.log.read_text()
            self._write_log(earlier)
        self.log = path

    def _write_log(self, text: str) -> None:
        # A full disk must not keep a host from being restored.
        with contextlib.suppress(OSError), self.log.open("a", errors="replace") as file:
            file.write(text)

    def _config(
        self, name: str, folder: Path, variables: Mapping[str, object], hosts: Sequence[str]
    ) -> RunnerConfig:
        # Extra variables are templates to Ansible, and ours hold text from hosts and campaign files.
        (folder / "variables.yml").write_text(f"!unsafe\n{yaml.safe_dump(variables, sort_keys=False)}")
        (folder / "hosts").write_text("\n".join(hosts))
        config = RunnerConfig(
            private_data_dir=str(folder),
            project_dir=str(Path.cwd()),
            playbook=str(paths.PLAYBOOKS / f"{name}.yml"),
            inventory=self.inventory,
            limit=f"@{folder / 'hosts'}" if hosts else None,
            envvars=environment(self._scratch),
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
            *("-I", "-S", str(Path(__file__).with_name("client.py")), str(self._socket)),
            *self.access.ansible_words,
            "-e",
            f"@{folder}/variables.yml",
        ]
        # ansible-runner turns host key checking off unless it is told otherwise.
        if "ANSIBLE_HOST_KEY_CHECKING" not in os.environ:
            del config.env["ANSIBLE_HOST_KEY_CHECKING"]
        self._start_server(config.env)
        return config

    def _start_server(self, env: Mapping[str, str]) -> None:
        """Ansible reads its settings as it is imported, and they are the same for every playbook of ours."""
        with self._starting:
            if self._server and self._server.poll() is None:
                return
            self._socket.unlink(missing_ok=True)
            with socket.socket(socket.AF_UNIX) as listener, self._server_log.open("w") as log:
                listener.bind(str(self._socket))
                listener.listen(1024)
                # Python's warnings, as of plugins being loaded early, would pass for a failure's cause.
                python = [sys.executable, "-P", "-W", "ignore"]
                self._server = subprocess.Popen(
                    [*python, "-m", "patchcost.ansible.server", str(listener.fileno()), self._scratch],
                    stdin=subprocess.PIPE,
                    stdout=log,
                    stderr=log,
                    pass_fds=[listener.fileno()],
                    env=env,
                    start_new_session=True,
                )

    def run(
        self,
        name: str,
        variables: Mapping[str, object],
        hosts: Sequence[str] = (),
        *,
        on_task: Callable[[str], None] = lambda _: None,
        cancelled: Callable[[], bool] = lambda: False,
        forks: int = _FORKS,
        limit: str = "",
        skip_tags: Sequence[str] = (),
    ) -> Outcome:
        outcome, stray = Outcome(), []

        def on_event(event: dict[str, Any]) -> bool:
            kind, data = event["event"], event.get("event_data", {})
            text = self.access.scrub(_COLOUR.sub("", event.get("stdout", "")).replace("\r", "").strip())
            self._write_log("".join(f"{store.now()} {line}\n" for line in text.splitlines()))
            if text:
                logging.getLogger(__name__).info("%s", text)
            if kind in ("verbose", "error"):
                stray.append(text)
            elif kind == "playbook_on_task_start":
                on_task(data["task"])
            elif kind == "runner_on_ok" and "ansible_stats" in data["res"]:
                outcome.reports.setdefault(data["host"], {}).update(data["res"]["ansible_stats"]["data"])
            elif kind in ("runner_on_failed", "runner_on_unreachable") and not data.get("ignore_errors"):
                outcome.failures.setdefault(data["host"], []).append(failure_of(data, self.access))
            return False

        if cancelled():
            raise Interrupted
        with tempfile.TemporaryDirectory(dir=self._scratch) as folder:
            config = self._config(name, Path(folder), variables, hosts)
            config.command += ["--forks", str(forks)]
            config.command += [f"--limit={limit}"] if limit else []
            config.command += [f"--skip-tags={','.join(skip_tags)}"] if skip_tags else []
            status, _ = Runner(config, event_handler=on_event, cancel_callback=cancelled).run()
        if status == "canceled":
            raise Interrupted
        if status != "successful" and not outcome.failures:
            said = "\n".join(filter(None, [*stray, self._server_log.read_text()]))[-1500:]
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
