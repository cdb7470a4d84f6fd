"""The actions `check_settings` and `save`, which reach no host."""

from pathlib import Path
from typing import Any

from patchcost.ansible.actions.base import Action, Result
from patchcost.host import settings
from patchcost.workloads import runs
from patchcost.workloads.site import Site
from patchcost_analysis.results import folder


class CheckSettings(Action):
    """Fail if one of a host's patchcost_* settings is out of range, or not safe to give to a shell."""

    _requires_connection = False

    def act(self, args: dict[str, Any]) -> Result:
        problems = "; ".join(settings.problems(self.variable))
        return {"failed": True, "msg": problems} if problems else {}


class Save(Action):
    """Save one run's raw output on the controller, as RUN.json of a results folder."""

    _requires_connection = False
    _supports_check_mode = False

    def act(self, args: dict[str, Any]) -> Result:
        run = runs.record(
            args["run"],
            args["client"],
            args["target"],
            args["versions"],
            args["profile"],
            Site(**args["site"]),
            args["more_clients"],
        )
        number = folder.PROFILE if run.profile else run.run
        path = folder.run_path(Path(args["into"]), run.workload, run.case, number)
        try:
            folder.save(path, run)
        except folder.CannotSave as error:
            return {"failed": True, "cannot_save": True, "msg": str(error)}
        if run.problems:
            return {"failed": True, "msg": "; ".join(run.problems)}
        return {"changed": True, "path": str(path)}
