"""The results that a plan draws on, and which of their cases apply to a service."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cache, lru_cache
from pathlib import Path

from patchcost_analysis.comparison.analysis import EMULATED, Analysis
from patchcost_analysis.document.words import listing
from patchcost_analysis.fleet.capacity.evidence import Evidence, no_evidence, reconciled, worst
from patchcost_analysis.fleet.capacity.fleet import Service
from patchcost_analysis.fleet.capacity.measured import CaseCost, case_costs, case_name
from patchcost_analysis.inputs.errors import InputError
from patchcost_analysis.inputs.suggestions import close_matches, same_names
from patchcost_analysis.results.host_class import HostClass
from patchcost_analysis.stats.grouping import grouped
from patchcost_analysis.study.model import Study

# A fixed rate is near a service's load when neither is more than this many times the other.
NEAR = 2
DISK_WORKLOAD = "fio"


@dataclass(frozen=True, eq=False)
class _Choice:
    """The cases that a name stands for in one campaign and host class."""

    cases: tuple[CaseCost, ...]
    paced: tuple[CaseCost, ...]  # fixed-rate cases that may be used instead of them

    def for_load(self, service: Service) -> tuple[tuple[CaseCost, ...], bool]:
        """With whether they were measured near the service's load."""
        if not self.paced:
            return self.cases, False
        nearest = min(self.paced, key=lambda case: _distance(case, service))
        if _distance(nearest, service) > math.log(NEAR):
            return self.cases, False
        return tuple(case for case in self.paced if case.rate == nearest.rate), True


def _distance(case: CaseCost, service: Service) -> float:
    measured = case.rate if service.peak_rate else case.load_pct
    real = service.peak_rate or service.peak_cpu_pct
    return abs(math.log(measured / float(real))) if measured and real else math.inf


class Campaigns:
    def __init__(self, sources: Mapping[Path, Analysis], variant: str | None) -> None:
        self.sources = sources
        self.variant, self.baseline = _pair(sources, variant)
        self.loses_cpus = any(
            c.loses_cpus for one in sources.values() for c in one.primaries if c.variant == self.variant
        )
        self.disk_workload = ""
        self._choices: dict[str, list[_Choice]] = defaultdict(list)
        for analysis in sources.values():
            if not analysis.study.smoke:
                self._index(analysis)
        self._candidates = cache(self._find_candidates)
        self._evidence = cache(self._make_evidence)
        self._unmeasured = cache(self._explain_unmeasured)

    def has(self, name: str) -> bool:
        return _key(name) in self._choices

    def find(self, name: str, service: Service) -> Evidence:
        if not self.has(name):
            return self._unmeasured(name)
        choices = self._candidates(_key(name), service.host_class)
        # The service's own load matters only then, and without it most rows share their evidence.
        peak = service.peak_cpu_pct if self.loses_cpus else None
        return self._evidence(tuple((c, *c.for_load(service)) for c in choices), service.host_class, peak)

    def warnings(self) -> Iterator[str]:
        for path, analysis in self.sources.items():
            if analysis.study.smoke:
                yield f"{path} is from a smoke run, whose figures mean nothing. It was not used."
                continue
            if self.variant in analysis.study.controls:
                yield f"{self.variant} is an A/A control: this plan shows noise, not the cost of a change."
            where = f"{path}: " * (len(self.sources) > 1)
            yield from (where + warning for warning in analysis.warnings if warning != EMULATED)

    def _index(self, analysis: Analysis) -> None:
        classes = grouped((cost.host_class, cost) for cost in case_costs(analysis, self.variant))
        for costs in classes.values():
            workloads = grouped((cost.workload, cost) for cost in costs)
            server = {name: analysis.study.servers.get(name, f"own {name}") for name in workloads}
            for name, cases in workloads.items():
                paced = [case for case in cases if case.rate]
                same_server = [other for other in workloads if server[other] == server[name]]
                # With two ways to saturate one server, a fixed-rate case may be like either of them.
                saturating = [other for other in same_server if not any(c.rate for c in workloads[other])]
                if saturating == [name]:
                    paced = [case for other in same_server for case in workloads[other] if case.rate]
                self._choices[_key(name)].append(_Choice(tuple(cases), tuple(paced)))
                for case in cases:
                    if (full := case_name(name, case.case)) != name:
                        self._choices[_key(full)].append(_Choice((case,), (case,) if case.rate else ()))
                if DISK_WORKLOAD in (name, server[name]):
                    self.disk_workload = self.disk_workload or name

    def _find_candidates(self, key: str, host_class: str) -> list[_Choice]:
        choices = self._choices[key]
        choices = [c for c in choices if same_class(host_class, c.cases[0].host_class)] or choices
        return [c for c in choices if not c.cases[0].emulated] or choices

    def _make_evidence(
        self,
        chosen: tuple[tuple[_Choice, tuple[CaseCost, ...], bool], ...],
        host_class: str,
        peak: Fraction | None,
    ) -> Evidence:
        by_class = grouped((c.cases[0].host_class, _of_cases(c, own, near, peak)) for c, own, near in chosen)
        evidence, classes = worst([reconciled(pieces) for pieces in by_class.values()]), list(by_class)
        if evidence.cpu is None or (host_class and same_class(host_class, classes[0])):
            return evidence
        if host_class and any(classes):
            doubt = f"The evidence is from another host class ({evidence.host_class}); measure on its own."
            return replace(evidence, other_class=True).adding(doubts=[doubt])
        if host_class:
            note = "The results name no host class, so the row's could not be checked."
        elif len(classes) > 1:
            note = f"The row names no host_class, so the most expensive of {len(classes)} was used."
        elif classes[0]:
            note = f"The row names no host_class, and is taken to be {classes[0]}."
        else:
            return evidence
        return evidence.adding(notes=[note])

    def _explain_unmeasured(self, name: str) -> Evidence:
        if not self.sources:
            return no_evidence(name, f"{name} was not measured: no --results were given.")
        if not self._choices:
            return no_evidence(name, "The results are from a smoke run, whose figures mean nothing.")
        names = {
            _key(known): known
            for choices in self._choices.values()
            for case in choices[0].cases
            for known in (case.workload, case_name(case.workload, case.case))
        }
        if close := close_matches(_key(name), names, 0.75):
            return no_evidence(name, f"{name} is not in the results. Did you mean {names[close[0]]}?")
        if any(mark in name for mark in "+;:,="):
            return no_evidence(
                name, f"{name} is not in the results. A mix is written as 70% http + 30% redis."
            )
        workloads = dict.fromkeys(choices[0].cases[0].workload for choices in self._choices.values())
        return no_evidence(name, f"{name} is not in the results, which have {listing(list(workloads), 6)}.")


