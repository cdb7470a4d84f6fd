"""Record a campaign and its hosts in a new results folder, and load the campaign from one."""

import re
import secrets
import shutil
from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from datetime import datetime
from importlib.metadata import version
from pathlib import Path
from typing import Any

from patchcost.campaign import Campaign, Loaded, Mode, load
from patchcost.preflight import Findings, Host
from patchcost.support import outputs
from patchcost.workloads import Workload
from patchcost_analysis.comparison import auto_plan
from patchcost_analysis.inputs.errors import InputError
from patchcost_analysis.results import FORMAT, models, store
from patchcost_analysis.results.files import MANIFEST
from patchcost_analysis.results.folder import ResultsFolder
from patchcost_analysis.results.redaction import without_secrets

_MIN_FREE = 1 << 20


def choose_path(out: Path | None, name: str) -> Path:
    """Where the results will go. Nothing is made yet, and nothing is ever overwritten."""
    slug = re.sub(r"[^a-z0-9]+", "-", name.lower()).strip("-")[:60] or "campaign"
    folder = (out or Path("results") / f"{slug}-{datetime.now():%Y%m%d-%H%M%S}").absolute()
    outputs.refuse_inside_record(folder)
    if (folder / MANIFEST).exists():
        raise InputError(
            f"{folder} holds a campaign already. Continue it with `patchcost resume`, or choose another --out"
        )
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(f"{folder}: --out needs a folder that is new or empty")
    nearest = next(path for path in (folder, *folder.parents) if path.exists())
    if not nearest.is_dir() or shutil.disk_usage(nearest).free < _MIN_FREE:
        raise InputError(f"{folder}: there is no room for results here; choose another --out")
    return folder


def _of_workload(workload: Workload) -> models.WorkloadRecord:
    def of_case(case: str) -> models.CaseRecord:
        rate = {"rate": workload.rate(case)} if workload.rate(case) else {}
        return models.CaseRecord(primary=workload.primary(case), **rate)

    return models.WorkloadRecord(
        use=workload.folder.name,
        params={name: value for name, value in workload.params.items() if name not in workload.unsized},
        cases={case: of_case(case) for case in workload.cases},
        **({"digest": workload.digest} if workload.own else {}),
    )


def of_variant(name: str, campaign: Campaign, targets: Sequence[Host]) -> models.VariantRecord:
    variant = campaign.variants[name]
    return models.VariantRecord(
        **variant.model_dump(include={"boot_args", "remove_args", "sysctl", "control", "description"}),
        sysfs=variant.sys_files,
        kernel=", ".join(dict.fromkeys(host.kernels[name].label for host in targets if name in host.kernels)),
        microcode=variant.microcode.label if variant.microcode else "",
        exposes=variant.exposes,
        **({"combines": list(campaign.pairs[name])} if name in campaign.pairs else {}),
    )


def _of_host(host: Host) -> models.HostRecord:
    return models.HostRecord(
        host=host.name,
        role="target" if host.is_target else "loadgen",
        host_class=str(host.host_class),
        emulated=host.facts.emulated,
        boot_method=host.boot_method,
        state=without_secrets(host.facts.state),
        kernels={name: kernel.model_dump(exclude_defaults=True) for name, kernel in host.kernels.items()},
        skipped=host.skipped,
        warnings=host.warnings,
    )


def create(
    path: Path,
    loaded: Loaded,
    findings: Findings,
    schedule: models.ScheduleRecord,
    inventory: Sequence[str],
    access: Mapping[str, Any],
) -> ResultsFolder:
    campaign, bisect, targets = loaded.campaign, loaded.campaign.bisect, findings.targets
    manifest = models.Manifest(
        format=FORMAT,
        id=secrets.token_hex(8),
        created=store.now(),
        patchcost=version("patchcost"),
        inventory=list(inventory),
        access=dict(access),
        campaign_folder=str(loaded.folder),
        margin_pct=campaign.margin,
        blocks=campaign.most_blocks,
        tuning=models.TuningRecord(**campaign.tuning.model_dump(exclude_none=True)),
        variants={name: of_variant(name, campaign, targets) for name in campaign.variants},
        workloads={workload.name: _of_workload(workload) for workload in loaded.workloads},
        **campaign.model_dump(include={"name", "boot", "baseline", "runs", "attribution", "profile"}),
        **({"bisect": {"metric": bisect.metric, "max_boots": campaign.max_boots}} if bisect else {}),
        **({"remedies_for": campaign.remedies_for} if campaign.remedies_for else {}),
        **({"looks": auto_plan.PLAN} if campaign.blocks == "auto" else {}),
        **asdict(loaded.mode),
    )
    results = ResultsFolder(path)
    results.create(manifest, loaded.text, schedule, map(_of_host, (*targets, *findings.load_hosts)))
    return results


def reload(results: ResultsFolder) -> Loaded:
    """The campaign that a results folder was started with."""
    manifest = results.manifest
    mode = Mode(**manifest.model_dump(include=set(asdict(Mode()))))
    loaded = load(results.campaign_file, Path(manifest.campaign_folder), mode)
    return replace(
        loaded, workloads=[as_begun(one, manifest.workloads[one.name]) for one in loaded.workloads]
    )


def as_begun(workload: Workload, planned: models.WorkloadRecord) -> Workload:
    if planned.digest != _of_workload(workload).digest:
        raise InputError(
            f"{workload.folder} is not what this campaign began with, so its runs would not compare. "
            "Put it back, or free the hosts with `patchcost restore` and start again"
        )
    # A parameter that the manifest holds is not sized: the runs so far were made with it.
    fixed = {name: planned.params[name] for name in workload.unsized if name in planned.params}
    return replace(workload.with_params(fixed), unsized=tuple(n for n in workload.unsized if n not in fixed))
