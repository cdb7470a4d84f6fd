"""All the evidence at hand, and which of it speaks for each service."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from patchcost_analysis.capacity.campaigns import Campaigns
from patchcost_analysis.capacity.documents import Canary, Predictions
from patchcost_analysis.capacity.evidence import Evidence, Kind, absent, weighted, worst
from patchcost_analysis.capacity.fleet import Fleet, Service
from patchcost_analysis.errors import InputError

NOTHING = absent("", "No evidence yet: name a workload in its row, or give a prediction or a canary.")


class Library:
    def __init__(
        self,
        fleet: Fleet,
        campaigns: Campaigns,
        baseline: str | None,
        predictions: Sequence[Path],
        canaries: Sequence[Path],
    ) -> None:
        self.fleet, self.campaigns = fleet, campaigns
        self._predictions = [Predictions(path) for path in predictions]
        self._canaries = [Canary(path) for path in canaries]
        self._named = {name: self._open(name, service) for name, service in _files_named(fleet).items()}
        self._mixes: dict[tuple[str, tuple[Evidence, ...]], Evidence] = {}
        self.variant, self.baseline = campaigns.variant, campaigns.baseline or baseline or ""
        if not campaigns.sources:
            self._take_variant_from_predictions()

    @property
    def files(self) -> list[Path]:
        documents: list[Predictions | Canary] = [*self._predictions, *self._canaries, *self._named.values()]
        return [document.path for document in documents]

    def evidence(self, service: Service) -> Evidence:
        """Live traffic outranks a benchmark, and a prediction only fills a gap."""
        if live := [canary.find(service) for canary in self._canaries if canary.is_of(service)]:
            return worst(live)
        mix = service.mix
        if not any(name in self._named or self.campaigns.has(name) for _, name in mix):
            files = [file for file in self._predictions if file.has(service)]
            if guesses := [self._predicted(file, service) for file in files]:
                guess = worst([guess for guess in guesses if guess.kind != Kind.NONE] or guesses)
                return guess.adding(notes=[d for _, name in mix for d in self._part(name, service).doubts])
        if not mix:
            return NOTHING
        parts = tuple(self._part(name, service) for _, name in mix)
        if len(parts) == 1:
            return parts[0]
        if (key := (service.workload, parts)) not in self._mixes:
            self._mixes[key] = weighted(service.workload, [share for share, _ in mix], parts)
        return self._mixes[key]

    def disk(self, service: Service, evidence: Evidence) -> Evidence | None:
        if evidence.kind == Kind.CANARY and evidence.slowness and not service.disk_workload:
            return evidence
        name = service.disk_workload or self.campaigns.disk_workload
        return self.campaigns.find(name, service) if name and service.disk_busy_pct is not None else None

    def warnings(self) -> Iterator[str]:
        yield from self.campaigns.warnings()
        for canary in self._canaries:
            if not any(map(canary.is_of, self.fleet.services)):
                yield (
                    f"{canary.path} was not used: the fleet has no service {canary.service!r}. "
                    f"Write canary:{canary.path.name} as a row's workload to use it there."
                )

    def _part(self, name: str, service: Service) -> Evidence:
        document = self._named.get(name)
        if isinstance(document, Predictions):
            return self._predicted(document, service)
        return document.find(service) if document else self.campaigns.find(name, service)

    def _predicted(self, file: Predictions, service: Service) -> Evidence:
        guess = file.find(service, self.variant, self.baseline)
        if guess.cpu and self.campaigns.loses_cpus:
            return guess.adding(doubts=[f"{self.variant} takes CPUs away, which a prediction does not see."])
        return guess

    def _open(self, name: str, service: Service) -> Predictions | Canary:
        kind, _, file = name.partition(":")
        path = self.fleet.path.parent / file.strip()
        try:
            return Canary(path) if kind.lower() == "canary" else Predictions(path)
        except InputError as error:
            raise InputError(f"{self.fleet.path}, service {service.service}: {error}") from error

    def _take_variant_from_predictions(self) -> None:
        files = [*self._predictions, *(d for d in self._named.values() if isinstance(d, Predictions))]
        pairs = {pair for file in files for pair in file.pairs}
        fitting = {
            (variant, baseline)
            for variant, baseline in pairs
            if self.variant.casefold() in ("", variant.casefold()) and self.baseline in ("", baseline)
        }
        if pairs and len(fitting) != 1:
            known = ", ".join(sorted(f"{variant} against {baseline}" for variant, baseline in pairs))
            raise InputError(
                f"{files[0].path}: choose with --variant and --baseline from what it predicts: {known}"
            )
        self.variant, self.baseline = next(iter(fitting), (self.variant, self.baseline))


def _files_named(fleet: Fleet) -> dict[str, Service]:
    return {
        name: service
        for service in fleet.services
        for _, name in service.mix
        if name.lower().startswith(("prediction:", "canary:"))
    }
