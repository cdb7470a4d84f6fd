"""Judge and record one host's boots, under the runner and under site.yml alike."""

import secrets

from patchcost.host.outcomes import Proof, TrialMicrocode
from patchcost_analysis.comparison.auto_plan import Effort
from patchcost_analysis.inputs.errors import WorkError
from patchcost_analysis.results import events
from patchcost_analysis.results.events import Attempt
from patchcost_analysis.results.folder import ResultsFolder
from patchcost_analysis.results.journal import Journal
from patchcost_analysis.results.replay import HostHistory

REHEARSAL_FAILED = "the rehearsal with its own kernel failed, so no variant was tried."


def _require_idle(proof: Proof) -> None:
    """A reboot starts a host's services again, and traffic may follow."""
    if proof.serving:
        raise WorkError(
            f"after a reboot it is serving traffic ({proof.serving}). Stop that, or pass --allow-busy"
        )


class HostJournal:
    def __init__(self, results: ResultsFolder, journal: Journal, name: str) -> None:
        self.results, self.journal, self.name = results, journal, name
        self.write, self.reboots = journal.write, results.manifest.boot != "none"

    @property
    def history(self) -> HostHistory:
        return self.journal.host(self.name)

    def say(self, text: str) -> None:
        """Tell the user about this host. Under site.yml there is only Ansible's own output."""

    def note(self, text: str, **place: int) -> None:
        """For the report, once."""
        if all(note.text != text for note in self.history.of(events.Note)):
            self.write(events.Note(host=self.name, text=text, **place))
            self.say(text)

    def begin_rehearsal(self) -> str:
        """Return the token that marks its boot."""
        self.write(events.HostRehearsing(host=self.name))
        return secrets.token_hex(8)

    def judge_rehearsal(self, proof: Proof) -> None:
        if proof.kind:
            raise WorkError(f"{REHEARSAL_FAILED} {proof.reason}")
        _require_idle(proof)
        self.write(events.HostRehearsed(host=self.name))

    def begin_attempt(
        self, attempt: Attempt, effort: Effort | None = None, token: str = ""
    ) -> tuple[str | None, TrialMicrocode, str]:
        """Return what to boot: the kernel's release, the microcode, and the token that marks the boot."""
        token = token or secrets.token_hex(8)
        self.write(
            events.TrialStarted(**attempt._asdict(), token=token, **(effort._asdict() if effort else {}))
        )
        return self.history.releases.get(attempt.variant), self._microcode(attempt.variant), token

    def _microcode(self, variant: str) -> TrialMicrocode:
        """Where some variant loads microcode, one that loads none must show the host's own."""
        staged = {one.variant: one for one in self.history.since_restored(events.MicrocodeStaged)}
        if variant in staged:
            return TrialMicrocode(staged[variant].initrd, staged[variant].revisions)
        host = self.results.hosts[self.name]
        own = host.state.microcode
        # Another kernel has an initrd of its own, which may rightly hold other microcode.
        return TrialMicrocode(revisions=[own] if staged and own and variant not in host.kernels else [])

    def judge_boot(self, attempt: Attempt, proof: Proof) -> bool:
        """Whether it came up in the variant's state."""
        self.results.save_state(attempt, proof.state, proof.settings)
        if proof.kind:
            self.fail_attempt(attempt, proof.kind, proof.reason)
            return False
        if self.reboots:
            _require_idle(proof)
        for word in proof.unrecognised:
            text = f"In {attempt.variant}, the kernel logged `{word}` as unknown; it may have done nothing."
            self.note(text)
        if proof.unguarded:
            self.note(f"In {attempt.variant}, the watchdog could not be armed, so a hang would have lasted.")
        if proof.unsettled:
            self.say("still busy when `patchcost_settle_seconds` had passed")
        boot_id = proof.state.boot_id
        self.write(events.TrialBooted(**attempt._asdict(), boot_id=boot_id, unsettled=proof.unsettled))
        return True

    def fail_attempt(self, attempt: Attempt, kind: str, reason: str) -> None:
        self.write(events.TrialFailed(**attempt._asdict(), kind=kind, reason=reason))
        if kind != events.FailureKind.ABANDONED:
            self.say(f"{attempt.variant} failed in block {attempt.block}: {reason}")

    def close_open_attempt(self) -> None:
        if attempt := self.history.open_attempt:
            self.journal.write_if_possible(events.TrialInterrupted(**attempt._asdict()))