def _of_cases(choice: _Choice, cases: tuple[CaseCost, ...], near: bool, peak: Fraction | None) -> Evidence:
    # A case that gives only latency, or was skipped, takes nothing from the others. One that failed does.
    informative = [case for case in cases if case.evidence.cpu or case.evidence.failed] or cases
    evidence = worst([case.evidence if peak is None else case.at_load(peak) for case in informative])
    if evidence.cpu is None:
        fall_back = near and not any(case.evidence.failed for case in cases)
        return _of_cases(choice, choice.cases, False, peak) if fall_back else evidence
    notes = [doubt for case in cases if case not in informative for doubt in case.evidence.doubts]
    if near and cases != choice.cases:
        notes.append(f"{evidence.label} was preferred, since it ran at a fixed rate near the service's load.")
    elif choice.paced and not near:
        notes.append(f"No fixed rate that was measured is within a factor of {NEAR} of the service's load.")
    failures = [doubt for case in choice.cases if case.evidence.failed for doubt in case.evidence.doubts]
    return replace(evidence, near_load=near).adding(doubts=failures, notes=notes)


@lru_cache(maxsize=4096)
def same_class(written: str, measured: str) -> bool:
    """A row may give some parts of a class's label, such as its instance type alone."""
    return HostClass.parse(measured).matches(HostClass.parse(written))


def _key(name: str) -> str:
    return name.casefold().replace("//", "/", 1)


def _pair(sources: Mapping[Path, Analysis], variant: str | None) -> tuple[str, str]:
    """The variant, as the results spell it, and its baseline."""
    named = {_pair_in(path, analysis.study, variant): path for path, analysis in sources.items()}
    if len(named) > 1:
        (first, here), (second, there) = list(named.items())[:2]
        raise InputError(
            f"{here} compares {first[0]} with {first[1]}, but {there} compares {second[0]} with {second[1]}; "
            "choose with --variant and --baseline"
        )
    return next(iter(named), (variant or "", ""))


def _pair_in(path: Path, study: Study, given: str | None) -> tuple[str, str]:
    names = [variant for _, variant in study.pairs]
    if not names:
        raise InputError(f"{path}: only {next(iter(study.baselines))} was measured, so there is no cost")
    if given is None:
        matches = [name for name in names if name not in study.controls]
        cause = "say which variant to plan for"
    else:
        matches = same_names(given, names)
        cause = f"no variant is named {given!r}"
        if given in study.baselines:
            cause = f"{given} is the baseline, unless --baseline names what the fleet runs today"
        if given in study.only_screened:
            cause = f"{given} was only screened, and a plan takes blocks of its own"
    if len(matches) != 1:
        raise InputError(f"{path}: {cause}; --variant can be one of: {', '.join(names)}")
    return matches[0], study.baselines[matches[0]]
