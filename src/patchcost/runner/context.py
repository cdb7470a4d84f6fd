"""What the targets' state machines share."""

import getpass
import secrets
import socket
import threading
import time
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from patchcost import store
from patchcost.campaign import Loaded
from patchcost.playbooks import Outcome, Playbooks
from patchcost.preflight import Findings, Host
from patchcost.runner.history import History
from patchcost.runner.journal import CannotSave, Journal
from patchcost.runner.progress import Progress
from patchcost.runner.schedule import Schedule


@dataclass
class Context:
    campaign_id: str
    folder: Path
    loaded: Loaded
    findings: Findings
    schedule: Schedule
    journal: Journal
    playbooks: Playbooks
    progress: Progress
    stop: threading.Event
    # A load host drives one target at a time.
    leases: dict[str, threading.Lock] = field(default_factory=lambda: defaultdict(threading.Lock))
    secret: str = field(default_factory=lambda: secrets.token_hex(16))

    def history(self, host: str) -> History:
        return History(list(self.journal.events), host)

    def client_state_dir(self, host: Host) -> str:
        return self.findings.hosts.get(host.load_host, host).site.state_dir

    def try_to_record(self, event: str, **keys: object) -> None:
        """For what is written on the way out, which has to go on when the disk is full."""
        try:
            self.journal.write(event, **keys)
        except CannotSave:
            self.journal.events.append({"time": store.now(), "event": event, **keys})

    def note(self, host: str, text: str, **keys: object) -> None:
        if not any(event.get("text") == text for event in self.history(host).events):
            self.journal.write("note", host=host, text=text, **keys)
            self.progress.say(f"{host}: {text}")

    @property
    def claim(self) -> dict[str, object]:
        who = f"{getpass.getuser()}@{socket.gethostname()}"
        owner = (
            f'the campaign "{self.loaded.campaign.name}" of {who}, since {store.now()[:16]} UTC, in '
            f"{self.folder}"
        )
        return {"claim_owner": owner, "claim_results": str(self.folder)}

    def play(
        self, name: str, host: str, variables: Mapping[str, object], *, stoppable: bool = True
    ) -> Outcome:
        common = {
            "patchcost_campaign_id": self.campaign_id,
            "patchcost_boot": self.loaded.campaign.boot,
            "patchcost_known": {host: self.findings.hosts[host].facts.raw},
            "patchcost_protected": [
                h.facts.state.boot_id for h in self.findings.hosts.values() if h.is_loadgen
            ],
            "workload_secret": self.secret,
        }
        started = time.monotonic()
        outcome = self.playbooks.run(
            name,
            {**common, **variables},
            [host],
            on_task=lambda task: self.progress.task(host, task),
            cancelled=lambda: stoppable and self.stop.is_set(),
        )
        self.try_to_record("step", host=host, step=name, seconds=round(time.monotonic() - started, 1))
        return outcome
