"""The first release, from the git history, to be run beside today's code with the same Python."""

import contextlib
import os
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

COMMIT = "9e4e398"


@contextlib.contextmanager
def environments() -> Iterator[dict[str, dict[str, str]]]:
    """By name, those in which `python -m patchcost` is the release and today's."""
    with tempfile.TemporaryDirectory() as folder:
        export = ["git", "-C", str(Path(__file__).parents[1]), "archive", COMMIT]
        archive = subprocess.run(export, check=True, stdout=subprocess.PIPE).stdout
        subprocess.run(["tar", "-x", "-C", folder], check=True, input=archive)
        # It imports this library, which only its flame graphs use.
        Path(folder, "src/flameprof.py").touch()
        own = {"PYTHONPATH": f"{folder}/src:{folder}/analysis", "PATCHCOST_CACHE": f"{folder}/cache"}
        yield {"release": os.environ | own, "today": dict(os.environ)}
