"""Where patchcost's own files are, in a checkout and in an installed wheel, and where it caches."""

import os
from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent
ROOT = _PACKAGE / "data" if (_PACKAGE / "data").is_dir() else _PACKAGE.parents[1]
PLAYBOOKS = ROOT / "playbooks"
ROLES = ROOT / "roles"
WORKLOADS = ROOT / "workloads"
CAMPAIGNS = ROOT / "campaigns"


def cache(name: str) -> Path:
    """A private folder in the user's cache, made if need be."""
    home = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    folder = Path(os.environ.get("PATCHCOST_CACHE") or home / "patchcost").resolve() / name
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder
